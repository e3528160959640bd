"""What works inside scikit-learn's own meta-estimators works in ours, and so do other frames."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier
from xgboost import XGBClassifier

import ssl_mcs
from tests.helpers import blobs

X, TRUTH, Y = blobs(n_labelled=30)
NAMES = np.array(["a", "b", "c"], object)
NAMED = np.where(Y < 0, None, NAMES[Y])


def co_train(member, X=X, y=Y):
    return ssl_mcs.CoTrainingClassifier([member], max_iter=2, random_state=0).fit(X, y)


@pytest.mark.parametrize(
    "member",
    [
        StackingClassifier([("bayes", GaussianNB())], cv=2),
        XGBClassifier(n_estimators=5, n_jobs=1),
        LGBMClassifier(n_estimators=5, min_child_samples=2, n_jobs=1, verbose=-1),
    ],
    ids=lambda member: type(member).__name__,
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_members_give_one_result_however_the_classes_are_named(member):
    expected = co_train(member).predict(X)
    assert np.mean(expected == TRUTH) > 0.8
    assert_array_equal(co_train(member, y=np.where(Y < 0, -1, Y + 1)).predict(X), expected + 1)
    assert_array_equal(co_train(member, y=NAMED).predict(X), NAMES[expected])


def test_a_members_own_error_is_not_hidden():
    with pytest.raises(ValueError, match="'a', 'b', 'c'"):
        co_train(LogisticRegression(class_weight={"z": 2}), y=NAMED)


def test_a_frozen_member_answers_as_it_was_fitted_for_the_classes_in_question():
    fitted = LogisticRegression().fit(X, NAMES[TRUTH])
    frozen, proba = FrozenEstimator(fitted), fitted.predict_proba(X)
    assert_allclose(co_train(frozen, y=NAMED).predict_proba(X), proba)
    assert fitted.random_state is None
    two = co_train(frozen, y=np.where(TRUTH == 0, None, NAMED)).predict_proba(X)
    assert_allclose(two, proba[:, 1:] / proba[:, 1:].sum(axis=1, keepdims=True))
    with pytest.raises(ValueError, match="knows the classes"):
        co_train(frozen)


@pytest.mark.parametrize(
    "member",
    [
        CalibratedClassifierCV(SVC(), cv=StratifiedKFold(2, shuffle=True)),
        GridSearchCV(make_pipeline(SVC()), {"svc": [ExtraTreeClassifier()]}, cv=2),
    ],
    ids=["splitter", "grid"],
)
def test_every_part_of_a_member_is_seeded(member):
    noisy = blobs(spread=2)[0]
    assert_array_equal(*(co_train(member, noisy).predict_proba(noisy) for _ in range(2)))


class Weighed(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        assert sample_weight is not None
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(
    "member",
    [
        make_pipeline(StandardScaler(), Weighed()),
        GridSearchCV(make_pipeline(make_pipeline(Weighed())), {}, cv=2, error_score="raise"),
        VotingClassifier([("only", Weighed())]),
    ],
    ids=["pipeline", "search", "voting"],
)
def test_co_forests_row_weights_reach_the_classifier(member):
    model = ssl_mcs.CoForestClassifier(member, n_estimators=3, random_state=0)
    assert model.fit(X, Y).score(X, TRUTH) > 0.9


@pytest.mark.parametrize("method", [ssl_mcs.CoTrainingClassifier, ssl_mcs.AutoEnsembleClassifier])
def test_a_polars_frame_is_treated_as_a_pandas_frame(method):
    frame = pl.DataFrame(X, list("uvwxyz"))
    model = method(random_state=0).fit(frame, pl.Series([None if y < 0 else y for y in Y.tolist()]))
    assert model.classes_.dtype.kind == "i"
    same = method(random_state=0).fit(pd.DataFrame(X, columns=frame.columns), Y)
    assert_array_equal(model.predict(frame), same.predict(frame))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.select(frame.columns[::-1]))


def test_each_view_of_a_polars_frame_can_have_its_own_estimator():
    frame = pl.DataFrame(X, list("uvwxyz"))
    by_name = make_pipeline(make_column_transformer((StandardScaler(), ["u", "w"])), GaussianNB())
    model = ssl_mcs.TwoViewCoTrainingClassifier([by_name, SVC()], views=[list("uvw"), list("xz")])
    assert model.fit(frame, Y).score(frame, TRUTH) > 0.9
    assert model.estimators_[1].feature_names_in_.tolist() == ["x", "z"]


def test_minus_one_beside_missing_values_must_be_settled():
    y = np.r_[Y[:-1], np.nan]
    with pytest.raises(ValueError, match=r"unlabeled=-1.*unlabeled=None"):
        co_train(GaussianNB(), y=y)
    for marker, classes in [(-1, [0, 1, 2]), (None, [-1, 0, 1, 2])]:
        assert ssl_mcs.CoTrainingClassifier(unlabeled=marker).fit(X, y).classes_.tolist() == classes


def test_groups_stay_together_with_their_unlabelled_rows():
    groups = np.arange(len(X)) % 10
    folds = list(ssl_mcs.LabeledKFold(3).split(X, Y, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(30))
    for train, test in folds:
        assert set(train) == set(np.flatnonzero(~np.isin(groups, groups[test])))
    with pytest.raises(ValueError, match="Too few groups"):
        next(ssl_mcs.LabeledKFold(3).split(X, Y, groups % 2))
