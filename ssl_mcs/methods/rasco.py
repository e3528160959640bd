"""Random-subspace co-training."""

import math
from typing import Any

import numpy as np

from ssl_mcs.arrays import Ints
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.parameters import Count, Jobs, Rounds, Seed, Share
from ssl_mcs.methods.base import Views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool_loop import BatchMethod


@documented
class RascoClassifier(BatchMethod):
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
    {batch_parameters}
    max_iter : int, default=10
        The most rounds. They also end when one finds no row of a class that is due.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    J. Wang, S. Luo and X. Zeng (2008). A random subspace method for co-training. IEEE International
    Joint Conference on Neural Networks, 195-200. doi:10.1109/IJCNN.2008.4633789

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
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.subspace = subspace
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _views(self, features: Features, codes: Ints, rng: np.random.Generator) -> Views:
        width = math.ceil(self.subspace * features.n_columns)
        orders = [rng.permutation(features.n_columns) for _ in range(self.n_estimators)]
        return [sorted(order[:width]) for order in orders]
