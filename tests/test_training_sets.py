"""What a method of one's own may ask of a committee: any labels, and any weights."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from ssl_mcs import AutoEnsembleClassifier, CoTrainingClassifier, registry
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.engine import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners import NearestNeighborClassifier
from tests.helpers import ENVIRONMENT, blobs

MEMBERS = {
    name: registry.load(path)(**preset) for name, (path, preset) in registry.LEARNERS.items()
}
MEMBERS |= {"sklearn-tree": DecisionTreeClassifier(), "lda": LinearDiscriminantAnalysis()}
MEMBERS |= {"svc": SVC(), "xgboost": XGBClassifier(n_estimators=5)}
X, TRUTH, _ = blobs(90)
ROWS = np.arange(90)


def committee_of(name, X=X, truth=TRUTH):
    members = [Member(MEMBERS[name])] * 2
    classes = np.array(list("abc"))[: truth.max() + 1]
    return Committee(members, Features(X), truth, classes, np.random.default_rng(0))


@pytest.mark.parametrize("name", MEMBERS)
def test_a_class_that_loses_its_labels_leaves_the_others_their_columns(name):
    committee = committee_of(name)
    read = committee.watch(Features(X))
    for kept in ([1, 2], [0, 1, 2], [0, 2], [2], [0, 1, 2]):
        is_kept = np.isin(TRUTH, kept)
        for arguments in [(np.where(is_kept, TRUTH, -1),), (TRUTH, None, 1.0 * is_kept)]:
            committee.fit(*arguments)
            proba = read()
            assert_allclose(proba.sum(axis=2), 1, atol=1e-6)
            assert set(proba.argmax(axis=2).flat) == set(kept)
            assert np.mean(committee.predict(ROWS)[:, is_kept] == TRUTH[is_kept]) > 0.9


@pytest.mark.parametrize("name", MEMBERS)
def test_row_weights_count_with_every_member(name):
    truth = ROWS % 2
    twins = np.repeat(X[:45], 2, axis=0)  # each point is of both classes, so weights alone decide
    for heavy in (0, 1):
        committee = committee_of(name, twins, truth)
        committee.fit(truth, None, np.where(truth == heavy, 1.9, 0.1))
        assert np.mean(committee.predict(ROWS) == heavy) > 0.75


def test_weights_that_mean_nothing_are_refused():
    for weight, cause in [(-1, "not negative"), (np.nan, "finite"), (0, "no labelled row")]:
        with pytest.raises(ValueError, match=cause):
            committee_of("tree").fit(TRUTH, None, np.full(90, weight))


def test_the_last_stage_is_the_fitted_model_whatever_the_caller_changes():
    rows, _, y = blobs(spread=2)
    model = CoTrainingClassifier([("knn", NearestNeighborClassifier())], random_state=0).fit(
        rows, y
    )
    expected = model.predict(X)
    y[:9], rows[:] = 0, rows[::-1]
    *_, last = model.set_params(alpha=40, knn__k=9).staged_predict(X)
    assert_array_equal(last, expected)


def test_autos_members_predict_from_the_rows_that_a_user_has():
    rows, truth, y = blobs(n_labelled=30)
    model = AutoEnsembleClassifier(random_state=0).fit(1000 + 50 * rows, y)
    votes = [member.predict(1000 + 50 * rows) for member in model.estimators_]
    assert_array_equal(votes, model.member_votes(1000 + 50 * rows))
    assert np.mean(votes == truth) > 0.95


def test_a_compiled_function_is_compiled_again_when_one_that_it_calls_is_edited(tmp_path):
    (tmp_path / "loops").mkdir()
    header = "from ssl_mcs.numerics.compilation import compiled\n"
    outer = "from loops.inner import inner\n@compiled\ndef outer():\n    return inner()\n"
    (tmp_path / "loops" / "outer.py").write_text(header + outer)
    for value in ("1", "20"):
        inner = f"@compiled\ndef inner():\n    return {value}\n"
        (tmp_path / "loops" / "inner.py").write_text(header + inner)
        command = [sys.executable, "-c", "from loops.outer import outer; print(outer())"]
        assert (
            subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT).decode().strip()
            == value
        )
