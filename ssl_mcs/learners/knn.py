"""The k-nearest-neighbour rule, with a confidence that can rank rows."""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import Count
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.neighbors.shortlists import References, Shortlists
from ssl_mcs.numerics.neighbors.votes import TOUCHING, class_distances, votes


class NearestNeighborClassifier(Learner):
    """Euclidean k-nearest neighbours with graded probabilities.

    Parameters
    ----------
    k : int, default=1
        The number of neighbours. With more than one, a class's probability is
        ``(votes + 1) / (k + n_classes)``. Of rows at equal distances, the earlier in `X` is nearer.
    confidence : {"inverse-distance", "distance-share"}, default="inverse-distance"
        How one neighbour grades the classes, by the distance to the nearest row of each. The first
        is proportional to the inverse distance. The second, which is far flatter, is
        ``(1 - d / sum(d)) / (n_classes - 1)`` on the squared distances `d`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    T. Cover and P. Hart (1967). Nearest neighbor pattern classification. IEEE Transactions on
    Information Theory 13(1), 21-27.

    Examples
    --------
    >>> NearestNeighborClassifier().fit([[0], [4]], ["a", "b"]).predict_proba([[1]])
    array([[0.75, 0.25]])
    """

    def __init__(
        self,
        k: Count = 1,
        *,
        confidence: Literal["inverse-distance", "distance-share"] = "inverse-distance",
    ) -> None:
        self.k = k
        self.confidence = confidence

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        groups = codes if self.k == 1 else np.zeros_like(codes)
        self.references_ = References(X.copy(), groups, np.arange(len(X)))
        self.codes_, self.counts_ = codes, counts.astype(np.intp)

    def posterior(self, X: Floats) -> Floats:
        references = self.references_
        n_groups = int(references.groups.max()) + 1
        lists = Shortlists.empty(len(X), n_groups, min(self.k, int(self.counts_.sum())))
        lists.absorb(X, np.arange(len(X)), references)
        if self.k == 1:
            return self.grade(class_distances(lists, X, references, self.counts_[None])[0])
        return votes(lists, X, references, self.codes_, self.counts_, self.k, "laplace")

    def grade(self, squares: Floats) -> Floats:
        """Turn rows × classes squared distances into probabilities, in place."""
        _grade(squares, self.confidence == "distance-share")
        return squares


@compiled
def _grade(squares: Floats, by_share: bool) -> None:
    flat, n_classes = squares.reshape(-1), squares.shape[1]
    for index in range(len(flat)):
        flat[index] = flat[index] + TOUCHING if by_share else 1 / np.sqrt(flat[index] + TOUCHING)
    for row in range(len(squares)):
        total = 0.0
        for code in range(n_classes):
            total += squares[row, code]
        offset = 1 / (n_classes - 1) if by_share else 0.0
        factor = -offset / total if by_share else 1 / total
        for code in range(n_classes):
            squares[row, code] = max(offset + factor * squares[row, code], 0.0)
