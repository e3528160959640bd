"""`auto` on the suite `uci` with 100 labels, beside the supervised learners that do best there.

    python -m benchmarks few_labels[:developed,aside,METHOD,...]

A table has at most 2,000 rows, and at most half of them are labelled.
"""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import development
from ssl_mcs import AutoEnsembleClassifier

KEY = ["table", "method"]
N_LABELS = 100
SPLITS = 5
PEERS = ["extra trees", "CatBoost", "tuned SVM", "tuned logistic"]


def split(name, seed):
    """Return rows, their classes, and which are labelled. Each class has a label."""
    X, codes = development.encoded(name)
    rows = np.random.default_rng(seed).permutation(len(codes))[: development.MOST_ROWS]
    _, firsts, codes = np.unique(codes[rows], return_index=True, return_inverse=True)
    is_first = np.isin(np.arange(len(rows)), firsts)
    places = np.argsort(np.argsort(~is_first, kind="stable"))
    return X[rows], codes, places < min(N_LABELS, len(rows) // 2)


def peer(method, n_columns, seed):
    folds = KFold(5, shuffle=True, random_state=seed)
    if method == "extra trees":
        return ExtraTreesClassifier(300, random_state=seed)
    if method == "CatBoost":
        from catboost import CatBoostClassifier

        return CatBoostClassifier(
            random_seed=seed, thread_count=1, verbose=False, allow_writing_files=False
        )
    if method == "tuned SVM":
        grid = {"C": [1, 10, 100], "gamma": np.array([0.03, 0.3, 1, 3]) / n_columns}
        return GridSearchCV(SVC(), grid, cv=folds)
    grid = {"alpha": np.geomspace(0.01, 100, 5)}
    return GridSearchCV(LogisticRegression(max_iter=300), grid, cv=folds)


def trial(method, X, codes, is_given, seed):
    if method == "auto":
        model = AutoEnsembleClassifier(random_state=seed)
        training = X, np.where(is_given, codes, -1)
    else:
        X = StandardScaler().fit_transform(X)
        model = peer(method, X.shape[1], seed)
        training = X[is_given], codes[is_given]
    start = time.process_time()
    model.fit(*training)
    seconds = time.process_time() - start
    is_wrong = model.predict(X[~is_given]).ravel() != codes[~is_given]
    return {"error": 100 * is_wrong.mean(), "seconds": seconds}


def measure(*arguments):
    warnings.simplefilter("ignore")
    methods = [method for method in ("auto", *PEERS) if method in arguments] or ["auto", *PEERS]
    trial("auto", *split("iris", 0), 0)  # which loads the compiled loops
    for name in development.halves(arguments):
        for method in methods:
            with threadpool_limits(1):
                trials = [trial(method, *split(name, seed), seed) for seed in range(SPLITS)]
            yield {"table": name, "method": method} | pd.DataFrame(trials).mean().to_dict()


def tables(figures):
    errors = figures.pivot_table("error", "table", "method")[["auto", *PEERS]]
    gaps = errors["auto"] - errors[PEERS].min(axis=1)
    rows = []
    for title, own in errors.groupby(development.half_of):
        own_gaps = gaps[own.index]
        rows.append(
            {"Tables": title}
            | own.mean().map("{:.1f}".format).to_dict()
            | {"`auto` is best on": f"{(own_gaps <= 0).sum()} of {len(own)}"}
            | {"Furthest behind": f"{own_gaps.max():.1f}, on {own_gaps.idxmax()}"}
        )
    return {"few-labels": pd.DataFrame(rows)}
