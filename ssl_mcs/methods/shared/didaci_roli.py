"""What Didaci and Roli's two methods share. They differ only in who picks from the pool."""

import math
from typing import Any, Literal

import numpy as np

from ssl_mcs.arrays import Ints
from ssl_mcs.ensemble.rules import Rule
from ssl_mcs.learners import NearestNeighborClassifier
from ssl_mcs.learners.parameters import Count, Jobs, Rounds, Seed, Share
from ssl_mcs.methods.base import Views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.pool import Quota
from ssl_mcs.methods.shared.pool_loop import PoolMethod, PoolPolicy

_BOOTSTRAP_SIZE = 5  # as many replicas as a config's ensemble has by default
_SMALLEST_DEFAULT_ALPHA = 4  # so that a small table is not labelled a row at a time
_DEFAULT_ROUNDS = 20  # the default α grows with the data, so that the number of refits does not
_MOST_DEFAULT_ROUNDS = 2 * _DEFAULT_ROUNDS  # leaves room for rounds that fall short of their quota


class DidaciRoliMethod(PoolMethod):
    """Any ensemble, with a quota and a pool that α and β size."""

    def __init__(
        self,
        estimators: Any = None,
        *,
        rule: Rule = "mean",
        bootstrap: bool = False,
        views: Views = None,
        alpha: Count | None = None,
        beta: Count = 4,
        quota: Literal["per-member", "per-class"] = "per-member",
        rounding: Literal["carry", "up"] = "carry",
        refill: Literal["replenish", "redraw"] = "replenish",
        replicas: Literal["fresh", "kept"] = "fresh",
        round_share: Share | None = None,
        max_iter: Rounds | None = None,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimators = estimators
        self.rule = rule
        self.bootstrap = bootstrap
        self.views = views
        self.alpha = alpha
        self.beta = beta
        self.quota = quota
        self.rounding = rounding
        self.refill = refill
        self.replicas = replicas
        self.round_share = round_share
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        if self.estimators is None:
            return [NearestNeighborClassifier(k) for k in (1, 3, 5)]
        if isinstance(self.estimators, list | tuple):
            return list(self.estimators)
        if self.views is not None:
            return [self.estimators] * len(self.views)
        if self.bootstrap:
            return [self.estimators] * _BOOTSTRAP_SIZE
        return [self.estimators]

    def _policy(self, n_members: int, class_sizes: Ints, n_unlabeled: int) -> PoolPolicy:
        unit = len(class_sizes) if self.quota == "per-class" else 1
        sized_to_data = math.ceil(n_unlabeled / (n_members * unit * _DEFAULT_ROUNDS))
        alpha = self.alpha or max(sized_to_data, _SMALLEST_DEFAULT_ALPHA)
        per_member = max(alpha * unit, len(class_sizes))
        shares = class_sizes
        if self.rounding == "up":
            whole_rows, remainders = np.divmod(class_sizes * per_member, class_sizes.sum())
            shares = np.where(remainders > 0, whole_rows + 1, whole_rows)
            per_member = int(shares.sum())
        per_round = n_members * per_member
        per_teacher = per_round if self._teacher == "ensemble" else per_member
        return PoolPolicy(
            quota=Quota(shares, per_teacher),
            pool_size=self.beta * per_round,
            n_rounds=self._n_rounds(n_unlabeled, per_round),
            replicas=self.replicas if self.bootstrap else "none",
            refill=self.refill,
        )

    def _n_rounds(self, n_unlabeled: int, per_round: int) -> int | None:
        limits = []
        if self.max_iter is not None:
            limits.append(self.max_iter)
        elif self.alpha is None:
            limits.append(_MOST_DEFAULT_ROUNDS)
        if self.round_share is not None:
            limits.append(round(self.round_share * n_unlabeled / per_round))
        return min(limits, default=None)
