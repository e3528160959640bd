"""A mixture of one Gaussian for each class, with a common covariance."""

from typing import Any, Self

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax

_STEPS = 6  # of expectation and maximisation, in each round
_WITHIN = 0.7  # of the variance, until all rows have labels by which to tell
_MOST_BETWEEN = 0.98  # of the variance in any direction, which keeps the rest invertible


class Mixture(Learner):
    """A linear discriminant on ``(X - center) @ axes``, where all rows have unit covariance.

    The unlabelled rows have thus told how the columns vary together, which few labels cannot. The
    classes' own covariance is that of all rows, less that of the classes' means.
    """

    def __init__(self, center: Any = None, axes: Any = None) -> None:
        self.center = center
        self.axes = axes

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        means = class_means((X - self.center) @ self.axes, codes, counts)
        self._place(means, _WITHIN * np.eye(means.shape[1]), np.bincount(codes, counts))

    def learn_from_all(self, X: Array, codes: Ints, guesses: Ints) -> Self:
        """Start from a guess for every row, and let EM move the rows that have no code."""
        points = (X - self.center) @ self.axes
        is_blank = codes == UNLABELED
        n_labels = np.bincount(codes[~is_blank])
        shares = np.eye(len(n_labels), dtype=points.dtype)[guesses]
        for _ in range(_STEPS):
            sizes = shares.sum(axis=0, dtype=float)
            means = shares.T @ points / sizes[:, None]
            between = (means.T * sizes) @ means / len(points)
            variances, directions = np.linalg.eigh(between)
            within = directions * (1 - variances.clip(max=_MOST_BETWEEN)) @ directions.T
            slopes, offsets = self._place(means, within, n_labels)
            scores = points @ slopes.astype(points.dtype) + offsets.astype(points.dtype)
            np.copyto(shares, softmax(scores), where=is_blank[:, None])
        return self

    def posterior(self, X: Floats) -> Floats:
        return softmax(X @ self.slopes_ + self.offsets_)

    def _place(self, means: Floats, within: Floats, n_labels: Array) -> tuple[Floats, Floats]:
        """Set the discriminant, and return its slopes and offsets along the axes."""
        slopes = np.linalg.solve(within, means.T)
        offsets = np.log(n_labels) - 0.5 * np.einsum("ij,ji->i", means, slopes)
        self.slopes_ = self.axes @ slopes
        self.offsets_ = offsets - self.center @ self.slopes_
        return slopes, offsets
