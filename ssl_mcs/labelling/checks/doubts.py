"""Given labels that may be wrong."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints

# A label is doubtful if the row makes it less likely than a blind guess would be, and another
# class is clearly likelier. A rare class is poorly learnt too, so its rarity counts more than in
# proportion. All three numbers were chosen on the development tables.
_BELOW_A_GUESS = 0.9
_OUTWEIGHED = 2
_RARITY_POWER = 1.5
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
    is_unlikely = own < _BELOW_A_GUESS * blind_guesses(codes, n_classes)[codes]
    is_outweighed = _OUTWEIGHED * own < proba.max(axis=1)
    is_judged = is_held_out | has_many_copies
    return Doubts(proba.argmax(axis=1), is_judged & is_unlikely & is_outweighed)


def blind_guesses(codes: Ints, n_classes: int) -> Floats:
    """Return each class's chance with nothing known of a row. A rare one is always unlikely."""
    shares = np.bincount(codes, minlength=n_classes) / len(codes)
    commonness = np.minimum(shares * n_classes, 1)
    return np.asarray(commonness**_RARITY_POWER / n_classes)
