"""Whether a sample's rows are easier or harder than the other rows."""

from typing import NamedTuple

from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.labelling.checks.z_scores import z_scores

# A held-out row is judged by fewer labels, and so is a few points less sure by that alone.
_LEAST_GAP = 0.06


class ConfidenceDiffers(NamedTuple):
    """The model is more, or less, sure of the sample."""

    is_easier: bool


class Confidence(Check):
    """A test of the two sides' mean confidence."""

    threshold = 3.5  # standard errors, which chance exceeds once in two thousand

    def __call__(self, comparison: Comparison) -> list[Finding]:
        confidence = comparison.fit.proba.max(axis=1, keepdims=True)
        ours, theirs = confidence[comparison.sample], confidence[comparison.others]
        if abs(ours.mean() - theirs.mean()) < _LEAST_GAP:
            return []
        z = float(z_scores(ours, theirs)[0])
        return [Finding(abs(z), self.threshold, ConfidenceDiffers(is_easier=z > 0))]
