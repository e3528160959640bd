"""How time and memory grow with the rows, and throughput with the workers."""

import time
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ssl_mcs
from benchmarks.harness import isolated, paper_split, seconds, warm_up
from ssl_mcs.learners import DagSVC, GeneticSVC, NearestNeighborClassifier, ParzenClassifier
from ssl_mcs.methods.baselines import SupervisedBaseline

KEY = ["what", "size"]
SIZES = (1, 2, 5)


def methods(size):
    knn = NearestNeighborClassifier
    # A batch that grows with the rows keeps the number of rounds the paper's.
    paper = {"alpha": 26 * size, "round_share": 0.667}
    return {
        "co-training, 5 × 1-NN": ssl_mcs.CoTrainingClassifier(knn(), bootstrap=True, **paper),
        "co-training, mixed": ssl_mcs.CoTrainingClassifier(
            [knn(), knn(5), ParzenClassifier()], **paper
        ),
        "svm": SupervisedBaseline(DagSVC()),
        "ga-svm": SupervisedBaseline(GeneticSVC()),
        "co-svm, 2 rounds": ssl_mcs.CoTrainingSVC(max_iter=2),
    }


def scored_run(name, size):
    rng = np.random.default_rng(0)
    X, y, X_test, _ = (np.concatenate([part] * size) for part in paper_split("letter"))
    X, X_test = (part + rng.normal(0, 0.5, part.shape) for part in (X, X_test))
    model = methods(size)[name].set_params(random_state=0)

    def run():
        for _, proba in model.staged_fit(X, y, X_test):
            model.combine(proba)

    with threadpool_limits(1):
        return {"fit": seconds(run)}


def throughput(n_jobs):
    """Return the tasks a minute of `ssl_mcs.run` on Letter, with the workers' start."""
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        study = ssl_mcs.run("letter", out, jobs=n_jobs, repeats=2, plots=False, verbose=False)
        return 60 * len(list(study.folder.glob("records/*"))) / (time.perf_counter() - start)


def measure(*only):
    warm_up()
    for n_jobs in (1, 2) if not only or "workers" in only else ():
        yield {"what": "workers", "size": n_jobs, "tasks_a_minute": throughput(n_jobs)}
    for name in methods(1) if not only or "rows" in only else ():
        for size in SIZES:
            yield {"what": name, "size": size} | isolated(partial(scored_run, name, size))


def tables(figures):
    runs = figures[figures["what"] != "workers"]
    rows = runs.pivot_table("fit", "what", "size", sort=False).map("{:.2f}".format)
    rows.columns = [f"{size}×, s" for size in rows.columns]
    rows[f"{SIZES[-1]}×, MB"] = runs.groupby("what")["mb"].max().astype(int)
    found = {"scaling": rows.rename_axis("Method").reset_index()}
    if "tasks_a_minute" in figures:
        one, two = figures["tasks_a_minute"].dropna()
        cells = {
            "One worker": f"{one:.0f}",
            "Two workers": f"{two:.0f}",
            "Ratio": f"{two / one:.2f}",
        }
        found["workers"] = pd.DataFrame([cells])
    return found
