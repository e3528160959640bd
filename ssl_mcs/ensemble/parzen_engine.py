"""Parzen members that share their distances, and keep running kernel sums."""

import copy
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample, carried_over
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.training_set import TrainingSet
from ssl_mcs.learners.parzen import PAIRS_PER_BLOCK, ParzenClassifier, add_kernels
from ssl_mcs.numerics.distances import distance_factors

_QUERIES_PER_BLOCK = 512
_KEPT_BANDWIDTHS, _KEPT_PAIRS = 8, 2**23
# Above this total, the floor under each kernel value cannot show in any probability.
_RELIABLE_TOTAL = 1e-180

_Block = tuple[slice, int, Floats]
"""Squared distances, with their entries and their first query."""


class ParzenEngine(Engine):
    """Members on one view, whatever their bandwidths."""

    def __init__(self, members: list[Member], classes: Array) -> None:
        super().__init__(members, classes)
        self.members: list[ParzenClassifier] = list(map(copy.copy, self._estimators))
        self.training = TrainingSet(classes)
        self.revision = 0
        """Rises when an old entry's count changes, which voids the running sums."""

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        return type(member.estimator) is ParzenClassifier and not member.is_semi_supervised

    @staticmethod
    def shared_work(member: Member) -> Hashable:
        return (member.view,)

    def fit(self, features: Features, samples: list[Sample]) -> None:
        X, training, old_counts = features.numeric(self._view), self.training, self.training.counts
        n_old = len(training)
        training.record(X, samples)
        if not n_old:
            self.center = training.points.mean(axis=0)
            self._factors = np.empty((0, X.shape[1] + 2))
        elif not np.array_equal(old_counts, training.counts[:, :n_old]):
            self.revision += 1
        new_factors = distance_factors(training.points[n_old:] - self.center, is_query=False)
        self._factors = np.concatenate([self._factors, new_factors])
        for member, sample in zip(self.members, samples, strict=True):
            member.learn(X.take(sample.rows, axis=0), sample.codes, sample.amounts)
            member.classes_, member.n_features_in_ = self._classes, X.shape[1]
        self.rates = np.array([member.rate for member in self.members])

    def reader(self, features: Features) -> Reader:
        return _ParzenReader(self, features.numeric(self._view))

    def estimators(self) -> list[Any]:
        return list(map(copy.copy, self.members))

    def distances(self, queries: Floats, start: int, stop: int) -> Iterator[_Block]:
        """Yield the squared distances between a range of entries and the queries' factors."""
        for part in blocks(len(queries), _QUERIES_PER_BLOCK):
            for entries in blocks(stop, PAIRS_PER_BLOCK // (part.stop - part.start), start):
                yield entries, part.start, self._factors[entries] @ queries[part].T

    def kernel_sums(self, n_queries: int, distances: Iterable[_Block]) -> Floats:
        """Return members × classes × queries sums of the kernel."""
        order, codes = np.argsort(self.rates, kind="stable"), self.training.codes
        counts = np.ascontiguousarray(self.training.counts[order].T, np.float64)
        sums, rates = np.zeros((len(order), len(self._classes), n_queries)), self.rates[order]
        for entries, first, squares in distances:
            add_kernels(sums, first, squares, codes[entries], counts[entries], rates)
        return sums[np.argsort(order)]


class _Sums(NamedTuple):
    """Kernel sums for some rows, over the first `n_entries` entries."""

    rows: Ints
    values: Floats
    n_entries: int


class _ParzenReader:
    """Keeps the sums of the rows last asked for, under each of the last few bandwidths.

    Fresh replicas or a new bandwidth void those sums. If all its rows are asked for, it then keeps
    their distances too, up to a bound.
    """

    def __init__(self, engine: ParzenEngine, X: Floats) -> None:
        self._engine, self._X = engine, X
        self._kept: dict[bytes, _Sums] = {}
        self._revision = engine.revision
        self._distances: list[_Block] = []
        self._n_measured, self._n_calls = 0, 0

    def __call__(self, rows: Ints) -> Floats:
        engine, n_entries = self._engine, len(self._engine.training)
        if engine.revision != self._revision:
            self._kept, self._revision = {}, engine.revision
        queries = distance_factors(self._X[rows] - engine.center, is_query=True)
        kept = self._kept.pop(engine.rates.tobytes(), None)
        if not kept and self._n_calls and np.array_equal(rows, np.arange(len(self._X))):
            distances = self._all_distances(queries, n_entries)
        else:
            distances = engine.distances(queries, kept.n_entries if kept else 0, n_entries)
        sums, self._n_calls = engine.kernel_sums(len(rows), distances), self._n_calls + 1
        if kept and np.array_equal(rows, kept.rows):
            sums += kept.values
        elif kept:
            old, new = carried_over(kept.rows, rows)
            unseen = np.delete(np.arange(len(rows)), new)
            sums[..., new] += kept.values[..., old]
            sums[..., unseen] += engine.kernel_sums(
                len(unseen), engine.distances(queries[unseen], 0, kept.n_entries)
            )
        self._kept[engine.rates.tobytes()] = _Sums(rows.copy(), sums, n_entries)
        if len(self._kept) > _KEPT_BANDWIDTHS:
            del self._kept[next(iter(self._kept))]
        return self._probabilities(rows, sums)

    def _all_distances(self, queries: Floats, n_entries: int) -> Iterator[_Block]:
        stop = min(n_entries, _KEPT_PAIRS // len(queries))
        self._distances += self._engine.distances(queries, self._n_measured, stop)
        self._n_measured = stop
        return chain(self._distances, self._engine.distances(queries, stop, n_entries))

    def _probabilities(self, rows: Ints, sums: Floats) -> Floats:
        members = self._engine.members
        scores = sums * np.array([member.class_weights_ for member in members])[..., None]
        totals = scores.sum(axis=1, keepdims=True)
        proba: Floats = (scores / totals).transpose(0, 2, 1)
        for index, is_far in enumerate(~(totals[:, 0] > _RELIABLE_TOTAL)):
            if is_far.any():
                proba[index, is_far] = members[index].posterior(self._X[rows[is_far]])
        return proba
