"""How many of the blank rows' suggestions are right."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.estimates.intervals import Proportions, estimate_proportions
from ssl_mcs.tables.columns.slips import are_slips
from ssl_mcs.tables.records.history import Origin

# Advice comes in round numbers.
_ROWS_AT_A_TIME = 10
# A fold learns from four fifths of the labels, and error can fall with their square root.
_LEAST_OF_HELD_OUT_ERROR = 0.8**0.5


class Accuracy(NamedTuple):
    """The expected share, and its 95% interval."""

    value: float
    low: float
    high: float
    n_to_halve: int | None
    """How many more audit rows would halve the interval, if any number would."""


def estimate_accuracy(analysis: Analysis) -> Accuracy | None:
    """Return the accuracy, unless the evidence is too little or leaves out too many rows."""
    rows, evidence = analysis.rows, analysis.evidence
    n_uncovered = len(rows.blank) - len(evidence.covered)
    if n_uncovered and not are_slips(n_uncovered, len(rows.blank)):
        return None
    # Once rows have been taken from the blank ones, the rest are easier or harder than a sample.
    has_later_labels = (rows.is_labelled & ~rows.history.is_of(Origin.GIVEN)).any()
    chances = analysis.confidence[:, None] if has_later_labels and len(rows.blank) else None
    found = estimate_proportions(evidence, rows.is_labelled, analysis.is_right[:, None], chances)
    if found is None:
        return None
    low, high = _interval(found)
    shift = _shift_without_picks(analysis, found)
    low = max(low + min(shift, 0), 0)
    high = min(high + max(shift, 0), 1)
    if found.n_blank:  # a whole number of them is right
        low = np.floor(low * found.n_blank) / found.n_blank
        high = np.ceil(high * found.n_blank) / found.n_blank
    # A few rows of which nothing is known may be all right, or all wrong.
    unknown = n_uncovered / max(len(rows.blank), 1)
    # A label that was disputed and then removed is as likely to have been right as the model.
    value = (1 - evidence.lost_share) * (found.value[0] + shift / 2) + evidence.lost_share / 2
    return Accuracy(
        float(value),
        float(low * (1 - unknown)),
        float(high * (1 - unknown) + unknown),
        _rows_to_halve(found),
    )


def _interval(found: Proportions, n_more: int = 0) -> tuple[float, float]:
    """Allow for the blank rows' being predicted from more labels than the held-out ones were."""
    [low], [high] = found.interval(n_more)
    least_error = (1 - high) * _LEAST_OF_HELD_OUT_ERROR
    return float(low), float(1 - least_error)


def _shift_without_picks(analysis: Analysis, found: Proportions) -> float:
    """Return how the figure would change if the samples from before any picks judged that model.

    The truth may be near either figure: one is biased, and the other is of an earlier model.
    """
    rows, evidence, proba = analysis.rows, analysis.evidence, analysis.before_picks
    if proba is None:
        return 0
    is_right = proba.argmax(axis=1) == rows.codes
    chances = proba.max(axis=1, keepdims=True)
    before = estimate_proportions(evidence, rows.is_labelled, is_right[:, None], chances)
    assert before is not None  # the same rows are tested
    earlier_part = evidence.taken_out.max()
    return float(earlier_part * (before.value[0] - found.value[0]))


def _rows_to_halve(found: Proportions) -> int | None:
    def width(n_more: int) -> float:
        low, high = _interval(found, n_more)
        return high - low

    # Past half of the blank rows, a person may as well label them all.
    candidates = range(_ROWS_AT_A_TIME, found.n_blank // 2 + 1, _ROWS_AT_A_TIME)
    wanted = width(0) / 2
    place = bisect_left(candidates, True, key=lambda n_more: width(n_more) <= wanted)
    return candidates[place] if place < len(candidates) else None
