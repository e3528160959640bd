"""Values so far from a column's others that they would flatten it, such as a fill value."""

import numpy as np

from ssl_mcs.arrays import Floats

_MOST_WILD, _JUMP = 3, 50


def tame_reach(offsets: Floats) -> float:
    """Return how far from its centre a column's values may lie, given how far they do.

    The few furthest are wild if they are 50 times as far as all others. Clipped to this reach,
    they are still the furthest. Without wild values, there is no bound.
    """
    distinct = np.unique(offsets[offsets > 0])
    furthest = distinct[max(len(distinct) // 2, len(distinct) - _MOST_WILD - 1) :]
    jumps = np.flatnonzero(furthest[1:] / _JUMP > furthest[:-1])
    return 1.5 * float(furthest[jumps[0]]) if len(jumps) else np.inf
