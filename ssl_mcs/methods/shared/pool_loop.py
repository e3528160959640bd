"""The loop of every method that moves its most confident rows from a pool, for good."""

import math
from abc import abstractmethod
from itertools import count
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.ensemble.bootstrap import stratified_replicas
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners import NearestNeighborClassifier
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.shared.pool import Pool, Quota, pick

_POOL_PER_PICK = 4  # the same as the default β of Didaci and Roli's methods


class PoolPolicy(NamedTuple):
    """How a pool method runs. Each teacher labels a draw from the `quota` in a round."""

    quota: Quota
    pool_size: int
    n_rounds: int | None
    replicas: Literal["none", "fresh", "kept"] = "none"
    refill: Literal["replenish", "redraw"] = "replenish"


class PoolMethod(SemiSupervisedEnsemble):
    """Fit, pick from the pool by class quotas, refill it, and repeat."""

    _teacher: ClassVar[Literal["ensemble", "members"]] = "ensemble"
    """Who labels rows: the combined ensemble, or each member in turn."""

    @abstractmethod
    def _policy(self, n_members: int, class_sizes: Ints, n_unlabeled: int) -> PoolPolicy:
        """Return the sizes and choices of this run."""

    def _accept(self, committee: Committee, codes: Ints, rows: Ints, labels: Ints) -> Array:
        """Tell which of the picked rows may keep their labels."""
        return np.ones(len(rows), bool)

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        unlabeled = np.flatnonzero(codes == UNLABELED)
        class_sizes = np.bincount(codes[codes != UNLABELED])
        policy = self._policy(committee.n_members, class_sizes, len(unlabeled))
        # A stream of its own keeps the replicas the same whatever the unlabelled rows are.
        pool = Pool(unlabeled, policy.pool_size, rng.spawn(1)[0])
        counts = np.ones((committee.n_members, len(codes)), np.intp)
        rule = self.combine if self._teacher == "ensemble" else None
        for iteration in count():
            if policy.replicas == "fresh" or (policy.replicas == "kept" and iteration == 0):
                counts = stratified_replicas(codes, committee.n_members, rng)
                counts[:, codes == UNLABELED] = 1  # a row that joins later does so once
            committee.fit(codes, counts)
            yield codes
            if not len(pool.rows):
                return "all_labeled"
            if iteration == policy.n_rounds:
                break
            guesses, confidences = committee.decide(pool.rows, rule)
            positions, labels = pick(guesses, confidences, policy.quota)
            if not len(positions):
                return "no_change"
            rows = pool.rows[positions]
            is_accepted = self._accept(committee, codes, rows, labels)
            codes[rows[is_accepted]] = labels[is_accepted]
            pool.take(positions, returned=rows[~is_accepted])
            if policy.refill == "redraw":
                pool.redraw()
        return "max_iter"


class BatchMethod(PoolMethod):
    """Copies of one classifier, with a batch, a pool and a number of rounds."""

    estimator: Any
    batch_size: int | None
    pool_size: int | None
    max_iter: int
    n_estimators: int = 1
    _default_estimator: ClassVar[type] = NearestNeighborClassifier

    def _estimators(self) -> list[Any]:
        estimator = self._default_estimator() if self.estimator is None else self.estimator
        return [estimator] * self.n_estimators

    def _policy(self, n_members: int, class_sizes: Ints, n_unlabeled: int) -> PoolPolicy:
        n_teachers = 1 if self._teacher == "ensemble" else n_members
        half_in_all = math.ceil(n_unlabeled / (2 * n_teachers * max(self.max_iter, 1)))
        batch = max(self.batch_size or half_in_all, len(class_sizes))
        pool_size = self.pool_size or _POOL_PER_PICK * n_teachers * batch
        return PoolPolicy(Quota(class_sizes, batch), pool_size, self.max_iter)
