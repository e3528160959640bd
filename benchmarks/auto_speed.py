"""`auto`'s fit and predict beside release 0.1.0's, on the shapes of the `estimators` suite.

With one thread the times are CPU times; with all cores, they are by the clock. To run only one of
these, or some shapes, name them: ``python -m benchmarks auto_speed:one,small``.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.commands import RELEASE
from benchmarks.estimators import SHAPES
from benchmarks.figures import ROOT
from benchmarks.harness import sides, synthetic, times_faster

KEY = ["shape", "threads"]
_TRIAL = """
import json, pickle, sys, time, timeit
from threadpoolctl import threadpool_limits
from ssl_mcs import AutoEnsembleClassifier
X, y, X_test, y_test = pickle.load(sys.stdin.buffer)
model, timer = AutoEnsembleClassifier(random_state=0), time.perf_counter
if sys.argv[1] == "one":
    timer, _ = time.process_time, threadpool_limits(1)
elif "n_jobs" in model.get_params():
    model.set_params(n_jobs=-1)
model.fit(X[:600], y[:600])  # loads the compiled loops
def least(call, n): return min(timeit.repeat(call, timer=timer, repeat=n, number=1))
print(json.dumps({
    "fit": least(lambda: model.fit(X, y), 5 if len(X) <= 1000 else 1),
    "one": least(lambda: model.predict(X_test[:1]), 30),
    "many": least(lambda: model.predict(X_test), 3),
    "error": 100 * (1 - model.score(X_test, y_test)),
}))
"""


def trial(source, threads, data):
    command, environment = [sys.executable, "-c", _TRIAL, threads], {"PYTHONPATH": str(source)}
    options = {"input": pickle.dumps(data), "cwd": source, "env": os.environ | environment}
    return json.loads(subprocess.check_output(command, **options))


def measure(*only):
    with TemporaryDirectory() as folder:
        archive, release = Path(folder, "release.tar"), Path(folder, "release")
        subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, RELEASE], check=True)
        shutil.unpack_archive(archive, release)
        for threads in [t for t in ("one", "all") if t in only] or ["one", "all"]:
            for shape in [name for name in SHAPES if name in only] or SHAPES:
                data = synthetic(*SHAPES[shape])
                figures = sides(trial(ROOT, threads, data), trial(release, threads, data))
                yield {"shape": shape, "threads": threads} | figures


def tables(figures):
    columns = {"shape": figures["shape"], "threads": figures["threads"]}
    for key, title, unit in (
        ("fit", "fit, s", 1),
        ("one", "predict 1 row, ms", 1000),
        ("many", "predict 5,000, ms", 1000),
    ):
        ours, ratios = figures[f"our_{key}"], figures[f"peer_{key}"] / figures[f"our_{key}"]
        columns[title] = (unit * ours).map("{:.3g} (".format) + ratios.map(times_faster) + "×)"
    errors = figures["our_error"].map("{:.1f} ".format) + figures["peer_error"].map(
        "({:.1f})".format
    )
    return {"auto-speed": pd.DataFrame(columns | {"error, % (0.1.0's)": errors})}
