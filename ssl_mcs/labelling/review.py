"""The rows to look at: given labels that may be wrong, and blank rows unlike any labelled one."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.labelling.neighbours import nearest_distance, sample, squared_distances

_BELOW_CHANCE, _OUTWEIGHED = 0.75, 2
_MOST_GIVEN, _MOST_BLANK = 400, 2000
# Surprises are minus the logarithm of a chance under random labelling.
_UNFAMILIAR, _GAP, _CLEARLY_APART = 5, 6.5, 3
_MOST_BY_CHANCE = 0.02
_OUTLYING = 2


class Coverage(NamedTuple):
    """Which blank rows are unfamiliar, and whether the labels miss a whole part of the table."""

    is_unfamiliar: Array
    has_gap: bool


def find_doubtful(held_out: Floats, codes: Ints) -> Array:
    """Tell which labels are less likely than a blind guess, and much less than another class."""
    own = held_out[np.arange(len(codes)), codes]
    is_unlikely = (own * held_out.shape[1] < _BELOW_CHANCE) & (
        _OUTWEIGHED * own < held_out.max(axis=1)
    )
    # Without its only label, a class is unknown to the model.
    return np.asarray(is_unlikely & (np.bincount(codes)[codes] > 1))


def find_unfamiliar(points: Floats, given: Ints, blank: Ints, rng: np.random.Generator) -> Coverage:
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
    has_gap = crowding.max() > _GAP + np.log(len(few)) or is_apart.mean() > max(0.08, 4 / len(few))
    surprise[distances > (_OUTLYING**2 * usual[-1] or np.inf)] = np.inf
    rows = np.flatnonzero(surprise > _UNFAMILIAR)
    if len(few) < len(given):  # a label that was left out of the sample may be near
        typical = np.median(nearest_distance(points, few, given))
        rows = rows[nearest_distance(points, blank[rows], given) > typical]
    if not has_gap:  # then most are so by chance, and only the most remote are worth a look
        n_kept = max(int(_MOST_BY_CHANCE * len(blank)), np.isinf(surprise[rows]).sum())
        rows = rows[np.argsort(-surprise[rows], kind="stable")[:n_kept]]
    return Coverage(np.isin(np.arange(len(blank)), rows), bool(has_gap))
