"""Columns with a list of numbers in each cell, such as embeddings."""

from typing import Any

import numpy as np
import pandas as pd
from pyarrow import compute

from ssl_mcs import limits
from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.errors import InputError
from ssl_mcs.tables.cells import SEQUENCES
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.strings import Texts

_ENTRY = (
    r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:nan|null|none|-?inf(?:inity)?))"
)
# JSON, Python and PostgreSQL put commas between the entries, and NumPy prints only spaces.
_BETWEEN = r"[][(){}, ]+"
_ENTRIES = rf"[][ ]*{_ENTRY}(?:{_BETWEEN}{_ENTRY})*[][ ]*"
# Brackets that differ, as in (0, 10], are an interval's.
_VECTOR = rf"\[{_ENTRIES}\]|\({_ENTRIES}\)|\{{{_ENTRIES}\}}"
_ABRIDGED = rf"\[ ?(?:{_ENTRY}{_BETWEEN})+\.\.\.(?:{_BETWEEN}{_ENTRY})+ ?\]"


class Lists:
    """The lists of numbers in a column, end to end. A row that has none has the length 0."""

    def __init__(self, column: Column) -> None:
        self._column = column
        typed = _typed_lists(column.cells)
        self._entries, self._lengths = typed or _written_lists(column)
        limits.enforce(len(self._entries), limits.TABLE_CELLS, "entries of vectors in a column")

    @property
    def are_codes(self) -> bool:
        """True for lists of whole numbers that differ in length, such as a row's tags."""
        n_lengths = len(np.unique(self._lengths[self._lengths > 0]))
        return n_lengths > 1 and bool((self._entries % 1 == 0).all())

    def stacked(self, width: int | None) -> Floats:
        """Return a vector for each row, or NaN. Unless it is given, the width is the usual one."""
        has_list = self._lengths > 0
        if width is None:
            width = int(np.bincount(self._lengths[has_list], minlength=2)[1:].argmax()) + 1
        if (is_odd := has_list & (self._lengths != width)).any():
            row = int(is_odd.argmax())
            raise InputError(
                f"{self._column.cite_row(row)}, with {self._lengths[row]} entries, but the "
                f"vectors have {width}. Mend that cell, or ignore the column."
            )
        vectors = np.full((len(has_list), width), np.nan)
        vectors[has_list] = self._entries.reshape(-1, width)
        return vectors


def holds_lists(cells: pd.Series) -> bool:
    """Tell whether every filled cell is a list or an array of numbers, and not a text of one."""
    return _typed_lists(cells) is not None


def look_like_vectors(texts: Texts) -> Array:
    """Tell the texts that are numbers in brackets."""
    return strings.matches(texts, f"{_VECTOR}|{_ABRIDGED}")


def _typed_lists(cells: pd.Series) -> tuple[Floats, Ints] | None:
    if cells.dtype.kind != "O" or isinstance(cells.dtype, pd.StringDtype | pd.CategoricalDtype):
        return None
    is_filled = cells.notna().to_numpy()
    lists = []
    for cell in cells[is_filled]:
        if (entries := _entries(cell)) is None:
            return None
        lists.append(entries)
    lengths = np.zeros(len(cells), np.intp)
    lengths[is_filled] = list(map(len, lists))
    if not lengths.any():
        return None
    return np.concatenate(lists, dtype=float), lengths


def _entries(cell: Any) -> Array | None:
    """Return the numbers in a list, or in an array of any shape. Other cells give None."""
    if isinstance(cell, np.ndarray) and cell.dtype.kind in "biuf":
        return cell.ravel()
    if not isinstance(cell, SEQUENCES) or any(isinstance(entry, str) for entry in cell):
        return None
    try:
        return np.array(list(cell), float).ravel()
    except TypeError, ValueError, OverflowError:
        return None


def _written_lists(column: Column) -> tuple[Floats, Ints]:
    texts = column.distinct.texts
    if (is_abridged := strings.matches(texts, _ABRIDGED)).any():
        raise InputError(
            f"{column.cite(is_abridged)}, a vector that was cut short when it was printed. Save "
            "the vectors as lists, or the table as Parquet."
        )
    has_list = strings.matches(texts, _VECTOR)[column.which]
    written = texts.take(column.which[has_list])
    spaced = strings.replace(strings.replace(written, "(?i)null|none", "nan"), _BETWEEN, " ")
    lists = compute.split_pattern(compute.utf8_trim(spaced, " "), " ")
    lengths = np.zeros(len(has_list), np.intp)
    lengths[has_list] = lists.value_lengths()
    return strings.to_floats(lists.flatten()), lengths
