"""Whether a sample has other class shares than the other rows, or lacks a class."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding, surprise
from ssl_mcs.labelling.checks.z_scores import z_scores
from ssl_mcs.numerics.probabilities import normalize

# The held-out probabilities of a class with fewer labels say more of the folds than of the rows.
_LEAST_LABELS = 5
# No probability is quite zero, so every row keeps some after the rare classes are taken out.
_LEAST_PROBABILITY = 1e-12
# The test of shares finds a difference of this many standard errors nine times in ten.
_VISIBLE = 5


class ShareDiffers(NamedTuple):
    """A class has this share of the sample, and evidently another of the other rows."""

    name: str
    share: float
    is_oversampled: bool


class ClassLacking(NamedTuple):
    """A class that was labelled later has no row in the sample, and this share of the others."""

    name: str
    share: float


class ShareUnseen(NamedTuple):
    """A class has this share of the sample, and nothing shows what it has of the other rows."""

    name: str
    share: float


class ClassShares(Check):
    """A test of each class's mean probability on the two sides.

    The labelled shares are divided out first, or a class with few labels would not register.
    """

    # Probabilities are skewed, so chance exceeds this far more often than the normal curve says.
    threshold = surprise(0.0002)

    def __call__(self, comparison: Comparison) -> list[Finding]:
        rows = comparison.rows
        tested = _tested_classes(comparison)
        if len(tested) < 2:
            return []
        ours, theirs = _evened_probabilities(comparison, tested)
        z = z_scores(ours, theirs)
        # Two classes make one test, and the one that was labelled too often is named.
        place = int(z.argmax() if len(z) == 2 else np.abs(z).argmax())
        n_tests = 1 if len(z) == 2 else len(z)
        p = 2 * n_tests * ndtr(-abs(z[place]))
        share = float(np.mean(rows.codes[comparison.sample] == tested[place]))
        reason = ShareDiffers(rows.classes[tested[place]], share, bool(z[place] > 0))
        return [Finding(surprise(p), self.threshold, reason)]


class UnseenShares(Check):
    """Whether the accuracy rests on class shares that the columns could not contradict.

    If a model can only guess the commonest label, its accuracy is that label's share. Labelling
    mostly one class then leaves no trace.
    """

    threshold = 1 / 3  # the accuracy that would be lost if the other rows' shares were even

    def __call__(self, comparison: Comparison) -> list[Finding]:
        tested = _tested_classes(comparison)
        codes = comparison.rows.codes[comparison.sample]
        members = [codes == code for code in tested if code in codes]
        if len(members) < 2:
            return []
        ours, theirs = _evened_probabilities(comparison, tested)
        if_even = np.mean([ours[is_member].mean(axis=0) for is_member in members], axis=0)
        z = z_scores(ours, theirs - theirs.mean(axis=0) + if_even)
        if np.abs(z).max() > _VISIBLE:
            return []
        is_right = comparison.fit.proba[comparison.sample].argmax(axis=1) == codes
        loss = is_right.mean() - np.mean([is_right[is_member].mean() for is_member in members])
        sizes = np.bincount(codes)
        reason = ShareUnseen(comparison.rows.classes[sizes.argmax()], sizes.max() / len(codes))
        return [Finding(float(loss), self.threshold, reason)]


def _tested_classes(comparison: Comparison) -> Ints:
    rows = comparison.rows
    return np.flatnonzero(np.bincount(rows.codes[rows.is_labelled]) >= _LEAST_LABELS)


def _evened_probabilities(comparison: Comparison, tested: Ints) -> list[Floats]:
    """Return each side's probabilities of these classes, with the labelled shares divided out."""
    rows, proba = comparison.rows, comparison.fit.proba
    sizes = np.bincount(rows.codes[rows.is_labelled])[tested]
    sides = (comparison.sample, comparison.others)
    return [normalize(proba[side][:, tested] / sizes + _LEAST_PROBABILITY) for side in sides]


class LackingClass(Check):
    """Whether a random sample could have missed a class of which other labels now tell."""

    threshold = surprise(0.02)

    def __call__(self, comparison: Comparison) -> list[Finding]:
        rows, others = comparison.rows, comparison.others
        suggested = comparison.fit.proba[others].argmax(axis=1)
        classes = np.where(rows.is_labelled[others], rows.codes[others], suggested)
        shares = np.bincount(classes, minlength=len(rows.classes)) / len(others)
        shares[rows.codes[comparison.sample]] = 0
        code = int(shares.argmax())
        p = (1 - shares[code]) ** len(comparison.sample) * np.count_nonzero(shares)
        if not shares[code]:
            return []
        return [
            Finding(surprise(p), self.threshold, ClassLacking(rows.classes[code], shares[code]))
        ]
