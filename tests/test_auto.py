"""The automatic ensemble gains where clusters are classes, and is safe where they are not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from sklearn.datasets import load_digits, make_moons
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from ssl_mcs import AutoEnsembleClassifier
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.methods.auto.weighting import fit_weights
from ssl_mcs.numerics.neighbors.inverted_file import CellIndex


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


def held_out_accuracies(X, y):
    model = AutoEnsembleClassifier(max_held_out=None, random_state=0).fit(X, y)
    stages = model.start_held_out_proba_, model.held_out_proba_
    return np.array([np.mean(proba.argmax(axis=1) == y[y >= 0]) for proba in stages])


@pytest.mark.parametrize("n_copies", [1, 2])
def test_held_out_rows_find_nothing_in_noise_even_if_they_have_copies(n_copies):
    rng, accuracies = np.random.default_rng(0), []
    for _ in range(10):
        X, y = rng.normal(size=(200, 5)), hide(np.arange(200) % 2, 60)
        accuracies.append(held_out_accuracies(X.repeat(n_copies, axis=0), y.repeat(n_copies)))
    assert np.all(np.mean(accuracies, axis=0) < 0.59)  # three standard errors above chance


def test_copies_vouch_for_each_other_where_the_unlabelled_rows_are_copies_too():
    rng = np.random.default_rng(0)
    kinds = rng.integers(20, size=600)
    X, truth = rng.normal(size=(20, 3))[kinds], kinds % 2
    assert held_out_accuracies(X, hide(truth, 150)).min() > 0.95


def test_every_labelled_row_is_held_out_on_request_but_for_the_only_one_of_a_class():
    X, truth = make_moons(300, noise=0.1, random_state=0)
    y = np.r_[2, hide(truth, 101)[1:]]
    for most, n_held_out in (None, 100), (30, 40):
        proba = AutoEnsembleClassifier(max_held_out=most, random_state=0).fit(X, y).held_out_proba_
        assert proba.shape == (101, 3)
        assert np.isnan(proba[0]).all()
        assert np.isclose(proba.sum(axis=1), 1).sum() == n_held_out


def test_threads_change_no_digit():
    X, truth = load_digits(return_X_y=True)
    one = AutoEnsembleClassifier(random_state=0).fit(X, hide(truth, 100))
    with threadpool_limits(2):
        two = AutoEnsembleClassifier(n_jobs=2, random_state=0).fit(X, hide(truth, 100))
        proba = two.predict_proba(X)
    assert_array_equal(proba, one.predict_proba(X))
    assert_array_equal(two.held_out_proba_, one.held_out_proba_)


def test_the_deciding_column_is_found_among_hundreds():
    X = np.random.default_rng(0).normal(size=(500, 400))
    truth = 1 * (X[:, 7] > 0.3)
    model = AutoEnsembleClassifier(random_state=0).fit(X, hide(truth, 120))
    assert model.score(X[120:], truth[120:]) > 0.95
    assert model.feature_importances_[7] > 0.8


def test_rows_of_a_class_lie_nearer_in_the_learned_metric():
    X = np.random.default_rng(0).normal(size=(400, 20))
    truth = 1 * (X[:, 0] > 0)
    points = AutoEnsembleClassifier(random_state=0).fit(X, hide(truth, 80)).embed(X)
    before, after = (np.mean(truth[cdist(p, p).argsort()[:, 1]] == truth) for p in (X, points))
    assert after > before + 0.15


def test_vectors_are_found_among_other_columns_and_keep_their_proportions():
    rng = np.random.default_rng(0)
    first, second = (normalize(rng.normal(size=(300, n)) / np.arange(1, n + 1)) for n in (30, 8))
    first[::20] = 0
    indicators = np.eye(6)[rng.integers(6, size=300)]
    X = np.hstack([rng.random((300, 3)), indicators, first, second, rng.normal(size=(300, 2))])
    squash = Squash(X, np.arange(300))
    assert squash.vectors == [slice(9, 39), slice(39, 47)]
    assert_allclose(squash(X)[:, 9:47].std(axis=0), X[:, 9:47].std(axis=0), rtol=1e-6)


def test_vectors_that_are_named_keep_their_proportions_at_any_scale():
    X = np.random.default_rng(0).normal(size=(300, 6)) * [1, 1, 900, 300, 100, 1]
    spreads = Squash(X, np.arange(300), [slice(2, 5)])(X).std(axis=0)
    assert_allclose(spreads[2:5] / spreads[2], X.std(axis=0)[2:5] / X[:, 2].std(), rtol=1e-6)
    assert 0.5 < np.linalg.norm(spreads[2:5]) < 2
    with pytest.raises(ValueError, match=r"within the 6 columns, not \(4, 7\)"):
        AutoEnsembleClassifier(vectors=[(4, 7)]).fit(X, np.arange(300) % 2)


def test_a_count_that_is_mostly_one_starts_no_vector():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.geometric(0.9, 300), rng.random((300, 4)) < 0.02]).astype(float)
    assert Squash(X, np.arange(300)).vectors == []


def test_the_forest_matches_scikit_learns():
    X, truth = load_digits(return_X_y=True)
    ours = Forest(300, random_state=0).fit(X[:300], truth[:300])
    theirs = ExtraTreesClassifier(300, max_features=12, random_state=0).fit(X[:300], truth[:300])
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X)).mean() < 0.015
    assert np.corrcoef(ours.gains_, theirs.feature_importances_)[0, 1] > 0.98


@pytest.mark.parametrize(("n_points", "recall"), [(1500, 1), (6000, 0.95)])
def test_the_index_finds_the_nearest_points(n_points, recall):
    points, queries = np.split(np.random.default_rng(0).normal(size=(n_points + 50, 7)), [n_points])
    squares, found = CellIndex(points).search(queries, 12)
    exact = cdist(queries, points, "sqeuclidean")
    assert_allclose(squares, np.take_along_axis(exact, found, 1), rtol=1e-4)
    assert np.mean(list(map(np.isin, found, exact.argsort()[:, :12], strict=True))) >= recall


def test_the_weights_are_the_most_probable():
    rng = np.random.default_rng(0)
    codes, prior = rng.integers(3, size=80), np.array([6.0, 1, 1])
    logs = rng.normal(size=(3, 80, 3)) + np.array([0.2, 1.5, 0])[:, None, None] * np.eye(3)[codes]

    def loss(point):
        weights, total = np.exp(point), np.exp(point).sum()
        fit = log_softmax(np.tensordot(weights, logs, 1), axis=1)[np.arange(80), codes].sum()
        return 2 * (np.log(total) + 0.3) ** 2 - prior / 8 @ np.log(weights / total) - fit

    assert loss(np.log(fit_weights(logs, codes, prior))) < minimize(loss, np.zeros(3)).fun + 0.01
