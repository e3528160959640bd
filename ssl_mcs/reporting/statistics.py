"""Intervals for repeated splits, and Demšar's (2006) tests across data sets."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

LEVEL = 0.05


def corrected_margin(
    gain: Any, sd: Any, n_runs: Any, n_train: Any, n_test: Any, folds: Any = 1
) -> Any:
    """Return the half-width of Nadeau and Bengio's 95% interval, which allows for overlap.

    Repeats of one fixed split may not vary at all. So it is never less than the error of counting
    the fewest test rows, of all folds, that could make up the gain, which is in percent.
    """
    counting = ndtri(1 - LEVEL / 2) * np.sqrt(100 * np.abs(gain) / (n_test * folds))
    return np.maximum(t_quantile(n_runs) * sd * np.sqrt(1 / n_runs + n_test / n_train), counting)


def friedman(errors: pd.DataFrame) -> tuple[float, float]:
    """Return Friedman's χ², corrected for ties, and its p-value, for data sets × methods."""
    from scipy.stats import friedmanchisquare

    if (errors.nunique(axis=1) == 1).all():
        return 0.0, 1.0
    chi2, p = friedmanchisquare(*errors.to_numpy().T)
    return float(chi2), float(p)


def against_control(errors: pd.DataFrame, control: str) -> pd.DataFrame:
    """Compare a column with each other one, by the z test on mean ranks with Holm's correction.

    A win or a positive `z` favours the control. Two columns alone get Wilcoxon's test, as ranks
    would then say no more than who won.
    """
    ranks, others = errors.rank(axis=1).mean(), errors.columns.drop(control)
    tests = pd.DataFrame([_record(errors[name] - errors[control]) for name in others], others)
    tests["z"] = (ranks[others] - ranks[control]) / _rank_error(*errors.shape)
    tests["p"] = 2 * ndtr(-tests["z"].abs())
    if len(others) == 1:
        leads = (errors[others[0]] - errors[control]).round(6)
        signed_ranks = np.sign(leads) * leads[leads != 0].abs().rank()
        tests["p"] = pairwise_tests(errors)["p"].item()
        tests["z"] = -np.sign(signed_ranks.sum()) * ndtri(tests["p"] / 2)
    return tests.assign(holm=holm(tests["p"]))


def pairwise_tests(errors: pd.DataFrame) -> pd.DataFrame:
    """Compare each pair of columns over the rows, by Wilcoxon's test with Holm's correction."""
    from scipy.stats import wilcoxon

    rows = []
    for first, second in combinations(errors.columns, 2):
        leads = (errors[second] - errors[first]).round(6)
        p = wilcoxon(leads[leads != 0]).pvalue if leads.any() else 1.0
        rows.append({"first": first, "second": second, **_record(leads), "p": p})
    tests = pd.DataFrame(rows)
    return tests.assign(holm=holm(tests["p"]))


def holm(p_values: pd.Series) -> pd.Series:
    """Return p-values adjusted by Holm's step-down method."""
    ascending = p_values.sort_values(kind="stable")
    adjusted = (ascending * np.arange(len(ascending), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)


def smallest_holm_p(n_datasets: int, n_methods: int) -> float:
    """Return the corrected p-value of a method that wins on every data set."""
    return min(1.0, 2 * 0.5**n_datasets * n_methods * (n_methods - 1) / 2)


def critical_difference(n_datasets: int, n_methods: int) -> float:
    """Return the gap in mean rank that Nemenyi's test finds significant."""
    from scipy.stats import studentized_range

    quantile = studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / np.sqrt(2)
    return float(quantile * _rank_error(n_datasets, n_methods))


def t_quantile(repeats: Any) -> Any:
    """Return the factor of a 95% interval for a mean of so many runs."""
    return stdtrit(repeats - 1.0, 1 - LEVEL / 2)


def _rank_error(n_datasets: int, n_methods: int) -> float:
    """Return the standard error of the gap between two mean ranks."""
    return float(np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def _record(leads: pd.Series) -> dict[str, int]:
    return {"wins": (leads > 0).sum(), "ties": (leads == 0).sum(), "losses": (leads < 0).sum()}
