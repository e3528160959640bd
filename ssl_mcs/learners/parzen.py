"""The Parzen window classifier."""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import Positive
from ssl_mcs.numerics.compilation import compiled, exp
from ssl_mcs.numerics.distances import distance_factors
from ssl_mcs.numerics.probabilities import normalize
from ssl_mcs.numerics.solvers.bandwidth import search_downward, search_grid

PAIRS_PER_BLOCK = 2**16


class ParzenClassifier(Learner):
    """Classify by Gaussian kernel density estimates that share one bandwidth.

    Parameters
    ----------
    bandwidth : float, default=None
        The kernel's standard deviation. By default it maximises the leave-one-out mean log
        posterior of the true class, over at most 500 evenly spaced rows.
    tuning : {"once", "every-fit"}, default="once"
        When a committee chooses the bandwidth. "once" searches a grid, on the true labels.
        "every-fit" searches downward from a wide bandwidth as PRTools does, on 400 of the member's
        current rows, with a bootstrap replica's copies in, and rounds to an eighth of an octave.
    priors : {"current", "labeled"}, default="current"
        In a committee, whether the class priors are those of the member's current rows, or stay
        those of the true labels.

    Attributes
    ----------
    bandwidth_ : float
        The bandwidth in use.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    E. Parzen (1962). On estimation of a probability density function and mode. The Annals of
    Mathematical Statistics 33(3), 1065-1076.

    Examples
    --------
    >>> ParzenClassifier().fit([[0], [1], [5], [6]], list("aabb")).predict([[2], [1e9]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        bandwidth: Positive | None = None,
        *,
        tuning: Literal["once", "every-fit"] = "once",
        priors: Literal["current", "labeled"] = "current",
    ) -> None:
        self.bandwidth = bandwidth
        self.tuning = tuning
        self.priors = priors

    def tune(self, X: Floats, codes: Ints) -> None:
        self._labeled_sizes = np.bincount(codes)
        if self.bandwidth:
            self.bandwidth_ = self.bandwidth
        elif self.tuning == "once":
            self.bandwidth_ = search_grid(X, codes)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.points_, self.codes_ = X.copy(), codes
        sizes = np.bincount(codes, counts)
        is_held = self.priors == "labeled"
        self.class_weights_ = self._labeled_sizes / sizes if is_held else np.ones(len(sizes))
        self.weights_ = counts * self.class_weights_[codes]
        if self.tuning == "every-fit" and not self.bandwidth:
            copies = np.ceil(counts).astype(np.intp)
            self.bandwidth_ = search_downward(X, codes, copies, self.weights_)

    def posterior(self, X: Floats) -> Floats:
        center, rates = self.points_[0], np.array([self.rate])
        queries = distance_factors(X - center, is_query=True)
        queries[:, -1] = 0  # a query's own term cancels, and could drown the others
        points = distance_factors(self.points_ - center, is_query=False)
        sums = np.zeros((1, len(self.class_weights_), len(X)))
        for part in blocks(len(X), max(PAIRS_PER_BLOCK // len(points), 64)):
            squares = points @ queries[part].T
            squares -= squares.min(axis=0)
            add_kernels(sums, part.start, squares, self.codes_, self.weights_[:, None], rates)
        return normalize(sums[0].T.copy())

    @property
    def rate(self) -> float:
        """The factor that turns a squared distance into the kernel's exponent."""
        return float(-0.5 / self.bandwidth_**2)


@compiled
def add_kernels(
    sums: Floats, first: int, squares: Floats, codes: Ints, weights: Floats, rates: Floats
) -> None:
    """Add kernel values to members × classes × queries sums, from query `first` on.

    `squares` is points × queries, and `weights` points × members. Members with one rate, if they
    are next to each other, share the kernel values.
    """
    values = np.empty(squares.shape[1])
    for point in range(len(squares)):
        line, rate = squares[point], 0.0
        for member in range(len(sums)):
            weight = weights[point, member]
            if not weight:
                continue
            if rates[member] != rate:
                rate = rates[member]
                for query in range(len(values)):
                    values[query] = exp(rate * abs(line[query]))
            target = sums[member, codes[point], first : first + len(values)]
            for query in range(len(values)):
                target[query] += weight * values[query]
