"""A copy of a workbook that differs only in some cells of one sheet."""

import datetime
import heapq
import io
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, range_boundaries

from ssl_mcs.errors import InputError
from ssl_mcs.tables.formats.grid import Changes
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.formats.xlsx.workbooks import (
    MOST_COLUMNS,
    MOST_ROWS,
    SheetGrid,
    numbered_cells,
    numbered_rows,
    sheet_parts,
)

_MOST_CHARACTERS, _MOST_DIGITS = 32_767, 15
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=[xX][0-9A-Fa-f]{4}_)")


def edit_workbook(grid: SheetGrid, changes: Changes, header: int, width: int) -> bytes:
    """Return the workbook with these changes to a table that had `width` columns."""
    package = Package(grid.content)
    part = sheet_parts(package)[grid.sheet]
    editor = _SheetEditor(changes, header, width)
    editor.edit(package, part)
    if names := [name for place, name in sorted(changes.get(header, {}).items()) if place >= width]:
        _widen_ranges(package, part, header, width, names)
    # A spreadsheet that keeps a chain of calculations trusts the values that it stored.
    if package.related(package.workbook, "calcChain"):
        for settings in package.edit(package.workbook).iterfind("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")
        if editor.has_replaced_formulas:
            package.remove(package.workbook, "calcChain")
    return package.save()


def new_workbook(rows: list[list[Any]]) -> bytes:
    """Return a workbook of these rows. Text stays text, and numbers keep all their digits."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    _refuse_excess(len(rows), max(map(len, rows)))
    changes: Changes = {}
    for line, row in enumerate(rows):
        for place, value in enumerate(row):
            is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
            # A worksheet knows no time zones, and no dates before 1900.
            if (
                is_time
                and not getattr(value, "tzinfo", None)
                and getattr(value, "year", 1e4) > 1900
            ):
                book.active.cell(line + 1, place + 1, value)  # this gives it a format
            elif value is not None:
                is_long = isinstance(value, int | Decimal) and len(str(value)) > _MOST_DIGITS
                changes.setdefault(line, {})[place] = str(value) if is_long else value
    book.save(stream)
    package = Package(stream.getvalue())
    [part] = sheet_parts(package).values()
    _SheetEditor(changes, -1, 0).edit(package, part)
    return package.save()


def _refuse_excess(n_rows: int, n_columns: int) -> None:
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS:
        raise InputError("The table is too large for a worksheet. Write CSV or Parquet.")


def _address(line: int, place: int) -> str:
    return f"{get_column_letter(place + 1)}{line + 1}"


class _SheetEditor:
    """Makes changes to a table whose header is on a given line, and has a given width."""

    def __init__(self, changes: Changes, header: int, width: int) -> None:
        self._changes, self._header, self._width = changes, header, width
        self._lines = sorted(changes)
        self._lost_masters: dict[str, Any] = {}
        self.has_replaced_formulas = False

    def edit(self, package: Package, part: str) -> None:
        last_line, last_place = self._lines[-1], max(map(max, self._changes.values()))
        _refuse_excess(last_line + 1, last_place + 1)
        self._prefix = package.read(package.workbook).tag.removesuffix("workbook")
        sheet = package.edit_children(part, "sheetData", "row", self._edit_rows)
        for dimension in sheet.iterfind("{*}dimension"):
            _, _, right, bottom = range_boundaries(dimension.get("ref"))
            corner = _address(max((bottom or 1) - 1, last_line), max((right or 1) - 1, last_place))
            dimension.set("ref", f"{dimension.get('ref').partition(':')[0]}:{corner}")
        # A merged range would hide the values that are written into it.
        for ranges in sheet.findall("{*}mergeCells"):
            ranges[:] = [merged for merged in ranges if not self._touches(merged.get("ref"))]
            ranges.set("count", str(len(ranges)))
            if not len(ranges):
                sheet.remove(ranges)

    def _edit_rows(self, rows: Iterator[Any]) -> Iterator[Any]:
        new = ((line, etree.Element(f"{self._prefix}row")) for line in self._lines)
        merged = heapq.merge(numbered_rows(rows), new, key=itemgetter(0))
        for line, candidates in groupby(merged, itemgetter(0)):
            _, row = next(candidates)  # the sheet's own row, if it has one
            row.set("r", str(line + 1))
            cells = dict(numbered_cells(row))
            if next(row.iter("{*}f"), None) is not None:
                self._release_formulas(line, cells)
            if line in self._changes:
                self._write_cells(line, row, cells)
            yield row

    def _release_formulas(self, line: int, cells: dict[int, Any]) -> None:
        """Let no formula depend on the text of one that is overwritten."""
        for place, cell in cells.items():
            for formula in cell.iterfind("{*}f"):
                kind, span, key = formula.get("t"), formula.get("ref", ""), formula.get("si")
                address = _address(line, place)
                if kind == "array" and len(set(span.split(":"))) > 1 and self._touches(span):
                    raise InputError(
                        f"One formula fills {span}, where labels must go. Paste its results as "
                        "values, or write CSV or Parquet."
                    )
                if place in self._changes.get(line, ()):
                    self.has_replaced_formulas = True
                    if kind == "shared" and formula.text:
                        self._lost_masters[key] = Translator(f"={formula.text}", address)
                elif kind == "shared" and key in self._lost_masters:
                    formula.attrib.clear()
                    formula.text = self._lost_masters[key].translate_formula(address)[1:]

    def _write_cells(self, line: int, row: Any, cells: dict[int, Any]) -> None:
        row.attrib.pop("spans", None)
        changes, before = self._changes[line], None
        for place in sorted(cells.keys() | changes.keys()):
            cell = cells.get(place)
            if cell is None:
                cell = row.makeelement(f"{self._prefix}c")
                if before is None:
                    row.insert(0, cell)
                else:
                    before.addnext(cell)
            if place in changes:
                is_new_heading = line == self._header and place >= self._width
                style = (before if is_new_heading and before is not None else cell).get("s")
                cell.clear(keep_tail=True)
                cell.attrib.update({"r": _address(line, place)} | ({"s": style} if style else {}))
                _store(cell, changes[place], self._prefix)
            before = cell

    def _touches(self, reference: str) -> bool:
        left, top, right, bottom = range_boundaries(reference)
        lines = self._lines[bisect_left(self._lines, top - 1) : bisect_left(self._lines, bottom)]
        return any(left <= place + 1 <= right for line in lines for place in self._changes[line])


def _store(cell: Any, value: Any, prefix: str) -> None:
    if value is None or value == "" or value != value:
        return
    if isinstance(value, bool):
        cell.set("t", "b")
        etree.SubElement(cell, f"{prefix}v").text = str(int(value))
    elif isinstance(value, int | float | Decimal) and math.isfinite(value):
        etree.SubElement(cell, f"{prefix}v").text = str(value)
    elif len(str(value)) > _MOST_CHARACTERS:
        raise InputError(f"Cell {cell.get('r')} is too long for a worksheet. Write CSV or Parquet.")
    else:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{prefix}is"), f"{prefix}t")
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        text.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))


def _widen_ranges(package: Package, part: str, header: int, width: int, names: list[str]) -> None:
    """Take the new columns into the table's filter, so that sorting moves them with their rows."""

    def widened(reference: str) -> str:
        _, top, right, _ = range_boundaries(reference)
        if right != width or top not in (None, header + 1):
            return reference
        return re.sub(r"(:\$?)[A-Z]+", rf"\g<1>{get_column_letter(width + len(names))}", reference)

    for auto_filter in package.edit(part).iterfind("{*}autoFilter"):
        auto_filter.set("ref", widened(auto_filter.get("ref")))
        sheets = package.read(package.workbook).iterfind("{*}sheets/{*}sheet")
        position = [sheet_parts(package).get(sheet.get("name")) for sheet in sheets].index(part)
        path = f".//{{*}}definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{position}']"
        for name in package.edit(package.workbook).iterfind(path):
            if found := re.fullmatch(r"(.*!)([$A-Z\d]+:[$A-Z\d]+)", name.text or ""):
                name.text = found[1] + widened(found[2])
    for table_part in package.related(part, "table").values():
        reference = package.read(table_part).get("ref")
        if widened(reference) != reference:
            table = package.edit(table_part)
            for element in (table, *table.iterfind("{*}autoFilter")):
                element.set("ref", widened(element.get("ref")))
            columns = table.find("{*}tableColumns")
            first = max(int(column.get("id")) for column in columns) + 1
            for number, name in enumerate(names, first):
                etree.SubElement(columns, columns[0].tag, id=str(number), name=name)
            columns.set("count", str(len(columns)))
