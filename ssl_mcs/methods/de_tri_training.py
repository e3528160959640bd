"""Tri-training with data editing."""

from functools import partial
from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners import TreeClassifier
from ssl_mcs.learners.parameters import Count, Jobs, Seed
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.tri_training import tri_train
from ssl_mcs.numerics.neighbors.shortlists import nearest


@documented
class DeTriTrainingClassifier(SemiSupervisedEnsemble):
    """DE-Tri-training: tri-training whose pseudo-labels are edited by their nearest neighbours.

    Before a member learns from the rows that the other two labelled, the depuration rule checks
    each against its nearest others in that member's training set. A row takes the class that more
    than half of them have, and is dropped if there is none.

    Departures from the paper: there, the enlarged set goes on to seed k-means, and here the three
    members vote, so that new rows can be classified; true labels are never edited; and the rounds
    are those of `TriTrainingClassifier`, with its departures.

    Parameters
    ----------
    estimator : classifier, default=None
        By default a decision tree. The features must be numbers on one scale.
    n_neighbors : int, default=3
        The neighbours that edit a row. The paper has 3, of which 2 must agree.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    C. Deng and M. Guo (2006). Tri-training and data editing based semi-supervised clustering
    algorithm. MICAI 2006: Advances in Artificial Intelligence, LNCS 4293, 641-651.
    doi:10.1007/11925231_61

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], [0, 0, 0, -1, -1, 1, 1, 1]
    >>> DeTriTrainingClassifier(random_state=0).fit(X, y).transduction_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_neighbors: Count = 3,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        return [TreeClassifier() if self.estimator is None else self.estimator] * 3

    def combine(self, proba: Floats) -> Floats:
        """Count the members' votes. The mean probability breaks ties."""
        return rules.vote(proba)

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        edit = partial(depurate, committee.features.numeric(), self.n_neighbors)
        return tri_train(committee, codes, rng, edit)


def depurate(X: Floats, n_neighbors: int, codes: Ints, rows: Ints) -> Ints:
    """Return, for these rows, the majority class of their nearest labelled others, or none."""
    held = np.flatnonzero(codes != UNLABELED)
    neighbors = held[nearest(X[rows], X[held], n_neighbors + 1)[1]]
    is_other = neighbors != rows[:, None]
    # Among many copies a row may miss its own list, which then has one neighbour too many.
    is_other[:, -1] &= ~is_other.all(axis=1)
    votes = rules.tally(codes[neighbors].T, int(codes.max()) + 1, is_other.T)
    return np.where(2 * votes.max(axis=1) > is_other.sum(axis=1), votes.argmax(axis=1), UNLABELED)
