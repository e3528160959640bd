"""What a fit shows: a suggestion for each row, the rows to look at, and the rows to judge by."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.errors import shorten
from ssl_mcs.labelling.assessment import Accuracy, Effect, estimate_accuracy, measure_effect
from ssl_mcs.labelling.fitting import Fit
from ssl_mcs.labelling.resemblance import compare_rows
from ssl_mcs.labelling.review import check_labels, find_unfamiliar
from ssl_mcs.labelling.shares import (
    compare_confidence,
    compare_shares,
    estimate_weights,
    is_borne_out,
    reweigh,
)
from ssl_mcs.labelling.sources import Rows

_UNFAMILIAR_CONFIDENCE = 0.5
_SHARE_LEVEL, _SHARE_LEVEL_IF_UNLIKE = 0.001, 0.05


class Findings(NamedTuple):
    """The arrays have an entry for every row that was learnt from."""

    proba: Floats
    suggestions: Ints
    confidence: Floats
    """The chance that the suggestion is right."""
    is_doubtful: Array
    is_unfamiliar: Array
    has_gap: bool
    """Whether a whole part of the table has no label."""
    differences: list[str]
    """How the labelled rows differ from the blank ones."""
    is_corrected: bool
    """Whether the blank rows' probabilities were corrected for their class shares."""
    judged: Ints
    """The labelled rows that are typical of the blank ones, if any are."""
    accuracy: Accuracy | None
    effect: Effect


def examine(rows: Rows, fit: Fit, rng: np.random.Generator) -> Findings:
    """Compare the labelled rows with the blank ones, and draw what follows."""
    dataset, blank, proba = rows.dataset, rows.blank, fit.proba.copy()
    codes, is_given = dataset.codes, dataset.codes != UNLABELED
    # A labelled row's further copies are no further evidence.
    numbers, firsts = np.unique(fit.groups, return_index=True)
    given = np.sort(firsts[numbers >= 0])
    is_audit = _valid_audit(rows, fit, rng)
    audited = np.flatnonzero(is_given & is_audit)
    typical = given[~rows.is_singled_out[given]]
    typical = typical if len(typical) else given
    is_unfamiliar = np.zeros(len(codes), bool)
    differences, has_gap, is_corrected = [], False, False
    if len(blank):
        is_unfamiliar[blank], has_gap = find_unfamiliar(
            dataset.features, fit.points, given, blank, rng
        )
        differences = compare_rows(dataset.features, fit.points, typical, blank, rng)
        if has_gap:
            differences.append(f"{is_unfamiliar.sum():,} blank rows are unlike every labelled row")
        differences += compare_confidence(proba[typical], proba[blank])
        shift = compare_shares(proba[given], codes[given], proba[blank])
        if shift.p < (_SHARE_LEVEL_IF_UNLIKE if differences else _SHARE_LEVEL):
            name, share = dataset.classes[shift.code], np.mean(codes[given] == shift.code)
            differences.append(
                f"{shorten(name)} is {share:.0%} of the labels, and evidently "
                f"{'less' if shift.is_overlabelled else 'more'} of the blank rows"
            )
            weights = estimate_weights(codes[given], proba[blank])
            if is_corrected := is_borne_out(weights, proba[audited], codes[audited]):
                drawn = np.concatenate([blank, audited])
                proba[drawn] = reweigh(proba[drawn], weights)
    confidence = proba.max(axis=1)
    confidence[is_unfamiliar] = confidence[is_unfamiliar].clip(max=_UNFAMILIAR_CONFIDENCE)
    is_right = proba.argmax(axis=1) == codes
    accuracy, judged = None, audited
    if len(audited):
        n_unanswered = int(np.sum(is_audit & ~is_given))
        accuracy = estimate_accuracy(
            is_right[judged], len(blank), is_audited=True, n_unanswered=n_unanswered
        )
    elif not differences and fit.is_held_out[typical].any():
        accuracy, judged = estimate_accuracy(is_right[typical], len(blank)), typical
    suggestions, is_doubtful = proba.argmax(axis=1), np.zeros(len(codes), bool)
    suggestions[is_given], is_doubtful[is_given] = check_labels(
        proba[is_given], codes[is_given], fit.is_held_out[is_given], fit.groups[is_given]
    )
    effect = measure_effect(
        fit.start[given] == codes[given], fit.proba[given].argmax(axis=1) == codes[given]
    )
    return Findings(
        proba,
        suggestions,
        confidence,
        is_doubtful,
        is_unfamiliar,
        has_gap,
        differences,
        is_corrected,
        judged,
        accuracy,
        effect,
    )


def _valid_audit(rows: Rows, fit: Fit, rng: np.random.Generator) -> Array:
    """Tell the audit's rows. An earlier table's count only if its blank rows are like ours."""
    is_audit, earlier = rows.is_audit, slice(rows.own.start)
    if is_audit[earlier].any() and len(rows.blank):
        drawn_from = np.flatnonzero((is_audit | (rows.dataset.codes == UNLABELED))[earlier])
        differences = compare_rows(rows.dataset.features, fit.points, drawn_from, rows.blank, rng)
        if differences or compare_confidence(fit.proba[drawn_from], fit.proba[rows.blank]):
            is_audit[earlier] = False
    return is_audit
