"""Exact nearest-neighbour lists that take in new reference points without starting again."""

from typing import NamedTuple, Self

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.compilation import compiled

EMPTY = -1
_PAIRS_PER_BLOCK = 2**17  # single-precision products that fit the second-level cache
_POINTS_PER_BLOCK = 1024
_WORD = 64
_LARGEST_SQUARE = 1e300
# Multiplying a power of two by this de Bruijn sequence leaves distinct values in the top six bits.
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_OF = np.argsort([(int(_DE_BRUIJN) << bit) % 2**_WORD >> 58 for bit in range(_WORD)])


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
        center = points[:32].mean(axis=0)
        right, _ = _factors(points, np.arange(start, start + n_new), center, False)
        left, norms = _factors(queries, which, center, True)
        width = min(n_new, _POINTS_PER_BLOCK)
        for rows in blocks(len(which), _PAIRS_PER_BLOCK // width):
            for columns in blocks(n_new, width):
                with np.errstate(all="ignore"):
                    bounds = left[rows] @ right[columns].T
                first = start + columns.start
                _merge(
                    *self, bounds, norms[rows], queries, which[rows], points, groups, ranks, first
                )


def nearest(queries: Floats, points: Floats, k: int) -> tuple[Floats, Array]:
    """Return the distances to, and positions of, each query's `k` nearest points."""
    lists = Shortlists.empty(len(queries), 1, min(k, len(points)))
    lists.absorb(queries, np.arange(len(queries)), References.ungrouped(points))
    return np.sqrt(lists.squares[:, 0]), lists.entries[:, 0]


@compiled
def squared_distance(queries: Floats, query: int, points: Floats, point: int) -> float:
    total = 0.0
    for column in range(queries.shape[1]):
        difference = queries[query, column] - points[point, column]
        total += difference * difference
    return min(total, _LARGEST_SQUARE)


@compiled
def _factors(X: Floats, which: Ints, center: Floats, is_query: bool) -> tuple[Array, Floats]:
    """Return factors whose product, plus a query's norm, is at most the squared distance."""
    width = X.shape[1]
    rounding = (width + 8) * 2.0**-22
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
        # Beyond single precision's range the bound rules nothing out.
        norms[row] = norm * (1 - rounding) - 1e-30 if norm < 1e30 else -np.inf
        factors[row, width] = 1.0 if is_query else norms[row]
    return factors, norms


@compiled
def _lowest_bit(word: np.uint64) -> int:
    return int(_BIT_OF[((word & (~word + np.uint64(1))) * _DE_BRUIJN) >> np.uint64(58)])


@compiled
def _merge(
    squares: Floats,
    entries: Array,
    bounds: Array,
    norms: Floats,
    queries: Floats,
    which: Ints,
    points: Floats,
    groups: Ints,
    ranks: Ints,
    first: int,
) -> None:
    n_groups, last, width = squares.shape[1], squares.shape[2] - 1, bounds.shape[1]
    limits = np.empty(n_groups, np.float32)
    block_groups = groups[first : first + width].astype(np.uint32)
    for row in range(len(which)):
        query, line = which[row], bounds[row]
        for group in range(n_groups):
            limits[group] = squares[query, group, last] - norms[row]
        for start in range(0, width, _WORD):
            # A bit for each pair that the bound leaves in question, found without a branch.
            chunk, suspects = line[start : start + _WORD], np.uint64(0)
            if n_groups == 1:
                limit = limits[0]
                for bit in range(len(chunk)):
                    suspects |= np.uint64(not chunk[bit] > limit) << np.uint64(bit)
            else:
                chunk_groups = block_groups[start : start + _WORD]
                for bit in range(len(chunk)):
                    suspects |= np.uint64(not chunk[bit] > limits[chunk_groups[bit]]) << np.uint64(
                        bit
                    )
            while suspects:
                column = start + _lowest_bit(suspects)
                suspects &= suspects - np.uint64(1)
                group, entry = block_groups[column], first + column
                if line[column] > limits[group]:
                    continue
                square = squared_distance(queries, query, points, entry)
                place = last + 1
                while place > 0:
                    ahead = squares[query, group, place - 1]
                    if ahead < square or (
                        ahead == square and ranks[entries[query, group, place - 1]] <= ranks[entry]
                    ):
                        break
                    if place <= last:
                        squares[query, group, place] = ahead
                        entries[query, group, place] = entries[query, group, place - 1]
                    place -= 1
                if place <= last:
                    squares[query, group, place] = square
                    entries[query, group, place] = entry
                    limits[group] = squares[query, group, last] - norms[row]
