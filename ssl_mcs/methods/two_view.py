"""Blum and Mitchell's co-training."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import Ints
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.rules import Rule
from ssl_mcs.learners import NaiveBayesClassifier
from ssl_mcs.learners.parameters import Count, Jobs, Rounds, Seed
from ssl_mcs.methods.base import Views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool_loop import BatchMethod


@documented
class TwoViewCoTrainingClassifier(BatchMethod):
    """Blum and Mitchell's co-training: two classifiers on two views label rows for both.

    The paper has two classes, and takes one positive and three negative rows a view from a pool of
    75. Here any number of classes share the batch by their priors, and the default sizes follow the
    data; ``batch_size=4, pool_size=75`` gives the paper's. Each view labels a batch.

    Parameters
    ----------
    estimator : classifier or pair of classifiers, default=None
        One to fit to each view, or one for each. By default, Gaussian naive Bayes.
    views : pair, default=None
        The columns of each view: by default, the first half and the second.
    rule : str, default="product"
        {rules}
    {batch_parameters}
    max_iter : int, default=30
        The most rounds. They also end when one finds no row of a class that is due.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    A. Blum and T. Mitchell (1998). Combining labeled and unlabeled data with co-training. 11th
    Conference on Computational Learning Theory, 92-100. doi:10.1145/279943.279962

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [8, 9], [9, 8]], [0, -1, -1, 1]
    >>> TwoViewCoTrainingClassifier().fit(X, y).transduction_
    array([0, 0, 1, 1])
    """

    capabilities = Capabilities(rule="prediction", views=True)
    _teacher = "members"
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
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.rule = rule
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        if not isinstance(self.estimator, list | tuple):
            return super()._estimators()
        if len(self.estimator) != 2:
            raise ValueError(f"Two views need two estimators, not {len(self.estimator)}.")
        return list(self.estimator)

    def _views(self, features: Features, codes: Ints, rng: np.random.Generator) -> Views:
        if self.views is None and features.n_columns > 1:
            return [slice(features.n_columns // 2), slice(features.n_columns // 2, None)]
        return self.views
