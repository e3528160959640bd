import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ssl_mcs.cli import main
from ssl_mcs.experiment.executors.base import InProcessExecutor

ROOT = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}
COMMAND = [sys.executable, "-c", "from ssl_mcs.cli import main; main(prog_name='ssl-mcs')"]
IS_WINDOWS = sys.platform == "win32"
needs_posix = pytest.mark.skipif(IS_WINDOWS, reason="is about POSIX signals, modes or shells")


def blobs(n_rows=90, n_classes=3, n_labelled=18, seed=0, spread=0.6):
    """Return X, the true labels, and those with all but the first hidden."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % n_classes
    X = 3 * np.eye(n_classes)[truth].repeat(2, axis=1) + rng.normal(
        0, spread, (n_rows, 2 * n_classes)
    )
    return X, truth, np.where(np.arange(n_rows) < n_labelled, truth, -1)


class InProcess(InProcessExecutor):
    """An executor without workers, which counts its tasks."""

    n_tasks = 0

    def run(self, tasks, datasets):
        self.n_tasks += len(tasks)
        return super().run(tasks, datasets)


def cli(*arguments, status=0):
    """Run a command in this process. An unexpected exception is raised, not swallowed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert status is None or result.exit_code == status, result.output
    return result


def said_by(*arguments):
    """Return a command's output as one line, however it was wrapped."""
    return " ".join(cli(*arguments).stdout.split())


def start(*arguments):
    """Start a command as a process of its own, in a new process group as a shell would."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if IS_WINDOWS:
        group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        # Tests that run as a background job ignore Ctrl-C, and the command would inherit that.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        group = {"start_new_session": True, "preexec_fn": heed}
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, env=ENVIRONMENT, text=True, **group, **pipes)


def finish(process, status=0):
    _, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    assert "Traceback" not in errors, errors
    return errors


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def typeset(tables, options="twocolumn"):
    """Input tables into an article, in which nothing may stick out or clash."""
    inputs = "".join(rf"\input{{{table}}}\clearpage" for table in tables)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
    Path("article.tex").write_text(rf"{preamble}\begin{{document}}Text.{inputs}\end{{document}}")
    pdflatex("article.tex")


def pdflatex(path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    for _ in range(2):  # the second pass resolves the labels
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall("Overfull.*|Float too large.*|multiply.defined|undefined", done.stdout)


def tables_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part).decode() for part in archive.namelist()}


def rewrite(name, change):
    changed = change(parts(name))
    with zipfile.ZipFile(name, "w") as archive:
        for part, content in changed.items():
            archive.writestr(part, content)
