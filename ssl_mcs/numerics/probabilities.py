"""From scores to probabilities."""

import numpy as np

from ssl_mcs.arrays import Floats


def softmax(scores: Floats) -> Floats:
    """Turn log scores along the last axis into probabilities."""
    # The floor keeps exp() off its slow path for numbers too small to matter.
    shifted = np.maximum(scores - scores.max(axis=-1, keepdims=True), -700)
    return normalize(np.exp(shifted, out=shifted))


def normalize(scores: Floats) -> Floats:
    """Scale scores, in place, to sum to one along the last axis."""
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores
