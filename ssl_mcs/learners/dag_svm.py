"""An RBF support vector machine that decides among many classes along a graph."""

from typing import Literal, NamedTuple, Self

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Anchors, Learner
from ssl_mcs.learners.compilation import compiled
from ssl_mcs.learners.parameters import Positive

_PAIRS_PER_BLOCK = 2**19
_MOST_PRECOMPUTED = 3000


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
        if len(X) <= _MOST_PRECOMPUTED:
            # One matrix product is far quicker than libsvm's pair-by-pair kernel.
            kernel, inputs = "precomputed", rbf(own_squares(X), self.gamma_)
        else:
            # libsvm expands squares, which loses every digit of features far from zero.
            kernel, inputs = "rbf", X - X[0]
        svc = SVC(C=self.C_, kernel=kernel, gamma=self.gamma_, random_state=0)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self.machines_ = Machines.of(svc.fit(inputs, codes, sample_weight=counts))
        self.support_ = Anchors(X[self.machines_.support])

    def posterior(self, X: Floats) -> Floats:
        parts = []
        for part in blocks(len(X), max(_PAIRS_PER_BLOCK // len(self.support_), 32)):
            kernel = rbf(self.support_.squares(X[part]), self.gamma_)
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
        against = np.empty((len(self.ends), len(kernel), len(self.ends) - 1))
        for code, (start, end) in enumerate(zip([0, *self.ends], self.ends, strict=False)):
            np.matmul(kernel[:, start:end], self.coefficients[:, start:end].T, out=against[code])
        return _pair_up(against, self.intercepts)


@compiled
def _pair_up(against: Floats, intercepts: Floats) -> Floats:
    """Add what the support vectors of each of a pair's classes say against the other."""
    n_classes, n_rows, _ = against.shape
    margins = np.zeros((n_rows, n_classes, n_classes))
    for row in range(n_rows):
        pair = 0
        for first in range(n_classes):
            for last in range(first + 1, n_classes):
                both = against[first, row, last - 1] + against[last, row, first]
                margins[row, first, last] = both + intercepts[pair]
                pair += 1
    return margins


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
        scores[row] /= scores[row].sum()
    return scores


def own_squares(X: Floats) -> Floats:
    """Return the squared distances among the rows."""
    squares = Anchors(X).squares(X)
    # libsvm keeps only the diagonal in full precision, where rounding would steer its ties.
    np.fill_diagonal(squares, 0)
    return squares


def rbf(squares: Floats, gamma: float) -> Floats:
    """Return the kernel for squared distances."""
    exponents = squares * -gamma
    np.maximum(exponents, -700, out=exponents)
    np.exp(exponents, out=exponents)
    return exponents


def scale_gamma(X: Floats) -> float:
    """Return the kernel width that suits the spread of `X`."""
    return 1 / (float((X - X[0]).var(axis=0).sum()) or 1.0)
