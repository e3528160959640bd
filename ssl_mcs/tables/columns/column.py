"""A column of a table, with its cells in the types that its source gave them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.errors import shorten
from ssl_mcs.tables.cells import GAP_WORDS, tidy
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.strings import Texts

# Only a text with stray spaces, or with more than printable ASCII, can need tidying.
_UNTIDY = r"^ | $|  |[^ -~]"


class Distinct(NamedTuple):
    """A column's distinct values, as tidied texts. A missing value is the empty text."""

    texts: Texts
    counts: Ints
    numbers: Floats
    """The value of each that the source holds as a number, and NaN for the others."""

    @property
    def is_filled(self) -> Array:
        """Which are not a gap, or a word for one."""
        return ~strings.is_among(self.texts, GAP_WORDS)

    def take(self, places: Array) -> Self:
        """Return some of the values."""
        return type(self)(self.texts.take(places), self.counts[places], self.numbers[places])

    def sample(self, size: int) -> Self:
        """Return at most `size` of the filled values, whatever the order of the rows."""
        filled = self.take(np.flatnonzero(self.is_filled))
        if len(filled.texts) <= size:
            return filled
        order = compute.sort_indices(filled.texts).to_numpy()
        return filled.take(order[np.linspace(0, len(order) - 1, size).astype(np.intp)])


@dataclass(frozen=True, eq=False)
class Column:
    """The cells of a column, and the line of the source that each is on."""

    name: str
    cells: pd.Series
    lines: Ints
    is_words: bool = False
    """True if the source declares that these are no quantities, even if they are all digits."""

    @property
    def distinct(self) -> Distinct:
        """The distinct values, in the order in which the rows first hold them."""
        return self._factorized[0]

    @property
    def which(self) -> Ints:
        """For each row, which of the distinct values it holds."""
        return self._factorized[1]

    @cached_property
    def texts(self) -> Array:
        """The distinct texts, as Python's."""
        return np.asarray(self.distinct.texts, object)

    @property
    def row_texts(self) -> Array:
        """Each row's text."""
        return self.texts[self.which]

    def with_texts(self, texts: Array) -> Self:
        """Return the column with another text in each row."""
        return replace(self, cells=pd.Series(texts, dtype=object))

    def cite(self, is_meant: Array) -> str:
        """Point to the first cell that holds one of these distinct values."""
        return self.cite_row(int(np.argmax(is_meant[self.which])))

    def cite_row(self, row: int) -> str:
        """Point to the cell in a row."""
        return f"column {self.name!r} has {self.quote_row(row)}"

    def quote_row(self, row: int) -> str:
        """Quote the cell in a row, with the row's number in the source."""
        cell = self.cells.iloc[row]
        shown = tidy(cell) if _is_number(cell) else shorten(tidy(cell))
        return f"{shown} in row {self.lines[row] + 1}"

    @cached_property
    def _factorized(self) -> tuple[Distinct, Ints]:
        texts, numbers, which = _distinct_cells(self.cells)
        # Cells that differ only in their spacing or their type have become the same text.
        if numbers is None:
            return Distinct(texts, np.bincount(which), np.full(len(texts), np.nan)), which
        texts, merged = strings.factorize(texts)
        merged_numbers = np.full(len(texts), np.nan)
        np.fmax.at(merged_numbers, merged, numbers)
        which = merged[which]
        return Distinct(texts, np.bincount(which), merged_numbers), which


def as_cells(values: Sequence[Any] | Array) -> pd.Series:
    """Return a column's values, each in its own type. None is a gap."""
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object, copy=False)


def _distinct_cells(cells: pd.Series) -> tuple[Texts, Floats | None, Ints]:
    """Return the distinct cells as tidied texts and as numbers, and which each row holds.

    There are no numbers if the cells were tidy texts already.
    """
    if (texts := _as_texts(cells)) is not None:
        texts, which = strings.factorize(texts)
        if not strings.contains(texts, _UNTIDY).any():
            return texts, None, which
        values = texts.to_pylist()
    else:
        values, which = _distinct_objects(cells)
    texts = strings.as_texts([tidy(value) for value in values])
    numbers = np.array([_as_number(value) for value in values])
    return texts, numbers, which


def _as_texts(cells: pd.Series) -> Texts | None:
    """Return the cells if all are texts or missing."""
    if cells.dtype != object and not isinstance(cells.dtype, pd.StringDtype):
        return None
    try:
        return strings.as_texts(cells)
    except pa.ArrowException, UnicodeEncodeError:
        return None


def _distinct_objects(cells: pd.Series) -> tuple[list[Any], Ints]:
    try:
        which, distinct = pd.factorize(cells, use_na_sentinel=False)
    except TypeError, NotImplementedError:  # lists and structures have no hash
        which, distinct = np.arange(len(cells)), cells
    values = list(distinct.tolist())
    for place in np.flatnonzero(pd.isna(distinct)):
        values[place] = None
    return values, which


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Real | Decimal) and not isinstance(cell, bool | np.timedelta64)


def _as_number(cell: Any) -> float:
    if isinstance(cell, str) or not _is_number(cell):
        return np.nan
    return float(str(cell))  # an integer that is too large gives infinity this way, and no error
