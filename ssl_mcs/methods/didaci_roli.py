"""Didaci and Roli's two methods, which differ only in who picks from the pool."""

import math
from typing import Any

import numpy as np

from ssl_mcs.ensemble.committee import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.rules import Rule
from ssl_mcs.learners import NearestNeighborClassifier
from ssl_mcs.learners.parameters import Count, Rounds, Seed, Share
from ssl_mcs.methods.base import Views, with_views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.pool_loop import PoolMethod, Schedule

_BOOTSTRAP_SIZE = 5
_SMALLEST_DEFAULT_ALPHA = 4
_DEFAULT_ROUNDS = 20


class _AnyEnsemble(PoolMethod):
    def __init__(
        self,
        estimators: Any = None,
        *,
        rule: Rule = "mean",
        bootstrap: bool = False,
        views: Views = None,
        alpha: Count | None = None,
        beta: Count = 4,
        round_share: Share | None = None,
        max_iter: Rounds | None = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimators = estimators
        self.rule = rule
        self.bootstrap = bootstrap
        self.views = views
        self.alpha = alpha
        self.beta = beta
        self.round_share = round_share
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        if self.estimators is None:
            return [NearestNeighborClassifier(k) for k in (1, 3, 5)]
        if isinstance(self.estimators, list | tuple):
            return list(self.estimators)
        if self.views is not None:
            return [self.estimators] * len(self.views)
        return [self.estimators] * (_BOOTSTRAP_SIZE if self.bootstrap else 1)

    def _members(self, features: Features, rng: np.random.Generator) -> list[Member]:
        return with_views(self._estimators(), self.views, features)

    def _schedule(self, n_members: int, n_classes: int, n_unlabeled: int) -> Schedule:
        sized_to_data = math.ceil(n_unlabeled / (n_members * _DEFAULT_ROUNDS))
        per_member = max(self.alpha or max(sized_to_data, _SMALLEST_DEFAULT_ALPHA), n_classes)
        per_round = n_members * per_member
        limits = [] if self.max_iter is None else [self.max_iter]
        if self.alpha is None and self.max_iter is None:
            limits.append(2 * _DEFAULT_ROUNDS)
        if self.round_share is not None:
            limits.append(round(self.round_share * n_unlabeled / per_round))
        batch = per_round if self.rule_steers_rounds else per_member
        return Schedule(batch, self.beta * per_round, min(limits, default=None))


class CoTrainingClassifier(_AnyEnsemble):
    """Co-training of any ensemble, with no need for separate views.

    Each round, the members take turns to label their most confident rows of a random pool, class
    by class in proportion to the priors, and all are fitted again to the grown set.

    The paper's quota of ``alpha * prior`` rows is fractional. Here remainders carry over, and each
    member takes at least as many rows as there are classes. The rounds also end when one picks
    nothing, as happens once the pool holds only classes whose quota is spent.

    Parameters
    ----------
    estimators : classifier or list of classifiers, default=None
        The members: by default 1-NN, 3-NN and 5-NN, so features should share a scale. A single
        classifier is copied for each view, or five times with `bootstrap`.
    rule : {"mean", "vote", "product", "min", "max", "median"}, default="mean"
        How the members' probabilities are combined.
    bootstrap : bool, default=False
        Give each member a fresh, stratified replica of the labelled rows every round.
    views : list, default=None
        For each member, its columns: positions, names, a mask or a slice, or None for all.
    alpha : int, default=None
        The rows that each member labels in a round. The default is at least 4, and uses up the
        unlabelled rows in about 20 rounds.
    beta : int, default=4
        The size of the pool, in multiples of the rows labelled in a round.
    round_share : float, default=None
        Stop after this share of the rounds that would use up the unlabelled rows.
    max_iter : int, default=None
        Stop after this many rounds: by default 40, or none if `alpha` is given. 0 gives the
        supervised ensemble.
    unlabeled, random_state
        See `SemiSupervisedEnsemble`, which also lists the fitted attributes.

    References
    ----------
    Didaci and Roli (2006). Using co-training and self-training in semi-supervised multiple
    classifier systems. Figure 1.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, None, None, None, "b"]
    >>> CoTrainingClassifier(random_state=0).fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    rule_steers_rounds = False


class EnsembleSelfTrainingClassifier(_AnyEnsemble):
    """Self-training in which the combined ensemble labels its most confident rows.

    It takes as many rows a round as all the members of a `CoTrainingClassifier` together, and has
    that class's parameters and its reading of the quota.

    References
    ----------
    Didaci and Roli (2006). Using co-training and self-training in semi-supervised multiple
    classifier systems. Figure 2.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> EnsembleSelfTrainingClassifier(rule="product").fit(X, y).predict([[3], [6]])
    array([0, 1])
    """
