"""The automatic ensemble: its speed on Letter, and its error and calibration with 5% labelled.

Further tables, with a column `class`, can be named: ``python -m benchmarks auto:a.csv,b.csv``.
"""

import warnings
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from benchmarks.harness import (
    arrays,
    heading,
    isolated,
    paper_split,
    ratio,
    row,
    seconds,
    shown,
    warm_up,
)
from ssl_mcs import AutoEnsembleClassifier
from ssl_mcs.datasets.loading import load_bundled, load_file
from ssl_mcs.files import bundled_datasets
from ssl_mcs.tables.options import Source

REPEATS = 10


def svm_self_training(cv=5):
    return SelfTrainingClassifier(
        CalibratedClassifierCV(SVC(C=30), cv=cv, ensemble=False), max_iter=3
    )


def calibration_error(confidences, is_right):
    """Expected calibration error, in ten bins of equal width."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins)


def trial(dataset, seed):
    X, y, X_test, y_test, truth = arrays(dataset, 0.3, 0.05, seed)
    given = y >= 0
    auto = AutoEnsembleClassifier(random_state=seed).fit(X, y)
    folds = StratifiedKFold(min(5, np.bincount(y[given]).min()))
    models = [
        auto,
        ExtraTreesClassifier(300, random_state=seed).fit(X[given], y[given]),
        make_pipeline(StandardScaler(), SVC(C=10)).fit(X[given], y[given]),
        make_pipeline(StandardScaler(), svm_self_training(folds)).fit(X, y),
        make_pipeline(StandardScaler(), LabelSpreading("knn", alpha=0.8, max_iter=200)).fit(X, y),
    ]
    proba = auto.predict_proba(X[~given])
    errors = [100 * np.mean(model.predict(X_test) != y_test) for model in models]
    return errors, (proba.max(axis=1), proba.argmax(axis=1) == truth[~given])


def main(*files):
    warm_up()
    warnings.simplefilter("ignore")
    X, y, _, _ = paper_split("letter")
    models = AutoEnsembleClassifier(random_state=0), svm_self_training()
    ours, peer = (isolated(lambda m=m: {"fit": seconds(lambda: m.fit(X, y))}) for m in models)
    heading("Fit on Letter", "auto, s", "self-training on an SVC, s", "ratio", "auto, MB")
    row(shown(ours, "fit"), shown(peer, "fit"), ratio(ours, peer, "fit"), ours["mb"])

    datasets = {name: load_bundled(Source(name=name)) for name in bundled_datasets()}
    datasets |= {Path(f).stem: load_file(Path(f), Source(standardise=False)).dataset for f in files}
    names = ["auto", "extra trees", "RBF SVM", "self-training", "label spreading"]
    heading("Test error with 5% labelled", "data", *names, "ECE, each run", "ECE, pooled")
    table = []
    for name, dataset in datasets.items():
        errors, outcomes = zip(*(trial(dataset, seed) for seed in range(REPEATS)), strict=True)
        each = np.mean([calibration_error(*outcome) for outcome in outcomes])
        table.append([*np.mean(errors, axis=0), each, calibration_error(*np.hstack(outcomes))])
        row(name, *(f"{e:.2f}" for e in table[-1][:5]), *(f"{e:.3f}" for e in table[-1][5:]))
    ranks, calibration = (
        rankdata(np.array(table)[:, :5], axis=1).mean(axis=0),
        np.mean(table, axis=0)[5:],
    )
    row("mean rank; mean ECE", *(f"{r:.2f}" for r in ranks), *(f"{e:.3f}" for e in calibration))
