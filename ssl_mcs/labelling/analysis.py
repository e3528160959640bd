"""What one fit shows: a suggestion for each row, the rows to look at, and the rows to judge by."""

from typing import NamedTuple

import numpy as np

from ssl_mcs import progress
from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.labelling.checks.base import Comparison, surprise
from ssl_mcs.labelling.checks.class_shares import ClassShares
from ssl_mcs.labelling.checks.coverage import Unfamiliar, find_unfamiliar
from ssl_mcs.labelling.checks.doubts import find_doubts
from ssl_mcs.labelling.correction import (
    estimate_weights,
    is_borne_out,
    reweigh,
    tells_classes_apart,
)
from ssl_mcs.labelling.evidence import Evidence, gather_evidence
from ssl_mcs.labelling.fitting import Fit, Fitter
from ssl_mcs.labelling.rows import Rows

# The labels are known to be no random sample by then, so the usual level will do.
_SHARES_DIFFER = surprise(0.05)
# Fewer picked rows than this for each other label change a fit less than its own chance does.
_LEAST_PICKED = 0.05


class Analysis(NamedTuple):
    """The arrays have an entry for every row that was learnt from."""

    rows: Rows
    fit: Fit
    evidence: Evidence
    proba: Floats
    is_corrected: bool
    """Whether those were corrected for the blank rows' class shares."""
    suggestions: Ints
    is_doubtful: Array
    unfamiliar: Unfamiliar
    before_picks: Floats | None = None
    """The probabilities of a fit without the rows that a person picked, if those may mislead."""

    @property
    def confidence(self) -> Floats:
        """The chance that a blank row's suggestion is right."""
        return np.asarray(self.proba.max(axis=1))

    @property
    def is_right(self) -> Array:
        """Which labelled rows the model gets right without their own label."""
        return np.asarray(self.proba.argmax(axis=1) == self.rows.codes)


def analyse(rows: Rows, fitter: Fitter, rng: np.random.Generator) -> Analysis:
    """Fit to the rows' labels, and run the checks."""
    if not rows.can_learn:
        return _without_classes(rows, fitter.no_fit(rows.codes))
    fit = fitter.fit(rows.codes, rows.classes)
    progress.say("Checking the labels")
    given = np.flatnonzero(rows.is_labelled)
    evidence = gather_evidence(rows, fit, rng)
    corrected = _corrected(rows, fit, evidence, rng)
    proba = fit.proba if corrected is None else corrected

    suggestions = proba.argmax(axis=1)
    is_doubtful = np.zeros(len(rows.codes), bool)
    suggestions[given], is_doubtful[given] = find_doubts(
        fit.proba[given], rows.codes[given], fit.is_held_out[given], fit.groups[given]
    )
    for row, likely in rows.misspelt.items():
        suggestions[row] = likely
        is_doubtful[row] = True
    unfamiliar = find_unfamiliar(rows.features, fit.points, fit.distinct(), rows.blank)
    return Analysis(
        rows,
        fit,
        evidence,
        proba,
        corrected is not None,
        suggestions,
        is_doubtful,
        unfamiliar,
        _before_picks(rows, evidence, fitter),
    )


def _without_classes(rows: Rows, fit: Fit) -> Analysis:
    """Return the analysis of rows from which nothing can be learnt yet."""
    n_rows = len(rows.codes)
    no_rows = np.zeros(0, np.intp)
    weights, taken_out, worths = np.zeros((3, n_rows))
    return Analysis(
        rows,
        fit,
        Evidence(no_rows, weights, taken_out, worths, [], is_audited=False, differences=[]),
        fit.proba,
        is_corrected=False,
        suggestions=np.zeros(n_rows, np.intp),
        is_doubtful=np.zeros(n_rows, bool),
        unfamiliar=Unfamiliar(no_rows, has_gap=False),
    )


def _before_picks(rows: Rows, evidence: Evidence, fitter: Fitter) -> Floats | None:
    """Fit again without the picked rows, since those know of the labels that are held out.

    Confirmed rows echo the earlier labels, and corrected ones go against them. So held-out labels
    seem too easy or too hard to a model that has learnt from such rows.
    """
    is_picked = evidence.taken_out > 0
    is_kept = rows.is_labelled & ~is_picked
    classes, renumbered = np.unique(rows.codes[is_kept], return_inverse=True)
    if is_picked.sum() < _LEAST_PICKED * is_kept.sum() or len(classes) < 2:
        return None
    codes = np.full(len(is_kept), UNLABELED)
    codes[is_kept] = renumbered
    proba = np.zeros((len(codes), len(rows.classes)))
    proba[:, classes] = fitter.fit(codes, [rows.classes[code] for code in classes]).proba
    return proba


def _corrected(rows: Rows, fit: Fit, evidence: Evidence, rng: np.random.Generator) -> Floats | None:
    """Return the probabilities under the blank rows' class shares, if those evidently differ."""
    has_random_labels = any(not sample.audit_round for sample in evidence.samples)
    # Rows that were asked about were chosen by their columns alone, which biases no probability.
    is_answered = rows.is_labelled & rows.history.is_answered
    unasked = np.flatnonzero(rows.is_labelled & ~is_answered)
    if has_random_labels or not len(rows.blank) or not len(unasked):
        return None
    if not tells_classes_apart(fit.proba[fit.is_held_out], rows.codes[fit.is_held_out]):
        return None
    others = np.union1d(rows.blank, np.flatnonzero(is_answered))
    findings = ClassShares()(Comparison(rows, fit, [], unasked, others, rng))
    if not any(finding.score > _SHARES_DIFFER for finding in findings):
        return None
    weights = estimate_weights(rows.codes[rows.is_labelled], fit.proba[rows.blank])
    audited = np.flatnonzero((evidence.weights > 0) & rows.is_labelled)
    if not is_borne_out(weights, fit.proba[audited], rows.codes[audited]):
        return None
    was_blank = rows.is_blank | (evidence.weights > 0) | (evidence.taken_out > 0)
    return np.where(was_blank[:, None], reweigh(fit.proba, weights), fit.proba)
