"""Kernel ridge regression on class indicators."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Anchors, Learner, softmax
from ssl_mcs.learners.folds import stratified_sample
from ssl_mcs.learners.parameters import Positive, Seed, generator

MOST_CENTERS = 2500
_RIDGES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_RATE, _INTERCEPT = 1.5, 10
_PAIRS_PER_BLOCK = 2**16


class KernelRidge(Learner):
    """A Matérn kernel of width one on ``X @ metric``. Of many rows, a sample are the centres."""

    def __init__(
        self, metric: Any = None, ridge: Positive = 0.1, random_state: Seed = None
    ) -> None:
        self.metric = metric
        self.ridge = ridge
        self.random_state = random_state

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        X, targets = X @ self.metric, np.eye(codes.max() + 1)[codes]
        centers = X[stratified_sample(codes, MOST_CENTERS, generator(self.random_state))]
        self.centers_ = Anchors(centers)
        left, right = _matern(centers, self.centers_), targets
        if len(self.centers_) == len(X):
            left.flat[:: len(left) + 1] += self.ridge
        else:
            left, right = self.ridge * left, np.zeros((len(left), targets.shape[1]))
            left.flat[:: len(left) + 1] += 1e-8 * len(X)
            for part in blocks(len(X), 2048):
                design = _matern(X[part], self.centers_)
                left += design.T @ design
                right += design.T @ targets[part]
        factor = cho_factor(left.T, overwrite_a=True, check_finite=False)
        self.duals_ = cho_solve(factor, right, check_finite=False)

    def posterior(self, X: Floats) -> Floats:
        X = X @ self.metric
        parts = [_matern(X[part], self.centers_) @ self.duals_ for part in blocks(len(X), 512)]
        return softmax(np.concatenate(parts) * (2 + 2 * np.log(self.duals_.shape[1])))


def choose_ridge(X: Floats, codes: Ints) -> float:
    """Return the ridge with the least leave-one-out squared error, which has a closed form."""
    values, vectors = np.linalg.eigh(_matern(X, Anchors(X)))
    targets = vectors.T @ np.eye(codes.max() + 1)[codes]

    def loss(ridge: float) -> float:
        inverse = vectors / (values + ridge)
        return float(np.square(inverse @ targets / (inverse * vectors).sum(axis=1)[:, None]).sum())

    return min(_RIDGES, key=loss)


def _matern(queries: Floats, points: Anchors) -> Floats:
    kernel = points.squares(queries)
    # Small blocks stay in the cache, and exp() is several times faster in single precision.
    for part in blocks(len(kernel), _PAIRS_PER_BLOCK // len(points)):
        distances = np.sqrt(kernel[part], dtype=np.float32)
        distances *= -_RATE
        decay = np.exp(distances)
        np.subtract(1, distances, out=distances)
        distances *= decay
        kernel[part] = distances
        kernel[part] += _INTERCEPT
    return kernel
