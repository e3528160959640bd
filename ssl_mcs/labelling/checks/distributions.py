"""Whether a sample differs from the other rows in some column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.stats import chi2_contingency, ks_2samp

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding, surprise
from ssl_mcs.tables.columns.feature import Feature

# With more rows, differences too small to matter would show.
_MOST_SAMPLED = 1000
_MOST_OTHERS = 2000
# Enough to show a person what went on.
_MOST_NAMED = 3
# The usual condition of Pearson's test.
_LEAST_EXPECTED = 5


class LevelDiffers(NamedTuple):
    """A column has some value, or is empty, in other shares of the two sides."""

    column: str
    level: str
    shares: tuple[float, float]


class QuantityDiffers(NamedTuple):
    """A number or a date is at most some bound in other shares of the two sides."""

    column: str
    kind: str
    bound: float
    shares: tuple[float, float]


class Distributions(Check):
    """Pearson's test of each column's levels or gaps, and Kolmogorov–Smirnov of its numbers."""

    threshold = surprise(0.005)

    def __call__(self, comparison: Comparison) -> list[Finding]:
        sides = (comparison.sample[:_MOST_SAMPLED], comparison.others[:_MOST_OTHERS])
        tests = [test for feature in comparison.features for test in _test(feature, *sides)]
        tests.sort(key=lambda test: test[0])
        return [
            Finding(surprise(p * len(tests)), self.threshold, reason)
            for p, reason in tests[:_MOST_NAMED]
        ]


def _test(feature: Feature, sample: Ints, others: Ints) -> Iterator[tuple[float, object]]:
    """Yield a p-value and a reason for each way in which the column may differ."""
    first, second = feature.take(sample), feature.take(others)
    if feature.kind in ("categorical", "boolean"):
        levels = feature.levels or ("false", "true")
        sides = [side._replace(levels=levels).positions for side in (first, second)]
        yield from _test_levels(feature.name, [*levels, ""], *sides)
        return
    yield from _test_levels(feature.name, ["", "filled"], 1 - first.is_gap, 1 - second.is_gap)
    if feature.kind in ("numeric", "date") and not (first.is_gap.all() or second.is_gap.all()):
        yield _test_quantity(feature, first.numbers[~first.is_gap], second.numbers[~second.is_gap])


def _test_levels(
    name: str, levels: list[str], first: Ints, second: Ints
) -> Iterator[tuple[float, object]]:
    """The rare levels count as one."""
    counts = np.array([np.bincount(side, minlength=len(levels)) for side in (first, second)])
    sizes = counts.sum(axis=1, keepdims=True)
    least = _LEAST_EXPECTED * sizes.sum() / sizes.min()
    is_common = counts.sum(axis=0) >= least
    table = np.column_stack([counts[:, is_common], counts[:, ~is_common].sum(axis=1)])
    table = table[:, table.sum(axis=0) >= least]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return
    shares = counts / sizes
    gaps = np.abs(shares[0] - shares[1]).round(9)  # two levels tie, but for rounding
    level = min(np.flatnonzero(gaps == gaps.max()), key=lambda place: levels[place])
    p = chi2_contingency(table, correction=False).pvalue
    yield p, LevelDiffers(name, levels[level], (shares[0, level], shares[1, level]))


def _test_quantity(feature: Feature, first: Floats, second: Floats) -> tuple[float, object]:
    with np.errstate(divide="ignore"):  # with one row on each side
        test = ks_2samp(first, second, method="asymp")
    bound = float(test.statistic_location)
    shares = (float(np.mean(first <= bound)), float(np.mean(second <= bound)))
    return float(np.nan_to_num(test.pvalue, nan=1)), QuantityDiffers(
        feature.name, feature.kind, bound, shares
    )
