"""The Parzen window classifier."""

from typing import cast

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Anchors, Learner, compiled, distance_factors, normalize
from ssl_mcs.learners.parameters import Positive

PAIRS_PER_BLOCK = 2**17
_LOWEST_EXPONENT = -700.0  # exp() is slow below this, and the term too small to matter
_LEAVE_ONE_OUT_ROWS = 500
_LEAVE_ONE_OUT_PAIRS = 2**22


class ParzenClassifier(Learner):
    """Classify by Gaussian kernel density estimates that share one bandwidth.

    Parameters
    ----------
    bandwidth : float, default=None
        The kernel's standard deviation. By default it maximises the leave-one-out log posterior
        of the true class, over at most 500 evenly spaced rows. A committee chooses it once, on the
        true labels.

    Attributes
    ----------
    bandwidth_ : float
        The bandwidth in use.

    Examples
    --------
    >>> ParzenClassifier().fit([[0], [1], [5], [6]], list("aabb")).predict([[2], [1e9]]).tolist()
    ['a', 'b']
    """

    def __init__(self, bandwidth: Positive | None = None) -> None:
        self.bandwidth = bandwidth

    def tune(self, X: Floats, codes: Ints) -> None:
        self.bandwidth_ = self.bandwidth or _leave_one_out_bandwidth(X, codes)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.points_, self.codes_, self.counts_ = X.copy(), codes, counts.astype(np.float64)

    def posterior(self, X: Floats) -> Floats:
        window = Window(self.points_[0], self.bandwidth_)
        return window.posterior(X, self.points_, self.codes_, self.counts_)


class Window:
    """A Gaussian kernel, evaluated as the exponential of one matrix product."""

    def __init__(self, center: Floats, bandwidth: float) -> None:
        self._center, self._bandwidth = center.copy(), bandwidth

    def factors(self, X: Floats, *, is_query: bool) -> Floats:
        """Return rows whose products, point by query, are the kernel's exponents."""
        factors = distance_factors((X - self._center) / self._bandwidth, is_query=is_query)
        return -0.5 * factors if is_query else factors

    @staticmethod
    def kernel(exponents: Floats) -> Floats:
        """Turn exponents into kernel values, in place."""
        np.clip(exponents, _LOWEST_EXPONENT, 0, out=exponents)
        return cast(Floats, np.exp(exponents, out=exponents))

    def posterior(self, X: Floats, points: Floats, codes: Ints, counts: Floats) -> Floats:
        """Return class probabilities, however far a row lies from every point."""
        queries = self.factors(X, is_query=True)
        queries[:, -1] = 0  # a query's own term cancels, and could drown the others
        references = self.factors(points, is_query=False)
        parts = []
        for part in blocks(len(X), max(PAIRS_PER_BLOCK // len(points), 64)):
            exponents = references @ queries[part].T
            exponents -= exponents.max(axis=0)
            sums = np.zeros((1, codes.max() + 1, exponents.shape[1]))
            add_by_class(sums, 0, self.kernel(exponents), codes, counts[:, None])
            parts.append(sums[0].T)
        return normalize(np.concatenate(parts))


@compiled
def add_by_class(sums: Floats, first: int, kernel: Floats, codes: Ints, counts: Floats) -> None:
    """Add a points × queries kernel to members × classes × queries sums, from query `first` on."""
    for point in range(len(kernel)):
        values = kernel[point]
        for member in range(len(sums)):
            count = counts[point, member]
            if count:
                target = sums[member, codes[point], first : first + len(values)]
                for query in range(len(values)):
                    target[query] += count * values[query]


def _leave_one_out_bandwidth(X: Floats, codes: Ints) -> float:
    n_held = max(min(len(X), _LEAVE_ONE_OUT_ROWS, _LEAVE_ONE_OUT_PAIRS // len(X)), min(len(X), 50))
    held = np.linspace(0, len(X) - 1, n_held).astype(np.intp)
    squares = Anchors(X).squares(X[held])
    # Rounding leaves duplicates a hair apart, which must not set the scale.
    gaps = np.where(squares > 1e-12 * squares.mean(), squares, np.inf).min(axis=1)
    if not np.isfinite(gaps).any():
        return 1.0
    spacing = float(np.sqrt(np.median(gaps[np.isfinite(gaps)])))
    squares[np.arange(n_held), held] = np.inf
    squares -= squares.min(axis=1, keepdims=True)
    same_class = (codes[held, None] == codes).astype(np.float64)

    def log_posterior(octave: float) -> float:
        kernel = Window.kernel(squares * (-0.5 / (spacing * 2**octave) ** 2))
        own = np.einsum("ij,ij->i", kernel, same_class) / kernel.sum(axis=1)
        # The floor stops one mislabelled row, or a class of one, from choosing for all the rest.
        return round(float(np.log(own + 1e-12).mean()), 9)

    # Widest first: where separated classes tie at certainty, the smoother estimate wins.
    best: float = max(range(1, -5, -1), key=log_posterior)
    for step in (0.5, 0.25, 0.125):
        best = max((best + step, best, best - step), key=log_posterior)
    return float(spacing * 2**best)
