"""The text of single cells: tidied for comparison, or made safe for a spreadsheet."""

import re
import unicodedata
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
# Digits and separators alone, or a lone dash, call no function and refer to no cell.
_HARMLESS = re.compile(r"\s*[+-]?[$€£]?[\d.,'’\s]*([eE][+-]?\d+)?\s*[%€]?\s*|\s*-+\s*")


def tidy(cell: Any) -> str:
    """Return a cell's text with single spaces inside, none around, and composed accents."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return " ".join(unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).split())


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and defuse(text[1:]) == text else text
