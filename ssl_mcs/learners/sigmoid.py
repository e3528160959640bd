"""What the linear learners that give sigmoid probabilities share."""

import numpy as np
from scipy.special import expit, log_expit

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.numerics.probabilities import softmax

_TOLERANCE, _MOST_STEPS = 1e-4, 100


def one_against_rest(codes: Ints) -> Floats:
    """Return problems × rows signs: one problem for two classes, and otherwise one a class."""
    positives = [1] if codes.max() == 1 else range(codes.max() + 1)
    return np.where(codes == np.array(positives)[:, None], 1.0, -1.0)


def maximum_likelihood(signed_inputs: Floats, counts: Floats) -> Floats:
    """Return the weights of an unpenalised logistic model, by Newton steps from zero.

    Each row is multiplied by its class's sign. Separable rows have no finite solution, and the
    steps end when the log-likelihood moves by less than 10⁻⁴.
    """
    weights, last = np.zeros(signed_inputs.shape[1]), -np.inf
    for _ in range(_MOST_STEPS):
        margins = signed_inputs @ weights
        misses, likelihood = expit(-margins), log_expit(margins) @ counts
        curvature = (signed_inputs.T * (counts * misses * (1 - misses))) @ signed_inputs
        weights += np.linalg.lstsq(curvature, (counts * misses) @ signed_inputs, rcond=1e-12)[0]
        if abs(likelihood - last) <= _TOLERANCE:
            break
        last = likelihood
    return weights


def sigmoid_probabilities(margins: Floats) -> Floats:
    """Turn the rows × problems margins of `one_against_rest` into class probabilities."""
    if margins.shape[1] == 1:
        margins = np.column_stack([-margins, margins])
    return softmax(log_expit(margins))
