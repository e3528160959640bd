"""What sets a text file's cells apart."""

import re

from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.cells import has_name, tidy
from ssl_mcs.tables.columns.slips import most
from ssl_mcs.tables.formats.headers import HEADER_WITHIN

SPACES = " "
"""As a delimiter, any run of spaces and tabs."""

WORD = re.compile(r'[ \t]*("(?:[^"]|"")*"(?![^ \t])|[^ \t]+)')
"""A cell between spaces, with the spaces before it."""

_DELIMITERS = [",", ";", "\t", "|"]
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES}
# CleverCSV tries every dialect on all that it is given, and a page of text is enough.
_MOST_CHARACTERS = 5000


def named_delimiter(name: str) -> str:
    """Return the delimiter that a user or a file has named."""
    delimiter = _NAMED.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"the delimiter is one character, tab or space, not {shorten(name)}.")
    return delimiter


def split_at_spaces(line: str) -> list[str]:
    """Return the cells of a line in which spaces set them apart."""
    return [_unquoted(word) for word in WORD.findall(line.rstrip())]


def detect_delimiter(lines: list[str], known: str | None) -> str:
    """Return the delimiter that sets a `known` column's name apart, or else that most rows hold."""
    head = [line for line in lines[:HEADER_WITHIN] if line.strip()]
    is_spaced = _are_spaced(head)
    if known is not None and (delimiter := _delimiter_around(known, head, is_spaced)):
        return delimiter
    if common := _common(head, _DELIMITERS):
        return _likeliest(head, common)
    return SPACES if is_spaced else ","


def _delimiter_around(name: str, head: list[str], is_spaced: bool) -> str | None:
    folded = tidy(name).casefold()
    starts = [start for start, line in enumerate(head) if folded in tidy(line).casefold()]
    for start in starts:
        line = head[start].replace('"', "")
        fitting = [d for d in _DELIMITERS if d in line and has_name(line.split(d), name)]
        if fitting:
            table = head[start:]  # titles above the header would mislead the detection
            return _likeliest(table, _common(table, fitting) or fitting)
    if not starts:
        return None
    if has_name([head[0].replace('"', "")], name):
        return ","  # the only column
    if is_spaced and has_name(split_at_spaces(head[starts[0]]), name):
        return SPACES
    return None


def _are_spaced(lines: list[str]) -> bool:
    """Tell whether most lines have one number of words, and more than one."""
    widths = [len(split_at_spaces(line)) for line in lines]
    width = max(widths, key=widths.count, default=0)
    return width > 1 and most([own == width for own in widths])


def _common(lines: list[str], delimiters: list[str]) -> list[str]:
    """Return the delimiters that most lines hold."""
    return [d for d in delimiters if most([d in line for line in lines])]


def _likeliest(lines: list[str], delimiters: list[str]) -> str:
    if len(delimiters) == 1:
        return delimiters[0]
    import clevercsv  # few tables need it, and it is slow to import

    dialect = clevercsv.Detector().detect("".join(lines)[:_MOST_CHARACTERS], delimiters=delimiters)
    if dialect is None or not dialect.delimiter:
        return delimiters[0]
    return str(dialect.delimiter)


def _unquoted(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] == '"':
        return word[1:-1].replace('""', '"')
    return word
