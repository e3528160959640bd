"""Whether an audit's answers have other classes than a sample has."""

import numpy as np
from scipy.stats import fisher_exact

from ssl_mcs.labelling.checks.base import Check, Comparison, Finding, surprise
from ssl_mcs.labelling.checks.class_shares import ShareDiffers


class AuditClasses(Check):
    """Fisher's test of each class. It sees what the columns do not show, once there is an audit."""

    threshold = surprise(0.01)

    def __call__(self, comparison: Comparison) -> list[Finding]:
        rows, sample, others = comparison.rows, comparison.sample, comparison.others
        audited = others[(rows.history.is_drawn & rows.is_labelled)[others]]
        if not len(audited):
            return []
        weights = 1 / rows.history.chances[audited]
        # The counts are those of as many plain random rows as would be as precise.
        weights *= weights.sum() / np.square(weights).sum()
        ours = np.bincount(rows.codes[sample], minlength=len(rows.classes))
        theirs = np.bincount(rows.codes[audited], weights, len(rows.classes)).round().astype(int)
        tested = np.flatnonzero(theirs | (ours == ours.max()))
        p_values = [
            fisher_exact([[side[code], side.sum() - side[code]] for side in (ours, theirs)]).pvalue
            for code in tested
        ]
        code = tested[np.argmin(p_values)]
        n_tests = 1 if len(tested) == 2 else len(tested)
        share = float(ours[code] / ours.sum())
        reason = ShareDiffers(rows.classes[code], share, bool(share * theirs.sum() > theirs[code]))
        return [Finding(surprise(min(p_values) * n_tests), self.threshold, reason)]
