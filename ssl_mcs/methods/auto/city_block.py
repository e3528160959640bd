"""Kernel ridge regression on the city-block distance."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.tree import single
from ssl_mcs.methods.auto.kernel_ridge import INTERCEPT, indicators, sharpness, tuned_duals
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.probabilities import softmax


class CityBlockRidge(Learner):
    """A Laplace kernel on the sum of the columns' distances, each times its factor.

    Like a forest, it takes the columns one by one, but it has no steps.
    """

    def __init__(self, factors: Any = None) -> None:
        self.factors = factors

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.columns_ = np.ascontiguousarray(single(X).T)
        distances = _distances(np.ascontiguousarray(single(X)), self.columns_, self.factors)
        self.rate_ = np.float32(1 / (distances.mean(dtype=float) + 1e-12))
        kernel = np.exp(-self.rate_ * distances, dtype=float)
        targets = indicators(codes)
        self.duals_ = sharpness(targets.shape[1]) * tuned_duals(kernel, targets)[1]

    def posterior(self, X: Floats) -> Floats:
        factors = -self.rate_ * self.factors
        kernel = _distances(np.ascontiguousarray(single(X)), self.columns_, factors)
        np.exp(kernel, out=kernel)
        return softmax(kernel @ self.duals_.astype(X.dtype) + INTERCEPT * self.duals_.sum(axis=0))


@compiled
def _distances(X: Array, columns: Array, factors: Array) -> Array:
    distances = np.zeros((len(X), columns.shape[1]), np.float32)
    for row in range(len(X)):
        for feature in range(len(columns)):
            value, factor = X[row, feature], factors[feature]
            for center in range(columns.shape[1]):
                distances[row, center] += factor * abs(value - columns[feature, center])
    return distances
