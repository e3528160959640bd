"""What all methods share: a method is a committee and a sequence of rounds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.committee import Committee, Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.parameters import Seed, check_parameters, generator
from ssl_mcs.methods.labels import Marker, read_labels, training_labels

Views = Sequence[Any] | np.ndarray | None
"""For each member, the columns that it sees."""

_PREDICTION_BLOCK = 4096


class SemiSupervisedEnsemble(ClassifierMixin, BaseEstimator, ABC):
    """The base of every method. A subclass gives its `_estimators` and its `_rounds`.

    Parameters
    ----------
    unlabeled : "auto", None or a label, default="auto"
        Missing values in `y` always mark unlabelled rows. With "auto", so does -1, except where
        the labels are numbers and `y` has missing values. None makes -1 a class.
    random_state : int, RandomState or None, default=None
        Seeds the method, and every member that has no seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,)
        A label for every training row: its own, its pseudo-label, or the final prediction.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round in which a row got its label: 0 if given, and -1 if it has none at the end.
    history_ : list of dict
        For each round, its `iteration`, `n_labeled` and `n_added`. Round 0 is supervised.
    n_iter_ : int
        The number of rounds, counting round 0.
    estimators_ : list of classifiers
        The fitted members.
    """

    unlabeled: Marker
    random_state: Seed

    rule_steers_rounds: ClassVar[bool] = True
    """False where one run serves every combination rule."""

    @abstractmethod
    def _estimators(self) -> list[Any]:
        """Return the unfitted members."""

    @abstractmethod
    def _rounds(
        self, committee: Committee, codes: Ints, rng: np.random.Generator
    ) -> Iterator[Ints]:
        """Fit the committee and yield its class codes, by row or as members × rows, each round."""

    def _members(self, features: Features, rng: np.random.Generator) -> list[Member]:
        """Return the members with their views."""
        return [Member(estimator) for estimator in self._estimators()]

    def _prepare(self, features: Features) -> Features:
        """Return training or new rows as the members are to see them."""
        return features

    def combine(self, proba: Floats) -> Floats:
        """Turn the members' probabilities into the ensemble's."""
        return rules.RULES[getattr(self, "rule", "mean")](proba)

    def check_members(self, n_columns: int) -> None:
        """Raise what `fit` would about the members' views of so many columns, without any data."""
        if not self._members(Features(np.zeros((1, n_columns))), generator(0)):
            raise ValueError("An ensemble needs at least one member.")

    def rounds(self, X: Any, y: Any) -> Iterator[Ints]:
        """Fit one round at a time. After each, the model can predict.

        Yields each row's label so far, as a position in `classes_` or -1.
        """
        check_parameters(self)
        features = Features(X)
        validate_data(self, features.data, skip_check_array=True)
        self.classes_, codes, self._marker = training_labels(y, self.unlabeled)
        check_consistent_length(features.data, codes)
        rng = generator(self.random_state)
        members = self._members(features, rng)
        self._committee = Committee(members, self._prepare(features), codes, self.classes_, rng)
        self.history_: list[dict[str, int]] = []
        self.labeled_iter_ = np.where(codes == UNLABELED, -1, 0)
        for iteration, held in enumerate(self._rounds(self._committee, codes.copy(), rng)):
            previous, codes = codes, _undisputed(held)
            is_labeled = codes != UNLABELED
            is_new = is_labeled & (codes != previous)
            self.labeled_iter_[is_new], self.labeled_iter_[~is_labeled] = iteration, -1
            sizes = {"n_labeled": int(is_labeled.sum()), "n_added": int(is_new.sum())}
            self.history_.append({"iteration": iteration, **sizes})
            self.n_iter_ = iteration + 1
            yield codes

    def fit(self, X: Any, y: Any) -> Self:
        """Run all rounds on the rows of `X`, of which `y` labels some."""
        for codes in self.rounds(X, y):  # noqa: B007
            pass
        rest = np.flatnonzero(codes == UNLABELED)
        codes[rest] = self._committee.decide(rest, self.combine)[0][0]
        self.transduction_ = self.classes_[codes]
        self._committee.release()
        return self

    def watch(self, X: Any) -> Callable[[], Floats]:
        """Return a function that gives the members' probabilities for `X` in the current round.

        Calling it after each of `rounds` repeats no work, and shows `X` to no member's training.
        """
        features = self._query(X)
        return self._committee.watch(self._prepare(features))

    def predict_proba(self, X: Any) -> Floats:
        """Return class probabilities, in the order of `classes_`."""
        return np.concatenate([self.combine(proba) for proba in self._member_proba(X)])

    def member_votes(self, X: Any) -> Array:
        """Return each member's prediction, as members × rows."""
        votes = np.concatenate([proba.argmax(axis=2) for proba in self._member_proba(X)], axis=1)
        return cast(Array, self.classes_[votes])

    def predict(self, X: Any) -> Array:
        """Return the most probable class; a tie goes to the first in `classes_`."""
        best = self.predict_proba(X).argmax(axis=1)
        return cast(Array, self.classes_[best])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the labelled rows of `X`."""
        features = self._query(X)
        classes, codes, _ = read_labels(y, self._marker)
        check_consistent_length(features.data, codes, sample_weight)
        rows = np.flatnonzero(codes != UNLABELED)
        if not len(rows):
            raise ValueError("y has no labelled rows to score. LabeledKFold avoids such folds.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(super().score(features.take(rows), classes[codes[rows]], weights))

    @property
    def estimators_(self) -> list[Any]:
        check_is_fitted(self)
        return self._committee.estimators()

    def _member_proba(self, X: Any) -> Iterator[Floats]:
        """Yield the members' probabilities for one block of rows after another."""
        features = self._query(X)
        size = min(_PREDICTION_BLOCK, self._committee.rows_per_block)
        for part in blocks(len(features), size):
            block = features if len(features) <= size else Features(features.take(part))
            yield self._committee.watch(self._prepare(block), lasting=False)()

    def _query(self, X: Any) -> Features:
        # scikit-learn's checks take longer than predicting a row, so they run only where in doubt.
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        features = Features(X)
        width = (
            None if hasattr(self, "feature_names_in_") else getattr(self, "n_features_in_", None)
        )
        if not (type(features.data) is np.ndarray and features.data.shape[1:] == (width,)):
            validate_data(self, features.data, skip_check_array=True, reset=False)
        return features

    def __sklearn_is_fitted__(self) -> bool:
        return bool(getattr(self, "history_", None))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = all(
            isinstance(member, BaseEstimator) and get_tags(member).input_tags.allow_nan
            for member in self._estimators()
        )
        return tags


def with_views(estimators: list[Any], views: Views, features: Features) -> list[Member]:
    """Pair each estimator with its columns."""
    if views is not None and len(views) != len(estimators):
        raise ValueError(f"views needs one entry a member: {len(estimators)}, not {len(views)}.")
    columns = [None] * len(estimators) if views is None else views
    return [Member(e, features.view(view)) for e, view in zip(estimators, columns, strict=True)]


def _undisputed(held: Ints) -> Ints:
    """Return each row's label, unless the members that hold one differ."""
    held = np.atleast_2d(held)
    codes: Ints = held.max(axis=0)
    codes[((held != codes) & (held != UNLABELED)).any(axis=0)] = UNLABELED
    return codes
