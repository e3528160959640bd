"""A column of a table, as the distinct texts that it holds."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import shorten
from ssl_mcs.tables.cells import tidy


class Column(NamedTuple):
    """A column's distinct tidied texts, and for each row, which it holds and where in the file."""

    name: str
    texts: pd.Series
    which: Ints
    lines: Ints
    is_typed: bool
    """True if the file holds its numbers as numbers, and not as text."""

    @property
    def counts(self) -> Ints:
        return np.bincount(self.which, minlength=len(self.texts))

    @property
    def cells(self) -> Array:
        """Each row's text."""
        return np.asarray(self.texts, object)[self.which]

    def cite(self, is_meant: Array) -> str:
        """Point to the first cell that holds one of these distinct texts."""
        row = int(np.argmax(np.asarray(is_meant)[self.which]))
        value = shorten(self.texts[self.which[row]])
        return f"column {self.name!r} has {value} in row {self.lines[row] + 1}"


def make_column(name: str, cells: Sequence[Any] | Array, lines: Ints) -> Column:
    """Gather the cells of the rows on these lines."""
    try:
        which, distinct = pd.factorize(np.fromiter(cells, object), use_na_sentinel=False)
    except TypeError:  # lists and structures
        which, distinct = pd.factorize(np.fromiter(map(tidy, cells), object))
    if _are_tidy(distinct):
        return Column(name, pd.Series(distinct, dtype="str"), which, lines, False)
    merged, texts = pd.factorize(np.fromiter(map(tidy, distinct), object))
    is_typed = any(isinstance(cell, float | Decimal) and cell == cell for cell in distinct)
    return Column(name, pd.Series(texts, dtype="str"), merged[which], lines, is_typed)


def _are_tidy(cells: Array) -> bool:
    """Tell at one stroke that a column, most likely of numbers, needs no tidying."""
    if pd.api.types.infer_dtype(cells, skipna=False) != "string":
        return False
    joined = "".join(cells)
    return joined.isascii() and joined.isprintable() and " " not in joined
