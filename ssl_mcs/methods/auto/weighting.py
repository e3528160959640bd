"""The weighted product rule, and its weights, fitted to held-out predictions."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.probabilities import softmax

_DOUBT = 0.03
# Weights fitted to a few rows are too sure of themselves, so their total leans below one.
_TOTAL_CENTER, _TOTAL_PRECISION = -0.3, 4
_MOST_STEPS, _LONGEST_STEP, _CLOSE_ENOUGH = 50, 2, 1e-3


def evidence(proba: Array) -> Array:
    """Return log probabilities, with a floor so high that no member has a veto."""
    logs: Array = np.maximum(proba, _DOUBT / proba.shape[-1])
    return np.log(logs, out=logs)


def weighted_product(logs: Array, weights: Floats) -> Floats:
    """Combine the members' evidence, of members × rows × classes."""
    return softmax(np.einsum("m,mrc->rc", weights.astype(logs.dtype), logs))


def fit_weights(logs: Array, codes: Ints, prior: Floats, start: Floats | None = None) -> Floats:
    """Return the most probable weights for `weighted_product`, given the true classes.

    Their shares have a Dirichlet prior that favours `prior`. Their total, which sets how confident
    the ensemble is, has a log-normal prior. Newton's method finds their logarithms.
    """
    prior, rows = prior / prior.sum(), np.arange(len(codes))
    logs = (logs - logs[:, rows, codes, None]).astype(float)  # now the true class scores zero
    flat = logs.reshape(len(prior), -1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        proba, total = weighted_product(logs, weights), weights.sum()
        penalty = _TOTAL_PRECISION * (np.log(total) - _TOTAL_CENTER) ** 2 / 2
        return penalty - prior @ np.log(weights / total) - np.log(proba[rows, codes]).sum(), proba

    weights = prior if start is None else start
    value, proba = loss(weights)
    for _ in range(_MOST_STEPS):
        weighted = logs * proba
        means, shares = np.einsum("mrc->mr", weighted), weights / weights.sum()
        pull = 1 + _TOTAL_PRECISION * (np.log(weights.sum()) - _TOTAL_CENTER)
        slopes = weights * means.sum(axis=1) + pull * shares
        curvature = (weighted.reshape(flat.shape) @ flat.T - means @ means.T) * weights
        curvature = weights[:, None] * curvature + (_TOTAL_PRECISION - pull) * np.outer(
            shares, shares
        )
        # The true diagonal term is `slopes`, which equals `prior` at the optimum.
        values, vectors = np.linalg.eigh(curvature + np.diag(np.maximum(slopes, prior)))
        step = vectors / np.abs(values).clip(1e-6) @ vectors.T @ (prior - slopes)
        if step @ (prior - slopes) < _CLOSE_ENOUGH:
            break
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        while (trial := loss(weights * np.exp(step)))[0] > value and np.abs(step).max() > 1e-4:
            step /= 2
        weights, (value, proba) = weights * np.exp(step), trial
    return weights
