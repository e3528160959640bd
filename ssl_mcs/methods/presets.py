"""Well-known methods that are settings of the pool loop."""

import math
from typing import Any, ClassVar

import numpy as np

from ssl_mcs.ensemble.committee import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.rules import Rule
from ssl_mcs.learners import NaiveBayesClassifier, NearestNeighborClassifier
from ssl_mcs.learners.parameters import Count, Rounds, Seed, Share
from ssl_mcs.methods.base import Views, with_views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.pool_loop import PoolMethod, Schedule

_POOL_PER_PICK = 4


class Preset(PoolMethod):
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

    def _schedule(self, n_members: int, n_classes: int, n_unlabeled: int) -> Schedule:
        n_judges = 1 if self.rule_steers_rounds else n_members
        half_in_all = math.ceil(n_unlabeled / (2 * n_judges * max(self.max_iter, 1)))
        batch = max(self.batch_size or half_in_all, n_classes)
        return Schedule(batch, self.pool_size or _POOL_PER_PICK * n_judges * batch, self.max_iter)


class SingleSelfTrainingClassifier(Preset):
    """Self-training of one classifier on its own most confident predictions.

    Rows are taken class by class, in proportion to the priors, and not by a threshold.

    Parameters
    ----------
    estimator : classifier, default=None
        By default 1-NN, with graded confidence.
    batch_size : int, default=None
        The rows labelled in a round, and at least the number of classes. The default labels half
        of the unlabelled rows in `max_iter` rounds.
    pool_size : int, default=None
        The size of the random pool: by default four times the rows labelled in a round.
    max_iter : int, default=40
        The most rounds. They also end when one finds no row of a class that is due.
    unlabeled, random_state
        See `SemiSupervisedEnsemble`, which also lists the fitted attributes.

    References
    ----------
    Yarowsky (1995). Unsupervised word sense disambiguation rivaling supervised methods.

    Examples
    --------
    >>> SingleSelfTrainingClassifier().fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 40,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state


class TwoViewCoTrainingClassifier(Preset):
    """Blum and Mitchell's co-training: two classifiers on two views label rows for both.

    The paper has two classes, and takes one positive and three negative rows a view from a pool of
    75. Here any number of classes share the batch by their priors, and the default sizes follow the
    data; ``batch_size=4, pool_size=75`` gives the paper's.

    Parameters
    ----------
    estimator : classifier, default=None
        Fitted to each view: by default, Gaussian naive Bayes.
    views : pair, default=None
        The columns of each view: by default, the first half and the second.
    rule : str, default="product"
        How the two are combined.
    batch_size, pool_size, max_iter, unlabeled, random_state
        See `SingleSelfTrainingClassifier`. Each view labels a batch.

    References
    ----------
    Blum and Mitchell (1998). Combining labeled and unlabeled data with co-training.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [8, 9], [9, 8]], [0, -1, -1, 1]
    >>> TwoViewCoTrainingClassifier().fit(X, y).transduction_
    array([0, 0, 1, 1])
    """

    rule_steers_rounds = False
    n_estimators = 2
    _default_estimator = NaiveBayesClassifier

    def __init__(
        self,
        estimator: Any = None,
        *,
        views: Views = None,
        rule: Rule = "product",
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 30,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.rule = rule
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _members(self, features: Features, rng: np.random.Generator) -> list[Member]:
        views = self.views
        if views is None and features.n_columns > 1:
            views = [slice(features.n_columns // 2), slice(features.n_columns // 2, None)]
        return with_views(self._estimators(), views, features)


class RascoClassifier(Preset):
    """Random-subspace co-training: members on random views label rows by their mean probability.

    The paper's members are decision trees, and they judge all unlabelled rows. Here the default is
    1-NN, rows come from a random pool, and the classes share each batch by their priors.

    Parameters
    ----------
    estimator : classifier, default=None
        Fitted to each view: by default 1-NN.
    n_estimators : int, default=10
        The number of views, which are drawn once.
    subspace : float, default=0.5
        The share of the columns in each view.
    batch_size, pool_size, max_iter, unlabeled, random_state
        See `SingleSelfTrainingClassifier`.

    References
    ----------
    Wang, Luo and Zeng (2008). A random subspace method for co-training.

    Examples
    --------
    >>> RascoClassifier().fit([[0, 1], [1, 0], [8, 9], [9, 8]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Count = 10,
        subspace: Share = 0.5,
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 10,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.subspace = subspace
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _members(self, features: Features, rng: np.random.Generator) -> list[Member]:
        width = math.ceil(self.subspace * features.n_columns)
        orders = [rng.permutation(features.n_columns) for _ in range(self.n_estimators)]
        return with_views(self._estimators(), [sorted(o[:width]) for o in orders], features)


class CoTrainingByCommitteeClassifier(Preset):
    """Co-training by committee (CoBag): a bagged ensemble labels rows by its mean probability.

    The replicas are stratified, so that no member lacks a class, and the default sizes follow the
    data.

    Parameters
    ----------
    estimator : classifier, default=None
        By default 1-NN.
    n_estimators : int, default=10
        Members, each on a fresh bootstrap replica every round.
    batch_size, pool_size, max_iter, unlabeled, random_state
        See `SingleSelfTrainingClassifier`.

    References
    ----------
    Hady and Schwenker (2008). Co-training by committee: a new semi-supervised learning framework.

    Examples
    --------
    >>> CoTrainingByCommitteeClassifier().fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    bootstrap = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Count = 10,
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 40,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state
