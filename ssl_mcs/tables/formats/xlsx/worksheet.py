"""The table in a workbook, and a copy of the workbook that differs only in some of its cells."""

import io
from itertools import islice
from typing import Any

import openpyxl

from ssl_mcs import limits
from ssl_mcs.arrays import Ints
from ssl_mcs.errors import InputError, listing, unknown
from ssl_mcs.tables.cells import has_name
from ssl_mcs.tables.formats.contents import Copy, Edit
from ssl_mcs.tables.formats.grid import Changes, Grid
from ssl_mcs.tables.formats.headers import HEADER_WITHIN
from ssl_mcs.tables.formats.layout import find_layout
from ssl_mcs.tables.formats.suffixes import WORKBOOKS
from ssl_mcs.tables.formats.xlsx import prompts, widening
from ssl_mcs.tables.formats.xlsx.addresses import MOST_ROWS, Range, refuse_excess
from ssl_mcs.tables.formats.xlsx.editing import SheetEditor
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.formats.xlsx.storing import refuse_long_cell
from ssl_mcs.tables.formats.xlsx.values import Uncomputed, ValueReader
from ssl_mcs.tables.options import LAST_COLUMN, TableOptions


class Worksheet(Grid):
    """The sheet that the options name, or else the only one that has a `known` column."""

    def __init__(self, content: bytes, options: TableOptions, known: str) -> None:
        self._content = content
        package = Package(content)
        self._reader = ValueReader(package)
        self.sheet = _choose_sheet(package, self._reader, options, known)
        self._part = package.sheets()[self.sheet]
        self._tables = widening.excel_tables(package, self._part)
        rows = _read_rows(self._reader, self._part)
        totals = [line for line in widening.totals_rows(package, self._part) if line < len(rows)]
        super().__init__(rows, find_layout(rows, options, known, None, totals))
        for line in self.lines.tolist():
            for place, cell in enumerate(rows[line]):
                if isinstance(cell, Uncomputed):
                    self.uncomputed.setdefault(place, line)

    def can_copy_as(self, suffix: str) -> bool:
        return suffix in WORKBOOKS

    def check_copy(self, edits: list[Edit]) -> None:
        refuse_excess(len(self.rows), len(self.edited_names(edits)))
        for edit in edits:
            self._refuse_array_formulas(edit)
        self._table_to_widen(edits)

    def copy(self, edits: list[Edit]) -> Copy:
        package = Package(self._content)
        changes = self.changes(edits)
        last_place = max(edit.place for edit in edits)
        if table := self._table_to_widen(edits):
            names = self.edited_names(edits)
            taken_in = range(self._tables[table].right + 1, last_place + 1)
            widening.widen_table(package, table, [names[place] for place in taken_in])
            # Every column of an Excel table needs its name as its heading.
            if self._tables[table].top == self.header:
                changes[self.header] |= {place: names[place] for place in taken_in}
        editor = SheetEditor(package, changes, self.header, self._reader.time_styles)
        editor.edit(self._part, self._lines_to_show(package, edits))
        if any(edit.prompt for edit in edits):
            prompts.clear_filters(package, self._part)
        prompts.offer_choices(package, self._part, edits, self.lines)
        widening.widen_filter(package, self._part, self.header, last_place)
        widening.show_columns(package.edit(self._part), len(self.names), last_place)
        return Copy(package.save())

    def _lines_to_show(self, package: Package, edits: list[Edit]) -> set[int]:
        """Return the rows that are asked about and, if a filter is to be cleared, all others."""
        asked = [row for edit in edits if edit.prompt for row in edit.prompt.rows]
        if asked and (self._reader.is_filtered or prompts.has_filtered_table(package, self._part)):
            return set(self.lines.tolist())
        return set(self.lines[asked].tolist())

    def _refuse_array_formulas(self, edit: Edit) -> None:
        for block in self._reader.array_formulas:
            is_one_cell = (block.left, block.top) == (block.right, block.bottom)
            if is_one_cell or not block.left <= edit.place <= block.right:
                continue
            if any(block.top <= self.lines[row] <= block.bottom for row in edit.cells):
                raise InputError(
                    f"One formula fills {block}, where labels must go. Paste its results as "
                    "values, or write CSV or Parquet."
                )

    def _table_to_widen(self, edits: list[Edit]) -> str | None:
        """Return the part of the Excel table that holds the data, if some edits are beyond it."""
        places = [edit.place for edit in edits]
        first_row = Range(0, int(self.lines[0]), min(places), int(self.lines[0]))
        holders = [part for part, block in self._tables.items() if block.overlaps(first_row)]
        part = max(holders, key=lambda part: self._tables[part].right, default=None)
        if part is None or self._tables[part].right >= max(places):
            return None
        block = self._tables[part]
        gained = block._replace(left=block.right + 1, right=max(places))
        obstacles = [*self._tables.values(), *self._reader.merged, *self._reader.array_formulas]
        for obstacle in filter(gained.overlaps, obstacles):
            raise InputError(
                f"The added columns cannot join the Excel table {block}, since another table, "
                f"merged cells or an array formula lie beside it, in {obstacle}. Move that to "
                "another sheet, or write CSV or Parquet."
            )
        return part


def check_new_workbook(rows: list[list[Any]]) -> None:
    """Refuse rows that no worksheet can hold."""
    refuse_excess(len(rows), max(map(len, rows)))
    for line, row in enumerate(rows):
        for place, cell in enumerate(row):
            refuse_long_cell(cell, line, place)


def new_workbook(rows: list[list[Any]], edits: list[Edit], data_lines: Ints) -> Copy:
    """Return a workbook of these rows, in which the edits have been made already."""
    check_new_workbook(rows)
    empty = io.BytesIO()
    openpyxl.Workbook().save(empty)
    package = Package(empty.getvalue())
    [part] = package.sheets().values()
    changes: Changes = {}
    for line, row in enumerate(rows):
        if filled := {place: cell for place, cell in enumerate(row) if cell is not None}:
            changes[line] = filled
    SheetEditor(package, changes, -1, {}).edit(part)
    prompts.offer_choices(package, part, edits, data_lines)
    return Copy(package.save())


def _choose_sheet(package: Package, reader: ValueReader, options: TableOptions, known: str) -> str:
    parts = package.sheets()
    if options.sheet is not None:
        if options.sheet not in parts:
            raise InputError(unknown("sheet", options.sheet, parts))
        return options.sheet
    candidates = []
    for name, part in parts.items():
        if name == prompts.CHOICES_SHEET:
            continue
        head = (row for _, row in islice(reader.rows(part), HEADER_WITHIN))
        if any(has_name(row, known) or not options.header or known == LAST_COLUMN for row in head):
            candidates.append(name)
    if len(candidates) > 1:
        raise InputError(
            f"several sheets have a column {known!r}: {listing(candidates)}. "
            "Choose one with the sheet option."
        )
    return candidates[0] if candidates else next(iter(parts))


def _read_rows(reader: ValueReader, part: str) -> list[list[Any]]:
    rows: list[list[Any]] = []
    n_cells = 0
    for line, row in reader.rows(part):
        n_cells += len(row)
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        limits.enforce(line + 1, MOST_ROWS, "rows in a worksheet")
        rows += [[] for _ in range(line + 1 - len(rows))]
        rows[line] = row
    for block in reader.merged:
        n_cells += _spread(rows, block)
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
    return rows


def _spread(rows: list[list[Any]], block: Range) -> int:
    """Give each row of a merged range its value, and return how many cells that adds.

    Across columns, the value would be a title's copies.
    """
    if block.top >= len(rows) or block.left >= len(rows[block.top]):
        return 0
    value = rows[block.top][block.left]
    if value is None:
        return 0
    below = list(filter(None, rows[block.top + 1 : block.bottom + 1]))
    n_added = len(below) * (block.left + 1)
    limits.enforce(n_added, limits.TABLE_CELLS, "cells in a table")
    for row in below:
        row += [None] * (block.left + 1 - len(row))
        row[block.left] = value
    return n_added
