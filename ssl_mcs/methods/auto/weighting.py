"""Weights for the product rule, fitted to held-out predictions."""

import numpy as np
from scipy.optimize import minimize

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.ensemble.rules import product
from ssl_mcs.learners.base import softmax

_DOUBT = 0.03
# Weights fitted to a few rows are too sure of themselves, so their total leans below one.
_TOTAL_CENTER, _TOTAL_PRECISION = -0.3, 4


def weighted_product(proba: Floats, weights: Floats) -> Floats:
    """Apply the product rule with a floor so high that no member has a veto."""
    return product(proba, weights, floor=_DOUBT / proba.shape[2])


def fit_weights(proba: Floats, codes: Ints, prior: Floats) -> Floats:
    """Return the most probable weights for `weighted_product`, given the true classes.

    Their shares have a Dirichlet prior that favours `prior`; a member with none there gets no
    weight. Their total, which sets how confident the ensemble is, has a log-normal prior.
    """
    weights, is_used = np.zeros(len(prior)), prior > 0
    prior, rows = prior[is_used] / prior.sum(), np.arange(len(codes))
    logs = np.log(np.maximum(proba[is_used], _DOUBT / proba.shape[2]))

    def loss(point: Floats) -> tuple[float, Floats]:
        excess, shares = point[0] - _TOTAL_CENTER, softmax(point[1:])
        trial = np.exp(point[0]) * shares
        combined = softmax(np.tensordot(trial, logs, 1))
        penalty = _TOTAL_PRECISION * excess**2 / 2 - prior @ np.log(shares)
        value = penalty - np.log(combined[rows, codes]).sum()
        combined[rows, codes] -= 1
        slopes = trial * np.tensordot(logs, combined, 2)
        total = slopes.sum()
        return value, np.r_[
            total + _TOTAL_PRECISION * excess, slopes + (1 - total) * shares - prior
        ]

    bounds = [(-5, 5)] + [(-20, 20)] * len(prior)
    best = minimize(loss, np.r_[0, np.log(prior)], jac=True, method="L-BFGS-B", bounds=bounds).x
    weights[is_used] = np.exp(best[0]) * softmax(best[1:])
    return weights
