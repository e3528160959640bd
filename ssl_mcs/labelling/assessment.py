"""How good the labels are likely to be, by held-out rows that are typical of the blank ones."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, betaincinv

from ssl_mcs.arrays import Array

_LEVEL = 0.05
# Past this many rows, what the folds lose by learning from fewer labels outweighs chance.
_MOST_EVIDENCE = 800
# Each fold learns from the others, so their errors vary more than independent ones would.
_FOLD_WORTH = 0.7
# The share right in a handful of rows could be anything, so the figure is for rows like them.
_FEW_BLANK = 50


class Accuracy(NamedTuple):
    """The share of blank rows that are expected to be right, and its 95% interval."""

    value: float
    low: float
    high: float
    n_rows: int
    """How many held-out rows it rests on."""
    is_audited: bool


class Effect(NamedTuple):
    """How many held-out rows the unlabelled rows put right, and how many they put wrong."""

    mended: int
    spoilt: int

    @property
    def verdict(self) -> str:
        """McNemar's exact test, in a word."""
        if not sum(self) or 2 * bdtr(min(self), sum(self), 0.5) >= _LEVEL:
            return "inconclusive"
        return "helped" if self.mended > self.spoilt else "hurt"


def estimate_accuracy(
    is_right: Array, n_blank: int, *, is_audited: bool = False, n_unanswered: int = 0
) -> Accuracy:
    """Give Clopper and Pearson's interval, widened for chance among the blank rows themselves.

    People skip the hard rows of an audit, so an unanswered one may be right or wrong.
    """
    hits, n_drawn = int(is_right.sum()), len(is_right) + n_unanswered
    evidence = min(n_drawn * (1 if is_audited else _FOLD_WORTH), _MOST_EVIDENCE)
    n = 1 / (1 / evidence + (1 / max(n_blank, _FEW_BLANK) if n_blank else 0))
    least, most = hits / n_drawn * n, (hits + n_unanswered) / n_drawn * n
    low = betaincinv(least, n - least + 1, _LEVEL / 2) if hits else 0
    high = betaincinv(most + 1, n - most, 1 - _LEVEL / 2) if not is_right.all() else 1
    return Accuracy(hits / len(is_right), float(low), float(high), len(is_right), is_audited)


def measure_effect(is_right_at_start: Array, is_right: Array) -> Effect:
    """Count the held-out rows that changed between the supervised start and the end."""
    return Effect(
        int(np.sum(is_right > is_right_at_start)), int(np.sum(is_right < is_right_at_start))
    )
