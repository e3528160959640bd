"""The loop of every method that moves its most confident rows from a pool, for good."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.ensemble.bootstrap import stratified_replicas
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.methods.base import SemiSupervisedEnsemble
from ssl_mcs.methods.pool import Pool, Quota, pick


class Schedule(NamedTuple):
    """How many rows each judge takes a round, from how large a pool, for how many rounds."""

    batch: int
    pool_size: int
    n_rounds: int | None


class PoolMethod(SemiSupervisedEnsemble):
    """Fit, pick from the pool by class quotas, refill it, and repeat.

    Where the rule steers the rounds, the combined ensemble is the one judge of the pool. Otherwise
    the members take turns.
    """

    bootstrap: bool = False

    @abstractmethod
    def _schedule(self, n_members: int, n_classes: int, n_unlabeled: int) -> Schedule:
        """Return the sizes of this run."""

    def _accept(self, committee: Committee, codes: Ints, rows: Ints, labels: Ints) -> Array:
        """Tell which of the picked rows may keep their labels."""
        return np.ones(len(rows), bool)

    def _rounds(
        self, committee: Committee, codes: Ints, rng: np.random.Generator
    ) -> Iterator[Ints]:
        unlabeled = np.flatnonzero(codes == UNLABELED)
        schedule = self._schedule(committee.n_members, committee.n_classes, len(unlabeled))
        # A stream of its own keeps the replicas the same whatever the unlabelled rows are.
        pool = Pool(unlabeled, schedule.pool_size, rng.spawn(1)[0])
        quota = Quota(np.bincount(codes[codes != UNLABELED]), schedule.batch)
        rule = self.combine if self.rule_steers_rounds else None
        for iteration in count():
            counts = (
                stratified_replicas(codes, committee.n_members, rng) if self.bootstrap else None
            )
            committee.fit(codes, counts)
            yield codes
            if iteration == schedule.n_rounds:
                return
            positions, labels = pick(*committee.decide(pool.rows, rule), quota)
            if not len(positions):
                return
            rows = pool.rows[positions]
            is_accepted = self._accept(committee, codes, rows, labels)
            codes[rows[is_accepted]] = labels[is_accepted]
            pool.take(positions, returned=rows[~is_accepted])
