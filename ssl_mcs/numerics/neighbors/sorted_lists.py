"""Short lists of the nearest points that a search has met so far."""

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.numerics.compilation import compiled


@compiled
def insert(distances: Array, found: Ints, distance: float, point: np.intp) -> None:
    """Put a point in order, after any that are as near. It must beat the last, which drops out."""
    place = len(distances) - 1
    while place > 0 and distances[place - 1] > distance:
        distances[place] = distances[place - 1]
        found[place] = found[place - 1]
        place -= 1
    distances[place] = distance
    found[place] = point
