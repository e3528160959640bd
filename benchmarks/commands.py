"""Every command, by the clock, beside a plain scikit-learn program where one does the same job."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import heading, row, synthetic

SSL_MCS = str(Path(sys.executable).with_name("ssl-mcs"))
RESULTS = Path(__file__).parent.parent / "results"
IMPORT = [sys.executable, "-c", "import sklearn.ensemble"]
# Labels, confidence and a five-fold estimate, as `label` gives.
LABEL_SCRIPT = """
import sys, numpy as np, pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC
table = pd.read_csv(sys.argv[1]); y = table.pop("y").fillna(-1).to_numpy(int); X = table.to_numpy()
model = SelfTrainingClassifier(CalibratedClassifierCV(SVC(C=30), ensemble=False), max_iter=3)
for fold in np.array_split(np.flatnonzero(y >= 0), 5):
    hidden = y.copy(); hidden[fold] = -1
    model.fit(X, hidden).score(X[fold], y[fold])
proba = model.fit(X, y).predict_proba(X)
table.assign(y=proba.argmax(1), confidence=proba.max(1)).to_csv("peer.csv")
"""
# A process's peak memory starts from its parent's, so a small parent reports it.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=float(sys.argv[1])).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""  # noqa: E501


def clock(command, status=0, limit=3000):
    """Return the seconds and the largest process's megabytes, or None for an overrun."""
    start = time.perf_counter()
    said = subprocess.run(
        [sys.executable, "-c", _MEASURE, str(limit), *map(str, command)],
        capture_output=True,
        text=True,
        check=False,
    )
    if "TimeoutExpired" in said.stderr:
        return None
    code, megabytes = map(int, said.stdout.split())
    assert code == status, command
    return time.perf_counter() - start, megabytes


def save_table(name, *shape):
    X, y, _, _ = synthetic(*shape)
    pd.DataFrame(X.round(5)).add_prefix("x").assign(y=np.where(y < 0, "", y)).to_csv(
        name, index=False
    )


def main(*only):
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            time_commands(only)
        finally:
            os.chdir(home)


def time_commands(only):
    save_table("small.csv", 1000, 16, 10, 100)
    save_table("large.csv", 200_000, 16, 10, 2000)
    Path("key.yaml").write_text("dataset: letter\nmethod: [auto]")
    Path("value.yaml").write_text("dataset: letter\nmethods: {co-training: {alpha: -1}}")
    table = ["--target", "y", "-o"]
    cases = {
        "--help": (["--help"], 0, IMPORT),
        "list": (["list"], 0, IMPORT),
        "config error: a key": (["run", "key.yaml"], 2, IMPORT),
        "config error: a parameter": (["run", "value.yaml"], 2, IMPORT),
        "run letter, 1 job": (["run", "letter", "--jobs", 1, "--out", "serial"], 0, None),
        "run letter, 2 jobs": (["run", "letter", "--jobs", 2], 0, None),
        "run letter again": (["run", "letter"], 0, None),
        "report, Letter": (["report"], 0, None),
        "check": (["check", RESULTS], 0, IMPORT),
        "init, 1,000 rows": (["init", "small.csv", *table, "small.yaml"], 0, IMPORT),
        "init, 200,000 rows": (["init", "large.csv", *table, "large.yaml"], 0, None),
        "label, 1,000 rows": (
            ["label", "small.csv", *table, "out.csv"],
            0,
            [sys.executable, "-c", LABEL_SCRIPT, "small.csv"],
        ),
        "label, 200,000 rows": (
            ["label", "large.csv", *table, "out.csv"],
            0,
            [sys.executable, "-c", LABEL_SCRIPT, "large.csv"],
        ),
    }
    heading("Commands", "command", "s", "MB", "baseline", "baseline, s", "ratio")
    for title, (arguments, status, baseline) in cases.items():
        if only and title.split()[0].rstrip(",") not in only:
            continue
        elapsed, megabytes = clock([SSL_MCS, *arguments], status)
        cells = ["", "", ""]
        if baseline:
            limit = max(round(2 * elapsed), 30)
            theirs = clock(baseline, limit=limit)
            prefix, taken = ("", theirs[0]) if theirs else ("> ", limit)
            name = "importing scikit-learn" if baseline is IMPORT else "self-training script"
            cells = [name, f"{prefix}{taken:.3g}", f"{prefix}{taken / elapsed:.1f}"]
        row(title, f"{elapsed:.3g}", megabytes, *cells)
