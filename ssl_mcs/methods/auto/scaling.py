"""The common scale on which the automatic ensemble sees its columns."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.numerics.outliers import tame_reach

_PROBES, _TOLERANCE = 100, 1e-4
_FURTHEST = 100.0
_CELLS_PER_BLOCK = 2**20
_VECTOR_SPREAD = 0.15


class Squash:
    """Tames each column's tails, then gives it a range of one. A constant column becomes zero.

    The entries of a vector, such as a text's, are only centred: their sizes carry meaning.
    """

    def __init__(self, X: Floats, rows: Ints) -> None:
        facts = np.array([_describe(column[rows]) for column in X.T])
        self._center, self._reach, self._width, self._span, is_binary = facts.T.copy()
        probes = X[np.random.default_rng(0).permutation(rows)[:_PROBES]]
        self._is_binary = is_binary > 0
        self.vectors = find_vectors(probes, self._is_binary)
        for vector in self.vectors:
            # So far out, the arcsinh is a straight line.
            self._reach[vector], self._width[vector] = np.inf, 1e4
            self._span[vector] = 1e-4

    def __call__(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            squashed: Floats = (X - self._center).clip(-self._reach, self._reach) / self._width
        np.arcsinh(squashed, out=squashed)
        squashed /= self._span
        return squashed.clip(-_FURTHEST, _FURTHEST, out=squashed)

    def single(self, X: Floats, rows: Ints) -> Array:
        """Return some rows, squashed and in single precision, without a full-sized copy."""
        squashed = np.empty((len(rows), X.shape[1]), np.float32)
        for part in blocks(len(rows), _CELLS_PER_BLOCK // X.shape[1]):
            squashed[part] = self(X[rows[part]])
        return squashed

    def standard_factors(self, X: Array) -> Array:
        """Return the factors that standardise squashed rows, but for indicators and vectors."""
        spreads = np.where(self._is_binary, 0.5, X[:: 1 + len(X) // 4000].std(axis=0))
        for vector in self.vectors:
            spreads[vector] = _VECTOR_SPREAD
        return (1 / np.maximum(spreads, 0.01)).astype(np.float32)

    def relevance(self, importances: Floats) -> Array:
        """Turn the trees' importances into factors: near zero for noise, and alike for the rest."""
        scores = importances * len(importances) + 0.02
        for vector in self.vectors:
            scores[vector] = scores[vector].mean()
        return (scores / (scores + 2)).astype(np.float32)


def find_vectors(X: Floats, is_binary: Array) -> list[slice]:
    """Return the runs of columns in which most rows have length one. Indicators start none."""
    sums = np.zeros((len(X), X.shape[1] + 1))
    np.cumsum(np.square(X.clip(-2, 2)), axis=1, out=sums[:, 1:])
    # From each column, the furthest that most rows go before their squares sum to more than one.
    reaches = [np.searchsorted(row, row[:-1] + 1 + _TOLERANCE) - 1 for row in sums]
    stops = np.sort(reaches, axis=0)[len(X) // 4]
    is_unit = np.abs(sums[:, stops] - sums[:, :-1] - 1) < _TOLERANCE
    vectors: list[slice] = []
    for start in np.flatnonzero((is_unit.mean(axis=0) > 0.6) & ~is_binary):
        run = slice(int(start), int(stops[start]))
        if run.stop - run.start <= 2 or (vectors and run.start < vectors[-1].stop):
            continue
        # A count that is mostly one, before columns that are mostly zero, is no vector.
        if np.median(np.abs(X[:, run]).max(axis=1)) < 1 - _TOLERANCE:
            vectors.append(run)
    return vectors


def _describe(column: Floats) -> tuple[float, float, float, float, bool]:
    """Return a column's centre, reach, width and span, and whether it holds two values at most."""
    center = float(np.sort(column)[(len(column) - 1) // 2 : len(column) // 2 + 1].mean())
    offsets = np.sort(np.abs(column - center))
    is_binary = bool(((column == column.min()) | (column == column.max())).all())
    if not offsets[-1]:
        return center, 0, 1, 1, is_binary
    offsets = offsets[offsets.searchsorted(0, "right") :]
    reach, width = tame_reach(offsets), 3 * offsets[len(offsets) // 2]
    ends = (np.array([column.min(), column.max()]) - center).clip(-reach, reach)
    return center, reach, width, float(np.ptp(np.arcsinh(ends / width))), is_binary
