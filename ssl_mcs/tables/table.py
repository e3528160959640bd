"""The table within a file: its header and its rows, apart from titles and empty rows."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs import limits
from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.formats import HEADER_WITHIN, Grid, holds, read_grid
from ssl_mcs.tables.options import TableOptions

_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean)\W*", re.IGNORECASE)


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

    def cite(self, is_meant: Array) -> str:
        """Point to the first cell that holds one of these distinct texts."""
        row = int(np.argmax(np.asarray(is_meant)[self.which]))
        value = shorten(self.texts[self.which[row]])
        return f"column {self.name!r} has {value} in row {self.lines[row] + 1}"


@dataclass
class Table:
    """A grid, with the positions in it of the header and of the rows of data."""

    path: Path
    grid: Grid
    header: int
    lines: Ints
    columns: dict[str, Column]

    def find(self, name: str) -> str:
        """Return the column of this name, or else the only one that differs in case."""
        if tidy(name) in self.columns:
            return tidy(name)
        matches = [column for column in self.columns if holds([column], name)]
        if len(matches) != 1:
            raise InputError(unknown("column", name, self.columns))
        return matches[0]


def read_table(path: Path, options: TableOptions) -> Table:
    """Read the table whose header names the target."""
    grid = read_grid(path, options)
    header = _find_header(grid.rows[:HEADER_WITHIN], options.target)
    titles = [tidy(cell) for cell in grid.rows[header]]
    lines = _lines_of_data(grid.rows, header)
    if not len(lines):
        raise InputError("has a header but no rows.")
    if titles.count(tidy(options.target)) > 1:
        raise InputError(f"has more than one column {options.target!r}.")
    rows = [grid.rows[line] for line in lines]
    width = max(len(titles), *map(len, rows))
    limits.enforce(width, limits.TABLE_COLUMNS, "columns in a table")
    limits.enforce(width * len(rows), limits.TABLE_CELLS, "cells in a table")
    _refuse_stray_rows(rows, lines, titles, options.target)
    columns: dict[str, Column] = {}
    cells_by_column = zip_longest(*rows, fillvalue="")
    for place, title in enumerate(titles):
        name = title or f"column {place + 1}"
        while name in columns:
            name += f" ({place + 1})"
        columns[name] = _column(name, next(cells_by_column, ("",) * len(rows)), lines)
    return Table(path, grid, header, lines, columns)


def _find_header(rows: list[list[Any]], target: str) -> int:
    widths = [sum(map(bool, map(tidy, row))) for row in rows]
    if not any(widths):
        raise InputError("is empty.")
    wide = [line for line, width in enumerate(widths) if 2 * width > max(widths)]
    for line in [*wide, *range(wide[0])]:
        if holds(rows[line], target) and (line <= wide[0] or not _is_data(rows, line, target)):
            return line
    raise InputError(unknown("target column", target, filter(None, map(tidy, rows[wide[0]]))))


def _is_data(rows: list[list[Any]], line: int, target: str) -> bool:
    """Tell a row in which the target is only a value, from a second line of headings."""
    has_number = any(re.fullmatch(r"[-+]?[\d.,]+", tidy(cell)) for cell in rows[line])
    return has_number or any(holds(row, target) for row in rows[line + 1 :])


def _lines_of_data(rows: list[list[Any]], header: int) -> Ints:
    """Return the lines below the header, without empty ones, rules or notes at the foot."""
    lines = [line for line in range(header + 1, len(rows)) if any(map(tidy, rows[line]))]
    for end in (0, -1):
        if lines and _is_rule(rows[lines[end]], len(rows[header])):
            lines.pop(end)
    while lines and len(rows[header]) > 2 and not any(map(tidy, rows[lines[-1]][1:])):
        if not re.search(r"[^\W\d].*[ :]", tidy(rows[lines[-1]][0])):
            break
        lines.pop()
    return np.array(lines, np.intp)


def _is_rule(row: list[Any], width: int) -> bool:
    """Tell a mostly empty row of dashes, or a code fence."""
    marks = list(filter(None, map(tidy, row)))
    return 2 * len(marks) <= width and not "".join(marks).strip("-–—=`")


def _refuse_stray_rows(rows: list[list[Any]], lines: Ints, titles: list[str], target: str) -> None:
    width, place = len(titles), [holds([title], target) for title in titles].index(True)
    labels = {tidy(row[place]) for row in rows if len(row) > place} - {""}
    for line, row in zip(lines, rows, strict=True):
        is_long = len(row) > width and any(map(tidy, row[width:]))
        # Some programs drop a row's last, empty cells. But a label out of place is a lost cell.
        if is_long or (
            len(row) <= place and tidy(row[-1]) in labels and not tidy(row[-1])[-1].isdigit()
        ):
            raise InputError(
                f"row {line + 1} has {len(row)} cells, but the header has {width}. Give every "
                "column a name and a cell, and quote any value that holds the delimiter."
            )
        if titles[place] in labels and list(map(tidy, row[:width])) == titles:
            raise InputError(f"row {line + 1} repeats the header. Remove it.")
    first = next(filter(None, map(tidy, rows[-1])))
    if _TOTAL.fullmatch(first) and not any(holds(row, first) for row in rows[:-1]):
        raise InputError(f"row {lines[-1] + 1} is a row of totals ({first!r}). Remove it.")


def _column(name: str, cells: tuple[Any, ...], lines: Ints) -> Column:
    try:
        which, distinct = pd.factorize(np.fromiter(cells, object), use_na_sentinel=False)
    except TypeError:  # Parquet's lists and structures
        which, distinct = pd.factorize(np.fromiter(map(tidy, cells), object))
    merged, texts = pd.factorize(np.fromiter(map(tidy, distinct), object))
    is_typed = any(isinstance(cell, float | Decimal) and cell == cell for cell in distinct)
    return Column(name, pd.Series(texts, dtype="str"), merged[which], lines, is_typed)
