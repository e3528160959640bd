"""The common scale on which the automatic ensemble sees its columns."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.methods.auto.unit_vectors import find_vectors
from ssl_mcs.numerics.outliers import tame_reach

# A squashed value is never further out than this many ranges, so that distances stay finite.
_FURTHEST = 100.0
# Eight megabytes of doubles at a time.
_CELLS_PER_BLOCK = 2**20
# So far from zero, the arcsinh is a straight line.
_LINEAR_WIDTH = 1e4
# A column's arcsinh bends at this many median distances from its centre.
_WIDTH_IN_OFFSETS = 3
# Enough rows for a standard deviation to about one percent.
_SPREAD_ROWS = 4000
# The standard deviation of an indicator that is set in half of the rows.
_BINARY_SPREAD = 0.5
# About the spread of a leading entry in a text's vector. One factor for all keeps the proportions.
_VECTOR_SPREAD = 0.15
# A column that is nearly constant is stretched a hundred times at most.
_LEAST_SPREAD = 0.01
# In units of the mean importance: what no column falls below, and what gives a factor of a half.
_LEAST_IMPORTANCE = 0.02
_HALF_RELEVANCE = 2


class Squash:
    """Tames each column's tails, then gives it a range of one. A constant column becomes zero.

    The entries of a vector, such as a text's, are centred and scaled together: their sizes carry
    meaning. Unless the `vectors` are given, they are looked for.
    """

    def __init__(self, X: Floats, rows: Ints, vectors: list[slice] | None = None) -> None:
        facts = np.array([_describe(column[rows]) for column in X.T])
        self._center, self._reach, self._width, self._span, is_binary = facts.T.copy()
        self._is_binary = is_binary > 0
        self.vectors = find_vectors(X, rows, self._is_binary) if vectors is None else vectors
        for vector in self.vectors:
            self._reach[vector] = np.inf
            self._width[vector] = _LINEAR_WIDTH * _usual_length(X[rows, vector])
            self._span[vector] = 1 / _LINEAR_WIDTH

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
        sample = X[:: 1 + len(X) // _SPREAD_ROWS]
        spreads = np.where(self._is_binary, _BINARY_SPREAD, sample.std(axis=0))
        for vector in self.vectors:
            spreads[vector] = _VECTOR_SPREAD
        return (1 / np.maximum(spreads, _LEAST_SPREAD)).astype(np.float32)

    def relevance(self, importances: Floats) -> Array:
        """Turn the trees' importances into factors: near zero for noise, and alike for the rest."""
        scores = importances * len(importances) + _LEAST_IMPORTANCE
        for vector in self.vectors:
            scores[vector] = scores[vector].mean()
        return (scores / (scores + _HALF_RELEVANCE)).astype(np.float32)


def _usual_length(vectors: Floats) -> float:
    """Return the median length of the vectors that are not zero. For a text's, that is one."""
    lengths = np.linalg.norm(vectors, axis=1)
    if not lengths.any():
        return 1
    return float(np.median(lengths[lengths > 0]))


def _describe(column: Floats) -> tuple[float, float, float, float, bool]:
    """Return a column's centre, reach, width and span, and whether it holds two values at most."""
    center = float(np.sort(column)[(len(column) - 1) // 2 : len(column) // 2 + 1].mean())
    offsets = np.sort(np.abs(column - center))
    is_binary = bool(((column == column.min()) | (column == column.max())).all())
    if not offsets[-1]:
        return center, 0, 1, 1, is_binary
    offsets = offsets[offsets.searchsorted(0, "right") :]
    reach = tame_reach(offsets)
    width = _WIDTH_IN_OFFSETS * offsets[len(offsets) // 2]
    ends = (np.array([column.min(), column.max()]) - center).clip(-reach, reach)
    return center, reach, width, float(np.ptp(np.arcsinh(ends / width))), is_binary
