"""Each class's share of the whole table, with an interval that allows for the model's mistakes."""

import numpy as np
import pandas as pd

from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.estimates.intervals import estimate_proportions


def estimate_shares(analysis: Analysis) -> pd.DataFrame:
    """Return `share`, `low` and `high` by class.

    A person's labels are counted. A row for which nothing speaks may be of any class.
    """
    rows, evidence = analysis.rows, analysis.evidence
    n_classes = len(rows.classes)
    counted = np.bincount(rows.codes[rows.is_own & rows.is_labelled], minlength=n_classes)
    is_unknown = rows.is_own & ~rows.is_labelled
    share, low, high = counted + np.zeros((3, n_classes))

    found = None
    if len(evidence.covered):
        # A class's mistakes are spread over all folds, so here every row counts in full.
        independent = evidence._replace(worths=np.ones(len(rows.codes)))
        outcomes = rows.codes[:, None] == np.arange(n_classes)
        found = estimate_proportions(independent, rows.is_labelled, outcomes, analysis.proba)
    if found is not None:
        least, most = found.interval()
        share += found.n_blank * found.value / found.value.sum()
        low += found.n_blank * least
        high += found.n_blank * most
        is_unknown[evidence.covered] = False
    share += analysis.proba[is_unknown].sum(axis=0)
    high += is_unknown.sum()
    columns = {"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}
    if not rows.can_learn:
        columns["share"] = np.full(n_classes, np.nan)
    return (pd.DataFrame(columns, rows.classes) / len(rows.own)).clip(0, 1)
