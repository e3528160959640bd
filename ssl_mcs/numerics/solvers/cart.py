"""Growing and applying a classification tree with Gini's impurity or the entropy.

A radix sort and running sums of squares make this several times faster than scikit-learn's builder,
which is where methods that refit trees every round spend their time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uintp

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.compilation import compiled

_LEAF = -1  # the feature of a node that tests none
_NO_CUT = -1.0  # below the purity of any cut
_TIE = 1e-10  # a relative gain within rounding, which every processor gives to the first cut
_LEAST_WEIGHT = 1e-300  # a running difference may round to zero, and is divided by
_FEW_KEYS = 40  # trades comparing all pairs against the fixed cost of a radix sort's bins

_HALF = np.uint64(32)  # a sort key has a value in its high half, and the row in its low half
_LOW_HALF = np.uint64(2**32 - 1)  # the mask for the row
_SIGN = np.uint64(2**31)  # the sign bit of a single-precision value
_VALUE_BYTES = 4  # the radix sort makes a pass for each
_DIGITS = 256  # the values of a byte

_MULTIPLIER = np.uint64(6364136223846793005)  # of Knuth's linear congruential generator
_INCREMENT = np.uint64(1442695040888963407)  # of the same
_WEAK_BITS = np.uint64(33)  # such a generator's low bits have short periods, and are dropped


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
    by_entropy: bool,
) -> tuple[Ints, Floats, Ints, Floats]:
    """Return a `Tree`'s parts, for single-precision features × rows."""
    n_rows = len(codes)
    n_classes = codes.max() + 1
    features = np.full(2 * n_rows, _LEAF)
    thresholds = np.zeros(2 * n_rows)
    links = np.zeros(2 * n_rows, np.intp)
    leaves = np.empty(n_rows, np.intp)
    rows = np.arange(n_rows)  # rearranged so that each node's lie together
    order = np.arange(len(columns))
    bits = columns.view(np.uint32)
    state = np.uint64(seed)

    # Working space, which all nodes share.
    keys = np.empty(n_rows, np.uint64)
    spare = np.empty(n_rows, np.uint64)
    bins = np.empty((_VALUE_BYTES, _DIGITS), np.uint32)
    totals = np.empty(n_classes)
    left = np.empty(n_classes)
    terms = np.empty(n_classes)

    n_nodes = 1
    n_leaves = 0
    waiting = [(0, 0, n_rows, 0)]
    while waiting:
        node, start, stop, depth = waiting.pop()
        size = stop - start
        totals[:] = 0
        is_pure = True
        for place in range(start, stop):
            totals[codes[rows[place]]] += weights[rows[place]]
            is_pure &= codes[rows[place]] == codes[rows[start]]
        best = _NO_CUT
        n_seen = 0
        may_split = not is_pure and depth < max_depth and size >= 2 * min_leaf
        for turn in range(len(order) if may_split else 0):
            # The features are shuffled only as far as they are needed.
            state = state * _MULTIPLIER + _INCREMENT
            drawn = turn + np.intp(state >> _WEAK_BITS) % (len(order) - turn)
            order[turn], order[drawn] = order[drawn], order[turn]
            feature = order[turn]
            for place in range(size):
                row = rows[start + place]
                keys[place] = _key(np.uint64(bits[feature, row]), row)
            _sort(keys, spare, bins, size)
            if by_entropy:
                purity, cut = _most_informative_cut(
                    keys, size, codes, weights, totals, left, terms, min_leaf
                )
            else:
                purity, cut = _purest_cut(keys, size, codes, weights, totals, left, min_leaf)
            if _is_purer(purity, best):
                best = purity
                features[node] = feature
                highest_below = np.float64(columns[feature, keys[cut] & _LOW_HALF])
                thresholds[node] = (highest_below + columns[feature, keys[cut + 1] & _LOW_HALF]) / 2
            if purity >= 0:
                n_seen += 1
            if n_seen >= n_tried:
                break
        if best < 0:
            for place in range(start, stop):
                leaves[rows[place]] = n_leaves
            links[node] = n_leaves
            n_leaves += 1
            continue
        # Every row is swapped, but only one that goes left moves the middle: no branch is needed.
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
    nodes = np.zeros(len(X), np.intp)
    moving = np.arange(len(X))
    n_moving = len(X) if features[0] != _LEAF else 0
    while n_moving:
        n_left = 0
        for place in range(n_moving):
            row = uintp(moving[place])
            node = uintp(nodes[row])
            feature = uintp(features[node])
            value = np.float32((X[row, feature] - center[feature]) * factor[feature])
            # Adding the outcomes of the tests leaves no branch to mispredict.
            child = links[node] + (value > thresholds[node])
            nodes[row] = child
            moving[uintp(n_left)] = row
            n_left += features[uintp(child)] != _LEAF
        n_moving = n_left
    for place in range(len(X)):
        nodes[place] = links[nodes[place]]
    return nodes


@compiled
def _purest_cut(
    keys: Array, size: int, codes: Ints, weights: Floats, totals: Floats, left: Floats, least: int
) -> tuple[float, int]:
    """Return the purity after the best cut, or -1 if there is none, and the place before it."""
    left_weight = left_squares = right_weight = right_squares = 0.0
    for code in range(len(totals)):
        left[code] = 0
        right_weight += totals[code]
        right_squares += totals[code] * totals[code]
    best = _NO_CUT
    cut = 0
    for place in range(size - least):
        row = keys[place] & _LOW_HALF
        code = codes[row]
        weight = weights[row]
        left_squares += weight * (2 * left[code] + weight)
        right_squares -= weight * (2 * (totals[code] - left[code]) - weight)
        left[code] += weight
        left_weight += weight
        right_weight -= weight
        if _may_cut(keys, place, least):
            purity = left_squares / left_weight + right_squares / max(right_weight, _LEAST_WEIGHT)
            if _is_purer(purity, best):
                best = purity
                cut = place
    return best, cut


@compiled
def _most_informative_cut(
    keys: Array,
    size: int,
    codes: Ints,
    weights: Floats,
    totals: Floats,
    left: Floats,
    terms: Floats,
    least: int,
) -> tuple[float, int]:
    """Do as `_purest_cut`. The purity is a bound on the two sides' entropy, less that entropy."""
    total = left_weight = sum_of_terms = 0.0
    for code in range(len(totals)):
        left[code] = 0
        terms[code] = _x_log_x(totals[code])
        total += totals[code]
        sum_of_terms += terms[code]
    bound = total * len(totals)
    best = _NO_CUT
    cut = 0
    for place in range(size - least):
        row = keys[place] & _LOW_HALF
        code = codes[row]
        left[code] += weights[row]
        left_weight += weights[row]
        term = _x_log_x(left[code]) + _x_log_x(totals[code] - left[code])
        sum_of_terms += term - terms[code]
        terms[code] = term
        if _may_cut(keys, place, least):
            entropy = _x_log_x(left_weight) + _x_log_x(total - left_weight) - sum_of_terms
            if _is_purer(bound - entropy, best):
                best = bound - entropy
                cut = place
    return best, cut


@compiled
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@compiled
def _may_cut(keys: Array, place: int, least: int) -> bool:
    return bool(place + 1 >= least and keys[place] >> _HALF != keys[place + 1] >> _HALF)


@compiled
def _is_purer(purity: float, best: float) -> bool:
    return purity > best + _TIE * abs(best)


@compiled
def _key(bits: np.uint64, row: int) -> np.uint64:
    """Pack a single-precision value's bits and its row into an integer of the same order."""
    flipped = _LOW_HALF if bits & _SIGN else _SIGN  # negative values run backwards
    return ((bits ^ flipped) << _HALF) | np.uint64(row)


@compiled
def _digit(key: np.uint64, byte: int) -> np.uint64:
    """Return one byte of a key's value, counted from the lowest."""
    return (key >> (_HALF + np.uint64(8 * byte))) & np.uint64(_DIGITS - 1)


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
        for byte in range(_VALUE_BYTES):
            bins[byte, _digit(keys[place], byte)] += 1
    for byte in range(_VALUE_BYTES):
        # Each digit's count becomes the place of its first key.
        first = 0
        for value in range(_DIGITS):
            count = bins[byte, value]
            bins[byte, value] = first
            first += count
        for place in range(size):
            digit = _digit(keys[place], byte)
            spare[bins[byte, digit]] = keys[place]
            bins[byte, digit] += 1
        keys, spare = spare, keys  # an even number of passes ends in the caller's `keys`
