"""Nearest-neighbour members that measure each distance once, for all members and rounds."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.neighbors import KNeighborsClassifier

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.training_set import TrainingSet
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.knn import NearestNeighborClassifier
from ssl_mcs.numerics.neighbors.shortlists import EMPTY, References, Shortlists
from ssl_mcs.numerics.neighbors.votes import Weighting, class_distances, votes

_KEPT_VALUES = 2**22


def voting_of(estimator: Any) -> tuple[int, Weighting] | None:
    """Return a member's k and weighting, or None unless it is a Euclidean neighbour rule."""
    if type(estimator) is NearestNeighborClassifier:
        return estimator.k, "laplace"
    if (
        type(estimator) is KNeighborsClassifier
        and (estimator.metric == "euclidean" or (estimator.metric, estimator.p) == ("minkowski", 2))
        and not estimator.metric_params
        and estimator.weights in ("uniform", "distance")
        and isinstance(estimator.n_neighbors, int | np.integer)
        and estimator.n_neighbors > 0
    ):
        return int(estimator.n_neighbors), estimator.weights
    return None


def needs_class_lists(estimator: Any) -> bool:
    """Tell whether a member grades its confidence by the distance to every class."""
    return voting_of(estimator) == (1, "laplace")


class NeighborEngine(Engine):
    """Members on one view that all keep a list for each class, or all keep one list."""

    def __init__(self, members: list[Member], classes: Array) -> None:
        super().__init__(members, classes)
        self._voting = [voting for voting in map(voting_of, self._estimators) if voting]
        self._by_class = needs_class_lists(self._estimators[0])
        self.training = TrainingSet(classes)
        self.n_groups = len(classes) if self._by_class else 1

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        # scikit-learn's own search keeps sparse rows sparse.
        is_dense = isinstance(member.estimator, Learner) or not issparse(features.data)
        return bool(voting_of(member.estimator)) and is_dense and not member.is_semi_supervised

    @staticmethod
    def shared_work(member: Member) -> Hashable:
        return member.view, needs_class_lists(member.estimator)

    @property
    def weighs_rows(self) -> bool:
        return False

    def fit(self, features: Features, samples: list[Sample]) -> None:
        training = self.training
        training.record(features.numeric(self._view), samples)
        groups = training.codes if self._by_class else np.zeros_like(training.codes)
        self.references = References(training.points, groups, training.rows)
        k = min(max(k for k, _ in self._voting), int(training.counts.sum(axis=1).max()))
        # A replica lacks 37% of the rows, so it misses all of six once in 400 times.
        self.depth = k if training.counts.all() else 2 * k + 4

    def reader(self, features: Features) -> Reader:
        return _NeighborReader(self, features.numeric(self._view))

    def estimators(self) -> list[Any]:
        return [self.training.refit(member, index) for index, member in enumerate(self._estimators)]

    def probabilities(self, lists: Shortlists, queries: Floats) -> Floats:
        """Read each member's probabilities off lists that are up to date."""
        training = self.training
        if self._by_class:
            proba = class_distances(lists, queries, self.references, training.counts)
            for member, squares in zip(self._estimators, proba, strict=True):
                member.grade(squares)
            return proba
        return np.stack(
            [
                votes(lists, queries, self.references, training.codes, counts, *voting)
                for counts, voting in zip(training.counts, self._voting, strict=True)
            ]
        )


class _NeighborReader:
    """Keeps the lists of as many rows as it may, and how many entries each has seen."""

    def __init__(self, engine: NeighborEngine, X: Floats) -> None:
        self._engine, self._X = engine, X
        self._lists = Shortlists.empty(0, 0, 0)

    def __call__(self, rows: Ints) -> Floats:
        engine, slots = self._engine, self._slots_for(rows)
        seen = self._seen[slots]
        for start in np.unique(seen):
            self._lists.absorb(self._queries, slots[seen == start], engine.references, start)
        self._seen[slots] = len(engine.training)
        if np.array_equal(slots, np.arange(len(self._seen))):
            return engine.probabilities(self._lists, self._queries)
        lists = Shortlists._make(part.take(slots, axis=0) for part in self._lists)
        return engine.probabilities(lists, self._queries.take(slots, axis=0))

    def _slots_for(self, rows: Ints) -> Ints:
        """Return where these rows' lists are. A row that has none gets an empty one."""
        n_groups, depth = self._engine.n_groups, self._engine.depth
        capacity, _, kept_depth = self._lists.squares.shape
        if kept_depth < depth or capacity < len(rows):
            affordable = _KEPT_VALUES // (n_groups * depth + self._X.shape[1])
            capacity = min(len(self._X), max(affordable, len(rows)))
            self._lists = Shortlists.empty(capacity, n_groups, depth)
            self._queries = self._X if capacity == len(self._X) else self._X[:capacity].copy()
            self._seen, self._owners = np.zeros(capacity, np.intp), np.full(capacity, -1)
            self._slots, self._n_used = np.full(len(self._X), -1), 0
        if capacity == len(self._X):
            return rows
        new = rows[self._slots[rows] < 0]
        free = np.arange(self._n_used, min(self._n_used + len(new), capacity))
        self._n_used += len(free)
        if len(free) < len(new):
            is_spare = np.ones(capacity, bool)
            is_spare[free] = is_spare[self._slots[rows[self._slots[rows] >= 0]]] = False
            taken = np.flatnonzero(is_spare)[: len(new) - len(free)]
            self._slots[self._owners[taken]], self._seen[taken] = -1, 0
            self._lists.squares[taken], self._lists.entries[taken] = np.inf, EMPTY
            free = np.concatenate([free, taken])
        self._slots[new], self._owners[free], self._queries[free] = free, new, self._X[new]
        return self._slots[rows]
