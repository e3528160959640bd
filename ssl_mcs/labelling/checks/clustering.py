"""Whether a sample's rows lie closer to one another than to the other rows."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.numerics.neighbors.shortlists import nearest_others

# These bound the time, which grows with the square of the rows.
_MOST_SAMPLED = 1000
_MOST_OTHERS = 2000
# More neighbours steady the count, and blur small clusters.
_NEIGHBORS = 10
# Enough for the count's spread to five percent.
_SHUFFLES = 200


class Clustered(NamedTuple):
    """The sample's rows have too many neighbours of their own side."""


class Clustering(Check):
    """Schilling's test, with its spread taken from shuffles of which rows are in the sample."""

    threshold = 3.2  # standard deviations, which chance exceeds about once in a thousand

    def __call__(self, comparison: Comparison) -> list[Finding]:
        sample = comparison.sample[:_MOST_SAMPLED]
        rows = np.union1d(sample, comparison.others[:_MOST_OTHERS])
        # The two sides were cut at different places, which must not choose among equally near rows.
        rows = comparison.rng.permutation(rows)
        _, neighbors = nearest_others(comparison.fit.points[rows], _NEIGHBORS)
        is_sampled = np.isin(rows, sample)
        shuffles = (comparison.rng.permutation(is_sampled) for _ in range(_SHUFFLES))
        count, *by_chance = (side[neighbors[side]].sum() for side in (is_sampled, *shuffles))
        score = (count - np.mean(by_chance)) / max(float(np.std(by_chance)), 1)
        return [Finding(float(score), self.threshold, Clustered())]
