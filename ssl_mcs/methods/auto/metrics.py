"""The spaces in which the automatic ensemble measures distance, as linear maps."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.neighbors.by_class import nearest_by_class

_PROBES = 2500  # each is compared with every row, so larger tables are thinned to about this many
_NEIGHBORS = 3  # of each kind for a probe; few, so that the steps to them stay local
_STRETCH = 0.3  # 0 would ignore the steps between classes, and 0.5 scale by their full spread
_AXIS_ROWS = 4000  # bounds the time to estimate axes and spreads
_POWER_STEPS = 4  # each brings random axes nearer to the principal ones, for two matrix products
_LEAST_SPREAD = 1e-12  # below this the rows are all alike, and there is nothing to scale
_LEAST_SHRINKAGE = 0.05  # keeps a scatter matrix invertible, however many rows there are
_NOISE = 0.01  # of a column's variance, so that a flat direction is not stretched without end
_ROWS_PER_COLUMN = 3  # with this many, a scatter matrix and the sphere count equally


def main_axes(X: Array, n_axes: int, factors: Array | None = None) -> Array:
    """Return the map that scales the columns, then keeps at most `n_axes` principal components."""
    if factors is None:
        factors = np.ones(X.shape[1], np.float32)
    if X.shape[1] <= n_axes:
        return np.diag(factors)
    sample = _thinned(X) * factors
    sample -= sample.mean(axis=0)
    if X.shape[1] <= 2 * n_axes:
        _, vectors = np.linalg.eigh(sample.T @ sample)
        axes = vectors[:, -n_axes:]
    else:
        axes = np.random.default_rng(0).standard_normal((X.shape[1], n_axes), np.float32)
        for _ in range(_POWER_STEPS):
            axes, _ = np.linalg.qr(sample.T @ (sample @ axes))
    scaled: Array = factors[:, None] * axes
    return scaled


def unit_spread(X: Array, metric: Array) -> Array:
    """Scale a map so that the mean squared distance between mapped rows is one."""
    mapped = _thinned(X) @ metric
    spread = np.sqrt(2 * mapped.var(axis=0).sum())
    if spread > _LEAST_SPREAD:
        metric = metric / spread
    return metric.astype(np.float32)


def whitening(X: Array, axes: Array) -> Array:
    """Follow standardising `axes` by the map that leaves the rows uncorrelated, of variance one."""
    points = _thinned(X) @ axes
    points -= points.mean(axis=0)
    variances, directions = np.linalg.eigh((points.T @ points).astype(float) / len(points))
    return np.asarray(axes @ directions / np.sqrt(variances.clip(0) + _NOISE), np.float32)


def shrunk(scatter: Floats, n_rows: float) -> Floats:
    """Pull a scatter matrix toward a sphere, the more so the fewer rows there are for a column."""
    width = len(scatter)
    share = max(_LEAST_SHRINKAGE, width / (width + n_rows / _ROWS_PER_COLUMN))
    variance = float(np.trace(scatter)) / width
    if variance == 0:
        variance = 1.0
    return (1 - share) * scatter + share * variance * np.eye(width)


def learn_metric(X: Array, codes: Ints, axes: Array) -> Array:
    """Follow `axes` by a map that shrinks steps to near rows of a class, and stretches others."""
    order = np.argsort(codes, kind="stable")
    points = (X @ axes)[order]
    probes = np.arange(0, len(X), max(1, len(X) // _PROBES))
    own, others = nearest_by_class(points, codes[order], probes, _NEIGHBORS)
    within = _scatter_of_steps(points, probes, own)
    between = _scatter_of_steps(points, probes, others)
    shrinking = _power(within, -0.5)
    stretching = _power(shrinking @ between @ shrinking, _STRETCH)
    transform = shrinking @ stretching
    transform /= np.abs(transform).max()
    return unit_spread(X, axes @ transform.astype(np.float32))


def _thinned(X: Array) -> Array:
    stride = 1 + len(X) // _AXIS_ROWS
    return X[::stride]


def _scatter_of_steps(points: Array, probes: Ints, neighbors: Ints) -> Floats:
    steps = (points[probes, None] - points[neighbors]).reshape(-1, points.shape[1])
    return shrunk((steps.T @ steps).astype(float), len(points))


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    power: Floats = vectors * values**exponent @ vectors.T
    return power
