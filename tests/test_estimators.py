"""What every public estimator promises."""

import gc
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import ssl_mcs
from ssl_mcs import registry
from ssl_mcs.ensemble.base import Ensemble
from tests.helpers import blobs

ESTIMATORS = [registry.load(p)() for p in registry.METHODS.values() if p.startswith("methods.")]
X, TRUTH, Y = blobs()
NAMES = np.array(["a", "b", "c"], object)


def takes_members(estimator):
    return bool({"estimator", "estimators"} & set(estimator.get_params()))


def with_member(model, member):
    if "estimators" in model.get_params():
        return clone(model).set_params(estimators=[member, member, member])
    return clone(model).set_params(estimator=member)


@pytest.fixture(params=ESTIMATORS, ids=repr)
def model(request):
    return clone(request.param).set_params(random_state=0)


@pytest.fixture(params=list(filter(takes_members, ESTIMATORS)), ids=repr)
def composite(request):
    return clone(request.param).set_params(random_state=0)


@parametrize_with_checks(
    ESTIMATORS,
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 marks an unlabelled row"},
)
def test_common_checks(estimator, check):
    check(estimator)


def test_every_way_to_mark_unlabelled_rows_gives_the_same_model(model):
    expected = clone(model).fit(X, Y).predict_proba(X)
    is_hidden, marks = Y < 0, np.resize(np.array([None, np.nan, pd.NA, -1, "-1"], object), len(Y))
    spellings = [
        list(np.where(is_hidden, marks, NAMES[Y])),
        np.where(is_hidden, "-1", NAMES[Y]).astype(str),
        np.where(is_hidden, np.nan, Y),
        pd.Series(TRUTH, dtype="UInt8").mask(is_hidden),
        pd.Series(NAMES[Y], dtype="category").mask(is_hidden),
        pd.Series(NAMES[Y], dtype="string").mask(is_hidden),
        np.where(is_hidden, -1, Y + 1),
        Y.astype(np.uint8),
        Y.astype(float).astype(str),
        np.ma.masked_array(TRUTH, is_hidden),
        np.where(is_hidden, "", NAMES[Y]),
    ]
    for y in spellings:
        assert_array_equal(model.fit(X, y).predict_proba(X), expected)
        assert len(model.classes_) == 3
        assert_array_equal(model.transduction_[~is_hidden], np.asarray(y, object)[~is_hidden])


def test_without_a_marker_all_labels_are_classes(model):
    model.set_params(unlabeled=None)
    assert model.fit(X, (TRUTH + 253).astype(np.uint8)).classes_.tolist() == [253, 254, 255]


def test_minus_one_is_never_silently_dropped_from_two_classes(model):
    signs = np.where(TRUTH == 0, -1, 1)
    assert model.fit(X, np.where(Y < 0, np.nan, signs)).classes_.tolist() == [-1, 1]
    assert model.score(X, signs) > 0.9
    with pytest.raises(ValueError, match="unlabeled=None"):
        model.fit(X, signs)
    assert model.set_params(unlabeled=None).fit(X, signs).classes_.tolist() == [-1, 1]


def test_members_see_the_users_own_labels(composite):
    by_code, by_name = (LogisticRegression(class_weight={label: 2}) for label in (0, "a"))
    expected = with_member(composite, by_code).fit(X, Y).predict(X)
    named = with_member(composite, by_name).fit(X, np.where(Y < 0, None, NAMES[Y]))
    assert_array_equal(named.predict(X), NAMES[expected])


@pytest.mark.parametrize("n_labelled", [3, 18])
def test_a_class_with_one_labelled_row_keeps_its_column(model, n_labelled):
    y = np.where((np.arange(len(Y)) >= n_labelled) | (TRUTH == 1), -1, TRUTH)
    y[1] = 1
    proba = model.fit(X, y).predict_proba(X)
    assert proba.shape == (len(X), 3)
    assert proba[TRUTH == 2, 2].mean() > proba[TRUTH == 0, 2].mean()


def test_degenerate_sets(model):
    assert model.fit(X, TRUTH).n_iter_ == 1
    assert model.fit(X[:20], Y[:20]).score(X, TRUTH) > 0.8
    with pytest.raises(ValueError, match="no labelled rows"):
        model.fit(X, np.full(len(X), -1))
    with pytest.raises(ValueError, match="one class"):
        model.fit(X, np.minimum(Y, 0))


def test_true_labels_never_change_and_the_history_adds_up(model):
    noisy = Y.copy()
    noisy[0] = 1
    for codes in model.rounds(X, noisy):
        assert_array_equal(codes[:18], noisy[:18])
    model.fit(X, noisy)
    assert_array_equal(model.labeled_iter_ == 0, Y >= 0)
    assert model.history_[0] == {"iteration": 0, "n_labeled": 18, "n_added": 0}
    assert model.history_[-1]["n_labeled"] == np.sum(model.labeled_iter_ >= 0)
    assert np.mean(model.transduction_ == TRUTH) > 0.8


def test_unlabelled_rows_are_not_scored(model):
    assert model.fit(X, np.where(Y < 0, np.nan, Y)).score(X, Y) > 0.9
    assert cross_val_score(model, X, Y, cv=KFold(2, shuffle=True, random_state=0)).min() > 0.6
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[-1][0]}__random_state": [0, 1]}
    search = GridSearchCV(pipeline, grid, scoring="accuracy", cv=ssl_mcs.LabeledKFold(2))
    assert search.fit(X, Y).best_score_ > 0.8


def test_splitter_keeps_unlabelled_rows_in_training():
    folds = list(ssl_mcs.LabeledKFold(3).split(X, Y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(18))
    assert all(set(train) == set(range(90)) - set(test) for train, test in folds)


def test_containers_do_not_matter_and_fit_changes_nothing(model):
    X_before, y_before, parameters = X.copy(), Y.copy(), model.get_params()
    expected = model.fit(X, Y).predict_proba(X)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), expected)
    for container in (csr_array(X), pd.DataFrame(X, index=-np.arange(len(X))), X.tolist()):
        assert_allclose(model.fit(container, Y).predict_proba(container), expected, atol=1e-6)
    assert_array_equal(X, X_before)
    assert_array_equal(Y, y_before)
    assert model.get_params() == parameters


@pytest.mark.parametrize(
    "member",
    [SVC(), RidgeClassifier(), GaussianNB(), DecisionTreeClassifier(max_features=1)],
    ids=repr,
)
def test_any_member_works_is_seeded_and_stays_unfitted(composite, member):
    first, second = (with_member(composite, member).fit(csr_array(X), Y) for _ in range(2))
    assert_array_equal(first.predict_proba(X), second.predict_proba(X))
    assert first.score(X, TRUTH) > 0.6
    assert not hasattr(member, "classes_")


def test_a_member_can_select_columns_by_name(composite):
    frame = pd.DataFrame(X, columns=list("uvwxyz"))
    member = make_pipeline(
        make_column_transformer((StandardScaler(), ["u", "w", "y"])), GaussianNB()
    )
    # Methods that split the columns must be told to hand them all to the member.
    whole = {k: v for k, v in {"views": None, "subspace": 1}.items() if k in composite.get_params()}
    if isinstance(composite, ssl_mcs.TwoViewCoTrainingClassifier):
        whole["views"] = [None, list("uwy")]
    assert (
        with_member(composite, member).set_params(**whole).fit(frame, Y).score(frame, TRUTH) > 0.8
    )


def test_a_member_can_take_texts(composite):
    texts = [
        ("red rose", "blue sky", "green leaf")[code] + f" w{row % 7}"
        for row, code in enumerate(TRUTH)
    ]
    member = make_pipeline(CountVectorizer(), MultinomialNB())
    model = with_member(composite, member)
    if isinstance(
        model,
        ssl_mcs.AssembleClassifier
        | ssl_mcs.DeTriTrainingClassifier
        | ssl_mcs.RelRascoClassifier
        | ssl_mcs.SetredClassifier
        | ssl_mcs.RascoClassifier
        | ssl_mcs.TwoViewCoTrainingClassifier,
    ):
        with pytest.raises(ValueError, match="columns, but X is a sequence of texts"):
            model.fit(texts, Y)
        model = make_pipeline(CountVectorizer(), with_member(composite, MultinomialNB()))
    assert model.fit(texts, Y).score(texts, TRUTH) > 0.9


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1, 1e9)])
def test_units_do_not_change_the_labels(model, scale, offset):
    singular = np.column_stack([X, X[:, 0], np.ones(len(X))])
    expected = clone(model).fit(singular, Y).predict(singular)
    moved = singular * scale + offset
    assert_array_equal(model.fit(moved, Y).predict(moved), expected)
    assert_allclose(model.predict_proba(moved[:3] + 1e12).sum(axis=1), 1)


def test_ties_are_settled_alike_at_any_thread_count(model):
    tied, results = X.round(), []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads):
            results.append(model.fit(tied, Y).predict(tied + 0.5))
    assert_array_equal(*results)
    assert_array_equal(results[0], model.predict_proba(tied + 0.5).argmax(axis=1))


def test_watched_rows_do_not_reach_the_model(model):
    expected = [codes.copy() for codes in model.rounds(X, Y)]
    for stage, same in zip(model.staged_fit(X, Y, 5 * X + 1), expected, strict=True):
        assert_array_equal(stage.codes, same)
    assert_allclose(model.combine(stage.member_proba), model.predict_proba(5 * X + 1), atol=1e-6)


def test_a_wrong_parameter_is_named(model):
    with pytest.raises(ValueError, match="'random_state' parameter"):
        model.set_params(random_state="seven").fit(X, Y)


def test_estimators_load_no_plotting_and_help_loads_no_numerics():
    code = (
        "import sys, ssl_mcs.cli; assert 'numpy' not in sys.modules; del sys.modules['click'];"
        "from ssl_mcs import CoTrainingClassifier;"
        "assert not {'matplotlib', 'click'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_dropped_model_frees_its_committees_without_the_garbage_collector(model):
    def count():
        return sum(issubclass(type(item), Ensemble) for item in gc.get_objects())

    gc.disable()
    try:
        before = count()
        list(clone(model).rounds(X, Y))
        assert count() == before
    finally:
        gc.enable()


@pytest.mark.parametrize("seed", [0, None])
def test_staged_predictions_retrace_the_fit(model, seed):
    noisy = blobs(spread=2)[0]
    model.set_params(random_state=seed)
    live = [model.predict_proba(X) for _ in model.rounds(noisy, Y)]
    assert_allclose(list(model.staged_predict_proba(X)), live, atol=1e-6)
    assert_array_equal(list(model.staged_predict(X))[-1], model.predict(X))


def test_rounds_run_to_their_end_equal_fit(model):
    expected = clone(model).fit(X[:60], Y[:60])
    for _ in model.fit(X, Y).rounds(X[:60], Y[:60]):
        assert not hasattr(model, "transduction_")
    assert_array_equal(model.transduction_, expected.transduction_)
    assert model.termination_condition_ == expected.termination_condition_


def test_fitted_members_are_made_once(model):
    assert model.fit(X, Y).estimators_[0] is model.estimators_[0]


def test_every_parameter_and_attribute_is_documented(model):
    documented = {line.split(" : ")[0].strip() for line in model.__doc__.splitlines()}
    attributes = {name for name in vars(model.fit(X, Y)) if name.endswith("_")}
    assert {*model.get_params(), *attributes, "References", "Examples"} <= documented


def test_type_checkers_see_every_exported_name():
    stub = Path(ssl_mcs.__file__).with_suffix(".pyi").read_text()
    assert sorted(re.findall(r" as (\w+)", stub)) == sorted(ssl_mcs.__all__)


@pytest.mark.parametrize(
    ("settings", "y", "reason"),
    [
        ({"max_iter": 1}, Y, "max_iter"),
        ({"alpha": 3}, Y, "all_labeled"),
    ],
)
def test_the_reason_for_stopping(settings, y, reason):
    model = ssl_mcs.CoTrainingClassifier(random_state=0, **settings)
    assert model.fit(X, y).termination_condition_ == reason
    assert ssl_mcs.TriTrainingClassifier().fit(X, Y).termination_condition_ == "no_change"


@pytest.mark.parametrize(
    "method", [ssl_mcs.CoTrainingClassifier, ssl_mcs.DemocraticCoLearningClassifier]
)
def test_a_search_reaches_named_members(method):
    model = method([("bayes", GaussianNB()), ("svm", SVC())], random_state=0)
    grid = {"svm__C": [3.0], "bayes": [LogisticRegression()], "bayes__alpha": [7.0]}
    best = GridSearchCV(model, grid, cv=ssl_mcs.LabeledKFold(2)).fit(X, Y).best_estimator_
    assert (best.named_estimators_.svm.C, best.named_estimators_.bayes.alpha) == (3, 7)
    assert model.get_params()["svm__C"] == 1
    with pytest.raises(ValueError, match="cannot be called 'a'"):
        method([("a", SVC()), ("a", SVC())]).fit(X, Y)


def test_results_do_not_depend_on_n_jobs(model, monkeypatch):
    monkeypatch.setattr("ssl_mcs.ensemble.committee._ROWS_WORTH_A_THREAD", 1)
    if takes_members(model):
        model = with_member(model, DecisionTreeClassifier(max_features=1))
    noisy = blobs(spread=2)[0]
    expected = model.fit(noisy, Y).predict_proba(X)
    model.n_jobs = 2
    assert_array_equal(model.fit(noisy, Y).predict_proba(X), expected)


def test_a_method_that_forgets_to_yield_is_told_so():
    class Forgetful(ssl_mcs.TriTrainingClassifier):
        def _rounds(self, committee, codes, rng):
            committee.fit(codes)

    with pytest.raises(TypeError, match="must yield"):
        Forgetful().fit(X, Y)
