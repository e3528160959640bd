"""A table written out again, with some cells filled and some columns added."""

import csv
import datetime
import io
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from ssl_mcs.errors import InputError, unknown
from ssl_mcs.files import write_atomically
from ssl_mcs.tables.cells import defuse, tidy
from ssl_mcs.tables.formats import PARQUET, WORKBOOK
from ssl_mcs.tables.table import Table
from ssl_mcs.tables.workbooks import open_workbook, save_workbook

_TEXT = (".csv", ".tsv", ".txt")
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CHARACTERS = 1_048_576, 16_384, 32_767


class Edits(NamedTuple):
    """New cells for the target column, by line of the grid, and new columns, by row of data."""

    target: str
    filled: dict[int, Any]
    added: dict[str, list[Any]]


def check_destination(path: Path) -> None:
    """Refuse a path that no table can be written to."""
    suffixes = (*_TEXT, WORKBOOK[0], *PARQUET)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: {unknown('file type', path.suffix, suffixes)}")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: must name a file in a folder that exists.")


def write_table(table: Table, edits: Edits, path: Path) -> None:
    """Write the edited table, in the format that the path's name gives."""
    suffix, stream = path.suffix.lower(), io.BytesIO()
    if suffix in WORKBOOK:
        original = None if table.grid.sheet is None else table.path
        stream.write(save_workbook(_workbook(table, edits), original))
    elif suffix in PARQUET:
        from pyarrow import parquet

        parquet.write_table(_arrow(table, edits), stream)
    else:
        stream.write(_text(table, edits, suffix))
    write_atomically(path, stream.getvalue())


def _changes(table: Table, edits: Edits) -> list[tuple[int, int, Any]]:
    """Return the line, place and value of every new cell."""
    target = list(table.columns).index(edits.target)
    changes = [(line, target, value) for line, value in edits.filled.items()]
    lines = [table.header, *table.lines.tolist()]
    for place, (name, values) in enumerate(edits.added.items(), len(table.columns)):
        changes += [(line, place, v) for line, v in zip(lines, [name, *values], strict=True)]
    return changes


def _rows(table: Table, edits: Edits) -> list[list[Any]]:
    rows = [list(row) for row in table.grid.rows]
    for line, place, value in _changes(table, edits):
        rows[line] += [None] * (place + 1 - len(rows[line]))
        rows[line][place] = value
    return rows


def _text(table: Table, edits: Edits, suffix: str) -> bytes:
    grid, delimiter = table.grid, table.grid.delimiter or ","
    if suffix != table.path.suffix.lower() and (suffix == ".tsv" or delimiter == "\t"):
        delimiter = "\t" if suffix == ".tsv" else ","
    has_points = (c.texts.str.fullmatch(r"-?\d+\.\d+").any() for c in table.columns.values())
    mark = "," if delimiter == ";" and not any(has_points) else "."

    def text(cell: Any) -> str:
        if isinstance(cell, float):
            return str(cell).replace(".", mark) if cell == cell else ""
        if isinstance(cell, datetime.datetime):
            return str(cell).removesuffix(" 00:00:00")
        return "" if cell is None else defuse(str(cell))

    stream = io.StringIO(newline="")
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\r\n")
    lines = []
    for row in _rows(table, edits):
        # Written with CRLF, a cell that holds either character is quoted.
        writer.writerow(map(text, row))
        lines.append(stream.getvalue()[:-2] + grid.newline)
        stream.seek(0)
        stream.truncate()
    # The input's own encoding gives its bytes back even where that encoding was guessed wrongly.
    return "".join(lines).encode(grid.encoding)


def _workbook(table: Table, edits: Edits) -> Any:
    import openpyxl
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(table.grid.rows) > _SHEET_ROWS or len(table.columns) + len(edits.added) > _SHEET_COLUMNS:
        raise InputError("The table is too large for a worksheet. Write CSV or Parquet.")
    if table.grid.sheet is None:
        workbook = openpyxl.Workbook()
        sheet, rows = workbook.active, enumerate(_rows(table, edits))
        changes = [(line, place, cell) for line, row in rows for place, cell in enumerate(row)]
    else:
        # Editing the original keeps its other sheets, formats and formulas.
        workbook = open_workbook(table.path, rich_text=True)
        sheet, changes = workbook[table.grid.sheet], _changes(table, edits)
    for line, place, value in changes:
        value = _for_sheet(value, from_text=table.grid.delimiter is not None)
        try:
            if isinstance(value, str) and len(value) > _SHEET_CHARACTERS:
                raise IllegalCharacterError
            cell = sheet.cell(line + 1, place + 1)
            cell.value = value
        except (IllegalCharacterError, AttributeError):
            raise InputError(
                f"A worksheet cannot take the cell in row {line + 1}, column {place + 1}: it is "
                "merged, too long or holds a control character. Write CSV or Parquet."
            ) from None
        if isinstance(value, str):
            cell.data_type = "s"
    return workbook


def _for_sheet(value: Any, *, from_text: bool) -> Any:
    """Return the number that a worksheet would show as the same text, or else a text or a time."""
    if isinstance(value, str):
        is_short_number = from_text and len(value) < 16 and _number(value) is not None
        return _number(value) if is_short_number else value or None
    if isinstance(value, int | Decimal) and len(str(value)) > 15:
        return str(value)
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    if isinstance(value, int | float | Decimal) or (is_time and not getattr(value, "tzinfo", None)):
        return value if value == value else None
    return None if value is None else str(value)


def _number(text: str) -> float | None:
    digits = text.removeprefix("-").replace(".", "", 1)
    return float(text) if digits.isdecimal() and tidy(float(text)) == text else None


def _arrow(table: Table, edits: Edits) -> Any:
    import pyarrow

    arrow, rows = table.grid.arrow, _rows(table, edits)
    width, names = len(table.columns), [*table.columns, *edits.added]
    # Parquet has no place for titles or empty lines, but its own empty rows stay.
    rows = [rows[line] for line in table.lines] if arrow is None else rows[1:]

    def column(place: int, kind: Any = None) -> Any:
        cells = [row[place] if place < len(row) else None for row in rows]
        try:
            return pyarrow.array(cells, kind)
        except (pyarrow.ArrowException, OverflowError):  # a worksheet's column may mix types
            return pyarrow.array([None if cell is None else str(cell) for cell in cells])

    if arrow is None:
        return pyarrow.table([column(place) for place in range(len(names))], names=names)
    target = names.index(edits.target)
    field = arrow.field(target)
    arrow = arrow.set_column(target, field, column(target, field.type))
    for place in range(width, len(names)):
        arrow = arrow.append_column(names[place], column(place))
    return arrow
