"""The rows to look at: given labels that may be wrong, and blank rows unlike any labelled one."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.labelling.neighbours import nearest_distance, sample, squared_distances
from ssl_mcs.tables.columns.feature import Feature

_BELOW_CHANCE, _OUTWEIGHED, _MANY_COPIES = 0.75, 2, 3
_MOST_GIVEN, _MOST_BLANK = 400, 2000
# Surprises are minus the logarithm of a chance under random labelling.
_UNFAMILIAR, _GAP, _CLEARLY_APART = 5, 6.5, 3
# A part of the table is a gap if it is this large, and should have held this many labels.
_LEAST_GAP_SHARE, _GAP_LABELS = 0.1, 4
_MOST_BY_CHANCE = 0.02
_OUTLYING, _RANGES_OUT, _LEAST_VALUES = 2, 20, 10


class Coverage(NamedTuple):
    """Which blank rows are unfamiliar, and whether the labels miss a whole part of the table."""

    is_unfamiliar: Array
    has_gap: bool


def check_labels(
    held_out: Floats, codes: Ints, is_held_out: Array, groups: Ints
) -> tuple[Ints, Array]:
    """Return a suggestion for each labelled row, and whether its label is doubtful.

    A doubtful label is less likely than a blind guess, and much less than another class. Folds keep
    copies together, so a row with several hears from them here: they are common values, not slips.
    """
    proba, n_classes = held_out.copy(), held_out.shape[1]
    crowded = np.flatnonzero(np.bincount(groups)[groups] > _MANY_COPIES)
    _, members = np.unique(groups[crowded], return_inverse=True)
    votes = np.zeros((members.max(initial=0) + 1, n_classes))
    np.add.at(votes, (members, codes[crowded]), 1)
    proba[crowded] += votes[members]
    proba[crowded, codes[crowded]] -= 1
    is_judged = is_held_out.copy()
    is_judged[crowded] = True
    own = proba[np.arange(len(codes)), codes]
    is_unlikely = own * n_classes < _BELOW_CHANCE * proba.sum(axis=1)
    return proba.argmax(axis=1), is_judged & is_unlikely & (_OUTWEIGHED * own < proba.max(axis=1))


def find_unfamiliar(
    features: list[Feature], points: Floats, given: Ints, blank: Ints, rng: np.random.Generator
) -> Coverage:
    """Find the blank rows that lie far from every labelled row, with many blank rows nearer.

    Were a share f of the rows labelled at random, a row's r nearest would all be blank with
    chance (1 - f)^r, whatever the table is like.
    """
    few, crowd = sample(given, _MOST_GIVEN, rng), sample(blank, _MOST_BLANK, rng)
    usual = np.sort(nearest_distance(points, few, few))
    distances = nearest_distance(points, blank, few)
    remoteness = np.searchsorted(usual, distances) / len(usual)
    far = np.flatnonzero(remoteness > 0.5)
    crowding = np.zeros(len(blank))
    for block, others in squared_distances(points, blank[far], crowd):
        crowding[far[block]] = (others < 0.9999 * distances[far[block], None]).sum(axis=1)
    crowding *= np.log1p(len(few) / len(crowd))
    surprise = crowding - np.log(1.01 - remoteness)
    is_apart = (crowding > _CLEARLY_APART) & (remoteness > 0.9)
    widest = crowding[np.isin(blank, crowd)].max() - np.log(len(few) * len(crowd)) / 2
    has_gap = widest > _GAP or is_apart.mean() > max(_LEAST_GAP_SHARE, _GAP_LABELS / len(few))
    surprise[distances > (_OUTLYING**2 * usual[-1] or np.inf)] = np.inf
    rows = np.flatnonzero(surprise > _UNFAMILIAR)
    if len(few) < len(given):  # a label that was left out of the sample may be near
        typical = np.median(nearest_distance(points, few, given))
        rows = rows[nearest_distance(points, blank[rows], given) > typical]
    extremes = np.flatnonzero(_is_extreme(features, given)[blank])
    rows, surprise[extremes] = np.union1d(rows, extremes), np.inf
    if not has_gap:  # then most are so by chance, and only the most remote are worth a look
        n_kept = max(int(_MOST_BY_CHANCE * len(blank)), np.isinf(surprise[rows]).sum())
        rows = rows[np.argsort(-surprise[rows], kind="stable")[:n_kept]]
    return Coverage(np.isin(np.arange(len(blank)), rows), bool(has_gap))


def _is_extreme(features: list[Feature], given: Ints) -> Array:
    """Tell rows with a number far beyond the labelled rows' range. The encoder clips those."""
    is_extreme = np.zeros(len(features[0].numbers), bool)
    for values in (feature.numbers for feature in features if feature.kind == "numeric"):
        known = np.unique(values[given][~np.isnan(values[given])])
        if len(known) > _LEAST_VALUES:
            reach = _RANGES_OUT * (known[-1] - known[0])
            is_extreme |= (values < known[0] - reach) | (values > known[-1] + reach)
    return is_extreme
