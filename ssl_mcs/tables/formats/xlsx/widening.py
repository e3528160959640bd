"""Added columns, taken into a sheet's table so that they can be seen and sort with their rows."""

import re
from copy import deepcopy
from typing import Any

from lxml import etree
from openpyxl.utils import get_column_letter

from ssl_mcs.tables.formats.xlsx.addresses import Range
from ssl_mcs.tables.formats.xlsx.package import Package

# In characters: enough for the longest of the added columns' names.
_COLUMN_WIDTH = "14"


def excel_tables(package: Package, sheet: str) -> dict[str, Range]:
    """Return the block of each Excel table on a sheet, by the table's part."""
    parts = package.related(sheet, "table").values()
    return {part: Range.of(package.read(part).get("ref")) for part in parts}


def totals_rows(package: Package, sheet: str) -> list[int]:
    """Return the lines that a sheet's Excel tables declare to be their totals."""
    tables = excel_tables(package, sheet).items()
    return [b.bottom for part, b in tables if package.read(part).get("totalsRowCount", "0") != "0"]


def widen_table(package: Package, part: str, names: list[str]) -> None:
    """Give an Excel table more columns on its right."""
    table = package.edit(part)
    for element in (table, *table.iterfind("{*}autoFilter")):
        block = Range.of(element.get("ref"))
        element.set("ref", str(block._replace(right=block.right + len(names))))
    columns = table.find("{*}tableColumns")
    added = [_append(columns, name) for name in names]
    for query in package.related(part, "queryTable").values():
        _add_unbound_fields(package.edit(query), added)


def widen_filter(package: Package, sheet: str, header: int, last_place: int) -> None:
    """Take the columns up to this place into the filter on the header, if the sheet has one."""
    for auto_filter in package.edit(sheet).iterfind("{*}autoFilter"):
        block = Range.of(auto_filter.get("ref"))
        if block.top != header or block.right >= last_place:
            continue
        auto_filter.set("ref", str(block._replace(right=last_place)))
        # Excel keeps the filter's range under a hidden name too.
        position = list(package.sheets(kind=None).values()).index(sheet)
        path = f".//{{*}}definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{position}']"
        letters = get_column_letter(last_place + 1)
        for name in package.edit(package.workbook).iterfind(path):
            name.text = re.sub(r"(:\$?)[A-Z]+([$\d]*)$", rf"\g<1>{letters}\2", name.text or "")


def show_columns(sheet: Any, first_place: int, last_place: int) -> None:
    """Unhide these columns, and no others."""
    for group in sheet.findall("{*}cols/{*}col"):
        is_hidden = group.get("hidden") in ("1", "true") or float(group.get("width", 1)) == 0
        first, last = int(group.get("min")), int(group.get("max"))
        shown_first = max(first, first_place + 1)
        shown_last = min(last, last_place + 1)
        if not is_hidden or shown_first > shown_last:
            continue
        if first < shown_first:
            group.addprevious(_columns_like(group, first, shown_first - 1))
        if shown_last < last:
            group.addnext(_columns_like(group, shown_last + 1, last))
        group.attrib.clear()
        group.attrib.update({"min": str(shown_first), "max": str(shown_last)})
        group.attrib.update({"width": _COLUMN_WIDTH, "customWidth": "1"})


def _columns_like(group: Any, first: int, last: int) -> Any:
    part = deepcopy(group)
    part.attrib.update({"min": str(first), "max": str(last)})
    return part


def _append(listing: Any, name: str, least_id: int = 1) -> Any:
    """Add a named entry, with an id of its own, to a list of a table's columns or fields."""
    number = max([least_id, *(int(entry.get("id")) + 1 for entry in listing)])
    entry = etree.SubElement(listing, listing[0].tag, id=str(number), name=name)
    listing.set("count", str(len(listing)))
    return entry


def _add_unbound_fields(query: Any, columns: list[Any]) -> None:
    """Tell a query that these columns of its table are not its own (ECMA-376, L.2.11.4.1)."""
    for refresh in query.iterfind("{*}queryTableRefresh"):
        fields = refresh.find("{*}queryTableFields")
        for column in columns:
            field = _append(fields, column.get("name"), int(refresh.get("nextId", 1)))
            field.attrib.update({"dataBound": "0", "tableColumnId": column.get("id")})
            column.attrib.update(
                {"uniqueName": column.get("id"), "queryTableFieldId": field.get("id")}
            )
            refresh.set("nextId", str(int(field.get("id")) + 1))
        n_unbound = int(refresh.get("unboundColumnsRight", 0)) + len(columns)
        refresh.set("unboundColumnsRight", str(n_unbound))
