"""Text files and worksheets: rows of cells, among which the table has to be found."""

from collections import defaultdict
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.tables.columns.column import as_cells
from ssl_mcs.tables.formats.contents import Contents, Edit, enforce_size
from ssl_mcs.tables.formats.layout import Layout

Changes = dict[int, dict[int, Any]]
"""New values by line and place, both counted from 0. None empties a cell."""


class Grid(Contents):
    """Every row of a source, untouched, and where the table lies in them."""

    def __init__(self, rows: list[list[Any]], layout: Layout) -> None:
        self.rows = rows
        self.header = layout.header
        self.has_header = layout.header >= 0
        body = [rows[line] for line in layout.lines]
        enforce_size(len(body), len(layout.titles))
        columns = [as_cells(cells) for cells in _transposed(body, len(layout.titles))]
        super().__init__(layout.titles, columns, np.array(layout.lines, np.intp))
        self.passed_over = layout.passed_over

    def changes(self, edits: list[Edit]) -> Changes:
        """Return the edits by line, with the headings of the columns that they add."""
        lines = self.lines.tolist()
        changes: Changes = defaultdict(dict)
        for name, place, cells, _ in edits:
            if self.has_header and place >= len(self.names):
                changes[self.header][place] = name
            for row, cell in cells.items():
                changes[lines[row]][place] = cell
        return changes

    def edited_rows(self, edits: list[Edit]) -> list[list[Any]]:
        rows = list(self.rows)
        for line, cells in self.changes(edits).items():
            n_lacking = max(cells) + 1 - len(rows[line])
            rows[line] = rows[line] + [None] * n_lacking
            for place, cell in cells.items():
                rows[line][place] = cell
        return rows

    def edited_frame(self, edits: list[Edit], *, with_notes: bool = False) -> pd.DataFrame:
        rows = self.edited_rows(edits)
        names = self.edited_names(edits)
        lines = self._lines_with_notes() if with_notes else self.lines.tolist()
        columns = _transposed([rows[line] for line in lines], len(names))
        frame = pd.DataFrame(dict(zip(names, map(as_cells, columns), strict=True)))
        # Inferred, whole numbers with a gap among them would become fractions.
        return frame if with_notes else frame.infer_objects()

    def notes(self) -> dict[int, str]:
        lines = enumerate(self._lines_with_notes())
        return {row: self.passed_over[line] for row, line in lines if line in self.passed_over}

    def title_rows(self) -> list[list[Any]]:
        return [self.rows[line] for line in self.passed_over if line < self.header]

    def _lines_with_notes(self) -> list[int]:
        notes = [line for line in self.passed_over if line > self.header]
        return sorted([*self.lines.tolist(), *notes])


def _transposed(rows: list[list[Any]], width: int) -> list[tuple[Any, ...]]:
    """Return the first columns of some rows, with None beyond the end of a short row."""
    columns = list(zip_longest(*rows))[:width]
    return columns + [(None,) * len(rows)] * (width - len(columns))
