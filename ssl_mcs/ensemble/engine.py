"""The interface behind a committee: an engine fits and queries some of its members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble.features import Features, View

Reader = Callable[[Ints], Floats]
"""Gives the members' current probabilities for distinct rows, as members × rows × classes."""


class Sample(NamedTuple):
    """One member's training set: rows in ascending order, with their class codes and counts."""

    rows: Ints
    codes: Ints
    counts: Ints
    weights: Floats | None = None

    @property
    def amounts(self) -> Array:
        """How much each row counts in all."""
        return self.counts if self.weights is None else self.counts * self.weights

    def classes(self) -> Ints:
        """Return the codes of the classes that it has rows of."""
        return np.flatnonzero(np.bincount(self.codes[self.codes != UNLABELED]))

    def take(self, is_kept: Array) -> Sample:
        """Return some of its rows."""
        weights = None if self.weights is None else self.weights[is_kept]
        return Sample(self.rows[is_kept], self.codes[is_kept], self.counts[is_kept], weights)

    def resampled(self) -> Sample:
        """Return about as many rows, without weights: each occurs as often as it counts."""
        if self.weights is None:
            return self
        expected = self.amounts * self.counts.sum() / self.amounts.sum()
        # Each row is always rounded by the same draw, so that equal samples stay equal.
        draws = np.random.default_rng(0).random(self.rows[-1] + 1)[self.rows]
        counts = (expected + draws).astype(np.intp)
        return Sample(self.rows, self.codes, counts).take(counts > 0)

    def equals(self, other: Sample | None) -> bool:
        if other is None:
            return False
        return all(
            map(np.array_equal, (*self[:3], self.amounts), (*other[:3], other.amounts), strict=True)
        )


class Member(NamedTuple):
    """An unfitted classifier and the columns that it sees.

    A semi-supervised member also gets the unlabelled rows, and class codes in place of labels.
    """

    estimator: Any
    view: View = None
    is_semi_supervised: bool = False


class Engine(ABC):
    """Serves members that can share work."""

    def __init__(self, members: list[Member], classes: Array) -> None:
        self._estimators = [member.estimator for member in members]
        self._view, self._classes = members[0].view, classes

    @staticmethod
    @abstractmethod
    def serves(member: Member, features: Features) -> bool:
        """Tell whether this kind of engine can fit a member to these rows."""

    @staticmethod
    def shared_work(member: Member) -> Hashable:
        """Return what members must have in common to share an engine, or None if each needs one."""
        return None

    @property
    def weighs_rows(self) -> bool:
        """Whether its members can use a sample's weights."""
        return True

    @abstractmethod
    def fit(self, features: Features, samples: list[Sample]) -> None:
        """Fit each member to its sample of the rows, which holds every class."""

    @abstractmethod
    def reader(self, features: Features) -> Reader:
        """Return a reader of these rows."""

    @abstractmethod
    def estimators(self) -> list[Any]:
        """Return the members as fitted scikit-learn classifiers."""


def carried_over(before: Ints, after: Ints) -> tuple[Ints, Ints]:
    """Return the positions, in each of two sets of distinct rows, of the rows that both hold."""
    places = np.full(max(before.max(initial=0), after.max(initial=0)) + 1, -1)
    places[before] = np.arange(len(before))
    new = np.flatnonzero(places[after] >= 0)
    return places[after[new]], new
