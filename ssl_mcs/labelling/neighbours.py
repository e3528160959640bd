"""Distances between rows, worked out in blocks that bound memory."""

from collections.abc import Iterator

import numpy as np

from ssl_mcs.arrays import Floats, Ints, blocks

_BLOCK, _ROUNDING = 2**18, 1e-5


def squared_distances(points: Floats, rows: Ints, others: Ints) -> Iterator[tuple[slice, Floats]]:
    """Yield those from each block of `rows` to the sorted `others`. A row's own is infinite."""
    targets = points[others]
    norms, targets = (targets**2).sum(axis=1), -2 * targets.T
    for block in blocks(len(rows), max(64, _BLOCK // len(others))):
        sources = points[rows[block]]
        distances = sources @ targets
        distances += norms
        distances += (sources**2).sum(axis=1)[:, None]
        places = np.searchsorted(others, rows[block]).clip(max=len(others) - 1)
        is_among = others[places] == rows[block]
        distances[is_among, places[is_among]] = np.inf
        yield block, distances


def nearest_distance(points: Floats, rows: Ints, others: Ints) -> Floats:
    """Return each row's squared distance to the nearest of the `others`, itself apart."""
    nearest = np.empty(len(rows))
    for block, distances in squared_distances(points, rows, others):
        nearest[block] = distances.min(axis=1)
    return np.where(nearest < _ROUNDING, 0, nearest)


def sample(rows: Ints, limit: int, rng: np.random.Generator) -> Ints:
    """Return at most `limit` of the rows, at random and sorted."""
    return np.sort(rng.permutation(rows)[:limit])
