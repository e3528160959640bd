"""An RBF support vector machine that decides among many classes along a graph."""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import Positive
from ssl_mcs.numerics.compilation import compiled, exp
from ssl_mcs.numerics.distances import Anchors
from ssl_mcs.numerics.solvers.pairwise_svms import Machines

_PAIRS_PER_BLOCK = 2**19
_MOST_PRECOMPUTED = 4000


class DagSVC(Learner):
    """An RBF support vector machine whose pairwise machines eliminate one class at a time.

    `predict_proba` ranks the classes by how long they last, and grades the last two by their
    margin. It is not calibrated.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin errors.
    gamma : float or "scale", default="scale"
        The kernel is ``exp(-gamma * distance²)``. "scale" is one over the features' summed
        variances.

    Attributes
    ----------
    C_, gamma_ : float
        The parameters in use.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    J. C. Platt, N. Cristianini and J. Shawe-Taylor (2000). Large margin DAGs for multiclass
    classification. Advances in Neural Information Processing Systems 12, 547-553.

    Examples
    --------
    >>> DagSVC().fit([[0], [1], [5], [6], [10], [11]], list("aabbcc")).predict([[9]]).tolist()
    ['c']
    """

    def __init__(self, C: Positive = 1.0, gamma: Positive | Literal["scale"] = "scale") -> None:
        self.C = C
        self.gamma = gamma

    def tune(self, X: Floats, codes: Ints) -> None:
        self.C_ = self.C
        self.gamma_ = scale_gamma(X) if self.gamma == "scale" else self.gamma

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        order = np.argsort(codes, kind="stable")
        X, are_squares = X[order], len(X) <= _MOST_PRECOMPUTED
        # One matrix product is far quicker than measuring row by row, while it fits in memory.
        rows, penalties = own_squares(X) if are_squares else X, float(self.C_) * counts[order]
        self.machines_ = Machines.fit(
            rows, codes[order], penalties, float(self.gamma_), are_squares=are_squares
        )
        self.support_ = Anchors(X[self.machines_.support])

    def posterior(self, X: Floats) -> Floats:
        parts = []
        for part in blocks(len(X), max(_PAIRS_PER_BLOCK // len(self.support_), 32)):
            kernel = rbf(self.support_.squares(X[part]), float(self.gamma_))
            parts.append(walk_dag(self.machines_.margins(kernel)))
        return np.concatenate(parts)


@compiled
def walk_dag(margins: Floats) -> Floats:
    """Set the first remaining class against the last and drop the loser, until one is left.

    Return scores that sum to one, halving with each step by which a class fell earlier.
    """
    n_rows, n_classes, _ = margins.shape
    scores = np.zeros((n_rows, n_classes))
    for row in range(n_rows):
        first, last, margin = 0, n_classes - 1, 0.0
        while first < last:
            margin = margins[row, first, last]
            scores[row, last if margin >= 0 else first] = 0.5 ** (last - first - 1)
            first, last = (first, last - 1) if margin >= 0 else (first + 1, last)
        scores[row, first] = np.exp(min(abs(margin), 30.0))
        total = scores[row, first] + 2 - 0.5 ** (n_classes - 2)
        for code in range(n_classes):
            scores[row, code] /= total
    return scores


def own_squares(X: Floats) -> Floats:
    """Return the squared distances among the rows."""
    squares = Anchors(X).squares(X)
    # Rounding on the diagonal would differ between processors, and steer the solver's ties.
    np.fill_diagonal(squares, 0)
    return squares


@compiled
def rbf(squares: Floats, gamma: float) -> Floats:
    """Return the kernel for squared distances."""
    values = squares.flatten()
    for index in range(len(values)):
        values[index] = exp(-gamma * values[index])
    return values.reshape(squares.shape)


def scale_gamma(X: Floats) -> float:
    """Return the kernel width that suits the spread of `X`."""
    return 1 / (float((X - X[0]).var(axis=0).sum()) or 1.0)
