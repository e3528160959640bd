"""A column once it has been read: its kind, and its values as numbers."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.errors import InputError, listing

WORDS = ("categorical", "text")
"""The kinds whose values are positions in a list of levels."""


class Notation(NamedTuple):
    """How a column was written, so that a later one is read alike. "" is for what is unknown."""

    decimal: str = ""
    unit: str | None = None
    is_duration: bool = False
    minutes_first: bool = False
    date_order: str = ""
    is_given: bool = False
    """True if the user gave the kind."""


class Strays(NamedTuple):
    """The cells that do not fit their column's kind, and so count as gaps."""

    n_cells: int
    first: str
    """The first one's value and row."""


class Feature(NamedTuple):
    """A column as numbers, with NaN for a gap.

    A date is a count of days, and a duration a count of hours. A category or a text is a position
    in `levels`. A vector is a row of `values`. A column that is left out has no values, and its
    kind is the reason.
    """

    name: str
    kind: str
    values: Floats | None = None
    levels: tuple[str, ...] = ()
    notation: Notation = Notation()
    strays: Strays | None = None

    @property
    def is_used(self) -> bool:
        """False for a column that is left out."""
        return self.values is not None

    @property
    def numbers(self) -> Floats:
        """The values of a column that is used."""
        assert self.values is not None
        return self.values

    @property
    def is_gap(self) -> Array:
        """Which rows have no value."""
        is_gap: Array = np.isnan(self.numbers)
        return np.asarray(is_gap.all(axis=1)) if is_gap.ndim == 2 else is_gap

    @property
    def positions(self) -> Ints:
        """Each row's position in `levels`, with a gap after the last of them."""
        return np.nan_to_num(self.numbers, nan=len(self.levels)).astype(np.intp)

    def take(self, rows: Array) -> Self:
        """Return the feature for some of its rows."""
        if not self.is_used:
            return self
        return self._replace(values=self.numbers[rows])

    def followed_by(self, later: Feature) -> Self:
        """Return these rows, and then those of a later table's column that was read alike."""
        if self.kind not in WORDS:
            return self._replace(values=np.concatenate([self.numbers, later.numbers]))
        places, levels = pd.factorize(np.array([*self.levels, *later.levels], object))
        later_places = np.append(places[len(self.levels) :], np.nan)
        values = np.concatenate([self.numbers, later_places[later.positions]])
        return self._replace(values=values, levels=tuple(levels))


def refuse_if_none_is_used(features: Sequence[Feature]) -> None:
    """Refuse a table of which every column is left out."""
    if not any(feature.is_used for feature in features):
        reasons = listing(f"{feature.name} ({feature.kind})" for feature in features)
        raise InputError(f"there is no column to learn from. Left out: {reasons}.")
