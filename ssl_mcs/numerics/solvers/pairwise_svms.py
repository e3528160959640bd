"""RBF support vector machines for every pair of classes, by sequential minimal optimisation.

The choice of each step's two rows is that of Fan, Chen and Lin (2005), as in libsvm, and so is the
tolerance. A genetic search fits hundreds of small machines to one matrix of distances, where this
is several times faster than scikit-learn's `SVC`.
"""

from typing import NamedTuple, Self

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.compilation import compiled, exp

_TOLERANCE, _MOST_STEPS = 1e-3, 10**7
_CACHED_VALUES = 2**26
_INDEX_BITS = 2**24 - 1
_NONE = np.iinfo(np.int64).min


class Machines(NamedTuple):
    """The pairwise machines, laid out as libsvm's. `ends` closes each class's support vectors."""

    support: Ints
    ends: Ints
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit(
        cls, rows: Floats, codes: Ints, penalties: Floats, gamma: float, *, are_squares: bool
    ) -> Self:
        """Fit to rows that are sorted by class: their features, or their squared distances."""
        starts = np.searchsorted(codes, np.arange(codes[-1] + 2))
        rows = rows if are_squares else np.ascontiguousarray(rows.T)
        n_classes, largest = len(starts) - 1, sum(sorted(np.bincount(codes).tolist())[-2:])
        room = np.empty(max(min(largest**2, _CACHED_VALUES), 2 * largest), np.float32)
        coefficients = np.zeros((n_classes - 1, len(codes)))
        intercepts = np.empty(n_classes * (n_classes - 1) // 2)
        _solve_all(rows, are_squares, gamma, starts, penalties, room, coefficients, intercepts)
        support = np.flatnonzero(coefficients.any(axis=0))
        return cls(
            support, np.searchsorted(support, starts[1:]), coefficients[:, support], intercepts
        )

    def margins(self, kernel: Floats) -> Floats:
        """Return rows × classes × classes, where ``[row, i, j]`` for i < j is positive for i."""
        against = np.empty((len(self.ends), len(kernel), len(self.ends) - 1))
        for code, (start, end) in enumerate(zip([0, *self.ends], self.ends, strict=False)):
            np.matmul(kernel[:, start:end], self.coefficients[:, start:end].T, out=against[code])
        return _pair_up(against, self.intercepts)


@compiled
def _pair_up(against: Floats, intercepts: Floats) -> Floats:
    """Add what the support vectors of each of a pair's classes say against the other."""
    n_classes, n_rows, _ = against.shape
    margins = np.zeros((n_rows, n_classes, n_classes))
    for row in range(n_rows):
        pair = 0
        for first in range(n_classes):
            for last in range(first + 1, n_classes):
                both = against[first, row, last - 1] + against[last, row, first]
                margins[row, first, last] = both + intercepts[pair]
                pair += 1
    return margins


@compiled
def _solve_all(
    data: Floats,
    are_squares: bool,
    gamma: float,
    starts: Ints,
    penalties: Floats,
    room: Array,
    coefficients: Floats,
    intercepts: Floats,
) -> None:
    # Plain loops throughout: NumPy's functions would take Numba ten times as long to compile.
    pair = 0
    for first in range(len(starts) - 1):
        for last in range(first + 1, len(starts) - 1):
            n_first = starts[first + 1] - starts[first]
            n = n_first + starts[last + 1] - starts[last]
            rows, bounds = np.empty(n, np.intp), np.empty(n)
            for place in range(n):
                is_first = place < n_first
                rows[place] = place + (starts[first] if is_first else starts[last] - n_first)
                bounds[place] = penalties[rows[place]] * (1 if is_first else -1)
            duals, intercepts[pair] = _solve(data, are_squares, gamma, rows, n_first, bounds, room)
            for place in range(n):
                coefficients[last - 1 if place < n_first else first, rows[place]] = duals[place]
            pair += 1


@compiled
def _solve(
    data: Floats,
    are_squares: bool,
    gamma: float,
    rows: Ints,
    n_positive: int,
    signed_penalties: Floats,
    cache: Array,
) -> tuple[Floats, float]:
    """Return one machine's signed dual coefficients and its intercept."""
    n, n_slots = len(rows), min(len(cache) // len(rows), len(rows))
    lowest, highest, squares = np.empty(n), np.empty(n), np.empty(n)
    duals, residuals = np.empty(n), np.empty(n)
    slots, owners, next_slot = np.empty(n, np.intp), np.empty(n, np.intp), 0
    for row in range(n):
        lowest[row], highest[row] = min(signed_penalties[row], 0), max(signed_penalties[row], 0)
        duals[row], residuals[row] = 0, 1 if row < n_positive else -1
        slots[row] = owners[row] = -1

    def kernel_row(row: int, kept: int) -> Array:
        nonlocal next_slot
        if slots[row] < 0:
            slot = next_slot if owners[next_slot] != kept else (next_slot + 1) % n_slots
            if owners[slot] >= 0:
                slots[owners[slot]] = -1
            owners[slot], slots[row], next_slot = row, slot, (slot + 1) % n_slots
            _fill_squares(squares[:n_positive], data, are_squares, rows[row], rows[0])
            _fill_squares(squares[n_positive:], data, are_squares, rows[row], rows[n_positive])
            _fill_kernel(cache[slot * n : (slot + 1) * n], squares, gamma)
        return cache[slots[row] * n : (slots[row] + 1) * n]

    for _ in range(_MOST_STEPS):
        rising = falling = partner = _NONE
        for row in range(n):
            up, down = _key(residuals[row], row), _key(-residuals[row], row)
            rising = max(rising, up if duals[row] < highest[row] else _NONE)
            falling = max(falling, down if duals[row] > lowest[row] else _NONE)
        i, j = rising & _INDEX_BITS, falling & _INDEX_BITS
        top, bottom = residuals[i], residuals[j]
        if top - bottom < _TOLERANCE:
            break
        from_i = kernel_row(i, -2)
        for row in range(n):
            gap = max(top - residuals[row], 0.0)
            gain = _key(gap * gap / max(2 - 2.0 * from_i[row], 1e-12), row)
            partner = max(partner, gain if duals[row] > lowest[row] else _NONE)
        j = partner & _INDEX_BITS
        from_j = kernel_row(j, i)
        room_i, room_j = highest[i] - duals[i], duals[j] - lowest[j]
        step = min((top - residuals[j]) / max(2 - 2.0 * from_i[j], 1e-12), room_i, room_j)
        duals[i] = highest[i] if step == room_i else duals[i] + step
        duals[j] = lowest[j] if step == room_j else duals[j] - step
        for row in range(n):
            residuals[row] -= step * (np.float64(from_i[row]) - np.float64(from_j[row]))
    total, n_free = 0.0, 0
    for row in range(n):
        if lowest[row] < duals[row] < highest[row]:
            total, n_free = total + residuals[row], n_free + 1
    return duals, total / n_free if n_free else (top + bottom) / 2


@compiled
def _fill_kernel(values: Array, squares: Floats, gamma: float) -> None:
    # Single precision, as in libsvm, also hides the last bits in which processors differ.
    for row in range(len(values)):
        values[row] = exp(-gamma * squares[row])


@compiled
def _key(value: float, row: int) -> int:
    """Pack a value and its row into an integer of the same order, whose maximum is vectorised."""
    bits = np.float64(value).view(np.int64)
    return int((bits ^ ((bits >> 63) & ~_NONE)) & ~_INDEX_BITS | row)


@compiled
def _fill_squares(squares: Floats, data: Floats, are_squares: bool, row: int, first: int) -> None:
    """Give the squared distances from a row to those from `first` on."""
    if are_squares:
        known = data[row, first : first + len(squares)]
        for other in range(len(squares)):
            squares[other] = known[other]
        return
    squares[:] = 0
    for column in range(len(data)):
        own, values = data[column, row], data[column, first : first + len(squares)]
        for other in range(len(squares)):
            squares[other] += (values[other] - own) * (values[other] - own)
