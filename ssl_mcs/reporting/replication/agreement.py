"""How far a published figure may lie from ours by chance alone."""

from typing import Any

import numpy as np

from ssl_mcs.reporting.statistics import t_quantile


def agreement_margin(sd: Any, repeats: Any, published_repeats: int, split_variance: Any) -> Any:
    """Return the half-width of the 95% interval for a published mean, around ours.

    The paper's runs are taken to vary as ours do. But they share one split, so the part of that
    variance which is due to the split does not average out.
    """
    shared = np.minimum(split_variance, sd**2)
    published = shared + (sd**2 - shared) / published_repeats
    return t_quantile(repeats) * np.sqrt(sd**2 / repeats + published)


def sampling_variance(percent: Any, n_train: Any, n_test: Any) -> Any:
    """Return the variance of a percentage of the rows, over test sets drawn from a data set."""
    return np.abs(percent) * (100 - np.abs(percent)) / n_test * n_train / (n_train + n_test)
