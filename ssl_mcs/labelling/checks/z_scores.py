"""The comparison of two sides' mean probabilities."""

import numpy as np

from ssl_mcs.arrays import Floats

# The folds' models differ a little from the whole, which more rows than this would show.
_MOST_EVIDENCE = 1000


def z_scores(first: Floats, second: Floats) -> Floats:
    """Return by how many standard errors each column's mean is greater on the first side."""
    error = np.sqrt(1 / min(len(first), _MOST_EVIDENCE) + 1 / len(second))
    spread = np.vstack([first, second]).std(axis=0)
    difference = first.mean(axis=0) - second.mean(axis=0)
    z: Floats = np.divide(difference, spread * error, out=np.zeros_like(spread), where=spread > 0)
    return z
