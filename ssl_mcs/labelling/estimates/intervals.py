"""The share of the blank rows that have some outcome, such as being right, with its interval.

The model's own chances give a first estimate, and the evidence corrects it by their weighted
errors, as in prediction-powered inference (Angelopoulos and others 2023). The interval is Clopper
and Pearson's, for as many plain random rows as would be as precise (Korn and Graubard 1998).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.labelling.evidence import Evidence

LEAST_ROWS = 5
"""A percentage of fewer rows would only mislead."""

_LEVEL = 0.05
# Past this many rows, what the folds lose by learning from fewer labels outweighs chance.
_MOST_EVIDENCE = 800
# The share in a handful of rows could be anything, so the figure is for rows like them.
_FEW_BLANK = 50


class Proportions(NamedTuple):
    """Arrays by outcome. In `least` no skipped or lost row has it, and in `most` all have."""

    value: Floats
    least: Floats
    most: Floats
    n_effective: float
    """How many independent rows the evidence is worth."""
    noise: Floats
    """The variance of one row's outcome about the model's chance of it."""
    n_blank: int

    def interval(self, n_more: float = 0) -> tuple[Floats, Floats]:
        """Return the 95% interval, as it is or as it would be with more random rows."""
        n_rows = min(self.n_effective + n_more, _MOST_EVIDENCE)
        # One more row's worth of variance on each side keeps a lucky sample from seeming exact.
        noise = self.noise + 1 / n_rows
        gain = (self.value * (1 - self.value) + 1 / n_rows) / noise
        # At the edge of its range a share has no variance, which would make the evidence worthless.
        gain = np.maximum(gain, np.minimum(1 / np.sqrt(noise * n_rows), 1))
        if self.n_blank:  # the blank rows' own outcomes vary by chance too
            n_rows = 1 / (1 / n_rows + 1 / max(self.n_blank, _FEW_BLANK))
        n_plain = n_rows * gain
        skipped_part = self.n_effective / (self.n_effective + n_more)
        least = self.value + skipped_part * (self.least - self.value)
        most = self.value + skipped_part * (self.most - self.value)
        low = betaincinv(least * n_plain, (1 - least) * n_plain + 1, _LEVEL / 2)
        high = betaincinv(most * n_plain + 1, (1 - most) * n_plain, 1 - _LEVEL / 2)
        return np.where(least > 0, low, 0), np.where(most < 1, high, 1)


def estimate_proportions(
    evidence: Evidence, is_labelled: Array, outcomes: Array, chances: Floats | None
) -> Proportions | None:
    """Estimate from each labelled row's outcomes, and each row's `chances` of them, if any.

    Both are arrays of rows × outcomes. People skip the hard rows of an audit, so a skipped row may
    have any outcome.
    """
    answered = np.flatnonzero((evidence.weights > 0) & is_labelled)
    skipped = np.flatnonzero((evidence.weights > 0) & ~is_labelled)
    picked = np.flatnonzero(evidence.taken_out)
    if len(answered) < LEAST_ROWS:
        return None
    weights = evidence.weights[answered]
    n_effective = weights.sum() ** 2 / np.sum(np.square(weights) / evidence.worths[answered])
    if chances is None:
        share = np.average(outcomes[answered], axis=0, weights=weights / weights.max())
        bounds = _with_lost_rows(share, share, evidence)
        return Proportions(share, *bounds, n_effective, share * (1 - share), len(evidence.covered))

    n_blank = len(evidence.covered)
    errors = outcomes[answered] - chances[answered]
    mean_error = np.average(errors, axis=0, weights=weights)
    known = chances[evidence.covered].sum(axis=0) + weights @ errors
    known -= evidence.taken_out[picked] @ (outcomes[picked] - chances[picked])
    skipped_weight = evidence.weights[skipped].sum()
    least = known - evidence.weights[skipped] @ chances[skipped]
    value, least, most = (
        (total / n_blank).clip(0, 1)
        for total in (known + skipped_weight * mean_error, least, least + skipped_weight)
    )
    squared_weights = np.square(weights)
    observed = np.average(np.square(errors - mean_error), axis=0, weights=squared_weights)
    expected = np.average(
        chances[answered] * (1 - chances[answered]), axis=0, weights=squared_weights
    )
    # The picked rows are known, so all of a sample's error falls on the rows that are left.
    n_effective *= (n_blank / evidence.weights.sum()) ** 2
    noise = np.maximum(observed, expected)
    bounds = _with_lost_rows(np.minimum(least, value), np.maximum(most, value), evidence)
    return Proportions(value, *bounds, n_effective, noise, n_blank)


def _with_lost_rows(least: Floats, most: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    kept = 1 - evidence.lost_share
    return kept * least, kept * most + evidence.lost_share
