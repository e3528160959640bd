"""From scores to probabilities."""

import numpy as np

from ssl_mcs.arrays import Floats

_LOWEST_SCORE = -700  # keeps exp() off its slow path for numbers too small to matter


def softmax(scores: Floats) -> Floats:
    """Turn log scores along the last axis into probabilities."""
    shifted = np.maximum(scores - scores.max(axis=-1, keepdims=True), _LOWEST_SCORE)
    return normalize(np.exp(shifted, out=shifted))


def normalize(scores: Floats) -> Floats:
    """Scale scores, in place, to sum to one along the last axis."""
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores
