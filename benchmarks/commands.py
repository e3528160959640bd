"""Every command by the clock, and `label` beside a scikit-learn script."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import ROOT
from benchmarks.harness import synthetic, times_faster

KEY = ["command"]
COMMAND = [sys.executable, "-c", "from ssl_mcs.cli import main; main()"]
PAPERS = ["letter", "optdigits", "landsat", "yeast", "gaussian", "bcw", "ionosphere", "iris"]
SHAPES = {
    "1,000": (1000, 16, 10, 100),
    "7,400": (7400, 20, 2, 740),
    "200,000": (200_000, 16, 10, 2000),
}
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


def clock(command, status=0, limit=3000, **environment):
    """Return the seconds and the largest process's megabytes, or None for an overrun."""
    start = time.perf_counter()
    said = subprocess.run(
        [sys.executable, "-c", _MEASURE, str(limit), *map(str, command)],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {name: str(value) for name, value in environment.items()},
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


def cases():
    """Return the arguments of each step of each case, and the exit status."""
    Path("key.yaml").write_text("dataset: letter\nmethod: [auto]")
    found = {"--help": ([["--help"]], 0), "a misspelt key": ([["run", "key.yaml"]], 2)}
    for rows, shape in SHAPES.items():
        save_table(f"{rows}.csv", *shape)
        found[f"label {rows} rows"] = (
            [["label", f"{rows}.csv", "--target", "y", "-o", "out/a.csv"]],
            0,
        )
    found["run iris"] = [["run", "iris", "--out", "out"]], 0
    found["reproduce-all"] = [["run", *PAPERS, "--out", "out"], ["report", "out"]], 0
    return found


def run_case(title, steps, status):
    # Cold means that nothing is compiled yet. Otherwise a first, short call has done that.
    cache = Path(f"compiled-{title == 'reproduce-all'}").resolve()
    environment, timings = {"PYTHONPATH": ROOT, "NUMBA_CACHE_DIR": cache}, []
    is_short = title in ("--help", "a misspelt key", "label 1,000 rows", "run iris")
    for _ in range(3 if is_short else 1):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        results = [clock([*COMMAND, *step], status, **environment) for step in steps]
        timings.append((sum(taken for taken, _ in results), max(mb for _, mb in results)))
    return min(timings)


def measure(*only):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for title, case in cases().items():
            if only and title.split()[0] not in only:
                continue
            seconds, megabytes = run_case(title, *case)
            row = {"command": title, "seconds": seconds, "mb": megabytes}
            if title.startswith("label"):
                limit = max(2 * seconds, 10)
                script = clock([sys.executable, "-c", LABEL_SCRIPT, case[0][0][1]], limit=limit)
                row |= {"script_seconds": script[0]} if script else {"script_limit": limit}
            yield row


def tables(figures):
    figures = figures.reindex(columns=figures.columns.union(["script_seconds", "script_limit"]))
    taken = figures["seconds"]
    bound = (figures["script_limit"] / taken).map(times_faster)
    columns = {
        "Command": figures["command"],
        "Seconds": taken.map("{:.3g}".format),
        "MB": figures["mb"],
        "Ratio to the script": (figures["script_seconds"] / taken).map(times_faster)
        + bound.map(lambda text: text and f"> {text}"),
    }
    return {"commands": pd.DataFrame(columns)}
