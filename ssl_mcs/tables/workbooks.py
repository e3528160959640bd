"""Excel workbooks, opened within limits and saved with their formulas' values."""

import datetime
import io
import re
import warnings
import zipfile
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from ssl_mcs import limits

_FORMULA_CELL = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v(?: ?/>|></v>)')


def open_workbook(path: Path, **modes: bool) -> Any:
    """Open a workbook, unless it unpacks to more than a table may hold."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
    limits.enforce(unpacked, limits.TABLE_BYTES, "unpacked bytes in a workbook")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), **modes)


def formulas_in(path: Path, sheet: str) -> dict[tuple[int, int], str]:
    """Return a sheet's formulas by line and place."""
    if not _has_formulas(path):
        return {}
    cells = open_workbook(path, read_only=True)[sheet]
    cells.reset_dimensions()
    return {
        (cell.row - 1, cell.column - 1): str(getattr(cell.value, "text", cell.value))
        for row in cells
        for cell in row
        if cell.data_type == "f"
    }


def save_workbook(workbook: Any, original: Path | None) -> bytes:
    """Return a workbook's bytes. Its formulas keep the values that they have in the `original`.

    openpyxl drops those values, and every reader but a spreadsheet would find the cells empty.
    """
    saved, mended = io.BytesIO(), io.BytesIO()
    workbook.save(saved)
    if original is None or not _has_formulas(original):
        return saved.getvalue()
    computed = open_workbook(original, data_only=True)
    sheets = {sheet.path.lstrip("/"): computed[sheet.title] for sheet in workbook.worksheets}
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(mended, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            if entry.filename in sheets:
                fill = partial(_with_value, sheets[entry.filename])
                content = _FORMULA_CELL.sub(fill, content.decode()).encode()
            target.writestr(entry, content)
    return mended.getvalue()


def _has_formulas(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        sheets = (name for name in archive.namelist() if "worksheets/" in name)
        return any(re.search(rb"<(\w+:)?f[ >]", archive.read(name)) for name in sheets)


def _with_value(sheet: Any, match: re.Match[str]) -> str:
    from openpyxl.utils.datetime import to_excel

    address, attributes, formula = match.groups()
    value, kind = sheet[address].value, sheet[address].data_type
    if value is None:
        return match.group()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        value, kind = to_excel(value, sheet.parent.epoch), "n"
    text = escape(str(int(value) if kind == "b" else value))
    return (
        f'<c r="{address}"{attributes} t="{"str" if kind == "s" else kind}">{formula}<v>{text}</v>'
    )
