"""Every public estimator's fit and predict, on shapes that nothing was tuned on."""

from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import ssl_mcs
from benchmarks.auto import svm_self_training
from benchmarks.harness import heading, isolated, ratio, row, seconds, shown, synthetic, warm_up
from benchmarks.pairs import MEMBERS, pairs, seeded
from benchmarks.refit import RefitNeighbors

PEER_LIMIT = 60  # seconds, or three times ours if that is more
SHAPES = {
    "small": (1000, 10, 3, 100),
    "500-features": (3000, 500, 5, 300),
    "100-classes": (10_000, 20, 100, 1000),
    "skew-50": (10_000, 20, 2, 500, 50),
    "200000-rows": (200_000, 16, 10, 2000),
}


class GridCoSVM:
    """CO-SVM as one would write it with scikit-learn: a 10 × 10 grid, and no choice of machine."""

    def fit(self, X, y):
        y, scale = y.copy(), 1 / X.var(axis=0).sum()
        grid = {"C": np.geomspace(0.1, 100, 10), "gamma": scale * np.geomspace(0.01, 100, 10)}
        self.machines = (
            SVC(),
            GridSearchCV(SVC(), grid, cv=3).fit(X[y >= 0], y[y >= 0]).best_estimator_,
        )
        used = np.flatnonzero(y < 0)[:10_000]
        for _ in range(11):
            blank = used[y[used] < 0]
            fitted = [machine.fit(X[y >= 0], y[y >= 0]) for machine in self.machines]
            first, second = (m.predict(X[blank]) if len(blank) else blank for m in fitted)
            if not np.any(first == second):
                break
            y[blank[first == second]] = first[first == second]
        return self

    def predict(self, X):
        return self.machines[1].predict(X)


def all_pairs(y):
    refit = [RefitNeighbors(k, algorithm="brute") for k in (1, 3, 5)]
    return {
        "auto": (ssl_mcs.AutoEnsembleClassifier(), svm_self_training()),
        "co-training": (ssl_mcs.CoTrainingClassifier(), ssl_mcs.CoTrainingClassifier(refit)),
        "self-training": (
            ssl_mcs.EnsembleSelfTrainingClassifier(),
            ssl_mcs.EnsembleSelfTrainingClassifier(refit),
        ),
        "co-svm": (ssl_mcs.CoTrainingSVC(), GridCoSVM()),
        **pairs(MEMBERS["3-NN"], y),
        **{
            k: v for k, v in pairs(MEMBERS["tree"], y).items() if k in ("tri-training", "co-forest")
        },
    }


def trial(model, X, y, X_test):
    times = {"fit": seconds(lambda: seeded(model, 0).fit(X, y), budget=1e-9)}
    for key, rows in {"many": X_test, "one": X_test[:1]}.items():
        with suppress(AttributeError):  # sslearn's democratic co-learning cannot predict one row
            times[key] = seconds(lambda rows=rows: model.predict(rows))
    return times


def main(*only):
    """`only` names shapes, methods or both."""
    warm_up()
    for shape in [name for name in SHAPES if name in only] or SHAPES:
        X, y, X_test, _ = synthetic(*SHAPES[shape])
        columns = [
            "fit, s",
            "peer, s",
            "fit ratio",
            "1 row, ms",
            "ratio",
            "5,000 rows, ms",
            "ratio",
            "MB",
            "peer, MB",
        ]
        heading(f"Estimators: {shape}", "method", *columns)
        models = all_pairs(y)
        for method in [name for name in models if name in only] or models:
            own, other = (partial(trial, m, X, y, X_test) for m in models[method])
            ours = isolated(own)
            peer = isolated(other, max(PEER_LIMIT, round(3 * ours.get("fit", 0))))
            cells = [shown(ours, "fit"), shown(peer, "fit"), ratio(ours, peer, "fit")]
            for key in ("one", "many"):
                cells += [f"{1000 * ours[key]:.3g}" if key in ours else "", ratio(ours, peer, key)]
            row(method, *cells, ours.get("mb", ""), peer.get("mb", ""))
