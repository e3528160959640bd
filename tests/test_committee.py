"""The incremental committee gives what a plain refit gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from ssl_mcs import CoTrainingClassifier, EnsembleSelfTrainingClassifier
from ssl_mcs.ensemble import base, neighbor_engine, parzen_engine
from ssl_mcs.ensemble.bootstrap import stratified_replicas
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.engine import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.rules import RULES
from ssl_mcs.learners import (
    GaussianClassifier,
    LogisticClassifier,
    NearestNeighborClassifier,
    ParzenClassifier,
    PerceptronClassifier,
    WarmMLPClassifier,
)
from ssl_mcs.numerics.neighbors.shortlists import nearest
from tests.helpers import blobs
from tests.oracle import Opaque, PlainNeighbors, PlainParzen

PAIRS = [
    (NearestNeighborClassifier(), PlainNeighbors()),
    (NearestNeighborClassifier(k=5), PlainNeighbors(5)),
    (KNeighborsClassifier(3), PlainNeighbors(3, "uniform")),
    (KNeighborsClassifier(2, weights="distance"), PlainNeighbors(2, "distance")),
    (NearestNeighborClassifier(confidence="distance-share"), PlainNeighbors(1, "share")),
    (ParzenClassifier(0.7), PlainParzen(0.7)),
    (ParzenClassifier(0.03), PlainParzen(0.03)),
]
ensembles = st.lists(st.sampled_from(PAIRS), min_size=1, max_size=10)
seeds = st.integers(0, 10**6)


def lattice(rng, n_rows, levels):
    """Few levels give many duplicate rows and equal distances."""
    return rng.integers(levels, size=(n_rows, 3)).astype(float)


@given(ensembles, seeds, st.sampled_from([2, 4, 30]), st.booleans())
@settings(max_examples=60)
def test_probabilities_equal_a_refit_as_training_sets_change(pairs, seed, levels, resample):
    rng = np.random.default_rng(seed)
    X, X_test, classes = lattice(rng, 80, levels), lattice(rng, 15, levels + 1), np.arange(3)
    codes = np.r_[0, 1, 2, np.full(77, -1)]
    views = [(None, (0, 2))[choice] for choice in rng.integers(2, size=len(pairs))]
    fast, plain = (
        Committee(list(map(Member, side, views, strict=True)), Features(X), codes, classes, rng)
        for side in zip(*pairs, strict=True)
    )
    watches = None
    for _ in range(5):
        # Rows join, leave and change their labels.
        codes[rng.choice(np.arange(3, 80), 25)] = rng.integers(-1, 3, 25)
        counts = stratified_replicas(codes, len(pairs), rng) if resample else None
        rows = rng.permutation(80)[:40]
        for side in fast, plain:
            side.fit(codes, counts)
        watches = watches or [side.watch(Features(X_test)) for side in (fast, plain)]
        assert_allclose(fast.predict_proba(rows), plain.predict_proba(rows), atol=1e-8)
        assert_allclose(watches[0](), watches[1](), atol=1e-8)


@pytest.mark.parametrize("method", [CoTrainingClassifier, EnsembleSelfTrainingClassifier])
@given(
    st.lists(st.sampled_from(PAIRS[:6]), min_size=1, max_size=5),
    seeds,
    st.booleans(),
    st.sampled_from(list(RULES)),
)
@settings(max_examples=40)
def test_picks_equal_those_of_a_refit_loop(method, pairs, seed, bootstrap, rule):
    rng = np.random.default_rng(seed)
    X, y = lattice(rng, 90, 5), np.r_[np.arange(12) % 3, np.full(78, -1)]
    fast, plain = (
        method(list(side), bootstrap=bootstrap, rule=rule, alpha=3, random_state=seed).fit(X, y)
        for side in zip(*pairs, strict=True)
    )
    assert_array_equal(fast.labeled_iter_, plain.labeled_iter_)
    picked = fast.labeled_iter_ > 0
    assert_array_equal(fast.transduction_[picked], plain.transduction_[picked])


@pytest.mark.parametrize(("fast", "plain"), PAIRS[:2])
def test_a_replica_that_misses_a_whole_shortlist_is_still_exact(fast, plain):
    X, codes = np.arange(100.0)[:, None], np.arange(100) % 2
    counts = (np.arange(100) >= 90).astype(np.intp) * np.array([[1], [0]]) + np.array([[0], [1]])
    sides = [
        Committee([Member(m)] * 2, Features(X), codes, np.arange(2), np.random.default_rng(0))
        for m in (fast, plain)
    ]
    for side in sides:
        side.fit(codes, counts)
    assert_allclose(*(side.predict_proba(np.arange(10)) for side in sides))


def test_bounds_on_memory_change_no_result(monkeypatch):
    X, _, y = blobs()

    def run():
        members = [ParzenClassifier(), NearestNeighborClassifier()]
        model = CoTrainingClassifier(members, bootstrap=True, random_state=0)
        return [stage.member_proba for stage in model.staged_fit(X, y, X[:20] + 1)]

    expected = run()
    monkeypatch.setattr(base, "_SCORES_PER_BLOCK", 100)
    monkeypatch.setattr(parzen_engine, "_KEPT_PAIRS", 600)
    monkeypatch.setattr(neighbor_engine, "_KEPT_VALUES", 200)
    monkeypatch.setattr(parzen_engine, "PAIRS_PER_BLOCK", 60)
    assert_allclose(run(), expected, atol=1e-12)


@given(seeds, st.sampled_from([1e-20, 1.0, 1e20]), st.sampled_from([0, 2.0**30]))
def test_nearest_rows_are_exact_at_any_scale_and_ties_go_to_the_first(seed, scale, offset):
    rng, scale = np.random.default_rng(seed), 2.0 ** np.round(np.log2(scale))
    queries, points = ((lattice(rng, n, 6) + offset) * scale for n in (20, 70))
    points[rng.integers(70, size=seed % 9)] = 2.0**80 * scale  # far beyond single precision
    expected = cdist(queries, points, "sqeuclidean").argsort(axis=1, kind="stable")[:, :4]
    assert_array_equal(nearest(queries, points, 4)[1], expected)


@given(seeds)
def test_replicas_keep_each_class_size_and_skip_unlabelled_rows(seed):
    rng = np.random.default_rng(seed)
    codes = np.r_[0, 1, 2, rng.integers(-1, 2, 40)]
    counts = stratified_replicas(codes, 4, rng)
    assert not counts[:, codes == -1].any()
    for code in range(3):
        assert_array_equal(counts[:, codes == code].sum(axis=1), np.sum(codes == code))


def test_members_can_be_taken_out_as_fitted_classifiers():
    X, _, y = blobs()
    model = CoTrainingClassifier(
        [fast for fast, _ in PAIRS[:6]], bootstrap=True, random_state=0
    ).fit(X, y)
    assert_allclose(
        [m.predict_proba(X + 0.1) for m in model.estimators_], model.watch(X + 0.1)(), atol=1e-9
    )


@pytest.mark.parametrize("oddity", [0.0, np.nan])
def test_a_tree_answers_as_it_does_alone_and_still_refuses_huge_values(oddity):
    rng = np.random.default_rng(0)
    X, codes = lattice(rng, 60, 4), np.arange(60) % 3
    X[7, 1] = oddity
    tree = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0)
    alone = Committee([Member(tree, (1, 2))], Features(X), codes, np.arange(3), rng)
    alone.fit(codes)
    expected = tree.fit(X[:, 1:], codes).predict_proba(X[:, 1:])
    assert_allclose(alone.predict_proba(np.arange(60))[0], expected)
    with pytest.raises(ValueError, match="too large"), np.errstate(all="ignore"):
        alone.watch(Features(X + 1e300))()


TOOLBOX = [
    NearestNeighborClassifier(confidence="distance-share"),
    ParzenClassifier(tuning="every-fit"),
    PerceptronClassifier(100, "fitted", 0, updates="batch", floor=1e-16),
    GaussianClassifier("per-class", ridge=1e-12),
    LogisticClassifier(C=None),
    WarmMLPClassifier(
        steps=20, random_state=0, warm_start=False, outputs="sigmoid", scaling="range"
    ),
]


@pytest.mark.parametrize("method", [CoTrainingClassifier, EnsembleSelfTrainingClassifier])
@pytest.mark.parametrize("bootstrap", [False, True])
@pytest.mark.parametrize(
    "members", [[m] * 3 for m in TOOLBOX] + [TOOLBOX], ids=lambda m: str(m[-2:])
)
def test_the_toolbox_reading_equals_a_plain_refit_in_every_round(method, bootstrap, members):
    X, _, y = blobs(300, n_labelled=90, spread=3)
    settings = {"quota": "per-class", "alpha": 2, "max_iter": 4, "bootstrap": bootstrap}
    fast, plain = (
        method(side, random_state=0, **settings).staged_fit(X, y, X[:30] + 0.3)
        for side in (members, list(map(Opaque, members)))
    )
    for ours, theirs in zip(fast, plain, strict=True):
        assert_array_equal(ours.codes, theirs.codes)
        assert_allclose(ours.member_proba, theirs.member_proba, atol=1e-4)


def test_parzen_members_can_keep_the_priors_of_the_true_labels():
    # All rows are alike, so the posterior is the prior: 1 to 1 at first, and 1 to 3 after.
    members = [Member(ParzenClassifier(1.0, priors=priors)) for priors in ("labeled", "current")]
    given, features = np.array([0, 1, -1, -1]), Features(np.zeros((4, 1)))
    pair = Committee(members, features, given, np.arange(2), np.random.default_rng(0))
    pair.fit(np.array([0, 1, 1, 1]))
    assert_allclose(pair.predict_proba(np.arange(1))[:, 0], [[0.5, 0.5], [0.25, 0.75]])
