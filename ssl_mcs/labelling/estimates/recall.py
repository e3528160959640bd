"""What share of a class's rows a person has found, at the least.

Random rows bet against each number of rows that may still be missing. By Ville's inequality, the
bet against the true number ever pays twenty-fold with a chance of 5%. So the bound holds however
often it is looked at, as in the confidence sequences of Waudby-Smith and Ramdas (2020).
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, xlogy

from ssl_mcs.arrays import Array
from ssl_mcs.labelling.rows import Rows

GOAL = 0.95
"""The recall at which screening usually stops."""

_LEVEL = 0.05
# Each bet is that random rows have this many times the finds that the missing rows would give.
# The first pays best if none is left, but is lost at the first find.
_RATIOS = np.array([0, 0.2, 0.5, 0.8])
_STAKES = np.array([0.4, 0.3, 0.2, 0.1])


class Recall(NamedTuple):
    """How many rows of the class are found, and the 95% lower bound on their share."""

    n_found: int
    low: float
    n_to_goal: int | None
    """How many more random rows without a find would show the goal, if any number would."""


class _Audit(NamedTuple):
    chance: float
    n_finds: int
    """Among its own rows. A skipped row may be one."""
    n_found_since: int
    """In it or later, and so among the rows that it was drawn from."""


def estimate_recall(rows: Rows, is_found: Array) -> Recall:
    """Bound the recall, given which of the table's rows a person has put in the class."""
    history = rows.history
    is_open = rows.is_own & ~rows.is_labelled
    answered_rounds = history.rounds[rows.is_own & history.is_drawn & rows.is_labelled]
    is_skipped = is_open & history.is_drawn & np.isin(history.rounds, answered_rounds)
    is_unread = is_open & ~is_skipped
    # An audit says nothing of rows that came after it.
    first_round = history.births[is_unread].max(initial=0)
    audits = []
    for number in np.unique(answered_rounds[answered_rounds >= first_round]):
        is_drawn = rows.is_own & history.is_drawn & (history.rounds == number)
        chances = history.chances[is_drawn]
        if chances.min() == chances.max():  # or else it was drawn to measure the accuracy
            n_finds = int(np.sum(is_drawn & (is_found | is_skipped)))
            n_found_since = int(np.sum(is_found & (history.rounds >= number)))
            audits.append(_Audit(float(chances[0]), n_finds, n_found_since))

    n_found = int(is_found.sum())
    n_unread = int(is_unread.sum())

    def low(n_more: int) -> float:
        further = [_Audit(n_more / n_unread, 0, 0)] if n_more else []
        n_missing = _most_missing([*audits, *further], n_unread - n_more) + int(is_skipped.sum())
        return n_found / max(n_found + n_missing, 1)

    n_to_goal = bisect_left(range(n_unread + 1), True, key=lambda n_more: low(n_more) >= GOAL)
    return Recall(n_found, low(0), n_to_goal if n_to_goal <= n_unread else None)


def _most_missing(audits: list[_Audit], n_unread: int) -> int:
    """Return the most rows of the class that may be among the unread ones."""

    def is_refuted(n_missing: int) -> bool:
        log_payoffs = np.zeros(len(_RATIOS))
        for audit in audits:
            # Each row of the class could have been drawn, and the draws exclude one another.
            fair_price = 1 - audit.chance * (1 - _RATIOS)
            n_present = n_missing + audit.n_found_since
            log_payoffs += xlogy(audit.n_finds, _RATIOS)
            log_payoffs -= n_present * np.log(fair_price.clip(min=np.finfo(float).tiny))
        return bool(logsumexp(log_payoffs, b=_STAKES) >= -np.log(_LEVEL))

    return max(bisect_left(range(n_unread + 1), True, key=is_refuted) - 1, 0)
