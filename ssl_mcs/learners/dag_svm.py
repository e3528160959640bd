"""An RBF support vector machine that decides among many classes along a graph."""

from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.special import expit
from sklearn.svm import SVC

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner, normalize, squared_distances
from ssl_mcs.learners.parameters import Positive

_PAIRS_PER_BLOCK = 2**19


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

    References
    ----------
    Platt, Cristianini and Shawe-Taylor (2000). Large margin DAGs for multiclass classification.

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
        # libsvm expands squares, which loses every digit of features far from zero.
        svc = SVC(C=self.C_, gamma=self.gamma_).fit(X - X[0], codes, sample_weight=counts)
        self.machines_ = Machines.of(svc)
        self.support_vectors_ = X[self.machines_.support]

    def posterior(self, X: Floats) -> Floats:
        parts = []
        for part in blocks(len(X), max(_PAIRS_PER_BLOCK // len(self.support_vectors_), 32)):
            kernel = rbf(squared_distances(X[part], self.support_vectors_), self.gamma_)
            parts.append(walk_dag(self.machines_.margins(kernel)))
        return np.concatenate(parts)


class Machines(NamedTuple):
    """The pairwise machines of a fitted `SVC`."""

    support: Ints
    ends: Ints
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def of(cls, svc: SVC) -> Self:
        # scikit-learn flips the sign for two classes alone.
        sign = -1 if len(svc.classes_) == 2 else 1
        ends = np.cumsum(svc.n_support_)
        return cls(svc.support_, ends, sign * svc.dual_coef_, sign * svc.intercept_)

    def margins(self, kernel: Floats) -> Floats:
        """Return rows × classes × classes, where ``[row, i, j]`` for i < j is positive for i."""
        n_classes = len(self.ends)
        margins = np.zeros((len(kernel), n_classes, n_classes))
        margins[:, *np.triu_indices(n_classes, 1)] = self.intercepts
        for code, (start, end) in enumerate(zip([0, *self.ends], self.ends, strict=False)):
            against = kernel[:, start:end] @ self.coefficients[:, start:end].T
            margins[:, :code, code] += against[:, :code]
            margins[:, code, code + 1 :] += against[:, code:]
        return margins


def walk_dag(margins: Floats) -> Floats:
    """Set the first remaining class against the last and drop the loser, until one is left.

    Return scores that sum to one, halving with each step by which a class fell earlier.
    """
    n_rows, n_classes, _ = margins.shape
    rows = np.arange(n_rows)
    first, last = np.zeros(n_rows, np.intp), np.full(n_rows, n_classes - 1)
    scores = np.empty((n_rows, n_classes))
    for steps_left in range(n_classes - 2, -1, -1):
        margin = margins[rows, first, last]
        first_wins = margin >= 0
        scores[rows, np.where(first_wins, last, first)] = 0.5**steps_left
        first += ~first_wins
        last -= first_wins
    lead = expit(np.minimum(np.abs(margin), 30))
    scores *= (1 - lead)[:, None]
    scores[rows, first] = lead
    return normalize(scores)


def rbf(squares: Floats, gamma: float) -> Floats:
    """Return the kernel for squared distances."""
    exponents = np.maximum(squares * -gamma, -700)
    np.exp(exponents, out=exponents)
    return exponents


def scale_gamma(X: Floats) -> float:
    """Return the kernel width that suits the spread of `X`."""
    return 1 / (float((X - X[0]).var(axis=0).sum()) or 1.0)
