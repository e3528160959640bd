"""Intervals and tests for repeated splits."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

LEVEL = 0.05


def corrected_margin(gain: Any, sd: Any, repeats: Any, n_train: Any, n_test: Any) -> Any:
    """Return the half-width of Nadeau and Bengio's 95% interval, which allows for overlap.

    Repeats of one fixed split may not vary at all. So it is never less than the error of counting
    the fewest test rows that could make up the gain, which is in percent.
    """
    counting = ndtri(1 - LEVEL / 2) * np.sqrt(100 * np.abs(gain) / n_test)
    return np.maximum(t_quantile(repeats) * sd * np.sqrt(1 / repeats + n_test / n_train), counting)


def agreement_margin(sd: Any, repeats: Any, published_repeats: int) -> Any:
    """Return how far a published mean may lie from ours, if its spread is the same."""
    return t_quantile(repeats) * sd * np.sqrt(1 / repeats + 1 / published_repeats)


def pairwise_tests(errors: pd.DataFrame) -> pd.DataFrame:
    """Compare each pair of columns over the rows, by Wilcoxon's test with Holm's correction."""
    from scipy.stats import wilcoxon

    rows = []
    for first, second in combinations(errors.columns, 2):
        leads = (errors[second] - errors[first]).round(6)
        p_value = wilcoxon(leads[leads != 0]).pvalue if leads.any() else 1.0
        rows.append((first, second, int((leads > 0).sum()), int((leads < 0).sum()), p_value))
    tests = pd.DataFrame(rows, columns=["first", "second", "wins", "losses", "p"])
    ascending = tests["p"].sort_values(kind="stable")
    tests["holm"] = (ascending * np.arange(len(tests), 0, -1)).cummax().clip(upper=1)
    return tests


def smallest_holm_p(n_datasets: int, n_methods: int) -> float:
    """Return the corrected p-value of a method that wins on every data set."""
    return min(1.0, 2 * 0.5**n_datasets * n_methods * (n_methods - 1) / 2)


def critical_difference(n_datasets: int, n_methods: int) -> float:
    """Return the gap in mean rank that Nemenyi's test finds significant."""
    from scipy.stats import studentized_range

    quantile = studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def t_quantile(repeats: Any) -> Any:
    """Return the factor of a 95% interval for a mean of so many runs."""
    return stdtrit(repeats - 1.0, 1 - LEVEL / 2)
