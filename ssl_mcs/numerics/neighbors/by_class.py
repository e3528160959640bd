"""A point's nearest neighbours within its own class, and outside it."""

import numpy as np

from ssl_mcs.arrays import Array, Ints, blocks
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.neighbors.sorted_lists import insert

_PAIRS_PER_BLOCK = 2**18  # a megabyte of single-precision products
_LEAST_PROBES_PER_BLOCK = 32  # each block reads all points, which fewer probes would not repay
_POINTS_AT_ONCE = 128  # long enough for vector instructions, and short enough to be skipped often


def nearest_by_class(points: Array, codes: Ints, probes: Ints, k: int) -> tuple[Ints, Ints]:
    """Return each probe's `k` nearest points of its own class, and its `k` nearest of others.

    `points` are in single precision and sorted by class, and `probes` are positions among them.
    Where there are too few points, the probe itself fills its list.
    """
    starts = np.r_[0, np.bincount(codes).cumsum()]
    halves = np.square(points).sum(axis=1) / 2
    own = np.tile(probes[:, None], (1, k))
    others = own.copy()
    probes_per_block = max(_LEAST_PROBES_PER_BLOCK, _PAIRS_PER_BLOCK // len(points))
    for part in blocks(len(probes), probes_per_block):
        products = points[probes[part]] @ points.T
        _search(products, halves, probes[part], codes, starts, own[part], others[part])
    return own, others


@compiled
def _search(
    products: Array, halves: Array, probes: Ints, codes: Ints, starts: Ints, own: Ints, others: Ints
) -> None:
    keys = np.empty(own.shape[1], np.float32)
    zero = starts[0]  # a literal would have the callee compiled a second time
    for row, probe in enumerate(probes):
        line = products[row]
        line[probe] = -np.inf  # a probe is not its own neighbour
        start, stop = starts[codes[probe]], starts[codes[probe] + 1]
        keys[:] = np.inf
        _keep_nearest(line, halves, start, stop, keys, own[row])
        keys[:] = np.inf
        _keep_nearest(line, halves, zero, start, keys, others[row])
        _keep_nearest(line, halves, stop, len(line), keys, others[row])


@compiled
def _keep_nearest(
    products: Array, halves: Array, start: int, stop: int, keys: Array, found: Ints
) -> None:
    """Merge the points from `start` to `stop` into a probe's sorted list.

    A point's key, half its squared norm less its product with the probe, sorts as its distance.
    """
    last = len(keys) - 1
    for first in range(start, stop, _POINTS_AT_ONCE):
        at = np.uintp(first)
        size = np.uintp(min(_POINTS_AT_ONCE, stop - first))
        limit = keys[last]
        # Counting needs no branch, and most runs have no nearer point.
        n_nearer = 0
        for point in range(size):
            n_nearer += halves[at + point] - products[at + point] < limit
        if not n_nearer:
            continue
        for point in range(size):
            key = halves[at + point] - products[at + point]
            if key < limit:
                insert(keys, found, key, first + np.intp(point))
                limit = keys[last]
