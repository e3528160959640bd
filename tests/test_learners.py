import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from ssl_mcs import learners
from ssl_mcs.learners.dag_svm import own_squares, rbf, walk_dag
from ssl_mcs.learners.perceptron import average_weights, batch_weights
from ssl_mcs.learners.sigmoid import maximum_likelihood
from ssl_mcs.numerics.compilation import exp
from ssl_mcs.numerics.solvers.genetic_search import evolve
from ssl_mcs.numerics.solvers.pairwise_svms import _solve
from tests.helpers import blobs

X, Y, _ = blobs(300, spread=2)
QUERIES = blobs(200, seed=1, spread=2)[0]
ALL = [getattr(learners, name)() for name in learners.__all__ if name != "GeneticSVC"]
ALL += [learners.GeneticSVC(population=6, patience=1), learners.GaussianClassifier("per-class")]
ALL += [
    learners.ParzenClassifier(tuning="every-fit", priors="labeled"),
    learners.LogisticClassifier(None),
    learners.WarmMLPClassifier(warm_start=False, outputs="sigmoid", scaling="range"),
]


def seeded(learner):
    return clone(learner).set_params(**{k: 0 for k in learner.get_params() if k == "random_state"})


@parametrize_with_checks(ALL)
def test_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs", "tolerance"),
    [
        (learners.GaussianClassifier(ridge=1e-12), LinearDiscriminantAnalysis(solver="lsqr"), 1e-8),
        (learners.GaussianClassifier("per-class", 1e-12), QuadraticDiscriminantAnalysis(), 0.02),
        (learners.NaiveBayesClassifier(1e-12), GaussianNB(var_smoothing=0), 1e-8),
        (
            learners.LogisticClassifier(),
            make_pipeline(StandardScaler(), LogisticRegression(alpha=1e-4)),
            1e-6,
        ),
    ],
)
def test_probabilities_agree_with_scikit_learn(ours, theirs, tolerance):
    assert_allclose(*(m.fit(X, Y).predict_proba(QUERIES) for m in (ours, theirs)), atol=tolerance)


@pytest.mark.parametrize(
    ("ours", "theirs", "share"),
    [
        (learners.NearestNeighborClassifier(), KNeighborsClassifier(1), 1),
        (learners.NearestNeighborClassifier(5), KNeighborsClassifier(5), 1),
        (learners.TreeClassifier(random_state=0), DecisionTreeClassifier(random_state=0), 0.85),
        (learners.DagSVC(2, 0.1), SVC(C=2, gamma=0.1), 0.98),
        (
            learners.WarmMLPClassifier(random_state=0),
            MLPClassifier(
                20, "tanh", max_iter=2000, tol=3e-3, learning_rate_init=0.01, random_state=0
            ),
            0.85,
        ),
        (
            learners.PerceptronClassifier(random_state=0),
            SGDClassifier("perceptron", average=True, random_state=0),
            0.85,
        ),
    ],
)
def test_decisions_agree_with_scikit_learn(ours, theirs, share):
    assert np.mean(ours.fit(X, Y).predict(QUERIES) == theirs.fit(X, Y).predict(QUERIES)) >= share


def test_parzen_is_bayes_rule_on_kernel_densities():
    logs = [
        KernelDensity(bandwidth=1.5).fit(X[code == Y]).score_samples(QUERIES) for code in range(3)
    ]
    ours = learners.ParzenClassifier(1.5).fit(X, Y).predict_proba(QUERIES)
    assert_allclose(ours, softmax(np.transpose(logs), axis=1), atol=1e-6)


@pytest.mark.parametrize("learner", ALL, ids=repr)
def test_few_rows_constant_columns_and_far_queries_give_probabilities(learner):
    few = np.column_stack([X[:4], np.ones(4)])
    proba = seeded(learner).fit(few, Y[:4]).predict_proba(np.r_[few, few + 1e9])
    assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize(
    "learner",
    [
        ALL[i]
        for i, m in enumerate(ALL)
        if isinstance(
            m,
            learners.GaussianClassifier
            | learners.NaiveBayesClassifier
            | learners.ParzenClassifier
            | learners.NearestNeighborClassifier,
        )
    ],
    ids=repr,
)
def test_counts_equal_repeated_rows(learner):
    counts, proba = np.random.default_rng(0).integers(1, 4, len(X)), []
    for arguments in [
        (X, Y, counts),
        (X.repeat(counts, 0), Y.repeat(counts), np.ones(counts.sum())),
    ]:
        model = clone(learner)
        model.tune(X, Y)
        model.learn(*arguments)
        proba.append(model.posterior(QUERIES))
    assert_allclose(*proba, atol=1e-9)


def test_perceptron_averages_its_weights_over_all_steps():
    # The first row is wrong at once; the second is wrong too, for the last half of the steps.
    inputs = np.array([[1.0, 0.0], [0.0, 1.0]])
    assert_allclose(average_weights(np.zeros(2), inputs, np.array([1.0, -1.0]), 1), [1, -0.5])


def test_dag_walk_on_a_worked_example():
    # 0 beats 1 and 2, so it would tie for a vote. But 3 drops it first, beats 1, and loses to 2.
    margins = np.zeros((1, 4, 4))
    for (first, second), margin in {
        (0, 1): 1,
        (0, 2): 1,
        (0, 3): -1,
        (1, 2): 1,
        (1, 3): -1,
        (2, 3): 2,
    }.items():
        margins[0, first, second] = margin
    assert walk_dag(margins)[0].argsort().tolist() == [0, 1, 3, 2]


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("precomputed", [0, 1000])
def test_pairwise_margins_are_scikit_learns(monkeypatch, C, precomputed):
    monkeypatch.setattr("ssl_mcs.learners.dag_svm._MOST_PRECOMPUTED", precomputed)
    counts = np.random.default_rng(0).integers(1, 4, len(X))
    svc = SVC(C=C, gamma=0.1, tol=1e-6, decision_function_shape="ovo").fit(X, Y, counts)
    ours = learners.DagSVC(C, 0.1)
    ours.tune(X, Y)
    ours.learn(X, Y, counts)
    margins = ours.machines_.margins(rbf(ours.support_.squares(QUERIES), 0.1))
    assert_allclose(margins[:, *np.triu_indices(3, 1)], svc.decision_function(QUERIES), atol=5e-3)


def test_a_small_kernel_cache_changes_no_machine():
    rows, signs = np.ascontiguousarray(X.T), np.where(np.arange(300) < 100, 1.0, -1.0)
    small, whole = (
        _solve(rows, False, 0.1, np.arange(300), 100, signs, np.empty(n * 300, np.float32))[0]
        for n in (2, 300)
    )
    assert_array_equal(small, whole)


@pytest.mark.parametrize("seed", range(5))
def test_evolution_climbs_to_a_peak_and_never_loses_its_best(seed):
    best, history = evolve(
        lambda genome: -abs(genome[0] - 20) - abs(genome[1] - 7),
        n_genes=2,
        n_levels=32,
        population=20,
        max_generations=100,
        patience=10,
        rng=np.random.default_rng(seed),
    )
    assert best == (20, 7)
    assert history == sorted(history)
    assert len(history) < 100


def test_equally_fit_genomes_go_to_the_smaller_first_gene():
    tried = []
    best, _ = evolve(
        lambda genome: tried.append(genome) or 1.0,
        n_genes=2,
        n_levels=32,
        population=20,
        max_generations=3,
        patience=3,
        rng=np.random.default_rng(0),
    )
    assert best == min(tried)


def test_genetic_fitness_is_cross_validated_accuracy():
    X, y = load_iris(return_X_y=True)
    model = learners.GeneticSVC(random_state=0).fit(X, y)
    folds = [(np.delete(np.arange(150), rows), rows) for rows in model.held_out_]
    predicted = cross_val_predict(learners.DagSVC(model.C_, model.gamma_), X, y, cv=folds)
    assert model.fitness_[-1] == pytest.approx(np.mean(predicted == y))
    assert_array_equal(
        model.predict(X), learners.DagSVC(model.C_, model.gamma_).fit(X, y).predict(X)
    )


def test_a_kernel_has_an_exact_diagonal_so_that_machines_agree():
    X = np.random.default_rng(0).normal(size=(50, 8))
    assert (np.diag(rbf(own_squares(X), 1000)) == 1).all()


def test_the_vectorised_exponential_has_thirteen_digits():
    points = np.linspace(-700, 700, 999)
    assert_allclose([exp(x) for x in points], np.exp(points), rtol=2e-13)
    assert 0 < exp(-np.inf) < 1e-300


def test_distance_shares_on_a_worked_example():
    # The squared distances are 1, 4 and 16, of 21 in all.
    model = learners.NearestNeighborClassifier(confidence="distance-share")
    proba = model.fit([[1], [-2], [4], [9]], list("abcc")).predict_proba([[0]])
    assert_allclose(proba, [[20 / 42, 17 / 42, 5 / 42]])


def test_batch_perceptron_corrects_for_all_wrong_rows_at_once():
    # Both rows are wrong from zero, and their sum (1, −2) puts the first wrong again.
    inputs, signs = np.array([[1.0, 1.0], [0.0, 3.0]]), np.array([1.0, -1.0])
    weights = [batch_weights(np.zeros(2), inputs, signs, n).tolist() for n in (1, 2, 99)]
    assert weights == [[1, -2], [2, -1], [2, -1]]


def test_a_fitted_sharpness_is_the_most_likely_and_the_floor_holds():
    # Right three times in four, at a margin of one.
    odds = np.exp(maximum_likelihood(np.array([[1.0], [-1.0]]), np.array([3.0, 1.0])))
    assert odds == pytest.approx(3)
    model = learners.PerceptronClassifier(100, "fitted", 0, updates="batch", floor=1e-16)
    fitted, losses = model.fit(X, Y == 0).weights_, []
    for factor in (1, 0.9, 1.1):
        model.weights_ = fitted * factor
        losses.append(log_loss(Y == 0, model.predict_proba(X)))
    assert np.argmin(losses) == 0
    assert_allclose(model.predict_proba(1e6 * X[:5]).min(axis=1), 1e-16)


def test_newton_steps_reach_the_unpenalised_optimum_and_end_on_separable_rows():
    ours, theirs = learners.LogisticClassifier(None), LogisticRegression(alpha=1e-12, tol=1e-9)
    assert_allclose(*(m.fit(X, Y == 0).predict_proba(QUERIES) for m in (ours, theirs)), atol=1e-5)
    assert ours.fit([[0], [1]], [0, 1]).predict_proba([[1]])[0, 1] > 0.9999


def test_sigmoid_outputs_are_fitted_to_a_tenth_and_nine_tenths():
    model = learners.WarmMLPClassifier(
        steps=900, random_state=0, warm_start=False, outputs="sigmoid"
    )
    proba = model.fit(np.eye(3), [0, 1, 2]).predict_proba(np.eye(3))
    assert_allclose(proba, (0.1 + 0.8 * np.eye(3)) / 1.1, atol=0.01)


def test_the_downward_search_ends_near_the_best_leave_one_out_bandwidth():
    def score(bandwidth):
        kernel = np.exp(-cdist(X, X, "sqeuclidean") / (2 * bandwidth**2)) - np.eye(len(X))
        return np.exp(np.log((kernel * (Y[:, None] == Y)).sum(1) / kernel.sum(1)).mean())

    found = learners.ParzenClassifier(tuning="every-fit").fit(X, Y).bandwidth_
    assert score(found) > max(map(score, np.geomspace(0.6, 4, 30))) - 0.01 > score(2 * found)


@pytest.mark.parametrize("settings", [{"max_depth": 3}, {"min_samples_leaf": 25}])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_tree_makes_scikit_learns_splits(settings, criterion):
    settings = settings | {"criterion": criterion}
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))  # so that no two splits tie
    ours = learners.TreeClassifier(**settings)
    ours.tune(X, Y)
    ours.learn(X, Y, weights)
    theirs = DecisionTreeClassifier(**settings).fit(X, Y, weights)
    assert_allclose(ours.posterior(X), theirs.predict_proba(X))


@given(st.integers(0, 10**6), st.sampled_from([None, "log2"]), st.integers(2, 200))
def test_a_full_tree_gives_each_row_the_class_shares_of_its_copies(seed, max_features, n_rows):
    rng = np.random.default_rng(seed)
    rows, labels = rng.integers(-1, 2, (n_rows, 4)) * 1.0, np.arange(n_rows) % 2
    proba = (
        learners.TreeClassifier(max_features, random_state=seed)
        .fit(rows, labels)
        .predict_proba(rows)
    )
    is_copy = (rows[:, None] == rows).all(axis=2)
    assert_allclose(proba[:, 1], is_copy @ labels / is_copy.sum(axis=1))
