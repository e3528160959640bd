"""How well each class is told, and which are taken for each other."""

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.estimates.intervals import LEAST_ROWS


def tally_classes(analysis: Analysis, is_predicted: Array) -> pd.DataFrame:
    """Return the counts of each class, and its recall and precision on the evidence."""
    rows = analysis.rows
    tested = np.flatnonzero((analysis.evidence.weights > 0) & rows.is_labelled)
    weights = analysis.evidence.weights[tested] / analysis.evidence.weights.max(initial=1e-300)
    truth = rows.codes[tested]
    suggested = analysis.proba[tested].argmax(axis=1)

    def count(codes: Ints, weights: Array | None = None) -> pd.Series:
        return pd.Series(np.bincount(codes, weights, len(rows.classes)), rows.classes)

    def share_right(codes: Ints) -> pd.Series:
        shares = count(codes, weights * (truth == suggested)) / count(codes, weights)
        return shares.where(count(codes) >= LEAST_ROWS)

    return pd.DataFrame(
        {
            "given": count(rows.codes[rows.is_labelled]),
            "predicted": count(analysis.suggestions[is_predicted]),
            "tested": count(truth),
            "recall": share_right(truth),
            "precision": share_right(suggested),
        }
    )


def commonest_share(analysis: Analysis) -> float:
    """Return what always guessing the commonest class would score on the evidence."""
    is_labelled = analysis.rows.is_labelled
    weights = np.bincount(analysis.rows.codes[is_labelled], analysis.evidence.weights[is_labelled])
    return float(weights.max() / weights.sum())


def count_confusions(analysis: Analysis) -> pd.DataFrame:
    """Return how many held-out rows of each two classes were taken for the other, most first."""
    rows = analysis.rows
    wrong = np.flatnonzero(analysis.fit.is_held_out & ~analysis.is_right)
    pairs = np.sort([rows.codes[wrong], analysis.proba[wrong].argmax(axis=1)], axis=0)
    (first, second), counts = np.unique(pairs, axis=1, return_counts=True)
    names = np.array(rows.classes, object)
    confusions = pd.DataFrame({"first": names[first], "second": names[second], "rows": counts})
    return confusions.sort_values("rows", ascending=False, kind="stable", ignore_index=True)
