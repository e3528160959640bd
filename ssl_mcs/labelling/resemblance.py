"""Whether the labelled rows could be a random sample, column by column and as a whole.

Each test has a low level, so that all of them together seldom cost a random sample its figure.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, kolmogorov

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.errors import shorten
from ssl_mcs.labelling.neighbours import sample, squared_distances
from ssl_mcs.tables.columns.feature import Feature

_MOST_GIVEN, _MOST_BLANK = 1000, 2000
_COLUMN_LEVEL, _MOST_NAMED, _LEAST_EXPECTED = 0.005, 3, 5
_NEIGHBOURS, _SHUFFLES, _CLUSTERING = 10, 200, 3.2


def compare_rows(
    features: list[Feature], points: Floats, given: Ints, blank: Ints, rng: np.random.Generator
) -> list[str]:
    """Say how the labelled rows' features differ from the blank rows', beyond chance."""
    given, blank = sample(given, _MOST_GIVEN, rng), sample(blank, _MOST_BLANK, rng)
    tests = [test for feature in features for test in _test_column(feature, given, blank)]
    found = [words for p, words in sorted(tests)[:_MOST_NAMED] if p * len(tests) < _COLUMN_LEVEL]
    if not found and clustering(points, given, blank, rng) > _CLUSTERING:
        return ["labelled rows lie closer to one another than to blank rows"]
    return found


def clustering(points: Floats, given: Ints, blank: Ints, rng: np.random.Generator) -> float:
    """Return by how many standard deviations labelled rows have too many labelled neighbours.

    This is Schilling's test, with its spread taken from shuffles of which rows are labelled.
    """
    rows = np.union1d(given, blank)
    k = min(_NEIGHBOURS, len(rows) - 1)
    # The order of a file must not choose among equally near rows.
    order = rng.permutation(len(rows))
    shuffled, every = points[rows[order]], np.arange(len(rows))
    distances = squared_distances(shuffled, every, every)
    neighbours = np.vstack([np.argpartition(d, k - 1)[:, :k].copy() for _, d in distances])
    is_given = np.isin(rows[order], given)
    marks = [is_given, *(rng.permutation(is_given) for _ in range(_SHUFFLES))]
    counts = np.array([mark[neighbours[mark]].sum() for mark in marks])
    return float((counts[0] - counts[1:].mean()) / max(counts[1:].std(), 1))


def _test_column(feature: Feature, given: Ints, blank: Ints) -> Iterator[tuple[float, str]]:
    """Yield a p-value and a description for each way in which the column may differ."""
    name, first, second = feature.name, feature.numbers[given], feature.numbers[blank]
    if feature.kind in ("categorical", "boolean"):
        levels = feature.levels or ("false", "true")
        positions = np.nan_to_num(feature.numbers, nan=len(levels)).astype(np.intp)
        yield from _test_levels(name, [*levels, ""], positions[given], positions[blank])
        return
    gaps = [feature.take(rows).is_gap.astype(np.intp) for rows in (given, blank)]
    yield from _test_levels(name, ["", "filled"], 1 - gaps[0], 1 - gaps[1])
    first, second = first[gaps[0] == 0], second[gaps[1] == 0]
    if feature.kind in ("numeric", "date") and len(first) and len(second):
        yield _test_quantity(feature, first, second)


def _test_levels(
    name: str, levels: list[str], first: Ints, second: Ints
) -> Iterator[tuple[float, str]]:
    """Pearson's test, with the rare levels as one."""
    counts = np.array([np.bincount(side, minlength=len(levels)) for side in (first, second)])
    sizes = counts.sum(axis=1, keepdims=True)
    least = _LEAST_EXPECTED * sizes.sum() / sizes.min()
    is_common = counts.sum(axis=0) >= least
    table = np.column_stack([counts[:, is_common], counts[:, ~is_common].sum(axis=1)])
    table = table[:, table.sum(axis=0) >= least]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    p = chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum())
    shares = counts / sizes
    level = np.abs(shares[0] - shares[1]).round(9).argmax()
    value = shorten(levels[level]) if levels[level] else "missing"
    ours, theirs = shares[:, level]
    yield p, f"{name} is {value} in {ours:.0%} of labelled rows and {theirs:.0%} of blank ones"


def _test_quantity(feature: Feature, first: Floats, second: Floats) -> tuple[float, str]:
    """Kolmogorov and Smirnov's test."""
    values = np.union1d(first, second)
    shares: Array = np.array(
        [np.searchsorted(np.sort(side), values, "right") / len(side) for side in (first, second)]
    )
    place = np.abs(shares[0] - shares[1]).argmax()
    ours, theirs = shares[:, place]
    p = kolmogorov(abs(ours - theirs) / np.sqrt(1 / len(first) + 1 / len(second)))
    if feature.kind == "date":
        bound = f"{np.datetime64(int(values[place] // 1), 'D')} or earlier"
    else:
        bound = f"at most {values[place]:.10g}"
    return (
        p,
        f"{feature.name} is {bound} in {ours:.0%} of labelled rows and {theirs:.0%} of blank ones",
    )
