"""The table within a file or a data frame: its rows of data, and the columns that may be used."""

from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from ssl_mcs import limits
from ssl_mcs.arrays import Ints
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.columns.column import Column, make_column
from ssl_mcs.tables.earlier import Earlier, find_added, read_earlier
from ssl_mcs.tables.formats.grid import Grid, holds
from ssl_mcs.tables.formats.layout import find_layout
from ssl_mcs.tables.formats.opening import frame_grid, read_grid
from ssl_mcs.tables.options import TableOptions

__all__ = ["Column", "Table", "read_table"]


@dataclass
class Table:
    """A grid, with the positions in it of the header (-1 for none) and of the rows of data."""

    path: Path | None
    grid: Grid
    header: int
    lines: Ints
    passed_over: dict[int, str]
    """By line, why a row is not data."""
    places: dict[str, int]
    """The position of every column, whether or not it is set aside."""
    columns: dict[str, Column]
    """The target, with earlier predictions blank again, and the columns that may be features."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """By name, why a column is not data."""
    earlier: Earlier | None = None

    @property
    def kinds(self) -> dict[str, str]:
        """The kinds of column that the source itself declares."""
        declared = self.grid.kinds
        return {name: declared[place] for name, place in self.places.items() if place in declared}

    def find(self, name: str, kind: str = "column") -> str:
        """Return the column of this name, or else the only one that differs in case."""
        if tidy(name) in self.columns:
            return tidy(name)
        matches = [column for column in self.columns if holds([column], name)]
        if len(matches) != 1:
            raise InputError(unknown(kind, name, self.columns))
        return matches[0]


def read_table(
    source: Path | pd.DataFrame, options: TableOptions, known: str | None = None
) -> Table:
    """Read the table whose header names the target.

    Given a column that it is `known` to have, the table may lack the target, which is then blank.
    """
    sought = options.model_copy(update={"target": known}) if known and options.header else options
    path = source if isinstance(source, Path) else None
    grid = read_grid(path, sought) if path else frame_grid(source)
    header, titles, lines, passed_over = find_layout(grid, options, sought.target)
    if not lines:
        raise InputError("has a header but no rows.")
    if titles.count(tidy(options.target)) > 1:
        raise InputError(f"has more than one column {options.target!r}.")
    table = _gather(grid, header, titles, lines, passed_over, path)
    if known and not holds(titles, options.target):
        name = tidy(options.target)
        table.columns[name] = make_column(name, [""] * len(lines), table.lines)
    target = table.find(options.target, "target column")
    if table.places.get(target) in grid.uncomputed:
        raise InputError(
            f"column {target!r} has a formula with no stored value in row "
            f"{grid.uncomputed[table.places[target]] + 1}. Open and save it in a spreadsheet."
        )
    added = find_added(table.columns, target, has_header=header >= 0)
    table.earlier = read_earlier(table.columns, target, added)
    labels = table.columns[target].cells
    is_blank = labels == grid.blank_label
    if table.earlier:
        is_blank |= table.earlier.is_predicted
    table.columns[target] = make_column(target, np.where(is_blank, "", labels), table.lines)
    for name, place in list(table.places.items()):
        if any(name in roles.values() for roles in added):
            table.set_aside[name] = "added by an earlier run"
        elif place in grid.uncomputed and grid.uncomputed[place] in table.lines:
            table.set_aside[name] = "formulas with no stored value"
        elif place in grid.indexes and not holds([target, *options.columns], name):
            table.set_aside[name] = "a data frame's index"
    # One that the user ignores anyway stays, so that its name is known.
    table.set_aside = {n: why for n, why in table.set_aside.items() if not holds(options.ignore, n)}
    table.columns = {n: c for n, c in table.columns.items() if n not in table.set_aside}
    return table


def _gather(
    grid: Grid,
    header: int,
    titles: list[str],
    lines: list[int],
    passed_over: dict[int, str],
    path: Path | None,
) -> Table:
    rows = [grid.rows[line] for line in lines]
    width = max([len(titles), *map(len, rows)])
    limits.enforce(width, limits.TABLE_COLUMNS, "columns in a table")
    limits.enforce(width * len(rows), limits.TABLE_CELLS, "cells in a table")
    table = Table(path, grid, header, np.array(lines, np.intp), passed_over, {}, {})
    cells_by_column = zip_longest(*rows, fillvalue="")
    for place, title in enumerate(titles):
        name = title or f"column {place + 1}"
        while name in table.columns:
            name += f" ({place + 1})"
        table.places[name] = place
        cells = next(cells_by_column, ("",) * len(rows))
        table.columns[name] = make_column(name, cells, table.lines)
    return table
