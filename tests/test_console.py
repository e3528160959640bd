"""Progress, Ctrl-C, and what Windows does to arguments and to output."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from ssl_mcs.files import way_to
from tests.helpers import COMMAND, ENVIRONMENT, ROOT, cli, needs_posix

pytestmark = pytest.mark.usefixtures("executor")
FLOWERS = ROOT / "data" / "examples" / "flowers.csv"
# Like a long compiled loop, this fit lets other threads run but heeds no signal.
ENDLESS_FIT = """
import hashlib, signal
from ssl_mcs.cli import main
from ssl_mcs.labelling.fitting import Fitter
signal.signal(signal.SIGINT, signal.default_int_handler)
Fitter._lasting = lambda _: hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
main()
"""


@needs_posix
def test_a_long_step_shows_a_running_clock_and_ends_at_ctrl_c():
    import pty
    import signal
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-c", ENDLESS_FIT, "label", FLOWERS, "--target", "species"]
    with subprocess.Popen([*command, "-o", "a.csv"], stderr=theirs, env=ENVIRONMENT) as process:
        os.close(theirs)
        shown = b""
        try:
            while shown.count(b"Encoding the columns [00:") < 3:
                shown += os.read(ours, 1000)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            os.close(ours)
    assert not list(Path().iterdir())


def test_output_stays_legible_in_an_encoding_without_its_signs():
    environment = ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"}
    Path("a.yaml").write_text("dataset: iris\nrepeats: 1\nmethods: [single-self-training]")
    cli("run", "a.yaml")
    said = subprocess.check_output([*COMMAND, "run", "a.yaml"], env=environment)
    assert b"dbest" in said and b"?" not in said


def test_a_blank_mark_that_has_kept_its_quotes_is_refused():
    pd.read_csv(FLOWERS).fillna({"species": "?"}).to_csv("a.csv", index=False)
    command = ["label", "a.csv", "--target", "species", "-o", "b.csv", "--blank"]
    assert 'write --blank "?"' in cli(*command, "'?'", status=2).stderr
    assert "Filled 120" in cli(*command, "?").stdout


def test_patterns_and_the_home_folder_are_expanded_in_paths_alone(monkeypatch, tmp_path):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    for name in "ab":
        Path(f"{name}.yaml").write_text("dataset: iris\nrepeats: 1\nmethods: [setred]")
    cli("run", "~/*.yaml", "--out", "~/out")
    assert sorted(path.name for path in Path("out").iterdir() if path.is_dir()) == ["a", "b"]

    pd.read_csv(FLOWERS).fillna({"species": "*"}).to_csv("a.csv", index=False)
    command = [*COMMAND, "label", "a.csv", "--target", "species", "-o", "b.csv", "--blank", "*"]
    assert b"Filled 120" in subprocess.check_output(command, env=ENVIRONMENT)


def test_a_file_is_reached_from_a_folder_on_any_drive():
    assert way_to(Path("a/b.csv"), Path("c/d")) == "../../a/b.csv"
    if sys.platform == "win32":
        assert way_to(Path("Q:/a/b.csv"), Path("C:/d")) == "Q:/a/b.csv"
