"""Every public estimator's fit and predict, on shapes that nothing was tuned on."""

import time
from contextlib import suppress
from functools import partial

import numpy as np
from joblib import parallel_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC

import ssl_mcs
from benchmarks.harness import isolated, seconds, sides, synthetic, times_faster, warm_up
from benchmarks.pairs import pairs, seeded
from benchmarks.refit import RefitNeighbors

KEY = ["shape", "method"]
PEER_SECONDS, PEER_MULTIPLE = 3, 2  # a peer's fit is stopped after both
WITH_TREES = ("tri-training", "co-forest", "de-tri-training")
SHAPES = {
    "small": (1000, 10, 3, 100),
    "500-features": (3000, 500, 5, 300),
    "100-classes": (10_000, 20, 100, 1000),
    "skew-50": (10_000, 20, 2, 500, 50),
    "200000-rows": (200_000, 16, 10, 2000),
}


class GridCoSVM:
    """CO-SVM as one would write it with scikit-learn: a 10 × 10 grid, and no choice of machine."""

    n_jobs = None

    def fit(self, X, y):
        y, scale = y.copy(), 1 / X.var(axis=0).sum()
        grid = {"C": np.geomspace(0.1, 100, 10), "gamma": scale * np.geomspace(0.01, 100, 10)}
        self.machines = (
            SVC(),
            GridSearchCV(SVC(), grid, cv=3, n_jobs=self.n_jobs)
            .fit(X[y >= 0], y[y >= 0])
            .best_estimator_,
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
    calibrated = CalibratedClassifierCV(SVC(C=30), ensemble=False, n_jobs=-1)
    return {
        "auto": (ssl_mcs.AutoEnsembleClassifier(), SelfTrainingClassifier(calibrated, max_iter=3)),
        "co-training": (ssl_mcs.CoTrainingClassifier(), ssl_mcs.CoTrainingClassifier(refit)),
        "self-training": (
            ssl_mcs.EnsembleSelfTrainingClassifier(),
            ssl_mcs.EnsembleSelfTrainingClassifier(refit),
        ),
        "co-svm": (ssl_mcs.CoTrainingSVC(), GridCoSVM()),
        **pairs("3-NN", y),
        **{name: pair for name, pair in pairs("tree", y).items() if name in WITH_TREES},
    }


def clock(function, budget=0.1):
    return seconds(function, budget, time.perf_counter)


def trial(model, n_jobs, X, y, X_test):
    """Yield the times by the clock. That of `fit` comes first, as it alone has a limit."""
    if hasattr(model, "n_jobs"):
        model.n_jobs = n_jobs
    # The fits of scikit-learn release the lock, and threads start far sooner than processes.
    with parallel_config("threading"):
        yield {"fit": clock(lambda: seeded(model, 0).fit(X, y))}
        for key, rows in {"many": X_test, "one": X_test[:1]}.items():
            with suppress(
                AttributeError
            ):  # sslearn's democratic co-learning cannot predict one row
                yield {key: clock(partial(model.predict, rows))}
    if isinstance(model, ssl_mcs.SetredClassifier):
        # sslearn's keeps far fewer rows, and predicts with this classifier. Give it the same rows.
        is_kept = model.labeled_iter_ >= 0
        same = KNeighborsClassifier(3).fit(X[is_kept], model.transduction_[is_kept])
        yield {
            f"same_{k}": clock(partial(same.predict, X_test[:n]))
            for k, n in (("many", None), ("one", 1))
        }


def fastest(model, data, limit=600):
    """Use all cores and, where a fit is so short that they may not pay, try one as well."""
    result = isolated(partial(trial, model, -1, *data), limit)
    if hasattr(model, "n_jobs") and result.get("fit", limit) < 1:
        single = isolated(partial(trial, model, None, *data), limit)
        result |= {key: min(value, result.get(key, value)) for key, value in single.items()}
    return result


def measure(*only):
    """`only` names shapes, methods or both."""
    warm_up()
    for shape in [name for name in SHAPES if name in only] or SHAPES:
        data = synthetic(*SHAPES[shape])[:3]
        models = all_pairs(data[1])
        for method in [name for name in models if name in only] or models:
            ours = fastest(models[method][0], data)
            peer = fastest(models[method][1], data, max(PEER_SECONDS, PEER_MULTIPLE * ours["fit"]))
            peer |= {
                key: ours.pop(f"same_{key}") for key in ("one", "many") if f"same_{key}" in ours
            }
            yield {"shape": shape, "method": method} | sides(ours, peer)


def tables(figures):
    figures = figures.reindex(columns=figures.columns.union(["peer_limit"]))
    ratios = {
        k: (figures[f"peer_{k}"] / figures[f"our_{k}"]).map(times_faster)
        for k in ("fit", "one", "many")
    }
    bound = "> " + (np.floor(10 * figures["peer_limit"] / figures["our_fit"] + 1e-3) / 10).map(
        times_faster
    )
    ratio = ratios["fit"].where(ratios["fit"] != "", bound).replace("> ", "peer fails")
    cells = {
        "estimators-fit": figures["our_fit"].map("{:.3g}".format) + " (" + ratio + ")",
        "estimators-predict": ratios["one"].replace("", "–")
        + ", "
        + ratios["many"].replace("", "–"),
    }
    return {
        name: figures.assign(Method="`" + figures["method"] + "`", cell=cell)
        .pivot_table("cell", "Method", "shape", "first", fill_value="", sort=False)
        .reset_index()
        for name, cell in cells.items()
    }
