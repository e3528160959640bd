"""Extremely randomised trees, which also say which columns matter."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import Count, Seed, generator
from ssl_mcs.learners.tree import single
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.probabilities import normalize

_MOST_LEAVES, _MOST_TRIES = 20_000, 100
_ROWS_PER_BLOCK = 512


class Forest(Learner):
    """The extra trees of Geurts, Ernst and Wehenkel (2006), for features of moderate size.

    scikit-learn's take several times as long on a few hundred rows, and store a score for every
    class in every node. Here a leaf lists only the classes that it holds.

    A `greedy` tree tries more features and thresholds, so it finds the few that decide the class.
    `gains_` has each feature's decrease in impurity, and `sure_gains_` the part beyond chance.
    """

    def __init__(
        self, n_trees: Count = 100, greedy: bool = False, random_state: Seed = None
    ) -> None:
        self.n_trees = n_trees
        self.greedy = greedy
        self.random_state = random_state

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        rows, width = np.repeat(np.arange(len(X)), counts), X.shape[1]
        n_tries, n_cuts, leaf_size = int(1.5 * width**0.5), 1, 1
        if self.greedy:
            n_tries, n_cuts, leaf_size = min((width + 1) // 2, _MOST_TRIES), 4, 4
        settings = n_tries, n_cuts, leaf_size + len(rows) // _MOST_LEAVES
        columns, rng = np.ascontiguousarray(single(X).T), generator(self.random_state)
        self.gains_, self.sure_gains_ = gains = np.zeros((2, width))
        trees = [_grow(columns, codes, rows, *settings, rng, gains) for _ in range(self.n_trees)]
        self.n_classes_ = int(codes.max()) + 1
        self.trees_ = tuple(map(np.concatenate, zip(*trees, strict=True)))
        self.starts_ = np.cumsum([(0, 0)] + [(len(t[0]), len(t[-1])) for t in trees], axis=0)

    def posterior(self, X: Floats) -> Floats:
        proba = np.zeros((len(X), self.n_classes_))
        _vote(np.ascontiguousarray(single(X)), self.starts_, self.trees_, proba)
        return normalize(proba)


@compiled
def _grow(
    columns: Array,
    codes: Ints,
    rows: Ints,
    n_tries: int,
    n_cuts: int,
    leaf_size: int,
    rng: np.random.Generator,
    gains: Floats,
) -> tuple[Array, Array, Array, Array, Array]:
    """Grow a tree, and add its decreases in Gini impurity to `gains`.

    A node is a feature, a threshold and its left child, which the right one follows. In a leaf,
    the feature is minus the number of its classes, and the child is where they are listed.
    """
    size = 2 * len(rows)
    features, thresholds = np.empty(size, np.int32), np.zeros(size, np.float32)
    children = np.empty(size, np.int32)
    classes, shares = np.empty(len(rows), np.int32), np.empty(len(rows), np.float32)
    totals, lefts = np.zeros(codes.max() + 1, np.intp), np.zeros(codes.max() + 1, np.intp)
    values, labels = np.empty(len(rows), np.float32), np.empty(len(rows), np.uint32)
    order = np.arange(len(columns))  # those known to be constant in a node come first
    n_nodes, n_listed, pending = 1, 0, [(0, 0, len(rows), 0)]
    while pending:
        node, start, stop, n_constant = pending.pop()
        own, n_rows, n_classes = rows[start:stop], stop - start, 0
        present = classes[n_listed:]
        for place in range(n_rows):
            labels[place] = code = codes[own[place]]
            if not totals[code]:
                present[n_classes] = code
                n_classes += 1
            totals[code] += 1
        best, best_purity, best_threshold, n_seen = -1, 0.0, np.float32(0), n_constant
        while (
            n_classes > 1 and n_rows > leaf_size and n_seen < min(len(order), n_constant + n_tries)
        ):
            pick = n_seen + int(rng.random() * (len(order) - n_seen))
            feature = order[pick]
            order[pick], order[n_seen] = order[n_seen], feature
            n_seen += 1
            low = high = columns[feature, own[0]]
            for place in range(n_rows):
                values[place] = value = columns[feature, np.uintp(own[place])]
                low, high = min(low, value), max(high, value)
            if low == high:
                order[n_seen - 1], order[n_constant] = order[n_constant], feature
                n_constant += 1
                continue
            for _ in range(min(n_cuts, n_rows // 2)):
                threshold = np.float32(low + rng.random() * (high - low))
                threshold = threshold if threshold < high else low
                for place in range(n_rows):
                    lefts[labels[place]] += values[place] <= threshold
                n_left = left_squares = right_squares = 0
                for place in range(n_classes):
                    code = present[place]
                    n_left += lefts[code]
                    left_squares += lefts[code] ** 2
                    right_squares += (totals[code] - lefts[code]) ** 2
                    lefts[code] = 0
                purity = left_squares / n_left + right_squares / (n_rows - n_left)
                if purity > best_purity:
                    best, best_purity, best_threshold = feature, purity, threshold
        squares = 0
        for place in range(n_classes):
            squares += totals[present[place]] ** 2
            shares[n_listed + place] = totals[present[place]] / n_rows
            totals[present[place]] = 0
        if best < 0:
            features[node], children[node] = -n_classes, n_listed
            n_listed += n_classes
            continue
        gain = max(best_purity - squares / n_rows, 0.0)
        # On noise a gain is the impurity times a mean of χ² terms, and this bounds the best one.
        luck = np.log(len(columns) * n_cuts + 1) / (n_classes - 1)
        chance = (1 - squares / n_rows**2) * (1 + 2 * luck**0.5 + 2 * luck)
        gains[0, best] += gain
        gains[1, best] += max(gain - chance, 0.0)
        n_left = 0
        for place in range(n_rows):
            row = own[place]
            own[place], own[n_left] = own[n_left], row
            n_left += columns[best, row] <= best_threshold
        features[node], thresholds[node], children[node] = best, best_threshold, n_nodes
        pending.append((n_nodes, start, start + n_left, n_constant))
        pending.append((n_nodes + 1, start + n_left, stop, n_constant))
        n_nodes += 2
    return (
        features[:n_nodes].copy(),
        thresholds[:n_nodes].copy(),
        children[:n_nodes].copy(),
        classes[:n_listed].copy(),
        shares[:n_listed].copy(),
    )


@compiled
def _vote(X: Array, starts: Ints, trees: tuple[Array, ...], proba: Floats) -> None:
    """Add each tree's class shares to `proba`.

    A block of rows goes down a tree one level at a time, which leaves no branch to mispredict.
    """
    features, thresholds, children, classes, shares = trees
    nodes, active = np.empty(_ROWS_PER_BLOCK, np.uint32), np.empty(_ROWS_PER_BLOCK, np.uint32)
    for first in range(0, len(X), _ROWS_PER_BLOCK):
        block = X[first : first + _ROWS_PER_BLOCK]
        for tree in range(len(starts) - 1):
            root, first_listed = starts[tree, 0], starts[tree, 1]
            for row in range(len(block)):
                nodes[row], active[row] = root, row
            n_active = len(block) if features[root] >= 0 else 0
            while n_active:
                n_left = 0
                for place in range(n_active):
                    row = active[place]
                    node = nodes[row]
                    is_right = block[row, np.uint32(features[node])] > thresholds[node]
                    nodes[row] = child = np.uint32(root + children[node] + is_right)
                    active[np.uint32(n_left)] = row
                    n_left += features[child] >= 0
                n_active = n_left
            for row in range(len(block)):
                listed = first_listed + children[nodes[row]]
                for entry in range(listed, listed - features[nodes[row]]):
                    proba[first + row, classes[entry]] += shares[entry]
