"""The automatic ensemble gains where clusters are classes, and is safe where they are not."""

import numpy as np
from sklearn.datasets import make_moons
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.semi_supervised import LabelSpreading

from ssl_mcs import AutoEnsembleClassifier


def hide(truth, n_labelled):
    return np.where(np.arange(len(truth)) < n_labelled, truth, -1)


def test_unlabelled_rows_help_along_clusters():
    X, truth = make_moons(900, noise=0.06, random_state=0)
    model = AutoEnsembleClassifier(random_state=0)
    scores = [
        model.score(X[600:], truth[600:]) for _ in model.rounds(X[:600], hide(truth[:600], 16))
    ]
    assert scores[-1] > max(scores[0], 0.97)


def test_clusters_that_cut_across_the_classes_do_no_harm():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 12))
    X[:, 1:] += 3 * rng.normal(size=(6, 11))[rng.integers(6, size=1200)]
    truth = (X[:, 0] > 0).astype(int)
    train, test = (X[:700], hide(truth[:700], 60)), (X[700:], truth[700:])
    trees = ExtraTreesClassifier(random_state=0).fit(X[:60], truth[:60]).score(*test)
    assert LabelSpreading("knn").fit(*train).score(*test) < trees - 0.05
    assert AutoEnsembleClassifier(random_state=0).fit(*train).score(*test) >= trees - 0.01


def test_confidence_follows_accuracy_where_classes_overlap():
    gaps = []
    for seed in range(4):  # one draw of 150 labels is off by some 0.03 either way
        X, truth = make_moons(2000, noise=0.45, random_state=seed)
        model = AutoEnsembleClassifier(random_state=0).fit(X[:300], hide(truth[:300], 150))
        confidence = model.predict_proba(X[300:]).max(axis=1).mean()
        gaps.append(confidence - model.score(X[300:], truth[300:]))
    assert abs(np.mean(gaps)) < 0.05
