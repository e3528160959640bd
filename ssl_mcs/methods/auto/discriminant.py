"""Linear discriminant analysis that needs no tuning."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.metrics import shrunk
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax


class ShrunkenDiscriminant(Learner):
    """A discriminant on ``X @ axes``, whose covariance shrinks toward a sphere if rows are few."""

    def __init__(self, axes: Any = None) -> None:
        self.axes = axes

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        X, sizes = X @ self.axes, np.bincount(codes, counts)
        means = class_means(X, codes, counts)
        residuals = (X - means.astype(X.dtype)[codes]) * np.sqrt(counts, dtype=X.dtype)[:, None]
        covariance = (residuals.T @ residuals).astype(float) / sizes.sum()
        slopes = np.linalg.solve(shrunk(covariance, sizes.sum()), means.T)
        self.offsets_ = np.log(sizes) - 0.5 * np.einsum("ij,ji->i", means, slopes)
        self.slopes_ = self.axes @ slopes

    def posterior(self, X: Floats) -> Floats:
        return softmax(X @ self.slopes_ + self.offsets_)
