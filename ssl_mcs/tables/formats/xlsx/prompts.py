"""Help for the person who is to fill some cells: no filter hides them, and each offers a list."""

from typing import Any

from lxml import etree

from ssl_mcs.arrays import Ints
from ssl_mcs.tables.cells import spell
from ssl_mcs.tables.formats.contents import Edit
from ssl_mcs.tables.formats.xlsx.addresses import Range, address
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.formats.xlsx.storing import CellWriter

CHOICES_SHEET = "ssl_mcs_classes"
"""A hidden sheet, for a list that cannot be written into the cells' own rule."""

# Excel's limit on a list within a rule. There a comma parts the choices, and a quote ends them.
_LONGEST_LIST = 255
_NOT_IN_A_LIST = ',"'
_OUR_TITLE = "ssl-mcs"
# The elements of a worksheet that must come before its rules (ECMA-376, 18.3.1.99), from its rows.
_BEFORE_RULES = (
    *("sheetData", "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios", "autoFilter"),
    *("sortState", "dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr"),
    "conditionalFormatting",
)


def has_filtered_table(package: Package, part: str) -> bool:
    """Tell whether an Excel table on a sheet has a filter on."""
    return bool(_filtered_tables(package, part))


def clear_filters(package: Package, part: str) -> None:
    """Take the criteria off the filters of a sheet and of its Excel tables."""
    sheet = package.edit(part)
    for properties in sheet.iterfind("{*}sheetPr"):
        properties.attrib.pop("filterMode", None)
    for root in (sheet, *map(package.edit, _filtered_tables(package, part))):
        for criterion in root.findall("{*}autoFilter/{*}filterColumn"):
            criterion.getparent().remove(criterion)


def offer_choices(package: Package, part: str, edits: list[Edit], lines: Ints) -> None:
    """Give a column a list to choose from, unless the user has a rule there. It bars nothing."""
    for _, place, _, prompt in edits:
        if prompt is None:
            continue
        block = Range(place, int(lines[0]), place, int(lines[-1]))
        sheet = package.edit(part)
        rules = _rules(package, sheet)
        rules[:] = [rule for rule in rules if rule.get("errorTitle") != _OUR_TITLE]
        theirs = (Range.of(cells) for rule in rules for cells in rule.get("sqref").split())
        if not any(map(block.overlaps, theirs)):
            rule = _add(package, rules, "dataValidation")
            rule.attrib.update({"type": "list", "allowBlank": "1", "errorTitle": _OUR_TITLE})
            rule.set("sqref", str(block))
            _add(package, rule, "formula1").text = _list_formula(package, prompt.choices)
        rules.set("count", str(len(rules)))


def _filtered_tables(package: Package, part: str) -> list[str]:
    tables = package.related(part, "table").values()
    return [t for t in tables if package.read(t).find("{*}autoFilter/{*}filterColumn") is not None]


def _rules(package: Package, sheet: Any) -> Any:
    rules = sheet.find("{*}dataValidations")
    if rules is None:
        rules = sheet.makeelement(f"{package.namespace}dataValidations")
        earlier = [
            e for e in sheet.iterchildren("{*}*") if etree.QName(e).localname in _BEFORE_RULES
        ]
        earlier[-1].addnext(rules)
    return rules


def _list_formula(package: Package, choices: list[Any]) -> str:
    texts = [spell(choice) for choice in choices]
    joined = ",".join(texts)
    is_plain = joined.isprintable() and not set(_NOT_IN_A_LIST) & set("".join(texts))
    # A choice that starts like a formula would be entered as one.
    if is_plain and len(joined) <= _LONGEST_LIST and not any(t[0] in "=+-@" for t in texts):
        return f'"{joined}"'
    rows = _choices_sheet(package).find("{*}sheetData")
    rows.clear()
    writer = CellWriter(package, {})
    for line, choice in enumerate(choices):
        row = _add(package, rows, "row")
        row.set("r", str(line + 1))
        cell = _add(package, row, "c")
        cell.set("r", address(line, 0))
        writer.store(cell, choice)
    return f"{CHOICES_SHEET}!$A$1:$A${len(choices)}"


def _choices_sheet(package: Package) -> Any:
    if part := package.sheets().get(CHOICES_SHEET):
        sheet = package.edit(part)
        sheet[:] = [element for element in sheet if not element.tag.endswith("dimension")]
        return sheet
    sheet = etree.Element(f"{package.namespace}worksheet", nsmap={None: package.namespace[1:-1]})
    _add(package, sheet, "sheetData")
    key = package.add(package.workbook, "worksheet", f"xl/worksheets/{CHOICES_SHEET}.xml", sheet)
    entries = package.edit(package.workbook).find("{*}sheets")
    [key_attribute] = [name for name in entries[0].attrib if name.endswith("}id")]
    number = max(int(entry.get("sheetId")) for entry in entries) + 1
    entry = _add(package, entries, "sheet")
    entry.attrib.update({"name": CHOICES_SHEET, "sheetId": str(number), "state": "hidden"})
    entry.set(key_attribute, key)
    return sheet


def _add(package: Package, parent: Any, tag: str) -> Any:
    return etree.SubElement(parent, package.namespace + tag)
