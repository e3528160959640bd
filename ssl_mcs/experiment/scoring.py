"""How good one round's predictions are."""

import math

import numpy as np

from ssl_mcs.arrays import Array, Ints

MEASURES = ("error", "balanced_error", "macro_f1", "kappa")


def measure(truth: Ints, predicted: Ints) -> tuple[float, float, float, float]:
    """Return the error, the balanced error and macro-F1, in percent, and Cohen's kappa."""
    size, n_rows = max(truth.max(), predicted.max()) + 1, len(truth)
    hits, actual, claimed = (
        np.bincount(codes, minlength=size)
        for codes in (truth[truth == predicted], truth, predicted)
    )
    recall = hits[actual > 0] / actual[actual > 0]
    f1 = 2 * hits[actual + claimed > 0] / (actual + claimed)[actual + claimed > 0]
    misses, by_chance = n_rows - hits.sum(), n_rows - actual @ claimed / n_rows
    return (
        float(100 * misses / n_rows),
        float(100 * (1 - recall.mean())),
        float(100 * f1.mean()),
        float(1 - misses / by_chance) if by_chance else math.nan,
    )


def percent(is_true: Array) -> float:
    """Return the share of true values in percent."""
    return 100 * float(is_true.mean())
