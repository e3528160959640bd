"""Given labels that may be wrong."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints

# A label is doubtful if the row makes it less likely than a blind guess would be, and another
# class is clearly likelier. A rare class is poorly learnt too, so its rarity counts more than in
# proportion. These numbers were chosen on the development tables.
_BELOW_A_GUESS = 0.9
_OUTWEIGHED = 2
_RARITY_POWER = 1.5
# Where a label is at most this many times likelier than a stray one, a third or more are strays.
_NEAR_THE_STRAYS = 3
# Two copies of a row that differ do not show which is wrong.
_MANY_COPIES = 3


class Doubts(NamedTuple):
    """For each labelled row, the class that the others suggest, and whether it is doubtful."""

    suggestions: Ints
    is_doubtful: Array


def find_doubts(held_out: Floats, codes: Ints, is_held_out: Array, groups: Ints) -> Doubts:
    """Judge each label by its held-out probability, and by the labels of the row's many copies."""
    n_rows, n_classes = held_out.shape
    votes = held_out.copy()
    has_many_copies = np.bincount(groups)[groups] >= _MANY_COPIES
    crowded = np.flatnonzero(has_many_copies)
    _, crowds = np.unique(groups[crowded], return_inverse=True)
    tallies = np.zeros((len(crowded), n_classes))
    np.add.at(tallies, (crowds, codes[crowded]), 1)
    votes[crowded] += tallies[crowds]
    votes[crowded, codes[crowded]] -= 1
    proba = votes / votes.sum(axis=1, keepdims=True)

    own = proba[np.arange(n_rows), codes]
    is_unlikely = own < _least_likely(held_out, codes)[codes]
    is_outweighed = _OUTWEIGHED * own < proba.max(axis=1)
    is_judged = is_held_out | has_many_copies
    return Doubts(proba.argmax(axis=1), is_judged & is_unlikely & is_outweighed)


def _least_likely(held_out: Floats, codes: Ints) -> Floats:
    """Return, for each class, the probability under which its label is doubted.

    A rare class is always unlikely, so it gets a lower one, unless its labels stray.
    """
    n_rows, n_classes = held_out.shape
    usual = _BELOW_A_GUESS / n_classes
    commonness = np.bincount(codes, minlength=n_classes) * n_classes / n_rows
    for_rarity = usual * commonness**_RARITY_POWER
    for_strays = _NEAR_THE_STRAYS * _stray_rates(held_out, codes)
    return np.asarray(np.maximum(for_rarity, for_strays).clip(max=usual))


def _stray_rates(held_out: Floats, codes: Ints) -> Floats:
    """Return how often each class is the label in the half of the rows that are least like it."""
    is_unlike = held_out <= np.median(held_out, axis=0)
    is_stray = is_unlike[np.arange(len(codes)), codes]
    n_strays = np.bincount(codes[is_stray], minlength=held_out.shape[1])
    # One stray must not vouch for doubting itself.
    return np.asarray((n_strays - 1).clip(min=0) / is_unlike.sum(axis=0))
