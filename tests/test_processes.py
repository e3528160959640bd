"""Real processes: parallel runs, kills and interrupts."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.helpers import (
    ENVIRONMENT,
    IS_WINDOWS,
    ROOT,
    cli,
    finish,
    needs_posix,
    start,
    tables_in,
    wait_until,
)

CONFIG = """\
dataset: {file: mine.csv}
repeats: 3
all_labels: false
ensembles:
  mixed: [knn, mlp, parzen]
methods:
  co-training: {}
  gated: {supervised: {tests.faulty.Gated: {gate: %s}}}
  self-training: {}
"""


@pytest.fixture
def expected(executor, monkeypatch, tmp_path):
    """The tables of an undisturbed run. Afterwards, commands use their real executors."""
    Path("mine.csv").write_bytes((ROOT / "data" / "iris.csv").read_bytes())
    Path("a.yaml").write_text(CONFIG % (tmp_path / "gate"))
    cli("run", "a.yaml", "--out", "undisturbed")
    monkeypatch.undo()
    monkeypatch.chdir(tmp_path)
    return tables_in("undisturbed/a")


def workers_at_the_gate():
    """Wait until two workers are in the middle of a task."""
    wait_until(lambda: len(list(Path().glob("gate.*"))) >= 2)
    return [psutil.Process(int(path.suffix[1:])) for path in Path().glob("gate.*")]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@needs_posix
def test_one_job_and_two_give_the_same_bytes_even_into_one_folder_at_once(expected):
    Path("gate").touch()
    first = start("run", "a.yaml", "--jobs", 2)
    workers_at_the_gate()
    second = start("run", "a.yaml", "--jobs", 1, "--fresh")
    assert "Waiting for another ssl-mcs" in second.stderr.readline()
    second.send_signal(signal.SIGSTOP)  # so that the first one's tables can be read
    Path("gate").unlink()
    for process in (first, second):
        process.send_signal(signal.SIGCONT)
        finish(process)
        assert tables_in("results/a") == expected


@pytest.mark.parametrize("how", ["kill", pytest.param("interrupt", marks=needs_posix)])
def test_a_stopped_run_leaves_no_workers_and_resumes_to_the_same_bytes(expected, how):
    Path("gate").touch()
    process = start("run", "a.yaml", "--jobs", 2)
    workers = workers_at_the_gate()
    wait_until(lambda: len(list(Path("results/a/records").glob("*.json"))) == 3)
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    killed = 1 if IS_WINDOWS else -signal.SIGKILL
    finish(process, killed if how == "kill" else 130)
    wait_until(lambda: all(map(is_gone, workers)))
    Path("gate").unlink()
    assert "6 tasks to run, 3 already stored" in finish(start("run", "a.yaml", "--jobs", 1))
    assert tables_in("results/a") == expected


def test_a_dead_workers_task_is_tried_again_and_a_deadly_one_is_named(expected, tmp_path):
    Path("b.yaml").write_text(
        "dataset: iris\nrepeats: 1\nall_labels: false\nmethods:\n"
        f"  once: {{supervised: {{tests.faulty.Dying: {{marker: {tmp_path / 'died'}}}}}}}\n"
        "  always: {supervised: tests.faulty.Dying}\n"
    )
    said = finish(start("run", "b.yaml", "--jobs", 2), status=1)
    assert "always, 10 labelled, repeat 0: its worker died twice (exit code 9)" in said
    assert ",once," in Path("results/b/summary.csv").read_text()


SCRIPT = """
import functools
from pathlib import Path
from sklearn.neighbors import KNeighborsClassifier
import ssl_mcs

@functools.cache
def chatter():
    return "what a method prints must not disturb its worker"

class Local(KNeighborsClassifier):
    def fit(self, X, y):
        print(chatter())
        return super().fit(X, y)

for k in (1, 10):
    Path("helper.py").write_text(f"K = {k}")
    methods = {"local": Local(k), "mine": {"supervised": "mine.Mine"}}
    config = {"dataset": "iris", "methods": methods, "repeats": 1, "all_labels": False}
    print(*ssl_mcs.run(config, jobs=1, plots=False).summary["end"], file=open("errors", "a"))
"""
MODULE = """
from sklearn.neighbors import KNeighborsClassifier
import helper

class Mine(KNeighborsClassifier):
    def __init__(self):
        super().__init__(helper.K)
"""


def test_a_script_needs_no_guard_and_an_edited_helper_is_never_stale(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "mine.py").write_text(MODULE)
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=ENVIRONMENT, check=True)
    before, after = np.loadtxt(tmp_path / "errors")
    assert before[0] == before[1] < 20
    assert after[0] == after[1] > 60
