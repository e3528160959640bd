"""A value, stored in a worksheet's cell. Text stays text, and numbers keep all their digits."""

import datetime
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from lxml import etree
from openpyxl.utils.datetime import to_excel

from ssl_mcs.errors import InputError
from ssl_mcs.tables.cells import spell
from ssl_mcs.tables.formats.xlsx.addresses import address
from ssl_mcs.tables.formats.xlsx.package import Package
from ssl_mcs.tables.formats.xlsx.values import epoch_of

# Excel's own limits.
_MOST_CHARACTERS = 32_767
_MOST_DIGITS = 15

# XML has no place for control characters, and text that looks like an escape needs one too.
_NEEDS_ESCAPE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=[xX][0-9A-Fa-f]{4}_)"
)
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
# The numbers of ECMA-376's built-in formats.
_DATE, _TIME, _DATE_AND_TIME, _DURATION = "14", "21", "22", "46"


class CellWriter:
    """Stores values in the cells of one workbook. A time takes the style that it has elsewhere."""

    def __init__(self, package: Package, time_styles: Mapping[Any, str]) -> None:
        self._package = package
        self._time_styles = time_styles
        self._added_styles: dict[str, str] = {}
        self._epoch = epoch_of(package)

    def store(self, cell: Any, value: Any) -> None:
        """Put a value in an empty cell element."""
        if isinstance(value, bool):
            cell.set("t", "b")
            self._add(cell, "v").text = str(int(value))
        elif _fits_as_a_number(value):
            self._add(cell, "v").text = str(value)
        elif self._is_time(value) and (style := self._style_of(value)):
            cell.set("s", style)
            self._add(cell, "v").text = str(to_excel(value, self._epoch))
        elif text := spell(value):
            cell.set("t", "inlineStr")
            run = self._add(self._add(cell, "is"), "t")
            run.set(_XML_SPACE, "preserve")
            run.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)

    def _add(self, parent: Any, tag: str) -> Any:
        return etree.SubElement(parent, self._package.namespace + tag)

    def _is_time(self, value: Any) -> bool:
        """Tell a time that a worksheet can hold. It knows no zones, and no early years."""
        if getattr(value, "tzinfo", None):
            return False
        if isinstance(value, datetime.date):
            return value.year > self._epoch.year + 1  # Excel miscounts the days of 1900
        if isinstance(value, datetime.timedelta):
            return value >= datetime.timedelta(0)
        return isinstance(value, datetime.time)

    def _style_of(self, time: Any) -> str | None:
        if time in self._time_styles:
            return self._time_styles[time]
        number_format = _format_of(time)
        if number_format not in self._added_styles:
            for part in self._package.related(self._package.workbook, "styles").values():
                styles = self._package.edit(part).find("{*}cellXfs")
                self._added_styles[number_format] = str(len(styles))
                self._add(styles, "xf").attrib.update(
                    {"numFmtId": number_format, "applyNumberFormat": "1"}
                    | dict.fromkeys(("fontId", "fillId", "borderId"), "0")
                )
                styles.set("count", str(len(styles)))
        return self._added_styles.get(number_format)


def refuse_long_cell(value: Any, line: int, place: int) -> None:
    """Refuse a value that no cell can hold."""
    if not isinstance(value, int | float) and len(spell(value)) > _MOST_CHARACTERS:
        raise InputError(
            f"Cell {address(line, place)} is too long for a worksheet, which holds "
            f"{_MOST_CHARACTERS:,} characters. Write CSV or Parquet."
        )


def _fits_as_a_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return math.isfinite(Decimal(value)) and len(str(value)) <= _MOST_DIGITS
    return False


def _format_of(time: Any) -> str:
    if isinstance(time, datetime.timedelta):
        return _DURATION
    if isinstance(time, datetime.time):
        return _TIME
    if isinstance(time, datetime.datetime) and time.time() != datetime.time():
        return _DATE_AND_TIME
    return _DATE
