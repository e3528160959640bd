"""Whether a sample's rows were entered more than once."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Ints
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.tables.records import checksums

# Enough for the count's spread to five percent.
_SHUFFLES = 200
_MOST_OTHERS = 20_000  # which bounds the time


class Repeated(NamedTuple):
    """Too few of the sample's rows are the only one of their kind in it."""


class Repeats(Check):
    """Where equal rows are common, a row that was entered twice looks like two rows.

    It would vouch for itself, and count double. Only the lack of single rows shows that.
    """

    threshold = 3.2  # standard deviations, which chance exceeds about once in a thousand

    def __call__(self, comparison: Comparison) -> list[Finding]:
        n_sampled = len(comparison.sample)
        rows = np.concatenate([comparison.sample, comparison.others[:_MOST_OTHERS]])
        features = [feature.take(rows) for feature in comparison.rows.features]
        kinds, _ = pd.factorize(checksums.of_rows(features))
        if _n_single(kinds[:n_sampled]) == n_sampled:
            return []
        draws = (comparison.rng.choice(kinds, n_sampled, replace=False) for _ in range(_SHUFFLES))
        count, *by_chance = map(_n_single, (kinds[:n_sampled], *draws))
        score = (np.mean(by_chance) - count) / max(float(np.std(by_chance)), 1)
        return [Finding(float(score), self.threshold, Repeated())]


def _n_single(kinds: Ints) -> int:
    return int(np.sum(np.bincount(kinds) == 1))
