"""How ARFF spells values, rows and the formats of dates."""

import re
from typing import Any

from ssl_mcs.tables.cells import tidy

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""

Span = tuple[int, int]

# Weka parts values at commas and spaces alike. A weight in braces and a comment may follow them.
_TOKEN = re.compile(rf"(?P<value>{QUOTED}|[^\s,%{{}}]+)|\{{[^}}]*\}}|%.*")
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*?)\s*(?=,|$)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")
_DATE_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
_DIRECTIVES = {"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"}
_DIRECTIVES |= {"H": "%H", "k": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"}
_DIRECTIVES |= {"E": "%a", "EEEE": "%A", "z": "%Z", "Z": "%z", "X": "%z"}


def as_weka_parts(record: str) -> list[Span]:
    """Return where each value of a row is, as Weka reads it."""
    return [token.span() for token in _TOKEN.finditer(record) if token["value"]]


def between_commas(record: str) -> list[Span]:
    """Return where each value of a row is, if a value may hold a space or be empty."""
    return [cell.span(1) for cell in _BETWEEN_COMMAS.finditer(record)]


def read_value(written: str) -> str | None:
    """Return a value without its quotes, or None if it is missing."""
    if not written or written in _MISSING:
        return None
    if written[0] in "'\"" and re.fullmatch(QUOTED, written):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), written[1:-1])
    return written


def write_value(cell: Any) -> str:
    """Spell a value so that Weka reads it back. No spreadsheet opens ARFF, so none is guarded."""
    text = cell if isinstance(cell, str) else tidy(cell)
    if not text:
        return "?"
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return "'" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "'"


def to_strptime(java_format: str) -> str:
    """Translate the pattern of Java's SimpleDateFormat, in which ARFF declares a date."""

    def directive(field: re.Match[str]) -> str:
        literal, letter = field.groups()
        if letter is None:
            return literal or "'"
        return _DIRECTIVES.get(field[0]) or _DIRECTIVES.get(letter, field[0])

    return _DATE_FIELD.sub(directive, java_format.replace("%", "%%"))
