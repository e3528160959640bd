"""Parzen members that share their distances, and keep running kernel sums."""

import copy
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample, carried_over
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.training_set import TrainingSet
from ssl_mcs.learners.base import distance_factors
from ssl_mcs.learners.parzen import PAIRS_PER_BLOCK, ParzenClassifier, add_kernels

_QUERIES_PER_BLOCK = 512
_KEPT_BANDWIDTHS = 8
# Above this total, the floor under each kernel value cannot show in any probability.
_RELIABLE_TOTAL = 1e-180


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
            member.learn(X.take(sample.rows, axis=0), sample.codes, sample.counts)
            member.classes_, member.n_features_in_ = self._classes, X.shape[1]
        self.rates = np.array([member.rate for member in self.members])

    def reader(self, features: Features) -> Reader:
        return _ParzenReader(self, features.numeric(self._view))

    def estimators(self) -> list[Any]:
        return list(map(copy.copy, self.members))

    def kernel_sums(self, queries: Floats, start: int, stop: int) -> Floats:
        """Return members × classes × queries sums of the kernel, over a range of entries."""
        order = np.argsort(self.rates, kind="stable")
        counts = np.ascontiguousarray(self.training.counts[order].T, np.float64)
        sums = np.zeros((len(order), len(self._classes), len(queries)))
        for part in blocks(len(queries), _QUERIES_PER_BLOCK):
            for entries in blocks(stop, PAIRS_PER_BLOCK // (part.stop - part.start), start):
                squares, codes = self._factors[entries] @ queries[part].T, self.training.codes
                add_kernels(
                    sums, part.start, squares, codes[entries], counts[entries], self.rates[order]
                )
        return sums[np.argsort(order)]


class _Sums(NamedTuple):
    """Kernel sums for some rows, over the first `n_entries` entries."""

    rows: Ints
    values: Floats
    n_entries: int


class _ParzenReader:
    """Keeps the sums of the rows last asked for, under each of the last few bandwidths."""

    def __init__(self, engine: ParzenEngine, X: Floats) -> None:
        self._engine, self._X = engine, X
        self._kept: dict[bytes, _Sums] = {}
        self._revision = engine.revision

    def __call__(self, rows: Ints) -> Floats:
        engine, n_entries = self._engine, len(self._engine.training)
        if engine.revision != self._revision:
            self._kept, self._revision = {}, engine.revision
        queries = distance_factors(self._X[rows] - engine.center, is_query=True)
        kept = self._kept.pop(engine.rates.tobytes(), None)
        sums = engine.kernel_sums(queries, kept.n_entries if kept else 0, n_entries)
        if kept and np.array_equal(rows, kept.rows):
            sums += kept.values
        elif kept:
            old, new = carried_over(kept.rows, rows)
            unseen = np.delete(np.arange(len(rows)), new)
            sums[..., new] += kept.values[..., old]
            sums[..., unseen] += engine.kernel_sums(queries[unseen], 0, kept.n_entries)
        self._kept[engine.rates.tobytes()] = _Sums(rows.copy(), sums, n_entries)
        if len(self._kept) > _KEPT_BANDWIDTHS:
            del self._kept[next(iter(self._kept))]
        return self._probabilities(rows, sums)

    def _probabilities(self, rows: Ints, sums: Floats) -> Floats:
        members = self._engine.members
        scores = sums * np.array([member.class_weights_ for member in members])[..., None]
        totals = scores.sum(axis=1, keepdims=True)
        proba: Floats = (scores / totals).transpose(0, 2, 1)
        for index, is_far in enumerate(~(totals[:, 0] > _RELIABLE_TOTAL)):
            if is_far.any():
                proba[index, is_far] = members[index].posterior(self._X[rows[is_far]])
        return proba
