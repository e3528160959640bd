"""The spaces in which the automatic ensemble measures distance."""

import numpy as np
from sklearn.decomposition import PCA

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.learners.base import dense
from ssl_mcs.learners.shortlists import nearest

_WIDEST, _COMPONENTS = 1000, 300
_PROBES, _NEIGHBORS = 2500, 3
_STRETCH = 0.3


class Squash:
    """Tames each column's tails, then gives it a range of one. A constant column becomes zero.

    More than 1,000 columns are reduced to their first 300 principal components.
    """

    def __init__(self, X: Floats) -> None:
        self._center = np.median(X, axis=0)
        offsets = np.abs(X - self._center).T
        self._width = np.array([3 * np.median(o[o > 0]) if o.any() else np.inf for o in offsets])
        self._span, self._reduction = np.ones(X.shape[1]), None
        self._span = np.where(np.isfinite(self._width), np.ptp(self(X), axis=0), 1)
        if X.shape[1] > _WIDEST:
            self._reduction = PCA(min(_COMPONENTS, len(X)), random_state=0).fit(self(X))

    def __call__(self, X: Floats) -> Floats:
        squashed = X - self._center
        squashed /= self._width
        np.arcsinh(squashed, out=squashed)
        squashed /= self._span
        return dense(squashed if self._reduction is None else self._reduction.transform(squashed))


def unit_spread(X: Floats, metric: Floats | None = None) -> Floats:
    """Scale a linear map so that the mean squared distance between mapped rows is one."""
    metric = np.eye(X.shape[1]) if metric is None else metric
    return metric / (float(np.sqrt(2 * (X @ metric).var(axis=0).sum())) or 1.0)


def shrunk(scatter: Floats, n_rows: float) -> Floats:
    """Pull a scatter matrix toward a sphere, the more so the fewer rows there are for a column."""
    width = len(scatter)
    share = max(0.05, width / (width + n_rows / 3))
    return (1 - share) * scatter + share * (float(np.trace(scatter)) / width or 1.0) * np.eye(width)


def learn_metric(X: Floats, codes: Ints, relevance: Floats) -> Floats:
    """Return a map that shrinks steps to near rows of a class, and stretches those to others."""
    weighted, width = X * relevance, X.shape[1]
    within, between = np.zeros((2, width, width))
    for code in range(codes.max() + 1):
        own, others = weighted[codes == code], weighted[codes != code]
        probes = dense(own[:: max(1, len(X) // _PROBES)])
        # A probe is its own nearest row, and that step is zero.
        for scatter, points, k in (within, own, _NEIGHBORS + 1), (between, others, _NEIGHBORS):
            steps = (probes[:, None] - points[nearest(probes, points, k)[1]]).reshape(-1, width)
            scatter += steps.T @ steps
    whitening = _power(shrunk(within, len(X)), -0.5)
    stretching = _power(whitening @ shrunk(between, len(X)) @ whitening, _STRETCH)
    return unit_spread(X, relevance[:, None] * whitening @ stretching)


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    power: Floats = vectors * values**exponent @ vectors.T
    return power
