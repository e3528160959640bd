"""A worksheet's values, read straight from its XML."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from ssl_mcs import limits
from ssl_mcs.errors import InputError, listing, unknown
from ssl_mcs.tables.formats.grid import HEADER_WITHIN, Grid, holds
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.options import TableOptions

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_ESCAPE = re.compile("_x((?!D[89A-F])[0-9A-F]{4})_", re.IGNORECASE)


@dataclass
class SheetGrid(Grid):
    """One sheet of a workbook, with the whole file's content."""

    content: bytes = b""
    sheet: str = ""


class _Uncomputed(str):
    """The text of a formula that has no stored value."""


def sheet_parts(package: Package) -> dict[str, str]:
    """Return the part of each worksheet, by its name."""
    parts = package.related(package.workbook, "worksheet")
    return {
        sheet.get("name"): parts[key]
        for sheet in package.read(package.workbook).iterfind("{*}sheets/{*}sheet")
        for attribute, key in sheet.items()
        if attribute.endswith("}id") and key in parts
    }


def numbered_rows(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Yield each row element with its line. One without a number follows the last."""
    line = -1
    for row in rows:
        line = int(row.get("r", line + 2)) - 1
        yield line, row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    """Yield each cell element with its place. One without an address follows the last."""
    place = -1
    for cell in row.iterchildren("{*}c"):
        address = cell.get("r")
        place = column_index_from_string(address.rstrip("0123456789")) - 1 if address else place + 1
        yield place, cell


def read_workbook(content: bytes, options: TableOptions) -> SheetGrid:
    """Read the sheet that the options name, or else the only one that has the target."""
    reader = _Reader(Package(content))
    parts = sheet_parts(reader.package)
    if options.sheet is not None and options.sheet not in parts:
        raise InputError(unknown("sheet", options.sheet, parts))
    names = [options.sheet] if options.sheet is not None else [
        name
        for name, part in parts.items()
        if any(
            holds(row, options.target) or not options.header
            for _, row in islice(reader.rows(part, []), HEADER_WITHIN)
        )
    ]  # fmt: skip
    if len(names) > 1:
        raise InputError(
            f"several sheets have a column {options.target!r}: {listing(names)}. "
            "Choose one with the sheet option."
        )
    grid = SheetGrid([], content=content, sheet=(names or list(parts))[0])
    merged: list[str] = []
    n_cells = 0
    for line, row in reader.rows(parts[grid.sheet], merged):
        n_cells += len(row)
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        limits.enforce(line + 1, MOST_ROWS, "rows in a worksheet")
        grid.rows += [[] for _ in range(line + 1 - len(grid.rows))]
        grid.rows[line] = row
        for place, cell in enumerate(row):
            if isinstance(cell, _Uncomputed):
                grid.uncomputed.setdefault(place, line)
                row[place] = str(cell)
    _spread(grid, merged, n_cells)
    return grid


def _spread(grid: Grid, merged: list[str], n_cells: int) -> None:
    """Give each row of a merged range its value. Across columns, it would be a title's copies."""
    for reference in merged:
        left, top, _, bottom = range_boundaries(reference)
        if top <= len(grid.rows) and (value := grid.cell(top - 1, left - 1)) is not None:
            n_cells += left * (min(bottom, len(grid.rows)) - top)
            limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
            for row in filter(None, grid.rows[top:bottom]):
                row += [None] * (left - len(row))
                row[left - 1] = value


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._strings = [
            _text(item)
            for part in package.related(package.workbook, "sharedStrings").values()
            for item in package.stream(part, "si")
        ]
        properties = package.read(package.workbook).find("{*}workbookPr")
        is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self._time_formats: dict[str, str] = {}
        for part in package.related(package.workbook, "styles").values():
            styles = package.read(part)
            own = styles.iterfind("{*}numFmts/{*}numFmt")
            codes = BUILTIN_FORMATS | {int(f.get("numFmtId")): f.get("formatCode") for f in own}
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                if is_date_format(code := codes.get(int(style.get("numFmtId", 0)))):
                    self._time_formats[str(number)] = code

    def rows(self, part: str, merged: list[str]) -> Iterator[tuple[int, list[Any]]]:
        """Yield the rows that hold values, and add the merged ranges to `merged`."""

        def row_elements() -> Iterator[Any]:
            for element in self.package.stream(part, "row", "mergeCell"):
                if element.tag.endswith("row"):
                    yield element
                else:
                    merged.append(element.get("ref"))

        for line, element in numbered_rows(row_elements()):
            values = {place: self._value(cell) for place, cell in numbered_cells(element)}
            if filled := [place for place, value in values.items() if value is not None]:
                yield line, [values.get(place) for place in range(max(filled) + 1)]

    def _value(self, cell: Any) -> Any:
        kind, stored, formula = cell.get("t", "n"), None, None
        for child in cell:
            if child.tag[-2:] == "}v":
                stored = child.text or ""
            elif child.tag[-2:] == "}f":
                formula = child.text or ""
            elif child.tag[-3:] == "}is":
                return _text(child) or None
        if not stored:
            is_computed = formula is None or (stored is not None and kind == "str")
            return None if is_computed else _Uncomputed(f"={formula}")
        match kind:
            case "s":
                return self._strings[int(stored)] or None
            case "b":
                return stored in ("1", "true")
            case "d":
                return from_ISO8601(stored)
            case "n":
                number = int(stored) if stored.lstrip("-").isdecimal() else float(stored)
                if code := self._time_formats.get(cell.get("s", "0")):
                    with suppress(OverflowError, ValueError):  # no date is that large
                        return from_excel(number, self._epoch, is_timedelta_format(code))
                return number
        return _unescape(stored)


def _text(item: Any) -> str:
    """Join a string's runs, without its phonetic guide."""
    runs = (run for run in item.iter("{*}t") if not run.getparent().tag.endswith("rPh"))
    return _unescape("".join(run.text or "" for run in runs))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
