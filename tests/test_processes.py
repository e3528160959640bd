"""Real processes: parallel runs, kills, interrupts, and a Dask cluster on loopback."""

import os
import signal
import socket
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

from tests.helpers import ROOT, cli, finish, start, tables_in, wait_until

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


def test_one_job_and_two_give_the_same_bytes_even_into_one_folder_at_once(expected):
    for process in [start("run", "a.yaml", "--jobs", n, "--fresh") for n in (1, 2)]:
        finish(process)
        assert tables_in("results/a") in (expected, {}) or finish(start("run", "a.yaml"))
    assert tables_in("results/a") == expected


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_leaves_no_workers_and_resumes_to_the_same_bytes(expected, how):
    Path("gate").touch()
    process = start("run", "a.yaml", "--jobs", 2)
    workers = workers_at_the_gate()
    wait_until(lambda: len(list(Path("results/a/records").glob("*.json"))) == 3)
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    finish(process, -signal.SIGKILL if how == "kill" else 130)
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


def pretend_to_be_older():
    from ssl_mcs.experiment.versions import core_versions

    core_versions()["ssl-mcs"] = "0.0.1"


def test_dask_survives_a_killed_worker_and_refuses_another_version(expected, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        client.run(os.chdir, "/")  # the workers cannot find the user's table
        Path("gate").touch()
        process = start("run", "a.yaml", "--scheduler", cluster.scheduler_address)
        workers_at_the_gate()[0].kill()
        Path("gate").unlink()
        finish(process)
        assert tables_in("results/a") == expected
        client.wait_for_workers(2)
        client.run(pretend_to_be_older)
        said = finish(start("run", "a.yaml", "--scheduler", cluster.scheduler_address), status=2)
        assert "has ssl-mcs version 0.0.1" in said


def test_an_unreachable_scheduler_or_a_missing_extra_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ssl_mcs.experiment.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        command = ("run", "iris", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
        assert "cannot reach a Dask scheduler" in cli(*command, status=2).stderr
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "dask extra" in cli(*command, status=2).stderr
