"""How far a published figure may lie from ours by chance alone, and the verdict on it."""

import math
from bisect import bisect_left
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import erf

from ssl_mcs.reporting.notation import number

AGREES, CANNOT_TELL, DIFFERS = "agrees", "cannot tell", "differs"
NOT_RUN = "not run"
MARKS = {AGREES: "✓", CANNOT_TELL: "?", DIFFERS: "✗"}
CLOSE = 2
"""Points. A wide margin accepts anything, so a figure must also be this near to agree."""

KEY_TO_MARKS = (
    f"{MARKS[AGREES]} agrees: within the margin of chance, and within {CLOSE} points. "
    f"{MARKS[CANNOT_TELL]} cannot tell: further off, but chance allows it. "
    f"{MARKS[DIFFERS]} differs: further off than chance allows."
)
# Figures are stored to fewer decimals than this, so any more are noise of the subtraction.
_DECIMALS = 9
# A median gap is sought among these, to the precision at which it is shown.
_GAPS = np.linspace(0, 100, 20_001)


def standard_error(sd: Any, repeats: Any, published_repeats: Any, split_variance: Any) -> Any:
    """Return the standard deviation of a published mean about ours, if both methods are the same.

    The paper's runs are taken to vary as ours do. But they share one split, so the part of that
    variance which is due to the split does not average out.
    """
    shared = np.minimum(split_variance, sd**2)
    published = shared + (sd**2 - shared) / published_repeats
    return np.sqrt(sd**2 / repeats + published)


def sampling_variance(percent: Any, n_train: Any, n_test: Any) -> Any:
    """Return the variance of a percentage of the rows, over test sets drawn from a data set."""
    return np.abs(percent) * (100 - np.abs(percent)) / n_test * n_train / (n_train + n_test)


def judge(ours: pd.Series, published: pd.Series, margin: pd.Series) -> Any:
    """Return each figure's verdict. One repeat gives no margin, and so cannot tell."""
    gap = (ours - published).abs().round(_DECIMALS)
    is_near = (gap <= margin) & (gap <= CLOSE)
    return np.select([gap.isna(), gap > margin, is_near], [NOT_RUN, DIFFERS, AGREES], CANNOT_TELL)


def perfect_gap(standard_errors: pd.Series) -> float:
    """Return the gap that half of these figures would exceed, by chance alone."""
    if standard_errors.isna().any() or not len(standard_errors):
        return math.nan
    scales = math.sqrt(2) * standard_errors.to_numpy(float).clip(min=10**-_DECIMALS)
    place = bisect_left(_GAPS, 0.5, key=lambda gap: erf(gap / scales).mean())
    return float(_GAPS[min(place, len(_GAPS) - 1)])


def marked(figure: float, verdict: str) -> str:
    """Write one of our figures with the mark of its verdict, if it has one."""
    return f"{number(figure)} {MARKS.get(verdict, '')}".strip()
