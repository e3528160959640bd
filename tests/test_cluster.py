"""Dask clusters of real processes, on loopback."""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import ssl_mcs
from ssl_mcs.experiment.executors import cluster
from tests.helpers import ENVIRONMENT, ROOT, cli, finish, needs_posix, start, tables_in, wait_until

pytest.importorskip("distributed")
BIN = Path(sys.executable).parent
GATED = "gated: {supervised: {tests.faulty.Gated: {gate: %s}}}"
CONFIG = (
    "dataset: {file: mine.csv}\nrepeats: 8\nall_labels: false\nmethods:\n  %s\n  co-training: {}"
)


@pytest.fixture
def expected(monkeypatch, tmp_path):
    """The tables of a run without a cluster."""
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_bytes((ROOT / "data" / "iris.csv").read_bytes())
    Path("a.yaml").write_text(CONFIG % GATED % (tmp_path / "gate"))
    with monkeypatch.context() as patch:
        patch.setattr("ssl_mcs.study.has_own_code", lambda _: False)
        ssl_mcs.run("a.yaml", jobs=1, plots=False)
    return tables_in("results/a")


@pytest.fixture
def dask(tmp_path):
    """Start a scheduler or a worker, which cannot see the user's table, after running `setup`."""
    processes = []

    def launch(role, setup="pass"):
        code = f"import sys; {setup}; from dask.__main__ import main; main()"
        own = ["--port", "0"] if role == "scheduler" else ["--nthreads", "1", "--no-nanny"]
        options = ["--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1"]
        options += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-c", code, role, *own, *options]
        processes.append(
            subprocess.Popen(command, env=ENVIRONMENT, cwd="/", stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()


def worker_at_the_gate():
    (marker,) = wait_until(lambda: list(Path().glob("gate.*")))
    return psutil.Process(int(marker.suffix[1:]))


def read_until(process, words):
    while words not in (line := process.stderr.readline()):
        assert line, f"it never said {words!r}"
    return line


def test_late_wrong_and_dead_workers(expected, dask):
    dask("scheduler"), dask("worker")
    Path("gate").touch()
    process = start("run", "a.yaml", "--scheduler", "scheduler.json", "--out", "remote")
    first = worker_at_the_gate()
    dask("worker", "import ssl_mcs; ssl_mcs.__version__ = '0.0.1'")
    assert "has ssl-mcs version 0.0.1" in read_until(process, "It gets no tasks")
    dask("worker")
    first.kill()
    Path("gate").unlink()
    finish(process)
    assert tables_in("remote/a") == expected


def test_a_cluster_that_falls_apart_gives_one_message_and_keeps_the_outputs(
    expected, dask, monkeypatch
):
    scheduler, worker = dask("scheduler"), dask("worker")
    command = ("run", "a.yaml", "--scheduler", "scheduler.json", "--fresh")
    wait_until(Path("scheduler.json").exists)
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)
    monkeypatch.setattr(cluster.DaskExecutor, "_outcome", lambda *_: worker.kill())
    assert "Error: the last Dask worker died, and none" in cli(*command, status=1).stderr

    wrong = dask("worker", "sys.modules['ssl_mcs'] = None")
    assert re.search("no worker can run this.* no matching ssl-mcs", cli(*command, status=2).stderr)
    wrong.terminate()
    wrong.wait()

    Path("gate").touch()
    dask("worker")
    process = start(*command)
    worker_at_the_gate()
    scheduler.kill()
    assert finish(process, 1).splitlines()[-1].strip().startswith("Error: lost the Dask scheduler")
    assert tables_in("results/a") == expected


def test_a_scheduler_without_the_package_is_refused(dask, tmp_path):
    dask("scheduler", "sys.modules['ssl_mcs'] = None")
    said = cli(
        "run", "iris", "--scheduler", tmp_path / "scheduler.json", "--out", tmp_path, status=2
    )
    assert re.fullmatch(
        "Error: the Dask scheduler .* lacks this version of ssl-mcs.*\n", said.stderr
    )


def test_an_unreachable_scheduler_or_a_missing_extra_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0)
    assert "no such scheduler file" in cli("run", "iris", "--scheduler", "a.json", status=2).stderr
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        command = ("run", "iris", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
        assert "cannot reach a Dask scheduler" in cli(*command, status=2).stderr
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "dask extra" in cli(*command, status=2).stderr


def greeting(address, context):
    with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 30) as plain:
        tls = context.wrap_socket(plain, server_hostname="ssl-mcs", suppress_ragged_eofs=False)
        with tls:
            return tls.recv(1)


@needs_posix
def test_the_slurm_script_runs_over_tls_and_shuts_out_others(expected):
    (script,) = re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / "clusters.md").read_text(), re.S)
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/activate").write_text(
        f'PATH="{BIN}:$PATH"; hostname() {{ echo 127.0.0.1; }}\n'
        'srun() { exec "$@" --host 127.0.0.1; }'
    )
    Path("gate").touch()
    script = script.replace("run compare", "run a.yaml --out remote")
    job = subprocess.Popen(["bash", "-c", script], env=ENVIRONMENT, start_new_session=True)
    try:
        worker_at_the_gate()
        (file,) = Path().glob("dask.*/scheduler.json")
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tls://127.0.0.1:")
        assert file.parent.stat().st_mode & 0o077 == 0
        context = ssl.create_default_context(cafile=file.parent / "cert.pem")
        with pytest.raises((ssl.SSLError, ConnectionError)):
            greeting(address, context)
        context.load_cert_chain(file.parent / "cert.pem", file.parent / "key.pem")
        assert greeting(address, context)
        Path("gate").unlink()
        assert job.wait(120) == 0
    finally:
        if job.poll() is None:
            os.killpg(job.pid, 9)
    assert tables_in("remote/a") == expected
    assert not file.parent.exists()
