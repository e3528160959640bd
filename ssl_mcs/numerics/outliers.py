"""Values so far from a column's others that they would flatten it, such as a fill value."""

import numpy as np

from ssl_mcs.arrays import Floats

_MOST_WILD = 3  # more distinct far values than this are taken for the column's own tail
_JUMP = 50  # so wide a gap would leave all other values 2% of the range
_HEADROOM = 1.5  # above 1, so that a clipped value stays beyond the furthest tame one


def tame_reach(offsets: Floats) -> float:
    """Return how far from its centre a column's values may lie, given how far they do.

    The few furthest are wild if they are 50 times as far as all others. Clipped to this reach,
    they are still the furthest. Without wild values, there is no bound.
    """
    distinct = np.unique(offsets[offsets > 0])
    last_surely_tame = max(len(distinct) // 2, len(distinct) - _MOST_WILD - 1)
    furthest = distinct[last_surely_tame:]
    jumps = np.flatnonzero(furthest[1:] / _JUMP > furthest[:-1])
    if not len(jumps):
        return np.inf
    return _HEADROOM * float(furthest[jumps[0]])
