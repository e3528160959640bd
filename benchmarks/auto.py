"""The automatic ensemble's error and calibration on numeric tables, with 5% of the labels.

Tables and methods can be named, to run only those: ``python -m benchmarks auto:iris,auto``.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import development
from benchmarks.harness import arrays
from ssl_mcs import AutoEnsembleClassifier
from ssl_mcs.datasets.bundled import load_bundled
from ssl_mcs.datasets.loading import load_table
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

KEY = ["table", "method", "features"]
SPLITS = 10
PEERS = ["extra trees", "RBF SVM", "self-training", "label spreading"]


def svm_self_training(cv=5):
    return SelfTrainingClassifier(
        CalibratedClassifierCV(SVC(C=30), cv=cv, ensemble=False), max_iter=3
    )


def calibration_error(confidences, is_right):
    """Expected calibration error, in ten bins of equal width."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins)


def dataset(name):
    if name not in development.KEEL:
        return load_bundled(Source(name=name))
    source = Source(standardise=False)
    return load_table(read_table(development.table(name), source), source).dataset


def own_trial(seed, X, y, X_test, y_test, truth):
    model, is_blank = AutoEnsembleClassifier(max_held_out=None, random_state=seed).fit(X, y), y < 0
    proba = model.predict_proba(X[is_blank])
    is_right = proba.argmax(axis=1) == truth[is_blank]
    return {
        "error": 100 * np.mean(model.predict(X_test) != y_test),
        "held_out_error": 100 * np.mean(model.held_out_proba_.argmax(axis=1) != y[~is_blank]),
        "blank_error": 100 * np.mean(~is_right),
        "calibration_error": calibration_error(proba.max(axis=1), is_right),
    }


def peer_trial(method, features, seed, X, y, X_test, y_test, truth):
    if features == "standardised":
        X, X_test = map(StandardScaler().fit(X).transform, (X, X_test))
    given = y >= 0
    if method == "extra trees":
        model = ExtraTreesClassifier(300, random_state=seed).fit(X[given], y[given])
    elif method == "RBF SVM":
        model = SVC(C=10).fit(X[given], y[given])
    elif method == "self-training":
        model = svm_self_training(StratifiedKFold(min(5, np.bincount(y[given]).min()))).fit(X, y)
    else:
        model = LabelSpreading("knn", alpha=0.8, max_iter=200).fit(X, y)
    return {"error": 100 * np.mean(model.predict(X_test) != y_test)}


def measure(*only):
    warnings.simplefilter("ignore")
    methods = [method for method in ("auto", *PEERS) if method in only] or ["auto", *PEERS]
    for name in [name for name in development.NUMERIC if name in only] or development.NUMERIC:
        data = dataset(name)
        splits = [(seed, *arrays(data, 0.3, 0.05, seed)) for seed in range(SPLITS)]
        for method in methods:
            # Neither `auto` nor trees depend on the columns' scales.
            for features in ["raw", "standardised"] if method in PEERS[1:] else ["raw"]:
                with threadpool_limits(1):
                    trials = [
                        own_trial(*s) if method == "auto" else peer_trial(method, features, *s)
                        for s in splits
                    ]
                row = {"table": name, "method": method, "features": features}
                yield row | pd.DataFrame(trials).mean().to_dict()


def tables(figures):
    errors = figures.pivot_table("error", "table", "method", aggfunc="min", sort=False)
    errors = errors[["auto", *PEERS]]
    shown = errors.map("{:.2f}".format)
    shown.loc["mean"] = errors.mean().map("{:.2f}".format)
    shown.loc["mean rank"] = errors.rank(axis=1).mean().map("{:.2f}".format)
    own = figures[figures["method"] == "auto"].set_index("table").select_dtypes("number")
    own.loc["mean"] = own.mean()
    honesty = {
        "held-out error": own["held_out_error"].map("{:.1f}".format),
        "error on the blank rows": own["blank_error"].map("{:.1f}".format),
        "calibration error": own["calibration_error"].map("{:.3f}".format),
    }
    return {"auto": shown.reset_index(), "auto-held-out": pd.DataFrame(honesty).reset_index()}
