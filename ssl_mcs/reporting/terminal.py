"""Tables for a terminal, which fit its usual width."""

from itertools import groupby, zip_longest
from textwrap import TextWrapper
from unicodedata import east_asian_width

from ssl_mcs.reporting.notation import Bold, spans, without_repeats
from ssl_mcs.reporting.text_tables import Table

WIDTH = 100
"""The same in any terminal, so that the output is too."""

_GAP = "  "


def for_terminal(table: Table) -> str:
    """Lay a table out, with a star for bold. Labels that have no room become headings."""
    header = table.header
    rows = [list(map(_plain, row)) for row in table.rows]
    widths = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]
    first = 0
    while first < table.n_labels - 1 and _total(widths[first:]) > WIDTH:
        first += 1
    widths = widths[first:]
    widths[0] -= max(_total(widths) - WIDTH, 0)
    n_labels = table.n_labels - first

    lines = wrapped(table.title, WIDTH)
    lines += [_spanning(level[first:], widths) for level in table.over]
    lines += _lines(header[first:], widths, n_labels)
    lines.append(_GAP.join("-" * width for width in widths))
    for shared, group in groupby(rows, key=lambda row: row[:first]):
        named = (f"{key} {name}" for key, name in zip(header, shared, strict=False) if name)
        if heading := ", ".join(named):
            lines += wrapped(f"{heading}:", WIDTH)
        for row in without_repeats([row[first:] for row in group], n_labels):
            lines += _lines(row, widths, n_labels)
    return "\n".join([*lines, *wrapped(table.legend("*"), WIDTH), ""])


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Return a text as lines of at most so many columns. Later lines get twice the indent."""
    wrapper = TextWrapper(
        initial_indent=indent, subsequent_indent=2 * indent, break_on_hyphens=False
    )
    for n_letters in range(max(width, 1), 0, -1):
        wrapper.width = n_letters
        lines = wrapper.wrap(text)
        if all(_width(line) <= width for line in lines):
            break
    return lines


def _width(text: str) -> int:
    """Chinese and Japanese letters take two columns."""
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def _total(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _plain(cell: str) -> str:
    if isinstance(cell, Bold):
        return f"*{cell}"
    return "".join(letter if letter.isprintable() else " " for letter in cell)


def _lines(row: list[str], widths: list[int], n_labels: int) -> list[str]:
    """Return a row, on several lines if its first cell is too long for one."""
    name_lines = [row[0]] if _width(row[0]) <= widths[0] else wrapped(row[0], widths[0])
    lines = []
    for cells in zip_longest(name_lines, *([cell] for cell in row[1:]), fillvalue=""):
        padded = (
            cell + " " * (width - _width(cell)) if place < n_labels else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        lines.append(_GAP.join(padded).rstrip())
    return lines


def _spanning(level: list[str], widths: list[int]) -> str:
    headings = (
        span.text.center(_total(widths[span.start : span.stop])) for span in spans([level])[0]
    )
    return _GAP.join(headings).rstrip()
