"""Exact nearest-neighbour lists that take in new reference points without starting again."""

from typing import NamedTuple, Self

import numpy as np
from numpy import uintp

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.numerics.compilation import compiled

EMPTY = -1  # the entry of a place that no reference has taken
_PAIRS_PER_BLOCK = 2**17  # single-precision products that fit the second-level cache
_POINTS_PER_BLOCK = 4096  # leaves a block room for 32 queries
_CENTER_ROWS = 32  # any centre among the points keeps the norms small, and so their rounding
_WORD = 64  # the bits of a uint64, one for each pair
_LANES = 16  # single-precision numbers in a 512-bit vector
_LARGEST_NORM = 1e30  # leaves products well within single precision, which ends near 3e38
_UNDERFLOW = 1e-30  # taken off each norm, to cover products too small for single precision
_UNDERFLOW_SLACK = 1e-29  # more than a pair's two norms lose in that way
_LARGEST_SQUARE = 1e300  # finite, so that the furthest point still takes an empty place
# Multiplying a power of two by this de Bruijn sequence leaves distinct values in the top six bits.
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_TOP_SIX = _WORD - 6  # the shift that leaves only those bits
# From each such value back to the power of two that gave it.
_BIT_OF = np.argsort([(int(_DE_BRUIJN) << bit) % 2**_WORD >> _TOP_SIX for bit in range(_WORD)])


class References(NamedTuple):
    """Points to search. Each has a group with a list of its own, and a rank that breaks ties."""

    points: Floats
    groups: Ints
    ranks: Ints

    @classmethod
    def ungrouped(cls, points: Floats) -> Self:
        return cls(points, np.zeros(len(points), np.intp), np.arange(len(points)))


class Shortlists(NamedTuple):
    """For each query and group, the nearest references in order: queries × groups × depth."""

    squares: Floats
    entries: Array

    @classmethod
    def empty(cls, n_queries: int, n_groups: int, depth: int) -> Self:
        shape = (n_queries, n_groups, depth)
        return cls(np.full(shape, np.inf), np.full(shape, EMPTY, np.int32))

    def absorb(self, queries: Floats, which: Ints, references: References, start: int = 0) -> None:
        """Merge the references from `start` on into the lists of the queries `which`.

        A single-precision matrix product gives a lower bound on every distance. Only the few
        pairs that the bound cannot rule out are measured, directly, so equal distances stay
        equal and nothing depends on block sizes or threads.
        """
        points, groups, ranks = references
        n_new = len(points) - start
        if not n_new or not len(which):
            return
        center = points[:_CENTER_ROWS].mean(axis=0)
        # Sorted by group, a group's bounds lie side by side, and share one limit.
        new = start + np.argsort(groups[start:].astype(np.uint16), kind="stable")
        right, point_norms = _factors(points, new, center, is_query=False)
        left, norms = _factors(queries, which, center, is_query=True)
        width = min(n_new, _POINTS_PER_BLOCK)
        room = np.empty(min(len(which) * width, _PAIRS_PER_BLOCK), np.float32)
        for columns in blocks(n_new, width):
            own = new[columns]
            factors = right[columns].T
            edges = np.searchsorted(groups[own], np.arange(self.squares.shape[1] + 1))
            slack = _slack(norms, np.abs(point_norms[columns]).max(), points.shape[1])
            for rows in blocks(len(which), _PAIRS_PER_BLOCK // width):
                n_pairs = (rows.stop - rows.start) * len(own)
                bounds = room[:n_pairs].reshape(-1, len(own))
                with np.errstate(all="ignore"):
                    np.matmul(left[rows], factors, out=bounds)
                _merge(
                    *self,
                    bounds,
                    norms[rows],
                    slack[rows],
                    queries,
                    which[rows],
                    points,
                    own,
                    edges,
                    ranks,
                )


def nearest(queries: Floats, points: Floats, k: int) -> tuple[Floats, Array]:
    """Return the distances to, and positions of, each query's `k` nearest points."""
    queries, points = (np.ascontiguousarray(rows, float) for rows in (queries, points))
    lists = Shortlists.empty(len(queries), 1, min(k, len(points)))
    lists.absorb(queries, np.arange(len(queries)), References.ungrouped(points))
    return np.sqrt(lists.squares[:, 0]), lists.entries[:, 0]


def nearest_others(points: Floats, k: int) -> tuple[Floats, Array]:
    """Do as `nearest` for the points themselves, none of which is its own neighbour."""
    distances, found = nearest(points, points, k + 1)
    is_dropped = found == np.arange(len(points))[:, None]
    is_dropped[~is_dropped.any(axis=1), -1] = True  # a point's earlier copies may fill its list
    shape = (len(points), -1)
    return distances[~is_dropped].reshape(shape), found[~is_dropped].reshape(shape)


@compiled
def squared_distance(queries: Floats, query: int, points: Floats, point: int) -> float:
    total = 0.0
    for column in range(queries.shape[1]):
        difference = queries[query, column] - points[point, column]
        total += difference * difference
    return min(total, _LARGEST_SQUARE)


@compiled
def _rounding(width: int) -> float:
    """Return a generous limit on the relative error of a single-precision product of two rows."""
    return (width + 8) * 2.0**-22


@compiled
def _factors(X: Floats, which: Ints, center: Floats, is_query: bool) -> tuple[Array, Floats]:
    """Return factors whose product, plus a query's norm, is at most the squared distance."""
    width = X.shape[1]
    rounding = _rounding(width)
    multiplier = -2.0 if is_query else 1.0
    factors = np.empty((len(which), width + 1), np.float32)
    norms = np.empty(len(which))
    for row in range(len(which)):
        values = X[which[row]]
        norm = 0.0
        for column in range(width):
            value = values[column] - center[column]
            factors[row, column] = multiplier * value
            norm += value * value
        if norm < _LARGEST_NORM:
            norms[row] = norm * (1 - rounding) - _UNDERFLOW
        else:  # beyond single precision's range the bound rules nothing out
            norms[row] = -np.inf
        factors[row, width] = 1.0 if is_query else norms[row]
    return factors, norms


@compiled
def _lowest_bit(word: np.uint64) -> int:
    lowest = word & (~word + np.uint64(1))
    return int(_BIT_OF[(lowest * _DE_BRUIJN) >> np.uint64(_TOP_SIX)])


def _slack(norms: Floats, largest_norm: float, width: int) -> Floats:
    """Return by how much, at most, a bound falls short of its squared distance."""
    slack: Floats = 3 * _rounding(width) * (np.abs(norms) + largest_norm) + _UNDERFLOW_SLACK
    return slack


@compiled
def _ceiling(bounds: Array, depth: int, lanes: Array) -> float:
    """Return a value that at least `depth` of the bounds do not exceed, and few more.

    A list that is not full would take nearly every point, only to drop it again. The least bounds
    of separate lanes are found without a branch, and show how near its last entry is going to be.
    """
    lanes[:] = np.inf
    for start in range(0, len(bounds) - _LANES + 1, _LANES):
        for lane in range(_LANES):
            value = bounds[uintp(start + lane)]
            lanes[lane] = value if value < lanes[lane] else lanes[lane]
    ceiling = np.inf
    for lane in range(_LANES):
        n_within = 0
        for other in range(_LANES):
            n_within += lanes[other] <= lanes[lane]
        ceiling = min(ceiling, lanes[lane] if n_within >= depth else np.inf)
    return ceiling


@compiled
def _merge(
    squares: Floats,
    entries: Array,
    bounds: Array,
    norms: Floats,
    slack: Floats,
    queries: Floats,
    which: Ints,
    points: Floats,
    new: Ints,
    edges: Ints,
    ranks: Ints,
) -> None:
    """Merge the points `new` into the lists. Those of a group lie between its two `edges`."""
    last = squares.shape[2] - 1
    lanes = np.empty(_LANES, np.float32)
    is_shallow = last < _LANES - 2  # a ceiling needs more lanes than the list has places
    for row in range(len(which)):
        query = which[row]
        for group in range(len(edges) - 1):
            first, stop = uintp(edges[group]), uintp(edges[group + 1])
            limit = np.float32(squares[query, group, last] - norms[row])
            if limit == np.inf and is_shallow and stop - first >= 2 * _LANES:
                limit = np.float32(_ceiling(bounds[row, first:stop], last + 1, lanes) + slack[row])
            for start in range(first, stop, uintp(_WORD)):
                # A bit for each pair that the bound leaves in question, found without a branch.
                suspects = np.uint64(0)
                for bit in range(min(uintp(_WORD), stop - uintp(start))):
                    is_suspect = not bounds[row, uintp(start) + uintp(bit)] > limit
                    suspects |= np.uint64(is_suspect) << np.uint64(bit)
                while suspects:
                    column = uintp(start) + uintp(_lowest_bit(suspects))
                    suspects &= suspects - np.uint64(1)  # which clears that bit
                    if bounds[row, column] > limit:
                        continue
                    entry = new[column]
                    square = squared_distance(queries, query, points, entry)
                    place = last + 1
                    while place > 0:
                        ahead = squares[query, group, place - 1]
                        if ahead < square:
                            break
                        entry_ahead = entries[query, group, place - 1]
                        if ahead == square and ranks[entry_ahead] <= ranks[entry]:
                            break
                        if place <= last:
                            squares[query, group, place] = ahead
                            entries[query, group, place] = entry_ahead
                        place -= 1
                    if place <= last:
                        squares[query, group, place] = square
                        entries[query, group, place] = entry
                        limit = min(limit, np.float32(squares[query, group, last] - norms[row]))
