"""A worksheet's values, read straight from its XML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from ssl_mcs.tables.formats.xlsx.addresses import Range, numbered_cells, numbered_rows
from ssl_mcs.tables.formats.xlsx.package import Package

_ESCAPE = re.compile("_x((?!D[89A-F])[0-9A-F]{4})_", re.IGNORECASE)
# ECMA-376 (18.8.30) has these built in for Chinese, Japanese, Korean and Thai dates and times.
_LOCAL_FORMATS = dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "yyyy-mm-dd")
_LOCAL_FORMATS[79] = "[h]:mm:ss"


class Uncomputed(str):
    """The text of a formula that has no stored value."""


class ValueReader:
    """Reads the sheets of one workbook, and keeps what a copy must know of the last one read."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._strings = [
            _text(item)
            for part in package.related(package.workbook, "sharedStrings").values()
            for item in package.stream(part, "si")
        ]
        self._epoch = epoch_of(package)
        self._time_formats = _time_formats(package)
        self.merged: list[Range] = []
        self.array_formulas: list[Range] = []
        self.is_filtered = False
        self.time_styles: dict[Any, str] = {}
        """The style in which each date, time or duration is shown."""

    def rows(self, part: str) -> Iterator[tuple[int, list[Any]]]:
        """Yield the rows that hold values, with their lines."""
        self.merged = []
        self.array_formulas = []
        self.is_filtered = False
        for line, element in numbered_rows(self._row_elements(part)):
            values = {place: self._value(cell) for place, cell in numbered_cells(element)}
            if filled := [place for place, value in values.items() if value is not None]:
                yield line, [values.get(place) for place in range(max(filled) + 1)]

    def _row_elements(self, part: str) -> Iterator[Any]:
        for element in self._package.stream(part, "row", "mergeCell", "filterColumn"):
            if element.tag.endswith("row"):
                yield element
            elif element.tag.endswith("filterColumn"):
                self.is_filtered = True
            else:
                self.merged.append(Range.of(element.get("ref")))

    def _value(self, cell: Any) -> Any:
        stored = None
        formula = None
        for child in cell:
            if child.tag.endswith("}v"):
                stored = child.text or ""
            elif child.tag.endswith("}is"):
                return _text(child) or None
            elif child.tag.endswith("}f"):
                formula = child.text or ""
                if child.get("t") == "array":
                    self.array_formulas.append(Range.of(child.get("ref")))
        kind = cell.get("t", "n")
        if stored:
            return self._stored_value(stored, kind, cell.get("s", "0"))
        shows_nothing = stored is not None and kind == "str"
        if formula is None or shows_nothing:
            return None
        return Uncomputed(f"={formula}")

    def _stored_value(self, stored: str, kind: str, style: str) -> Any:
        match kind:
            case "s":
                return self._strings[int(stored)] or None
            case "b":
                return stored in ("1", "true")
            case "d":
                return from_ISO8601(stored)
            case "n":
                number = int(stored) if stored.lstrip("-").isdecimal() else float(stored)
                if code := self._time_formats.get(style):
                    with suppress(OverflowError, ValueError):  # no date is that large
                        time = from_excel(number, self._epoch, is_timedelta_format(code))
                        self.time_styles[time] = style
                        return time
                return number
        return _unescape(stored)


def epoch_of(package: Package) -> datetime:
    """Return the day from which a workbook counts its dates."""
    properties = package.read(package.workbook).find("{*}workbookPr")
    is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
    epoch: datetime = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
    return epoch


def _time_formats(package: Package) -> dict[str, str]:
    """Return the format of each style that shows a number as a date, a time or a duration."""
    formats = {}
    for part in package.related(package.workbook, "styles").values():
        styles = package.read(part)
        codes = BUILTIN_FORMATS | _LOCAL_FORMATS
        for own in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[int(own.get("numFmtId"))] = own.get("formatCode")
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            code = codes.get(int(style.get("numFmtId", 0)))
            if is_date_format(code):
                formats[str(number)] = code
    return formats


def _text(item: Any) -> str:
    """Join a string's runs, without its phonetic guide."""
    runs = (run for run in item.iter("{*}t") if not run.getparent().tag.endswith("rPh"))
    return _unescape("".join(run.text or "" for run in runs))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
