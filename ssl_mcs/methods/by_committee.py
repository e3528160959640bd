"""Co-training by committee."""

from typing import Any

from ssl_mcs.arrays import Ints
from ssl_mcs.learners.parameters import Count, Jobs, Rounds, Seed
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool_loop import BatchMethod, PoolPolicy


@documented
class CoTrainingByCommitteeClassifier(BatchMethod):
    """Co-training by committee (CoBag): a bagged ensemble labels rows by its mean probability.

    The replicas are stratified, so that no member lacks a class, and the default sizes follow the
    data.

    Parameters
    ----------
    estimator : classifier, default=None
        By default 1-NN.
    n_estimators : int, default=10
        Members, each on a fresh bootstrap replica every round.
    {batch_parameters}
    max_iter : int, default=40
        The most rounds. They also end when one finds no row of a class that is due.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    M. F. Abdel Hady and F. Schwenker (2008). Co-training by committee: a new semi-supervised
    learning framework. IEEE International Conference on Data Mining Workshops, 563-572.
    doi:10.1109/ICDMW.2008.27

    Examples
    --------
    >>> CoTrainingByCommitteeClassifier().fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Count = 10,
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 40,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _policy(self, n_members: int, class_sizes: Ints, n_unlabeled: int) -> PoolPolicy:
        return super()._policy(n_members, class_sizes, n_unlabeled)._replace(replicas="fresh")
