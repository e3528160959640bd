"""What all methods share: a method is a committee and a sequence of rounds."""

import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import count
from typing import Any, ClassVar, Literal, NamedTuple, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Bunch, Tags, get_tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.base import Ensemble
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.engine import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.parameters import Jobs, Seed, check_parameters, draw_seed, generator
from ssl_mcs.methods.labels import Marker, read_labels, training_labels
from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.composition import NamedMembers, without_names
from ssl_mcs.methods.shared.docstrings import documented

Views = Sequence[Any] | np.ndarray | None
"""For each member, the columns that it sees."""

Termination = Literal["max_iter", "no_change", "all_labeled", "finished"]
Training = Generator[Ints, None, Termination | None]
"""Yields the class codes after each round, and returns why the rounds ended."""

_PREDICTION_BLOCK = 4096


class Stage(NamedTuple):
    """The training rows' class codes after a round, and the members' probabilities for others."""

    codes: Ints
    member_proba: Floats


@documented
class SemiSupervisedEnsemble(ClassifierMixin, NamedMembers, ABC):
    """The base of every method.

    A subclass gives its `_estimators` and its `_rounds`, and has the two parameters below. It may
    also override `combine`, and declare its `capabilities`.

    Parameters
    ----------
    {common_parameters}

    Attributes
    ----------
    {common_attributes}
    """

    unlabeled: Marker
    random_state: Seed
    n_jobs: Jobs = None

    capabilities: ClassVar[Capabilities] = Capabilities()

    @abstractmethod
    def _estimators(self) -> list[Any]:
        """Return the unfitted members, alone or as (name, classifier) pairs."""

    @abstractmethod
    def _rounds(self, committee: Any, codes: Ints, rng: np.random.Generator) -> Training:
        """Fit the committee and yield its class codes, by row or as members × rows, each round."""

    def _views(self, features: Features, codes: Ints, rng: np.random.Generator) -> Views:
        """Return the columns of each member, or None if all see all."""
        return self.views if self.capabilities.views else None

    def _members(self, features: Features, codes: Ints, rng: np.random.Generator) -> list[Member]:
        """Return the members with their views."""
        estimators, views = without_names(self._estimators()), self._views(features, codes, rng)
        if views is None:
            return [Member(estimator) for estimator in estimators]
        if len(views) != len(estimators):
            raise ValueError(
                f"views needs one entry a member: {len(estimators)}, not {len(views)}."
            )
        return [Member(e, features.view(view)) for e, view in zip(estimators, views, strict=True)]

    def _assemble(self, features: Features, codes: Ints, rng: np.random.Generator) -> Ensemble:
        """Return the unfitted ensemble that `_rounds` is to train."""
        members = self._members(features, codes, rng)
        return Committee(members, features, codes, self.classes_, rng, self.n_jobs)

    def combine(self, proba: Floats) -> Floats:
        """Turn probabilities of members × rows × classes into the ensemble's, rows × classes."""
        return rules.RULES[getattr(self, "rule", "mean")](proba)

    def check_members(self, n_columns: int) -> None:
        """Raise what `fit` would about the members' views of so many columns, without any data."""
        if not self._members(
            Features(np.zeros((1, n_columns))), np.zeros(1, np.intp), generator(0)
        ):
            raise ValueError("An ensemble needs at least one member.")

    def fit(self, X: Any, y: Any) -> Self:
        """Run all rounds.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            All rows, labelled or not. Anything that the members take will do, such as texts.
        y : array-like of shape (n_samples,)
            The labels, with None, NaN or -1 for an unlabelled row.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        deque(self.rounds(X, y), maxlen=0)
        return self

    def rounds(self, X: Any, y: Any) -> Iterator[Ints]:
        """Fit one round at a time. After each, the model can predict.

        Run to its end, this equals `fit`.

        Parameters
        ----------
        X, y
            As for `fit`.

        Yields
        ------
        codes : ndarray of shape (n_samples,)
            Each row's label so far, as a position in `classes_`, or -1.
        """
        for stale in ("history_", "transduction_", "termination_condition_"):
            self.__dict__.pop(stale, None)
        check_parameters(self)
        self._names = self._member_names()
        features = Features(X)
        validate_data(self, features.data, skip_check_array=True)
        self.classes_, codes, self._marker = training_labels(y, self.unlabeled)
        check_consistent_length(features.data, codes)
        self._seed = draw_seed(self.random_state)
        # The caller may change any of these before the rounds are run again.
        self._training_data = copy.deepcopy((features.data, y))
        params = self.get_params(deep=False) | {"random_state": self._seed}
        self._training_params = clone(params, safe=False)
        rng = generator(self._seed)
        self._ensemble = self._assemble(features, codes, rng)
        self.history_: list[dict[str, int]] = []
        self.labeled_iter_ = np.where(codes == UNLABELED, -1, 0)
        training = iter(self._rounds(self._ensemble, codes.copy(), rng) or ())
        for iteration in count():
            try:
                previous, codes = codes, _undisputed(next(training))
            except StopIteration as end:
                if not iteration:
                    raise TypeError("_rounds must yield the codes after each fit.") from None
                self._finish(codes.copy(), end.value or "finished")
                return
            self._record(iteration, previous, codes)
            yield codes

    def staged_fit(self, X: Any, y: Any, X_watched: Any) -> Iterator[Stage]:
        """Fit one round at a time, and predict other rows after each, without repeating work.

        Parameters
        ----------
        X, y
            As for `fit`.
        X_watched : array, sparse matrix or data frame of shape (n_watched, n_features)
            Rows to predict, which no member trains on.

        Yields
        ------
        codes : ndarray of shape (n_samples,)
            As for `rounds`.
        member_proba : ndarray of shape (n_members, n_watched, n_classes)
            The members' probabilities, which `combine` turns into the ensemble's.
        """
        for iteration, codes in enumerate(self.rounds(X, y)):
            if not iteration:
                read = self.watch(X_watched)
            yield Stage(codes, read())

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """Yield the class probabilities that the fitted model gave after each of its rounds.

        Earlier members are not stored, so this runs the rounds again, on the same training rows
        and with the same seed. `staged_fit` gives the same in one pass.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to predict.

        Yields
        ------
        proba : ndarray of shape (n_samples, n_classes)
            The probabilities, from round 0 on.
        """
        check_is_fitted(self)
        replay = clone(self).set_params(**self._training_params)
        for _, member_proba in replay.staged_fit(*self._training_data, X):
            yield replay.combine(member_proba)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """Yield the most probable classes under `staged_predict_proba`."""
        return (self.classes_[proba.argmax(axis=1)] for proba in self.staged_predict_proba(X))

    def watch(self, X: Any) -> Callable[[], Floats]:
        """Return a function that gives the members' probabilities for `X` in the current round."""
        features = self._query(X)
        return self._ensemble.watch(features)

    def predict_proba(self, X: Any) -> Floats:
        """Return class probabilities.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return np.concatenate([self.combine(proba) for proba in self._member_proba(X)])

    def predict(self, X: Any) -> Array:
        """Return the most probable class of each row.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The labels. A tie goes to the first in `classes_`.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def member_votes(self, X: Any) -> Array:
        """Return each member's prediction, as members × rows."""
        votes = np.concatenate([proba.argmax(axis=2) for proba in self._member_proba(X)], axis=1)
        return cast(Array, self.classes_[votes])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the labelled rows.

        Parameters
        ----------
        X, y
            As for `fit`. Unlabelled rows are not scored.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights.

        Returns
        -------
        score : float
            The share of the labelled rows that are predicted rightly.
        """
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
        # Members that share work become separate classifiers only on demand, and once a round.
        if not self._fitted_members:
            self._fitted_members += self._ensemble.estimators()
        return self._fitted_members

    @property
    def named_estimators_(self) -> Bunch:
        pairs = zip(self.estimators_, self._names, strict=False)
        return Bunch(**{name: member for member, name in pairs if name})

    def _record(self, iteration: int, previous: Ints, codes: Ints) -> None:
        is_labeled = codes != UNLABELED
        is_new = is_labeled & (codes != previous)
        self.labeled_iter_[is_new], self.labeled_iter_[~is_labeled] = iteration, -1
        sizes = {"n_labeled": int(is_labeled.sum()), "n_added": int(is_new.sum())}
        self.history_.append({"iteration": iteration, **sizes})
        self.n_iter_ = iteration + 1
        self._fitted_members: list[Any] = []

    def _finish(self, codes: Ints, termination: Termination) -> None:
        rest = np.flatnonzero(codes == UNLABELED)
        codes[rest] = self._ensemble.decide(rest, self.combine)[0][0]
        self.transduction_, self.termination_condition_ = self.classes_[codes], termination
        self._ensemble.release()

    def _member_proba(self, X: Any) -> Iterator[Floats]:
        """Yield the members' probabilities for one block of rows after another."""
        features = self._query(X)
        size = min(_PREDICTION_BLOCK, self._ensemble.rows_per_block)
        for part in blocks(len(features), size):
            block = features if len(features) <= size else Features(features.take(part))
            yield self._ensemble.watch(block)()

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
            for member in without_names(self._estimators())
        )
        return tags


def _undisputed(held: Ints) -> Ints:
    """Return each row's label, unless the members that hold one differ."""
    held = np.atleast_2d(held)
    codes: Ints = held.max(axis=0)
    codes[((held != codes) & (held != UNLABELED)).any(axis=0)] = UNLABELED
    return codes
