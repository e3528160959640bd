"""Growing and applying a classification tree with Gini's impurity.

A radix sort and running sums of squares make this several times faster than scikit-learn's builder,
which is where methods that refit trees every round spend their time.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.compilation import compiled

_LEAF = -1
_FEW_KEYS = 40
_LOW_HALF = np.uint64(2**32 - 1)


class Tree(NamedTuple):
    """A node's children are `links` and the next node. A leaf's link is its row of `shares`."""

    features: Ints
    thresholds: Floats
    links: Ints
    shares: Floats


@compiled
def grow(
    columns: Array,
    codes: Ints,
    weights: Floats,
    n_tried: int,
    min_leaf: int,
    max_depth: int,
    seed: int,
) -> tuple[Ints, Floats, Ints, Floats]:
    """Return a `Tree`'s parts, for single-precision features × rows."""
    n_rows, n_classes = len(codes), codes.max() + 1
    features, thresholds = np.full(2 * n_rows, _LEAF), np.zeros(2 * n_rows)
    links, leaves = np.zeros(2 * n_rows, np.intp), np.empty(n_rows, np.intp)
    rows, order = np.arange(n_rows), np.arange(len(columns))
    keys, spare = np.empty(n_rows, np.uint64), np.empty(n_rows, np.uint64)
    totals, left, bins = np.empty(n_classes), np.empty(n_classes), np.empty((4, 256), np.uint32)
    bits, state = columns.view(np.uint32), np.uint64(seed)
    waiting, n_nodes, n_leaves = [(0, 0, n_rows, 0)], 1, 0
    while waiting:
        node, start, stop, depth = waiting.pop()
        size, totals[:] = stop - start, 0
        is_pure = True
        for place in range(start, stop):
            totals[codes[rows[place]]] += weights[rows[place]]
            is_pure &= codes[rows[place]] == codes[rows[start]]
        best, n_seen = -1.0, 0
        may_split = not is_pure and depth < max_depth and size >= 2 * min_leaf
        for turn in range(len(order) if may_split else 0):
            # Knuth's linear congruential generator shuffles the features as they are needed.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            drawn = turn + np.intp(state >> np.uint64(33)) % (len(order) - turn)
            feature, order[drawn] = order[drawn], order[turn]
            order[turn] = feature
            for place in range(size):
                row = rows[start + place]
                value = np.uint64(bits[feature, row])
                ordered = value ^ (_LOW_HALF if value >> np.uint64(31) else np.uint64(2**31))
                keys[place] = (ordered << np.uint64(32)) | np.uint64(row)
            _sort(keys, spare, bins, size)
            purity, below, above = _best_cut(keys, size, codes, weights, totals, left, min_leaf)
            # A gain within rounding is a tie, which every processor gives to the first feature.
            if purity > best + 1e-10 * abs(best):
                best, features[node] = purity, feature
                thresholds[node] = (
                    np.float64(columns[feature, below]) + columns[feature, above]
                ) / 2
            n_seen += purity >= 0
            if n_seen >= n_tried:
                break
        if best < 0:
            for place in range(start, stop):
                leaves[rows[place]] = n_leaves
            links[node], n_leaves = n_leaves, n_leaves + 1
            continue
        middle = start
        for place in range(start, stop):
            row = rows[place]
            rows[place], rows[middle] = rows[middle], row
            middle += columns[features[node], row] <= thresholds[node]
        links[node] = n_nodes
        waiting.append((n_nodes, start, middle, depth + 1))
        waiting.append((n_nodes + 1, middle, stop, depth + 1))
        n_nodes += 2
    shares = np.zeros((n_leaves, n_classes))
    for row in range(n_rows):
        shares[leaves[row], codes[row]] += weights[row]
    return features[:n_nodes].copy(), thresholds[:n_nodes].copy(), links[:n_nodes].copy(), shares


@compiled
def leaves_of(
    X: Floats, center: Floats, factor: Floats, features: Ints, thresholds: Floats, links: Ints
) -> Ints:
    """Return each row's leaf, as a row of the tree's `shares`. Only the values tested are scaled.

    All rows go down one level at a time, so that the processor never waits for a single row.
    """
    nodes, moving = np.zeros(len(X), np.intp), np.arange(len(X))
    n_moving = len(X) if features[0] != _LEAF else 0
    while n_moving:
        n_left = 0
        for place in range(n_moving):
            row = uintp(moving[place])
            node = uintp(nodes[row])
            feature = uintp(features[node])
            value = np.float32((X[row, feature] - center[feature]) * factor[feature])
            nodes[row] = child = links[node] + (value > thresholds[node])
            moving[uintp(n_left)] = row
            n_left += features[uintp(child)] != _LEAF
        n_moving = n_left
    for place in range(len(X)):
        nodes[place] = links[nodes[place]]
    return nodes


@compiled
def _best_cut(
    keys: Array, size: int, codes: Ints, weights: Floats, totals: Floats, left: Floats, least: int
) -> tuple[float, int, int]:
    """Return the purity after the best cut, or -1 if there is none, and the rows on each side."""
    left_weight = left_squares = right_weight = right_squares = 0.0
    for code in range(len(totals)):
        left[code] = 0
        right_weight += totals[code]
        right_squares += totals[code] * totals[code]
    best, cut = -1.0, 0
    for place in range(size - least):
        row = keys[place] & _LOW_HALF
        code, weight = codes[row], weights[row]
        left_squares += weight * (2 * left[code] + weight)
        right_squares -= weight * (2 * (totals[code] - left[code]) - weight)
        left[code] += weight
        left_weight, right_weight = left_weight + weight, right_weight - weight
        if place + 1 >= least and keys[place] >> np.uint64(32) != keys[place + 1] >> np.uint64(32):
            purity = left_squares / left_weight + right_squares / max(right_weight, 1e-300)
            if purity > best + 1e-10 * abs(best):
                best, cut = purity, place
    return best, int(keys[cut] & _LOW_HALF), int(keys[cut + 1] & _LOW_HALF)


@compiled
def _sort(keys: Array, spare: Array, bins: Array, size: int) -> None:
    """Sort the first keys by their high halves."""
    if size <= _FEW_KEYS:
        # Counting the smaller keys has no branch to mispredict.
        for place in range(size):
            rank = 0
            for other in range(size):
                rank += keys[other] < keys[place]
            spare[rank] = keys[place]
        for place in range(size):
            keys[place] = spare[place]
        return
    bins[:] = 0
    for place in range(size):
        for byte in range(4):
            bins[byte, (keys[place] >> np.uint64(32 + 8 * byte)) & np.uint64(255)] += 1
    for byte in range(4):
        first = 0
        for digit in range(256):
            bins[byte, digit], first = first, first + bins[byte, digit]
        for place in range(size):
            digit = (keys[place] >> np.uint64(32 + 8 * byte)) & np.uint64(255)
            spare[bins[byte, digit]] = keys[place]
            bins[byte, digit] += 1
        keys, spare = spare, keys
