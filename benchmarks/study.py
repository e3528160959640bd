"""The time of a whole study by the clock: the config `uci`, and then its report."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

KEY = ["command"]


def measure():
    program = Path(sys.executable).with_name("ssl-mcs")
    with TemporaryDirectory() as folder:
        for command in ("run uci", "report"):
            start = time.perf_counter()
            subprocess.run([program, *command.split()], cwd=folder, check=True, capture_output=True)
            yield {"command": command, "seconds": time.perf_counter() - start}


def tables(figures):
    rows = [[f"`ssl-mcs {row.command}`", f"{row.seconds:.0f}"] for row in figures.itertuples()]
    return {"study": pd.DataFrame(rows, columns=["Command", "Seconds"])}
