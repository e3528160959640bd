"""Rows that are unlike every labelled row, and whether they make a whole part of the table."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.numerics.distances import distance_factors
from ssl_mcs.numerics.neighbors.shortlists import nearest, nearest_others
from ssl_mcs.tables.columns.feature import Feature

# These bound the time. Every row is measured against both.
_MOST_LABELLED = 400
_MOST_OTHERS = 2000
_PAIRS_PER_BLOCK = 2**18  # a megabyte in single precision
# Surprises are minus the logarithm of a chance under random labelling. The first is 1 in 150.
_UNFAMILIAR = 5
_WIDEST_BY_CHANCE = 6.5
# A row is clearly apart if it is crowded so, and further out than nine in ten labelled rows.
_CLEARLY_CROWDED = 3
_CLEARLY_REMOTE = 0.9
# Such rows are a gap if they are this share of all, and should have held this many labels.
_LEAST_GAP_SHARE = 0.1
_GAP_LABELS = 4
# Without a gap, most remote rows are so by chance, and a person would look at no more than these.
_MOST_BY_CHANCE = 0.02
# A row is outlying at twice the greatest distance between labelled neighbours.
_OUTLYING = 2
# A number is wild this many ranges beyond the labelled ones, if those have enough values for one.
_RANGES_OUT = 20
_LEAST_VALUES = 10
# Single precision cannot tell distances that are nearer to each other than this.
_ROUNDING = 1e-4


class Gap(NamedTuple):
    """About this share of the other rows are unlike every row of the sample."""

    share: float


class _Remoteness(NamedTuple):
    surprise: Floats
    """How surprising each row's distance from the labelled rows is."""
    gap_score: float
    """Above one if a whole part of the table has no label."""


class Coverage(Check):
    """Whether some part of the table has no row of the sample."""

    threshold = 1.0

    def __call__(self, comparison: Comparison) -> list[Finding]:
        others = comparison.others[:_MOST_OTHERS]
        surprise, gap_score = _remoteness(comparison.fit.points, comparison.sample, others)
        return [Finding(gap_score, self.threshold, Gap(float(np.mean(surprise > _UNFAMILIAR))))]


class Unfamiliar(NamedTuple):
    """The blank rows to look at, and whether the labels miss a whole part of the table."""

    rows: Ints
    has_gap: bool


def find_unfamiliar(
    features: list[Feature], points: Floats, given: Ints, blank: Ints
) -> Unfamiliar:
    """Find the blank rows that lie far from every labelled row, or that hold a wild number."""
    if not len(blank):
        return Unfamiliar(blank, has_gap=False)
    surprise, gap_score = _remoteness(points, given, blank)
    has_gap = gap_score > Coverage.threshold
    if len(given) > _MOST_LABELLED:  # a label that was not measured against may be near
        usual, _ = nearest(points[given[:_MOST_LABELLED]], points[given], 2)
        suspects = np.flatnonzero(surprise > _UNFAMILIAR)
        distances, _ = nearest(points[blank[suspects]], points[given], 1)
        surprise[suspects[distances[:, 0] <= np.median(usual[:, 1])]] = 0
    surprise[_has_a_wild_number(features, given)[blank]] = np.inf
    n_unfamiliar = int(np.sum(surprise > _UNFAMILIAR))
    if not has_gap:
        n_by_chance = min(n_unfamiliar, int(_MOST_BY_CHANCE * len(blank)))
        n_unfamiliar = max(n_by_chance, int(np.isinf(surprise).sum()))
    return Unfamiliar(blank[np.argsort(-surprise, kind="stable")[:n_unfamiliar]], has_gap)


def _remoteness(points: Floats, given: Ints, others: Ints) -> _Remoteness:
    """Measure how far rows are from the labelled ones, and how many others are nearer to them.

    Were a share f of the rows labelled at random, a row's r nearest would all be unlabelled with
    chance (1 - f)^r, whatever the table is like.
    """
    few = points[given[:_MOST_LABELLED]]
    if len(few) < 2:
        return _Remoteness(np.zeros(len(others)), 0)
    crowd = others[:_MOST_OTHERS]
    usual = np.sort(nearest_others(few, 1)[0][:, 0])
    distances = nearest(points[others], few, 1)[0][:, 0]
    rank = np.searchsorted(usual, distances) / len(usual)
    far = np.flatnonzero(rank > 0.5)  # the nearer half can be no surprise
    crowding = np.zeros(len(others))
    n_nearer = _count_nearer(points[others[far]], points[crowd], distances[far])
    is_in_crowd = far < len(crowd)
    crowding[far] = (n_nearer - is_in_crowd).clip(min=0) * np.log1p(len(few) / len(crowd))
    surprise = crowding - np.log(1.01 - rank)  # the furthest rank counts as one in a hundred
    if usual[-1]:
        surprise[distances > _OUTLYING * usual[-1]] = np.inf

    # The widest of many empty balls is wider by chance.
    widest = crowding[: len(crowd)].max() - np.log(len(few) * len(crowd)) / 2
    share_apart = np.mean((crowding > _CLEARLY_CROWDED) & (rank > _CLEARLY_REMOTE))
    least_share = max(_LEAST_GAP_SHARE, _GAP_LABELS / len(few))
    return _Remoteness(surprise, float(max(widest / _WIDEST_BY_CHANCE, share_apart / least_share)))


def _count_nearer(queries: Floats, points: Floats, distances: Floats) -> Ints:
    """Return how many points are nearer to each query than its own distance."""
    factors = distance_factors(points, is_query=False).astype(np.float32).T
    limits = (1 - _ROUNDING) * np.square(distances)
    counts = np.zeros(len(queries), np.intp)
    for part in blocks(len(queries), _PAIRS_PER_BLOCK // len(points)):
        squares = distance_factors(queries[part], is_query=True).astype(np.float32) @ factors
        counts[part] = np.count_nonzero(squares < limits[part, None], axis=1)
    return counts


def _has_a_wild_number(features: list[Feature], given: Ints) -> Array:
    """Tell rows with a number far beyond the labelled rows' range. The encoder clips those."""
    is_wild = np.zeros(len(features[0].numbers), bool)
    for values in (feature.numbers for feature in features if feature.kind == "numeric"):
        known = np.unique(values[given][~np.isnan(values[given])])
        if len(known) > _LEAST_VALUES:
            reach = _RANGES_OUT * (known[-1] - known[0])
            is_wild |= (values < known[0] - reach) | (values > known[-1] + reach)
    return is_wild
