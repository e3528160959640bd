"""Changes to some cells of one sheet, which leave all else in it as it is."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator

from ssl_mcs.tables.formats.grid import Changes
from ssl_mcs.tables.formats.xlsx.addresses import Range, address, numbered_cells, numbered_rows
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.formats.xlsx.storing import CellWriter


class SheetEditor:
    """Makes changes to a sheet. A new cell on the `header` line looks like the one before it."""

    def __init__(
        self, package: Package, changes: Changes, header: int, time_styles: Mapping[Any, str]
    ) -> None:
        self._package = package
        self._changes = changes
        self._header = header
        self._writer = CellWriter(package, time_styles)
        self._lines = sorted(changes)
        self._lost_masters: dict[str, Any] = {}
        self._has_replaced_formulas = False

    def edit(self, part: str, shown_lines: Collection[int] = ()) -> None:
        """Change the sheet in this part of the package, and unhide some of its rows."""
        self._shown_lines = shown_lines
        sheet = self._package.edit_children(part, "sheetData", "row", self._edit_rows)
        last_place = max(map(max, self._changes.values()))
        for dimension in sheet.iterfind("{*}dimension"):
            used = Range.of(dimension.get("ref"))
            right = max(used.right, last_place)
            bottom = max(used.bottom, self._lines[-1])
            dimension.set("ref", str(used._replace(right=right, bottom=bottom)))
        self._split_merged_cells(sheet)
        self._recompute_on_opening()

    def _edit_rows(self, rows: Iterator[Any]) -> Iterator[Any]:
        new = ((line, etree.Element(f"{self._package.namespace}row")) for line in self._lines)
        merged = heapq.merge(numbered_rows(rows), new, key=itemgetter(0))
        for line, candidates in groupby(merged, itemgetter(0)):
            _, row = next(candidates)  # the sheet's own row, if it has one
            row.set("r", str(line + 1))
            if line in self._shown_lines:
                row.attrib.pop("hidden", None)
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
                is_shared = formula.get("t") == "shared"
                key = formula.get("si")
                if place in self._changes.get(line, ()):
                    self._has_replaced_formulas = True
                    if is_shared and formula.text:
                        master = Translator(f"={formula.text}", address(line, place))
                        self._lost_masters[key] = master
                elif is_shared and key in self._lost_masters:
                    own = self._lost_masters[key].translate_formula(address(line, place))
                    formula.attrib.clear()
                    formula.text = own.removeprefix("=")

    def _write_cells(self, line: int, row: Any, cells: dict[int, Any]) -> None:
        row.attrib.pop("spans", None)
        changes = self._changes[line]
        before = None
        for place in sorted(cells.keys() | changes.keys()):
            cell = cells.get(place)
            if cell is None:
                cell = self._insert_cell(row, before)
            if place in changes:
                style = cell.get("s")
                if line == self._header and before is not None:
                    style = before.get("s")
                cell.clear(keep_tail=True)
                cell.set("r", address(line, place))
                if style:
                    cell.set("s", style)
                self._writer.store(cell, changes[place])
            before = cell

    def _insert_cell(self, row: Any, before: Any) -> Any:
        cell = row.makeelement(f"{self._package.namespace}c")
        if before is None:
            row.insert(0, cell)
        else:
            before.addnext(cell)
        return cell

    def _split_merged_cells(self, sheet: Any) -> None:
        """A merged range would hide the values that are written into it."""
        for ranges in sheet.findall("{*}mergeCells"):
            ranges[:] = [m for m in ranges if not self._touches(Range.of(m.get("ref")))]
            ranges.set("count", str(len(ranges)))
            if not len(ranges):
                sheet.remove(ranges)

    def _touches(self, block: Range) -> bool:
        first = bisect_left(self._lines, block.top)
        stop = bisect_right(self._lines, block.bottom)
        places = (place for line in self._lines[first:stop] for place in self._changes[line])
        return any(block.left <= place <= block.right for place in places)

    def _recompute_on_opening(self) -> None:
        """A spreadsheet that keeps a chain of calculations would trust the values it stored."""
        package = self._package
        if not package.related(package.workbook, "calcChain"):
            return
        for settings in package.edit(package.workbook).iterfind("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")
        if self._has_replaced_formulas:
            package.remove(package.workbook, "calcChain")
