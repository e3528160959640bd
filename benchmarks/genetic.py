"""The genetic search against a 20 × 20 grid over the same ranges and folds."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import arrays, seconds, times_faster, warm_up
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.learners import GeneticSVC

KEY = ["data"]
GRID = {"C": np.geomspace(0.1, 100, 20), "gamma": np.geomspace(0.01, 1000, 20)}


def trial(dataset, share, seed):
    X, y, *_ = arrays(dataset, 0.5, share, seed)
    X, y = X[y >= 0], y[y >= 0]
    ours = GeneticSVC((0.1, 100), (0.01, 1000), random_state=seed)
    our_time = seconds(lambda: ours.fit(X, y), budget=1e-9)
    grid = GridSearchCV(
        SVC(), GRID, cv=[(np.delete(np.arange(len(y)), f), f) for f in ours.held_out_]
    )
    grid_time = seconds(lambda: grid.fit(X, y), budget=1e-9)
    return 100 * ours.fitness_[-1], 100 * grid.best_score_, our_time, grid_time


def measure():
    warm_up()
    for name in ("yeast", "ionosphere", "iris"):
        (dataset,) = make_plan(*read_config(name)).datasets.values()
        with threadpool_limits(1):
            means = np.mean([trial(dataset, share, seed=0) for share in (0.3, 0.9)], axis=0)
        yield dict(
            zip(
                ["data", "accuracy", "grid_accuracy", "seconds", "grid_seconds"],
                [name, *means],
                strict=True,
            )
        )


def tables(figures):
    table = figures.set_index("data").map("{:.2f}".format).reset_index()
    table.columns = ["Data", "Genetic accuracy", "Grid accuracy", "Genetic, s", "Grid, s"]
    return {
        "genetic": table.assign(
            Ratio=(figures["grid_seconds"] / figures["seconds"]).map(times_faster)
        )
    }
