"""Logistic regression that chooses its own penalty."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.kernel_ridge import indicators
from ssl_mcs.numerics.probabilities import softmax

_RIDGES = (0.03, 0.3, 3, 30, 300)
# The log loss curves a quarter as much as the squared error at most, and less on an easy task.
_CURVATURE = 1 / 16
_MOST_STEPS = 40  # the boundary has settled by then


class TunedLogistic(Learner):
    """Logistic regression on ``X @ axes``.

    Its penalty follows that of the best least-squares fit, whose leave-one-out error is a formula.
    """

    def __init__(self, axes: Any = None) -> None:
        self.axes = axes

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        points = (X @ self.axes).astype(float)
        center = points.mean(axis=0)
        bases, sizes, directions = np.linalg.svd(points - center, full_matrices=False)
        targets = indicators(codes)
        penalty = _CURVATURE * _best_ridge(bases, sizes, targets)
        # In these units the loss curves about alike in all directions, so few steps are needed.
        units = 1 / np.sqrt(_CURVATURE * np.append(sizes**2, len(X)) + penalty)
        design = np.column_stack([bases * sizes, np.ones(len(X))]) * units
        penalties = penalty * np.append(units[:-1] ** 2, 0)
        weights = units[:, None] * _most_probable(design, targets, penalties[:, None])
        slopes = directions.T @ weights[:-1]
        self.slopes_ = self.axes @ slopes
        self.offsets_ = weights[-1] - center @ slopes

    def posterior(self, X: Floats) -> Floats:
        return softmax(X @ self.slopes_ + self.offsets_)


def _best_ridge(bases: Floats, sizes: Floats, targets: Array) -> float:
    centered = targets - targets.mean(axis=0)
    rotated = bases.T @ centered

    def loss(ridge: float) -> float:
        kept = sizes**2 / (sizes**2 + ridge)
        leverages = 1 / len(bases) + bases**2 @ kept
        residuals = centered - bases * kept @ rotated
        return float(np.square(residuals / (1 - leverages)[:, None]).sum())

    return min(_RIDGES, key=loss)


def _most_probable(design: Floats, targets: Array, penalties: Floats) -> Floats:
    shape = design.shape[1], targets.shape[1]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        proba = softmax(design @ weights)
        value = (penalties * weights**2).sum() / 2 - np.log(proba[targets] + 1e-300).sum()
        return value, (design.T @ (proba - targets) + penalties * weights).ravel()

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-4}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x.reshape(shape))
