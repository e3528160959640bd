"""Our methods with KEEL's settings on KEEL's own partitions, beside its results.

    python -m benchmarks keel:FOLDER,RESULTS.csv

The folder holds the partitions with 10% labelled. The file has KEEL's `test_accuracy` and
`unlabelled_accuracy` for each `dataset`, `method` and `learner`. Neither ships with the project.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import ssl_mcs
from benchmarks.didaci_roli import JOBS
from ssl_mcs.datasets.partitions import load_partitions
from ssl_mcs.tables.options import Source

KEY = ["dataset", "method", "learner"]
# We have no C4.5. This tree splits by information gain and has its least leaf, but is not pruned.
C45 = {"tree": {"criterion": "entropy", "min_samples_leaf": 2}}
RANDOM_TREE = {"tree": {"criterion": "entropy", "max_features": "log2+1"}}
NO_POOL = 10**6


def methods(batch_size):
    rounds = {"max_iter": 40, "batch_size": batch_size, "pool_size": NO_POOL}
    return {
        ("supervised", "NN"): {"supervised": "knn"},
        ("supervised", "C45"): {"supervised": C45},
        ("single-self-training", "NN"): {"estimator": "knn", **rounds},
        ("single-self-training", "C45"): {"estimator": C45, **rounds},
        ("setred", "NN"): {"estimator": "knn", "significance": 0.1, **rounds},
        ("de-tri-training", "NN"): {"estimator": "knn", "n_neighbors": 3},
        ("co-forest", "random-tree"): {"estimator": RANDOM_TREE, "regrow_on": "all"},
        ("democratic", "3NN+NB+C45"): {"estimators": [{"knn": {"k": 3}}, "naive-bayes", C45]},
    }


def batch_size(dataset):
    """In each round, KEEL takes as many rows of a class as it is larger than the smallest."""
    sizes = np.bincount(dataset.codes[~dataset.is_hidden & ~dataset.is_test])
    return int(np.round(sizes / sizes[sizes > 0].min()).sum())


def measure(folder, results):
    theirs = pd.read_csv(results).set_index(KEY)
    for name, path, folds, _ in load_partitions(Path(folder), Source()):
        settings = {
            f"{method} {learner}": own if method == "supervised" else {"method": method, **own}
            for (method, learner), own in methods(batch_size(folds[0])).items()
        }
        config = {"dataset": {"partitions": str(path)}, "standardise": "range", "methods": settings}
        with TemporaryDirectory() as out:
            config |= {"repeats": 5, "all_labels": False}
            summary = ssl_mcs.run(config, out, jobs=JOBS, plots=False).summary
        for cell in summary.itertuples():
            key = (name, *cell.method.split())
            if key in theirs.index:
                errors = {"test": cell.end, "unlabelled": cell.transductive_error}
                keels = {
                    f"keel_{part}": 100 - theirs.at[key, f"{part}_accuracy"] for part in errors
                }
                yield dict(zip(KEY, key, strict=True)) | errors | keels


def tables(figures):
    rows = []
    for (method, learner), own in figures.groupby(["method", "learner"], sort=False):
        means = own.mean(numeric_only=True)
        row = {"Method": method, "KEEL's learner": learner, "Data sets": len(own)}
        for part in ("test", "unlabelled"):
            row[f"KEEL, {part}"] = f"{means[f'keel_{part}']:.1f}"
            row[f"Ours, {part}"] = f"{means[part]:.1f}"
        rows.append(row)
    return {"keel": pd.DataFrame(rows)}
