"""The k-nearest-neighbour rule, with a confidence that can rank rows."""

from typing import cast

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.neighbor_votes import closeness, votes
from ssl_mcs.learners.parameters import Count
from ssl_mcs.learners.shortlists import References, Shortlists


class NearestNeighborClassifier(Learner):
    """Euclidean k-nearest neighbours with graded probabilities.

    Parameters
    ----------
    k : int, default=1
        With one neighbour, a class's probability is proportional to the inverse distance to its
        nearest row. With more, it is ``(votes + 1) / (k + n_classes)``. Of rows at equal
        distances, the earlier in `X` is nearer.

    Examples
    --------
    >>> NearestNeighborClassifier().fit([[0], [4]], ["a", "b"]).predict_proba([[1]])
    array([[0.75, 0.25]])
    """

    def __init__(self, k: Count = 1) -> None:
        self.k = k

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        groups = codes if self.k == 1 else np.zeros_like(codes)
        self.references_ = References(X.copy(), groups, np.arange(len(X)))
        self.codes_, self.counts_ = codes, counts.astype(np.intp)

    def posterior(self, X: Floats) -> Floats:
        references = self.references_
        lists = Shortlists.empty(
            len(X), references.groups.max() + 1, min(self.k, self.counts_.sum())
        )
        lists.absorb(X, np.arange(len(X)), references)
        if self.k == 1:
            return cast(Floats, closeness(lists, X, references, self.counts_[None])[0])
        return votes(lists, X, references, self.codes_, self.counts_, self.k, "laplace")
