"""The spaces in which the automatic ensemble measures distance, as linear maps."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.numerics.compilation import compiled

_PROBES, _NEIGHBORS, _POINTS_AT_ONCE = 2500, 3, 128
_STRETCH = 0.3
_AXIS_ROWS, _POWER_STEPS = 4000, 4


def main_axes(X: Array, n_axes: int, factors: Array | None = None) -> Array:
    """Return the map that scales the columns, then keeps at most `n_axes` principal components."""
    factors = np.ones(X.shape[1], np.float32) if factors is None else factors
    if X.shape[1] <= n_axes:
        return np.diag(factors)
    sample = X[:: 1 + len(X) // _AXIS_ROWS] * factors
    sample -= sample.mean(axis=0)
    if X.shape[1] <= 2 * n_axes:
        axes = np.linalg.eigh(sample.T @ sample)[1][:, -n_axes:]
    else:
        axes = np.random.default_rng(0).standard_normal((X.shape[1], n_axes), np.float32)
        for _ in range(_POWER_STEPS):
            axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    scaled: Array = factors[:, None] * axes
    return scaled


def unit_spread(X: Array, metric: Array) -> Array:
    """Scale a map so that the mean squared distance between mapped rows is one."""
    spread = np.sqrt(2 * (X[:: 1 + len(X) // _AXIS_ROWS] @ metric).var(axis=0).sum())
    return (metric / (spread if spread > 1e-12 else 1)).astype(np.float32)


def shrunk(scatter: Floats, n_rows: float) -> Floats:
    """Pull a scatter matrix toward a sphere, the more so the fewer rows there are for a column."""
    width = len(scatter)
    share = max(0.05, width / (width + n_rows / 3))
    return (1 - share) * scatter + share * (float(np.trace(scatter)) / width or 1.0) * np.eye(width)


def learn_metric(X: Array, codes: Ints, axes: Array) -> Array:
    """Follow `axes` by a map that shrinks steps to near rows of a class, and stretches others."""
    order = np.argsort(codes, kind="stable")
    points, codes = (X @ axes)[order], codes[order]
    starts, halves = np.r_[0, np.bincount(codes).cumsum()], np.square(points).sum(axis=1) / 2
    probes = np.arange(0, len(X), max(1, len(X) // _PROBES))
    own, others = neighbors = np.tile(probes[:, None], (2, 1, _NEIGHBORS))
    for part in blocks(len(probes), max(32, 2**18 // len(X))):
        products = points[probes[part]] @ points.T
        _nearest_of_each(products, halves, probes[part], codes, starts, own[part], others[part])
    steps = (points[probes, None] - points[neighbors]).reshape(2, -1, points.shape[1])
    within, between = (shrunk((s.T @ s).astype(float), len(X)) for s in steps)
    whitening = _power(within, -0.5)
    stretching = _power(whitening @ between @ whitening, _STRETCH)
    transform = whitening @ stretching
    return unit_spread(X, axes @ (transform / np.abs(transform).max()).astype(np.float32))


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    power: Floats = vectors * values**exponent @ vectors.T
    return power


@compiled
def _nearest_of_each(
    products: Array, halves: Array, probes: Ints, codes: Ints, starts: Ints, own: Ints, others: Ints
) -> None:
    """List each probe's nearest points of its own class, and of others. Classes lie in runs."""
    scores = np.empty(_NEIGHBORS, np.float32)
    for row, probe in enumerate(probes):
        line, start, stop = products[row], starts[codes[probe]], starts[codes[probe] + 1]
        line[probe] = -np.inf
        scores[:] = -np.inf
        _keep_best(line, halves, start, stop, scores, own[row])
        scores[:] = -np.inf
        _keep_best(line, halves, starts[0], start, scores, others[row])
        _keep_best(line, halves, stop, len(line), scores, others[row])


@compiled
def _keep_best(
    line: Array, halves: Array, start: int, stop: int, scores: Array, best: Ints
) -> None:
    last = len(scores) - 1
    for first in range(start, stop, _POINTS_AT_ONCE):
        size = np.uintp(min(_POINTS_AT_ONCE, stop - first))
        at, limit, n_better = np.uintp(first), scores[last], 0
        for point in range(size):
            n_better += line[at + point] - halves[at + point] > limit
        if not n_better:
            continue
        for point in range(size):
            score, place = line[at + point] - halves[at + point], last
            if score > scores[last]:
                while place > 0 and scores[place - 1] < score:
                    scores[place], best[place] = scores[place - 1], best[place - 1]
                    place -= 1
                scores[place], best[place] = score, at + point
