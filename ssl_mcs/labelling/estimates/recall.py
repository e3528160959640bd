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
from ssl_mcs.tables.records.history import History

GOAL = 0.95
"""The recall at which screening usually stops."""

_LEVEL = 0.05
_ROUNDING = 1e-3  # of a chance, as an output stores it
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
    """Among its own rows. One that was skipped or deleted may be one."""
    n_found_exposed: int
    """How many of the found rows it could have drawn."""
    n_unexposed: int
    """How many of the unread rows it could not."""


def estimate_recall(rows: Rows, is_found: Array) -> Recall:
    """Bound the recall, given which of the table's rows a person has put in the class."""
    history = rows.history
    is_open = rows.is_own & ~rows.is_labelled
    is_in_search = rows.is_own & (history.search_sizes > 0)
    numbers = np.unique(history.rounds[is_in_search & rows.is_labelled])
    is_skipped = is_open & is_in_search & np.isin(history.rounds, numbers)
    is_unread = is_open & ~is_skipped
    audits = []
    for number in numbers:
        is_drawn = is_in_search & (history.rounds == number)
        n_others = np.sum(is_drawn & rows.is_labelled & ~is_found)
        was_exposed = (history.exposures > 0) & (history.exposures <= number)
        was_unread = (rows.is_blank & ~history.is_drawn) | (history.rounds >= number)
        if not _is_one_draw(history, is_drawn, int(np.sum(rows.is_own & was_exposed & was_unread))):
            continue
        audit = _Audit(
            chance=float(history.chances[is_drawn].min()),
            n_finds=int(history.search_sizes[is_drawn].max() - n_others),
            n_found_exposed=int(np.sum(is_found & was_exposed & (history.rounds >= number))),
            n_unexposed=int(np.sum(is_unread & ~(was_exposed & rows.is_blank & ~history.is_drawn))),
        )
        audits.append(audit)

    n_found = int(is_found.sum())
    n_unread = int(is_unread.sum())

    def low(n_more: int) -> float:
        further = [_Audit(n_more / n_unread, 0, 0, 0)] if n_more else []
        n_missing = _most_missing([*audits, *further], n_unread - n_more) + int(is_skipped.sum())
        return n_found / max(n_found + n_missing, 1)

    n_to_goal = bisect_left(range(n_unread + 1), True, key=lambda n_more: low(n_more) >= GOAL)
    return Recall(n_found, low(0), n_to_goal if n_to_goal <= n_unread else None)


def _is_one_draw(history: History, is_drawn: Array, n_exposed: int) -> bool:
    """Tell whether a round's rows fit its record. Those of outputs that were joined do not."""
    sizes, chances = history.search_sizes[is_drawn], history.chances[is_drawn]
    n_candidates = sizes[0] / chances[0] * (1 + _ROUNDING)
    is_alike = (sizes == sizes[0]).all() and np.allclose(chances, chances[0], rtol=_ROUNDING)
    return bool(is_alike and len(sizes) <= sizes[0] and n_exposed <= n_candidates)


def _most_missing(audits: list[_Audit], n_unread: int) -> int:
    """Return the most rows of the class that may be among the unread ones."""

    def is_refuted(n_missing: int) -> bool:
        log_payoffs = np.zeros(len(_RATIOS))
        for audit in audits:
            # Each row of the class could have been drawn, and the draws exclude one another.
            fair_price = 1 - audit.chance * (1 - _RATIOS)
            n_present = max(n_missing - audit.n_unexposed, 0) + audit.n_found_exposed
            log_payoffs += xlogy(audit.n_finds, _RATIOS)
            log_payoffs -= n_present * np.log(fair_price.clip(min=np.finfo(float).tiny))
        return bool(logsumexp(log_payoffs, b=_STAKES) >= -np.log(_LEVEL))

    return max(bisect_left(range(n_unread + 1), True, key=is_refuted) - 1, 0)
