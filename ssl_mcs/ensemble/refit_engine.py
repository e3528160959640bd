"""Members that share nothing, and are fitted again whenever their training set changes."""

import copy
from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample
from ssl_mcs.ensemble.features import Features, is_plain
from ssl_mcs.errors import shorten
from ssl_mcs.learners.base import Learner
from ssl_mcs.numerics.probabilities import normalize, softmax


class _SingleMemberEngine(Engine):
    """Skips a fit or a prediction that would repeat the last one."""

    def __init__(self, members: list[Member], classes: Array) -> None:
        (member,) = members
        super().__init__(members, np.arange(len(classes)) if member.is_semi_supervised else classes)
        self._member = copy.deepcopy(member.estimator)
        self._sample: Sample | None = None

    def fit(self, features: Features, samples: list[Sample]) -> None:
        (sample,) = samples
        if not sample.equals(self._sample):
            self._fit(features, sample)
            self._sample = sample

    def reader(self, features: Features) -> Reader:
        last: tuple[Sample | None, Ints, Floats] | None = None

        def read(rows: Ints) -> Floats:
            nonlocal last
            if last is None or last[0] is not self._sample or not np.array_equal(last[1], rows):
                last = self._sample, rows.copy(), self._predict(features, rows)[None]
            return last[2]

        return read

    def estimators(self) -> list[Any]:
        return [self._member]

    @abstractmethod
    def _fit(self, features: Features, sample: Sample) -> None: ...

    @abstractmethod
    def _predict(self, features: Features, rows: Ints) -> Floats: ...


class LearnerEngine(_SingleMemberEngine):
    """A built-in learner, already tuned, which takes counts and skips validation."""

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        return isinstance(member.estimator, Learner)

    def _fit(self, features: Features, sample: Sample) -> None:
        X = features.numeric(self._view).take(sample.rows, axis=0)
        self._member.learn(X, sample.codes, sample.amounts)
        self._member.classes_, self._member.n_features_in_ = self._classes, X.shape[1]

    def _predict(self, features: Features, rows: Ints) -> Floats:
        X = features.numeric(self._view)
        is_all = len(rows) == len(X) and np.array_equal(rows, np.arange(len(X)))
        proba: Floats = self._member.posterior(X if is_all else X.take(rows, axis=0))
        return proba


class ClassifierEngine(_SingleMemberEngine):
    """Any scikit-learn classifier. It sees the user's own containers and labels."""

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        return True

    @property
    def weighs_rows(self) -> bool:
        return _weight_parameter(self._member) is not None

    def _fit(self, features: Features, sample: Sample) -> None:
        copies = np.repeat(np.arange(len(sample.rows)), sample.counts)
        X, codes = self._take(features, sample.rows[copies]), sample.codes[copies]
        weighting = {}
        if sample.weights is not None and (name := _weight_parameter(self._member)):
            weighting[name] = sample.weights[copies]
        is_checked = self._sample is not None
        with config_context(skip_parameter_validation=is_checked, enable_metadata_routing=False):
            self._member = self._fitted_clone(X, codes, weighting)
        if (codes == UNLABELED).any() and UNLABELED in self._member.classes_:
            raise ValueError(
                f"{self._member} is not semi-supervised: it took the unlabelled rows for a class."
            )
        self._columns = _class_columns(self._member, self._classes)

    def _fitted_clone(self, X: Any, codes: Ints, weighting: dict[str, Floats]) -> Any:
        # Only a semi-supervised member gets unlabelled rows, and its labels are the codes.
        y = codes if (codes == UNLABELED).any() else self._classes[codes]
        try:
            return clone(self._member).fit(X, y, **weighting)
        except ValueError as refusal:
            # Some classifiers, such as XGBoost's, take no labels but 0, 1, 2 and so on.
            present, numbers = np.unique(codes, return_inverse=True)
            if self._sample is not None or UNLABELED in present or np.array_equal(y, numbers):
                raise
            self._classes = np.full(len(self._classes), UNLABELED)
            self._classes[present] = np.arange(len(present))
            try:
                return clone(self._member).fit(X, numbers, **weighting)
            except ValueError:
                raise refusal from None

    def _predict(self, features: Features, rows: Ints) -> Floats:
        member, X = self._member, self._take(features, rows)
        if hasattr(member, "predict_proba"):
            # A kernel that vanishes far from all rows gives 0 / 0, which is no opinion.
            with np.errstate(invalid="ignore"):
                proba = np.asarray(member.predict_proba(X), np.float64)
                if self._columns is not None:
                    proba = normalize(proba @ self._columns)
            return np.nan_to_num(proba, nan=1 / proba.shape[1]) if np.isnan(proba.sum()) else proba
        is_chosen = np.asarray(member.predict(X))[:, None] == self._classes
        if not hasattr(member, "decision_function"):
            return normalize(is_chosen + 1e-300)
        # The member's own decision, graded by its largest margin, whatever that array's layout.
        margins = np.reshape(member.decision_function(X), (len(rows), -1))
        top = np.abs(margins[:, 0]) if margins.shape[1] == 1 else margins.max(axis=1)
        return softmax(is_chosen * np.logaddexp(1e-6, top)[:, None])

    def _take(self, features: Features, rows: Ints) -> Any:
        X = features.take(rows, self._view)
        return X.toarray() if issparse(X) and not get_tags(self._member).input_tags.sparse else X


class TreeEngine(ClassifierEngine):
    """scikit-learn's decision tree, whose checks take longer than its predictions."""

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        return type(member.estimator) is DecisionTreeClassifier

    def _predict(self, features: Features, rows: Ints) -> Floats:
        X = features.take(rows, self._view)
        if is_plain(X):
            with np.errstate(over="ignore"):
                X = X.astype(np.float32)
            if np.isfinite(X).all():
                shares: Floats = self._member.predict_proba(X, check_input=False)
                return shares
        return super()._predict(features, rows)


def _weight_parameter(member: Any) -> str | None:
    """Return the argument of `fit` by which row weights reach the classifier, if there is one."""
    if isinstance(member, Pipeline):
        step, classifier = member.steps[-1]
        inner = _weight_parameter(classifier)
        return inner and f"{step}__{inner}"
    if has_fit_parameter(member, "sample_weight"):
        return "sample_weight"
    if hasattr(member, "refit"):  # a search
        return _weight_parameter(member.estimator)
    if hasattr(member, "named_estimators"):  # voting or stacking
        parts = [part for _, part in member.estimators if part != "drop"]
        if all(has_fit_parameter(part, "sample_weight") for part in parts):
            return "sample_weight"
    return None


def _class_columns(member: Any, classes: Array) -> Floats | None:
    """Return the map from a member's classes to ours, if they differ, as a frozen one's may."""
    own, ours = np.asarray(getattr(member, "classes_", classes)).tolist(), classes.tolist()
    if own == ours:
        return None
    columns = np.array([[label == other for other in ours] for label in own], float)
    if not columns.any():
        raise ValueError(f"{member} knows the classes {shorten(own)}, but y has {shorten(ours)}.")
    return columns
