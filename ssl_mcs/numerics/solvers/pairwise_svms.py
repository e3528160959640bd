"""RBF support vector machines for every pair of classes, by sequential minimal optimisation.

The choice of each step's two rows is that of Fan, Chen and Lin (2005), as in libsvm, and so is the
tolerance. A genetic search fits hundreds of small machines to one matrix of distances, where this
is several times faster than scikit-learn's `SVC`.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.compilation import compiled, exp

_TOLERANCE = 1e-3  # libsvm's default
_MOST_STEPS = 10**7  # ends a fit that does not converge
_LEAST_CURVATURE = 1e-12  # identical rows have none, and it is divided by
_CACHED_VALUES = 2**26  # 256 MB of kernel values in single precision
_INDEX_BITS = 2**24 - 1  # the low bits of a `_key`, which give up a value's precision for its row
_MAGNITUDE_BITS = 2**63 - 1  # all of a double but its sign
_NONE = np.iinfo(np.int64).min  # below every key
_VACANT = -1  # the slot of a row that is not cached, and the owner of a slot that is free
_NO_ROW = -2  # the owner of no slot, not even of a free one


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
        data = rows if are_squares else np.ascontiguousarray(rows.T)
        n_classes = len(starts) - 1
        largest_pair = sum(sorted(np.bincount(codes).tolist())[-2:])
        # A step needs the kernel values of two rows at once, whatever the limit.
        n_cached = max(min(largest_pair**2, _CACHED_VALUES), 2 * largest_pair)
        room = np.empty(n_cached, np.float32)
        coefficients = np.zeros((n_classes - 1, len(codes)))
        intercepts = np.empty(n_classes * (n_classes - 1) // 2)
        _solve_all(data, are_squares, gamma, starts, penalties, room, coefficients, intercepts)
        support = np.flatnonzero(coefficients.any(axis=0))
        ends = np.searchsorted(support, starts[1:])
        return cls(support, ends, coefficients[:, support], intercepts)

    def margins(self, kernel: Floats) -> Floats:
        """Return rows × classes × classes, where ``[row, i, j]`` for i < j is positive for i."""
        against = np.empty((len(self.ends), len(kernel), len(self.ends) - 1))
        for code, (start, end) in enumerate(pairwise([0, *self.ends])):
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
            rows = np.empty(n, np.intp)
            bounds = np.empty(n)
            for place in range(n):
                if place < n_first:
                    rows[place] = starts[first] + place
                    bounds[place] = penalties[rows[place]]
                else:
                    rows[place] = starts[last] + place - n_first
                    bounds[place] = -penalties[rows[place]]
            duals, intercepts[pair] = _solve(data, are_squares, gamma, rows, n_first, bounds, room)
            for place in range(n):
                # A row has a coefficient against each other class, numbered without its own.
                rival = last - 1 if place < n_first else first
                coefficients[rival, rows[place]] = duals[place]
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
    n = len(rows)
    lowest, highest = np.empty(n), np.empty(n)
    duals = np.empty(n)
    residuals = np.empty(n)
    squares = np.empty(n)
    n_slots = min(len(cache) // n, n)
    slots = np.empty(n, np.intp)
    owners = np.empty(n, np.intp)
    next_slot = 0
    for row in range(n):
        lowest[row] = min(signed_penalties[row], 0)
        highest[row] = max(signed_penalties[row], 0)
        duals[row] = 0
        residuals[row] = 1 if row < n_positive else -1
        slots[row] = owners[row] = _VACANT

    def kernel_row(row: int, kept: int) -> Array:
        """Return a row's kernel values. The cache's slots are reused in turn, except `kept`'s."""
        nonlocal next_slot
        if slots[row] == _VACANT:
            slot = next_slot
            if owners[slot] == kept:
                slot = (slot + 1) % n_slots
            if owners[slot] != _VACANT:
                slots[owners[slot]] = _VACANT
            owners[slot] = row
            slots[row] = slot
            next_slot = (slot + 1) % n_slots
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
        from_i = kernel_row(i, _NO_ROW)
        for row in range(n):
            gap = max(top - residuals[row], 0.0)
            gain = _key(gap * gap / _curvature(from_i[row]), row)
            partner = max(partner, gain if duals[row] > lowest[row] else _NONE)
        j = partner & _INDEX_BITS
        from_j = kernel_row(j, i)
        room_i = highest[i] - duals[i]
        room_j = duals[j] - lowest[j]
        step = min((top - residuals[j]) / _curvature(from_i[j]), room_i, room_j)
        # A dual that reaches its bound is set to it, since a sum might miss it by rounding.
        duals[i] = highest[i] if step == room_i else duals[i] + step
        duals[j] = lowest[j] if step == room_j else duals[j] - step
        for row in range(n):
            residuals[row] -= step * (np.float64(from_i[row]) - np.float64(from_j[row]))
    total = 0.0
    n_free = 0
    for row in range(n):
        if lowest[row] < duals[row] < highest[row]:
            total += residuals[row]
            n_free += 1
    intercept = total / n_free if n_free else (top + bottom) / 2
    return duals, intercept


@compiled
def _curvature(kernel: float) -> float:
    """Return the objective's curvature along a step between two rows with this kernel value."""
    return max(2 - 2.0 * kernel, _LEAST_CURVATURE)


@compiled
def _fill_kernel(values: Array, squares: Floats, gamma: float) -> None:
    # Single precision, as in libsvm, also hides the last bits in which processors differ.
    for row in range(len(values)):
        values[row] = exp(-gamma * squares[row])


@compiled
def _key(value: float, row: int) -> int:
    """Pack a value and its row into an integer of the same order, whose maximum is vectorised."""
    bits = np.float64(value).view(np.int64)
    sign = bits >> 63  # all ones for a negative value, whose magnitude must run backwards
    ordered = bits ^ (sign & _MAGNITUDE_BITS)
    return int((ordered & ~_INDEX_BITS) | row)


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
        own = data[column, row]
        values = data[column, first : first + len(squares)]
        for other in range(len(squares)):
            squares[other] += (values[other] - own) * (values[other] - own)
