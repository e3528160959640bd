"""Self-training of one classifier."""

from typing import Any

from ssl_mcs.learners.parameters import Count, Rounds, Seed
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool_loop import BatchMethod


@documented
class SingleSelfTrainingClassifier(BatchMethod):
    """Self-training of one classifier on its own most confident predictions.

    Rows are taken class by class, in proportion to the priors, and not by a threshold.

    Parameters
    ----------
    estimator : classifier, default=None
        By default 1-NN, with graded confidence.
    {batch_parameters}
    max_iter : int, default=40
        The most rounds. They also end when one finds no row of a class that is due.
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    D. Yarowsky (1995). Unsupervised word sense disambiguation rivaling supervised methods. 33rd
    Annual Meeting of the Association for Computational Linguistics, 189-196.
    doi:10.3115/981658.981684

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
