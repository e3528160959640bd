"""Quadratic discriminant analysis that needs no tuning."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax

_FREEDOM = 6  # of the t distribution, whose tails keep a far row from being a sure one
_SURE_AXES = 8  # with more, the probabilities are tempered
_USUAL_VARIANCE = 0.5  # within a class, where all rows have a variance of one


class QuadraticDiscriminant(Learner):
    """A t distribution for each class, on ``X @ axes``, where all rows have unit covariance.

    Each class's covariance leans toward the common one, and that toward a sphere, as much as if
    there were one more row for each axis.
    """

    def __init__(self, axes: Any = None) -> None:
        self.axes = axes

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        points = X @ self.axes
        width = points.shape[1]
        sizes = np.bincount(codes, counts)
        means = class_means(points, codes, counts)
        residuals = (points - means[codes]) * np.sqrt(counts)[:, None]
        by_class = (residuals[codes == code] for code in range(len(sizes)))
        scatters = np.array([own.T @ own for own in by_class])
        sphere = _USUAL_VARIANCE * np.eye(width)
        common = (scatters.sum(axis=0) + width * sphere) / (sizes.sum() + width)
        roots = np.linalg.cholesky((scatters + width * common) / (sizes + width)[:, None, None])
        whiteners = np.linalg.inv(roots)
        # Side by side, so that one product whitens a row for every class.
        self.whiteners_ = whiteners.reshape(-1, width).T
        self.means_ = np.einsum("cij,cj->ci", whiteners, means).ravel()
        self.offsets_ = np.log(sizes) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)

    def posterior(self, X: Floats) -> Floats:
        width = self.axes.shape[1]
        white = X @ self.axes @ self.whiteners_.astype(X.dtype, copy=False)
        white -= self.means_.astype(X.dtype, copy=False)
        white = white.reshape(len(X), -1, width)
        squares = np.einsum("rci,rci->rc", white, white)
        scores = self.offsets_ - (width + _FREEDOM) / 2 * np.log1p(squares / _FREEDOM)
        # Each axis is taken for fresh evidence, so with many the density is far too sure.
        return softmax(scores * min(1, _SURE_AXES / width))
