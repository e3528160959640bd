"""The text of cells: tidied for comparison, or made safe for a spreadsheet."""

import re
import unicodedata
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_WHOLE_NUMBER = re.compile(r"\+?(-?)0*(\d+)(?:[.,]0+)?")
# A spreadsheet also takes +, - and @ for the start of a formula, but arithmetic runs nothing.
_FORMULA = re.compile(
    r"""\s*(?:
        =+[^=]
        | [-+@].*?(?:
            [^\W\d][\w.]{0,40}\( | [A-Z]{2}\d*\s+\( | [^\W\d]\s+\(\s*"  # a function call
            | \|[^|]*!\S | [\]'][^\s\]']*!\S | \w!\$?[A-Za-z]{1,3}\$?\d  # a link
        )
    )""",
    re.VERBOSE | re.DOTALL,
)


def tidy(cell: Any) -> str:
    """Return a cell's text with single spaces inside, none around, and composed accents."""
    if cell is None or (isinstance(cell, float) and cell != cell):
        return ""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def fold(label: str) -> str:
    """Return what the spellings of a label share: 1 and 1.0, or True and TRUE."""
    number = _WHOLE_NUMBER.fullmatch(label)
    return "".join(number.groups()) if number else restore(label).casefold().replace(" ", "")


def defuse(text: str) -> str:
    """Put an apostrophe before text that could run a formula, a function or a link."""
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and defuse(text[1:]) == text else text
