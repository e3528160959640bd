"""Parzen members that keep running kernel sums."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample, carried_over
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.training_set import TrainingSet
from ssl_mcs.learners.parzen import PAIRS_PER_BLOCK, ParzenClassifier, Window, add_by_class

_QUERIES_PER_BLOCK = 512
_KEPT_PAIRS = 2**26  # half a gigabyte of kernel values
# Above this total, the floor under each kernel value cannot show in any probability.
_RELIABLE_TOTAL = 1e-180

_Block = tuple[slice, int, Floats]
"""Kernel values, with their entries and their first query."""


class ParzenEngine(Engine):
    """Members on one view with one bandwidth."""

    def __init__(self, members: list[Member], classes: Array) -> None:
        super().__init__(members, classes)
        self._bandwidth = members[0].estimator.bandwidth_
        self.shape = (len(members), len(classes))
        self.training = TrainingSet(classes)
        self.revision = 0
        """Rises when an old entry's count changes, which voids the running sums."""

    @staticmethod
    def serves(member: Member, features: Features) -> bool:
        return type(member.estimator) is ParzenClassifier and not member.is_semi_supervised

    @staticmethod
    def shared_work(member: Member) -> Hashable:
        return member.view, member.estimator.bandwidth_

    def fit(self, features: Features, samples: list[Sample]) -> None:
        training, old_counts = self.training, self.training.counts
        n_old = len(training)
        training.record(features.numeric(self._view), samples)
        if not n_old:
            self.window = Window(training.points.mean(axis=0), self._bandwidth)
            self.factors = np.empty((0, training.points.shape[1] + 2))
        elif not np.array_equal(old_counts, training.counts[:, :n_old]):
            self.revision += 1
        new_factors = self.window.factors(training.points[n_old:], is_query=False)
        self.factors = np.concatenate([self.factors, new_factors])
        self.counts = np.ascontiguousarray(training.counts.T, np.float64)

    def reader(self, features: Features, *, every_round: bool) -> Reader:
        return _ParzenReader(self, features.numeric(self._view), every_round)

    def estimators(self) -> list[Any]:
        member = ParzenClassifier(self._bandwidth)
        return [self.training.refit(member, index) for index in range(self.shape[0])]

    def kernel_blocks(self, queries: Floats, start: int, stop: int) -> Iterator[_Block]:
        """Yield the kernel between a range of entries and the queries' factors."""
        for part in blocks(len(queries), _QUERIES_PER_BLOCK):
            for entries in blocks(stop, PAIRS_PER_BLOCK // (part.stop - part.start), start):
                exponents = self.factors[entries] @ queries[part].T
                yield entries, part.start, self.window.kernel(exponents)

    def add(self, sums: Floats, kernel_blocks: Iterator[_Block]) -> None:
        """Add kernel values to members × classes × queries sums."""
        for entries, first, kernel in kernel_blocks:
            add_by_class(sums, first, kernel, self.training.codes[entries], self.counts[entries])


class _ParzenReader:
    """Keeps the sums of the rows last asked for.

    Fresh replicas void those sums every round. A reader for every round then keeps the kernel
    values themselves, up to a bound, and only weighs them anew.
    """

    def __init__(self, engine: ParzenEngine, X: Floats, every_round: bool) -> None:
        self._engine, self._X, self._every_round = engine, X, every_round
        self._rows = np.empty(0, np.intp)
        self._sums = np.empty((*engine.shape, 0))
        self._seen, self._revision = 0, engine.revision
        self._kept: list[_Block] = []
        self._n_kept = 0

    def __call__(self, rows: Ints) -> Floats:
        engine, n_entries = self._engine, len(self._engine.training)
        queries = engine.window.factors(self._X[rows], is_query=True)
        sums = np.zeros((*engine.shape, len(rows)))
        if engine.revision != self._revision:
            if self._every_round:
                self._keep_more(queries)
                engine.add(sums, iter(self._kept))
            engine.add(sums, engine.kernel_blocks(queries, self._n_kept, n_entries))
        elif np.array_equal(rows, self._rows):
            sums = self._sums
            engine.add(sums, engine.kernel_blocks(queries, self._seen, n_entries))
        else:
            old, new = carried_over(self._rows, rows)
            unseen = np.setdiff1d(np.arange(len(rows)), new, assume_unique=True)
            first_sums = np.zeros((*engine.shape, len(unseen)))
            engine.add(first_sums, engine.kernel_blocks(queries[unseen], 0, self._seen))
            sums[..., new], sums[..., unseen] = self._sums[..., old], first_sums
            engine.add(sums, engine.kernel_blocks(queries, self._seen, n_entries))
        self._rows, self._sums = rows.copy(), sums
        self._seen, self._revision = n_entries, engine.revision
        return self._probabilities()

    def _keep_more(self, queries: Floats) -> None:
        stop = min(len(self._engine.training), _KEPT_PAIRS // len(queries))
        self._kept.extend(self._engine.kernel_blocks(queries, self._n_kept, stop))
        self._n_kept = stop

    def _probabilities(self) -> Floats:
        engine, training = self._engine, self._engine.training
        totals = self._sums.sum(axis=1, keepdims=True)
        proba: Floats = (self._sums / totals).transpose(0, 2, 1)
        for member, is_far in enumerate(totals[:, 0] < _RELIABLE_TOTAL):
            if is_far.any():
                held = np.flatnonzero(training.counts[member])
                proba[member, is_far] = engine.window.posterior(
                    self._X[self._rows[is_far]],
                    training.points[held],
                    training.codes[held],
                    engine.counts[held, member],
                )
        return proba
