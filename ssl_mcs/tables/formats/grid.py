"""What every format is read into, and the changes that every format can take."""

from dataclasses import dataclass, field
from typing import Any

from ssl_mcs.tables.cells import tidy

HEADER_WITHIN = 100
"""The header is among this many first rows."""

Changes = dict[int, dict[int, Any]]
"""New values by line and place, both counted from 0. None empties a cell."""


@dataclass
class Grid:
    """Every row of a source, untouched. Each format adds what it needs to write a copy."""

    rows: list[list[Any]]
    delimiter: str | None = None
    encoding: str = "utf-8"
    header: int | None = None
    """The line of the column names, if the format fixes it."""
    blank_label: str = ""
    """The format's own mark for a row without a label."""
    kinds: dict[int, str] = field(default_factory=dict)
    """The kind of column that the format declares, by place."""
    indexes: set[int] = field(default_factory=set)
    """The places of the columns that store a data frame's index."""
    uncomputed: dict[int, int] = field(default_factory=dict)
    """By place, the first line of a formula that has no stored value."""

    def cell(self, line: int, place: int) -> Any:
        """Return a cell, or None beyond the end of its row."""
        row = self.rows[line]
        return row[place] if place < len(row) else None

    def changed(self, changes: Changes) -> list[list[Any]]:
        """Return the rows with these changes made."""
        rows = list(self.rows)
        for line, cells in changes.items():
            row = rows[line] = rows[line] + [None] * (max(cells) + 1 - len(rows[line]))
            for place, value in cells.items():
                row[place] = value
        return rows


def holds(row: list[Any], name: str) -> bool:
    """Tell whether a cell of the row is this name, whatever its case and spacing."""
    return tidy(name).casefold() in (tidy(cell).casefold() for cell in row)
