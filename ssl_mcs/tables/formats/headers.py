"""The header of a text file or a worksheet, and the rows of units or headings below it."""

import re
from collections import Counter
from typing import Any

from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.tables.cells import GAP_WORDS, has_name, tidy
from ssl_mcs.tables.columns.slips import most
from ssl_mcs.tables.options import LAST_COLUMN

HEADER_WITHIN = 100
"""The header is among this many first rows. Titles are never nearly as many."""

# Numbers, dates and times. To tell data from a heading, the form is enough.
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[-+\d.,'’ /:eE]*[%€)]?")


def is_figure(text: str) -> bool:
    """Tell a text that is digits and their punctuation, and so no word."""
    return bool(_FIGURE.fullmatch(text))


def find_header(rows: list[list[Any]], name: str) -> int:
    """Return the position of the row that names the columns, one of them by this name."""
    texts = [[tidy(cell) for cell in row] for row in rows]
    widths = [sum(map(bool, row)) for row in texts]
    # A title fills a cell or two, and may mention the name too. So wide rows come first.
    wide = [line for line, width in enumerate(widths) if 2 * width > max(widths)]
    top = wide[0]
    starts_with_data = _starts_with_data(texts[top:])
    if name == LAST_COLUMN and not starts_with_data:
        return top
    for line in [*wide, *range(top)]:
        if not has_name(texts[line], name):
            continue
        if line == top and starts_with_data:
            break
        if line <= top or not _only_holds(texts[line:], name):
            return line

    first = list(filter(None, texts[top]))
    advice = (
        "--no-header (header: false in a config), and name columns by position: the last is "
        f"{len(texts[top])}."
    )
    if starts_with_data:
        raise InputError(
            f"has no header: its first row, {shorten(', '.join(first))}, looks like data. "
            f"Give {advice}"
        )
    cause = unknown("target column", name, first)
    if len(first) == 1:
        cause += ". If the columns are not set apart, give the delimiter option."
    elif any(map(is_figure, first)):
        cause += f". If that row is data, give {advice}"
    raise InputError(cause)


def is_subheading(rows: list[list[Any]], target: int) -> bool:
    """Tell whether the first of these rows describes its columns: units, or a second heading."""
    if any(is_figure(tidy(cell)) for cell in rows[0]):
        return False
    labels = _column(rows[1:], target)
    [label] = _column(rows[:1], target) or [""]
    # A label that no other row has shows something only where labels recur.
    if label and (label in labels or len(set(labels)) == len(labels)):
        return False
    is_a_question = all(len(label.split()) > len(other.split()) for other in labels)
    is_odd = False
    for place, cell in enumerate(map(tidy, rows[0])):
        if place == target or cell.lower() in GAP_WORDS:
            continue
        below = _column(rows[1:], place)
        if cell in below:
            return False
        if most(list(map(is_figure, below))):
            is_odd = True
        elif label:
            is_odd |= cell == label or (is_a_question and _mostly_recur(below))
        elif below and len(set(below)) == len(below):
            return False  # a name or a text of its own, in a row that awaits its label
    return is_odd


def _column(rows: list[list[Any]], place: int) -> list[str]:
    """Return the texts in one place of these rows, without the gaps."""
    texts = (tidy(row[place]) for row in rows if place < len(row))
    return [text for text in texts if text.lower() not in GAP_WORDS]


def _mostly_recur(texts: list[str]) -> bool:
    counts = Counter(texts)
    return most([counts[text] > 1 for text in texts])


def _only_holds(rows: list[list[str]], name: str) -> bool:
    """Tell a row in which the name is only a value, from a second line of headings."""
    return any(map(is_figure, rows[0])) or any(has_name(row, name) for row in rows[1:])


def _starts_with_data(rows: list[list[str]]) -> bool:
    """Tell whether every cell of the first row is like those below it."""
    first, *rest = rows
    positions = [str(place) for place in range(len(first) + 1)]
    if first in (positions[:-1], positions[1:]):
        return False
    # Files that were joined repeat their header.
    if not any(map(is_figure, first)):
        rest = [row for row in rest if row != first]
    has_recurring_cell = False
    has_name_of_its_own = False
    for place, cell in enumerate(first):
        below = _column(rest, place)
        if cell.lower() in GAP_WORDS:
            continue
        if cell in below:
            has_recurring_cell = True
        elif not below or is_figure(cell) != any(map(is_figure, below)):
            return False
        elif not is_figure(cell):
            if _mostly_recur(below):
                return False
            has_name_of_its_own = True
    # A header such as "country, 2023, 2024" also has a name of its own, but nothing that recurs.
    return has_recurring_cell or not has_name_of_its_own
