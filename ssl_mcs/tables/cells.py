"""The text of cells: spelt out, tidied for comparison, or made safe for a spreadsheet."""

import datetime
import json
import re
import unicodedata
from typing import Any

import numpy as np

SEQUENCES = (list, tuple, np.ndarray)
"""The types of a cell that holds several values."""

GAP_WORDS = frozenset(
    [
        *("", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "#n/a", "\\n", "[]"),
        *("?", ".", "..", "...", "-", "--", "---", "–", "—"),
    ]
)
"""What people and programs write, in any case, where a number or a date is missing."""

# Byte-order marks, zero-width spaces and marks of direction, which come along with pasted text.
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


def spell(cell: Any) -> str:
    """Return a cell as text, in a form that is read back as the same value."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, (*SEQUENCES, dict)):
        return to_json(cell)
    return str(cell)


def to_json(value: Any) -> str:
    """Return a value as JSON. Dates and whatever else JSON has no type for become text."""
    text = json.dumps(value, ensure_ascii=False, default=_json_value)
    if "NaN" in text or "Infinity" in text:  # JSON has neither, so they become null
        return json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    return text


def _json_value(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return spell(value)


def tidy(cell: Any) -> str:
    """Return a cell's text with single spaces inside, none around, and composed accents."""
    if isinstance(cell, str):
        text = cell
    elif isinstance(cell, float | np.floating) and cell.is_integer():
        text = str(int(cell))
    else:
        text = spell(cell)
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # JSON can hold half of an emoji
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def has_name(cells: list[Any], name: str) -> bool:
    """Tell whether one of the cells is this name, whatever its case and spacing."""
    return tidy(name).casefold() in (tidy(cell).casefold() for cell in cells)


def fold(label: str) -> str:
    """Return what the spellings of a label share: 1 and 1.0, or True and TRUE."""
    if number := _WHOLE_NUMBER.fullmatch(label):
        return "".join(number.groups())
    return restore(label).casefold().replace(" ", "")


def defuse(text: str) -> str:
    """Put an apostrophe before text that could run a formula, a function or a link."""
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and defuse(text[1:]) == text else text
