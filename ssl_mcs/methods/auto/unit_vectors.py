"""Normalised embeddings among the columns of an array, where no encoder has named them."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints

# No run of plain columns has length one in most of a hundred rows by chance.
_PROBES = 100
# Well above the rounding of single precision, summed over a thousand entries.
_TOLERANCE = 1e-4
# A text with no known word, or a missing embedding, is all zeros. So not every row need agree.
_LEAST_SHARE = 0.6
# Two columns of length one are a sine and a cosine, which can be scaled like any others.
_LEAST_WIDTH = 3


def find_vectors(X: Floats, rows: Ints, is_binary: Array) -> list[slice]:
    """Return the runs of columns in which most rows have length one. Indicators start none."""
    probes = X[np.random.default_rng(0).permutation(rows)[:_PROBES]]
    squares = np.square(probes.clip(-2, 2))  # any entry beyond one ends a run, and none overflows
    sums = np.zeros((len(probes), X.shape[1] + 1))
    np.cumsum(squares, axis=1, out=sums[:, 1:])
    # From each column, the furthest that most rows go before their squares sum to more than one.
    reaches = [np.searchsorted(row, row[:-1] + 1 + _TOLERANCE) - 1 for row in sums]
    stops = np.sort(reaches, axis=0)[len(probes) // 4]
    is_unit = np.abs(sums[:, stops] - sums[:, :-1] - 1) < _TOLERANCE
    is_start = (is_unit.mean(axis=0) > _LEAST_SHARE) & ~is_binary

    vectors: list[slice] = []
    first_free = 0
    for start in np.flatnonzero(is_start).tolist():
        stop = int(stops[start])
        if start < first_free or stop - start < _LEAST_WIDTH:
            continue
        # A count that is mostly one, before columns that are mostly zero, is no vector.
        largest_entries = np.abs(probes[:, start:stop]).max(axis=1)
        if np.median(largest_entries) < 1 - _TOLERANCE:
            vectors.append(slice(start, stop))
            first_free = stop
    return vectors
