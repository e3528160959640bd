"""Some labelled rows beside the rows that they are to speak for, and what a check makes of them.

Each check has a low level, so that all of them together seldom cost a random sample its figure.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from ssl_mcs.arrays import Ints
from ssl_mcs.labelling.fitting import Fit
from ssl_mcs.labelling.rows import Rows
from ssl_mcs.tables.columns.feature import Feature


class Comparison(NamedTuple):
    """The rows are in a random order, so the first of either side are a random part of it."""

    rows: Rows
    fit: Fit
    features: list[Feature]
    """The columns in which a difference counts."""
    sample: Ints
    others: Ints
    rng: np.random.Generator


class Finding(NamedTuple):
    """A check fails if its score is above its threshold. The reason is data for the wording."""

    score: float
    threshold: float
    reason: object

    @property
    def fails(self) -> bool:
        """Whether the difference is beyond chance."""
        return self.score > self.threshold


class Check(ABC):
    """One way in which a sample may not be a random one."""

    threshold: ClassVar[float]

    @abstractmethod
    def __call__(self, comparison: Comparison) -> list[Finding]:
        """Return what speaks most against a random sample, if anything can be measured."""


def surprise(p: float) -> float:
    """Return a p-value as a score: minus its logarithm."""
    return -float(np.log(max(p, np.finfo(float).tiny)))
