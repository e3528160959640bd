"""The blank rows that are sure enough for a share of them to be right.

The chance of being right is a logistic curve in the confidence. Curves are drawn from what the
evidence leaves plausible, and each is played out on the rows to be filled.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.labelling.analysis import Analysis

# The share of plausible curves under which the precision may be missed. The promise is nine times
# in ten, and no curve fits a table exactly.
_RISK = 0.05
# Curves are drawn about the line of perfect calibration, with these spreads.
_OFFSET_SPREAD = 1.0
_SLOPE_SPREAD = 0.5
# These trade time for a steadier threshold.
_DRAWS = 4000
_CURVES = 400
_MOST_JUDGED = 800
_MOST_STEPS = 500
# No model is surer than this, whatever it says.
_SUREST = 0.999
# Filling this share of what could be filled is most of it.
_MOST = 0.75
_AUDIT_SIZES = (20, 50, 100, 200, 400, 800)


class Sure(NamedTuple):
    """The rows to fill. If an audit would let many more be, its size and about how many."""

    rows: Ints
    n_audit: int | None = None
    n_after_audit: int = 0


class Outcomes(NamedTuple):
    """Some rows' confidence, and which of them are right."""

    confidence: Floats
    is_right: Array


def find_sure_rows(analysis: Analysis, precision: float, rng: np.random.Generator) -> Sure:
    """Return the most confident rows that meet the precision with little risk."""
    evidence, confidence = analysis.evidence, analysis.confidence
    covered = evidence.covered
    judged = np.flatnonzero(evidence.weights)[:_MOST_JUDGED]  # a skipped row counts as wrong
    picked = np.flatnonzero(evidence.taken_out)
    if not len(covered):
        return Sure(covered)
    is_right = analysis.is_right
    if analysis.before_picks is not None:  # confirmed rows may have given a held-out label away
        is_right &= analysis.before_picks.argmax(axis=1) == analysis.rows.codes
    # A lost row counts as wrong too, at a usual confidence.
    n_lost = round(len(judged) * evidence.lost_share / (1 - evidence.lost_share))
    lost = np.full(n_lost, np.median(confidence[judged]))
    outcomes = np.append(is_right[judged], np.zeros(n_lost, bool))
    curves = Curves(Outcomes(np.append(confidence[judged], lost), outcomes), rng)
    plan = Plan(
        confidence[covered], precision, Outcomes(confidence[picked], analysis.is_right[picked])
    )
    n_sure = plan.n_rows(curves.plausible(), rng)
    sure = covered[confidence[covered] >= plan.threshold(n_sure)]
    n_wanted = _MOST * plan.n_rows(curves.plausible(), rng, risk=0.5)
    best = Sure(sure)
    # Past half of the blank rows, a person may as well label them all.
    for n_audit in (size for size in _AUDIT_SIZES if 2 * size <= len(covered)):
        if max(n_sure, best.n_after_audit) >= n_wanted:
            break
        n_after_audit = plan.n_rows(curves.after(n_audit, confidence[covered]), rng)
        if n_after_audit > max(n_sure, best.n_after_audit):
            best = Sure(sure, n_audit, n_after_audit)
    return best


class Curves:
    """Curves from the log-odds of a confidence to those of being right, and how well each fits."""

    def __init__(self, held_out: Outcomes, rng: np.random.Generator) -> None:
        self._rng = rng
        offsets = rng.normal(0, _OFFSET_SPREAD, _DRAWS)
        slopes = rng.lognormal(0, _SLOPE_SPREAD, _DRAWS)
        self._curves = np.column_stack([offsets, slopes])
        signs = np.where(held_out.is_right, 1, -1)
        self._fits = log_expit(signs * _log_odds(self._curves, held_out.confidence)).sum(axis=1)

    def plausible(self) -> Floats:
        """Draw curves by how well they fit the held-out rows."""
        return self._draw(self._fits)

    def after(self, n_audit: int, confidence: Floats) -> Floats:
        """Draw curves as an audit of rows with these confidences would leave them, on average."""
        typical = np.quantile(confidence, np.linspace(0, 1, 2 * _AUDIT_SIZES[0] + 1)[1::2])
        chances = expit(_log_odds(self.plausible(), typical)).mean(axis=0)
        odds = _log_odds(self._curves, typical)
        fit_of_a_row = (chances * log_expit(odds) + (1 - chances) * log_expit(-odds)).mean(axis=1)
        return self._draw(self._fits + n_audit * fit_of_a_row)

    def _draw(self, fits: Floats) -> Floats:
        weights = np.exp(fits - fits.max())
        return self._curves[self._rng.choice(_DRAWS, _CURVES, p=weights / weights.sum())]


class Plan:
    """The rows to fill, in steps from the surest down. `picked` rows were taken from among them."""

    def __init__(self, confidence: Floats, precision: float, picked: Outcomes) -> None:
        shares = np.linspace(0, 1, _MOST_STEPS)
        self._steps = np.unique(np.quantile(confidence, shares, method="lower"))[::-1]
        self._precision = precision
        self._sizes = self._at_least(confidence)
        self._n_picked = self._at_least(picked.confidence)
        self._n_picked_wrong = self._at_least(picked.confidence[~picked.is_right])

    def n_rows(self, curves: Floats, rng: np.random.Generator, risk: float = _RISK) -> int:
        """Return the most rows that meet the precision under all but a share of the curves."""
        by_step = np.diff(self._sizes + self._n_picked, prepend=0)
        n_wrong = rng.binomial(by_step, expit(-_log_odds(curves, self._steps))).cumsum(axis=1)
        is_met = n_wrong - self._n_picked_wrong <= (1 - self._precision) * self._sizes
        return int(self._sizes[is_met.mean(axis=0) >= 1 - risk].max(initial=0))

    def threshold(self, n_rows: int) -> float:
        """Return the least confidence among so many of the surest rows."""
        return float(self._steps[self._sizes <= n_rows].min(initial=np.inf))

    def _at_least(self, confidence: Floats) -> Ints:
        """Return how many of these confidences reach each step."""
        return len(confidence) - np.searchsorted(np.sort(confidence), self._steps)


def _log_odds(curves: Floats, confidence: Floats) -> Floats:
    """Return the log-odds of being right, as curves × confidences."""
    offsets, slopes = curves.T[:, :, None]
    return np.asarray(offsets + slopes * logit(confidence.clip(1 - _SUREST, _SUREST)))
