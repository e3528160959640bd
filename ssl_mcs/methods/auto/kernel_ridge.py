"""Kernel ridge regression on class indicators."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import Positive, Seed, generator
from ssl_mcs.numerics.distances import distance_factors
from ssl_mcs.numerics.folds import stratified_sample
from ssl_mcs.numerics.probabilities import softmax

MOST_CENTERS = 2500
_RIDGES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_RATE = 1.5  # at which the kernel falls, for each unit of distance
INTERCEPT = 10  # added to a kernel, it leaves the classes' offsets all but free
_PAIRS_PER_BLOCK = 2**16


class KernelRidge(Learner):
    """A Matérn kernel of width one on ``X @ metric``. Of many rows, a sample are the centres.

    `posterior` works in the precision of its rows.
    """

    def __init__(
        self, metric: Any = None, ridge: Positive = 0.1, random_state: Seed = None
    ) -> None:
        self.metric = metric
        self.ridge = ridge
        self.random_state = random_state

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        X, targets = (X @ self.metric).astype(float), indicators(codes)
        centers = X[stratified_sample(codes, MOST_CENTERS, generator(self.random_state))]
        self.factors_ = _factors(centers)
        left, right = _matern(centers, self.factors_), targets
        left += INTERCEPT
        if len(centers) == len(X):
            left.flat[:: len(left) + 1] += self.ridge
        else:
            left, right = self.ridge * left, np.zeros((len(left), targets.shape[1]))
            left.flat[:: len(left) + 1] += 1e-8 * len(X)
            for part in blocks(len(X), 2048):
                design = _matern(X[part], self.factors_) + INTERCEPT
                left += design.T @ design
                right += design.T @ targets[part]
        factor = cho_factor(left.T, overwrite_a=True, check_finite=False)
        duals = cho_solve(factor, right.astype(left.dtype), check_finite=False)
        self.duals_ = sharpness(targets.shape[1]) * duals
        self.offsets_ = INTERCEPT * self.duals_.sum(axis=0)

    def posterior(self, X: Floats) -> Floats:
        X = X @ self.metric
        factors, duals = (a.astype(X.dtype, copy=False) for a in (self.factors_, self.duals_))
        scores = np.concatenate([_matern(X[part], factors) @ duals for part in blocks(len(X), 128)])
        scores += self.offsets_
        return softmax(scores)


def choose_ridge(X: Array, codes: Ints) -> float:
    """Return the best ridge for `KernelRidge` on these rows."""
    X = X.astype(float)
    ridge, _ = tuned_duals(_matern(X, _factors(X)), indicators(codes))
    return ridge


def tuned_duals(kernel: Floats, targets: Array) -> tuple[float, Floats]:
    """Return the ridge with the least leave-one-out squared error, and its solution."""
    values, vectors = np.linalg.eigh(kernel + INTERCEPT)
    rotated = vectors.T @ targets

    def loss(ridge: float) -> float:
        inverse = vectors / (values + ridge)
        residuals = inverse @ rotated / (inverse * vectors).sum(axis=1)[:, None]
        return float(np.square(residuals).sum())

    best = min(_RIDGES, key=loss)
    return best, vectors / (values + best) @ rotated


def sharpness(n_classes: int) -> float:
    """Return the factor that makes fitted indicators about as sure as log probabilities."""
    return float(2 + 2 * np.log(n_classes))


def indicators(codes: Ints) -> Array:
    """Return rows × classes, true where the row is of the class."""
    return np.asarray(codes[:, None] == np.arange(codes.max() + 1))


def _factors(centers: Floats) -> Floats:
    return np.ascontiguousarray(_RATE**2 * distance_factors(centers, is_query=False).T)


def _matern(queries: Array, factors: Array) -> Array:
    kernel: Array = distance_factors(queries, is_query=True).astype(factors.dtype) @ factors
    # Small blocks stay in the cache, and exp() is several times faster in single precision.
    for part in blocks(len(kernel), _PAIRS_PER_BLOCK // kernel.shape[1]):
        distances = np.abs(kernel[part], dtype=np.float32)
        decay = np.negative(np.sqrt(distances, out=distances))
        distances += 1
        np.multiply(distances, np.exp(decay, out=decay), out=kernel[part])
    return kernel
