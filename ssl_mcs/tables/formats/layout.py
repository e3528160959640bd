"""Where the data lie in a grid: the header, and the rows that are not data."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.formats.grid import HEADER_WITHIN, Grid, holds
from ssl_mcs.tables.options import TableOptions

_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[-+\d.,'’ /:eE]*[%€)]?")
_GAP = re.compile(r"|n\.?/?a\.?|nan|null|none|#n/a|[-–—?.]+", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean)\W*", re.IGNORECASE)
_NOTE = re.compile(r"(sources?|notes?) ?:", re.IGNORECASE)
_SAMPLE, _MOST_SUBHEADINGS = 300, 3


class Layout(NamedTuple):
    """`header` is -1 if there is none. `passed_over` says, by line, why a row is not data."""

    header: int
    titles: list[str]
    lines: list[int]
    passed_over: dict[int, str]


def find_layout(grid: Grid, options: TableOptions, name: str) -> Layout:
    """Find the header that has this name, and the rows of data below it."""
    rows = grid.rows
    filled = [line for line, row in enumerate(rows) if any(map(tidy, row))]
    if not filled:
        raise InputError("is empty.")
    if grid.header is not None:
        header, titles = grid.header, [tidy(cell) for cell in rows[grid.header]]
    elif options.header:
        header = filled[_find_header([rows[line] for line in filled[:HEADER_WITHIN]], name)]
        titles = [tidy(cell) for cell in rows[header]]
    else:
        header, titles = -1, [str(n + 1) for n in range(max(len(rows[line]) for line in filled))]
    lines = [line for line in filled if line > header]
    passed_over = {line: "a title" for line in filled if line < header}
    if grid.header is not None:  # such a format has no empty lines, only empty records
        empty = set(range(header + 1, len(rows))).difference(lines)
        passed_over |= {line: "empty" for line in empty if rows[line]}
    for end in (0, -1):
        if lines and _is_rule(rows[lines[end]], len(titles)):
            passed_over[lines.pop(end)] = "a rule"
    for _ in range(_count_notes(rows, lines, len(titles))):
        passed_over[lines.pop()] = "a note"
    if grid.delimiter is None:  # a worksheet's rows end where their values do
        titles += [""] * (max((len(rows[line]) for line in lines), default=0) - len(titles))
    places = [place for place, title in enumerate(titles) if holds([title], options.target)]
    places.append(len(titles))  # where a target that the table lacks will go
    if lines:
        sample = [[tidy(cell) for cell in rows[line]] for line in lines[:_SAMPLE]]
        for _ in range(_count_subheadings(sample, places[0]) if options.header else 0):
            passed_over[lines.pop(0)] = "units or a second heading"
        _refuse_stray_rows(grid, lines, titles, places[0])
    return Layout(header, titles, lines, dict(sorted(passed_over.items())))


def _find_header(rows: list[list[Any]], target: str) -> int:
    widths = [sum(map(bool, map(tidy, row))) for row in rows]
    wide = [line for line, width in enumerate(widths) if 2 * width > max(widths)]
    for line in [*wide, *range(wide[0])]:
        if holds(rows[line], target) and (line <= wide[0] or not _is_data(rows, line, target)):
            if line == wide[0] and _is_like_the_rest(rows[line:]):
                break
            return line
    first = list(filter(None, map(tidy, rows[wide[0]])))
    if _is_like_the_rest(rows[wide[0] :]):
        raise InputError(
            f"has no header: its first row, {shorten(', '.join(first))}, looks like data. Give "
            "--no-header (header: false in a config), and name columns by position: the last is "
            f"{len(rows[wide[0]])}."
        )
    hint = ". If the columns are not set apart, give the delimiter option." * (len(first) == 1)
    raise InputError(unknown("target column", target, first) + hint)


def _is_data(rows: list[list[Any]], line: int, target: str) -> bool:
    """Tell a row in which the target is only a value, from a second line of headings."""
    has_number = any(_NUMBER.fullmatch(tidy(cell)) for cell in rows[line])
    return has_number or any(holds(row, target) for row in rows[line + 1 :])


def _is_like_the_rest(rows: list[list[Any]]) -> bool:
    """Tell whether the first row is data. Names may be numbers, but not all numbers and values."""
    first, *rest = ([tidy(cell) for cell in row] for row in rows)
    positions = [str(place) for place in range(len(first) + 1)]
    if first in (positions[:-1], positions[1:], *rest[:1]):
        return False  # columns named by position, or a heading said twice
    below = [{row[place] for row in rest if place < len(row)} for place in range(len(first))]
    are_alike = (
        not cell
        or cell in cells
        or (_NUMBER.fullmatch(cell) and any(map(_NUMBER.fullmatch, cells)))
        for cell, cells in zip(first, below, strict=True)
    )
    is_repeated = first in rest and not any(map(_NUMBER.fullmatch, first)) and rest.count(first) < 3
    return all(are_alike) and not is_repeated


def _is_rule(row: list[Any], width: int) -> bool:
    """Tell a mostly empty row of dashes, or a code fence."""
    marks = list(filter(None, map(tidy, row)))
    return 2 * len(marks) <= width and not "".join(marks).strip("-–—=`")


def _count_notes(rows: list[list[Any]], lines: list[int], width: int) -> int:
    """Count the last rows that are remarks, and not records of which only a name is known."""
    start = len(lines)
    while start and not any(map(tidy, rows[lines[start - 1]][1:])):
        start -= 1
    above = [tidy(rows[line][0]) for line in lines[:start][-_SAMPLE:]]
    if not above or width < 2:
        return 0
    has_numbers = 2 * sum(bool(_NUMBER.fullmatch(text)) for text in above) > len(above)
    most_words = max(len(text.split()) for text in above)
    for position in range(start, len(lines)):
        text = tidy(rows[lines[position]][0])
        is_prose = re.search(r"[^\W\d].*[ :]", text)
        is_longer = width > 2 and most_words <= 3 and len(text.split()) > most_words + 1
        # The first empty line of the table sets it apart.
        is_apart = lines[position] - lines[0] > position == lines[position - 1] - lines[0] + 1
        if most_words <= 3 and (_NOTE.match(text) or (is_prose and is_apart)):
            return len(lines) - position
        if is_prose and (has_numbers or is_longer):
            return len(lines) - position
    return 0


def _count_subheadings(rows: list[list[str]], target: int) -> int:
    """Count the first rows that describe their columns: units, or a survey's second heading."""
    width = max(target + 1, *map(len, rows))
    columns = list(zip(*(row + [""] * (width - len(row)) for row in rows), strict=True))
    count = 0
    while count < min(_MOST_SUBHEADINGS, len(rows) - 2):
        if not _is_subheading([column[count:] for column in columns], target):
            break
        count += 1
    return count


def _is_subheading(columns: list[tuple[str, ...]], target: int) -> bool:
    label, is_odd = columns[target][0], False
    for place, (cell, *below) in enumerate(columns):
        if _GAP.fullmatch(cell):
            continue
        counts = Counter(text for text in below if not _GAP.fullmatch(text))
        if cell in counts or _NUMBER.fullmatch(cell):
            return False
        if place == target and max(counts.values(), default=0) < 2:
            return False  # where no label recurs, a lone one shows nothing
        if place != target and counts:
            # Further headings may follow this one.
            rest = {text for text in below[_MOST_SUBHEADINGS - 1 :] if text in counts}
            has_numbers = 0 < len(rest) == sum(bool(_NUMBER.fullmatch(text)) for text in rest)
            has_few_values = len(below) >= 10 and all(counts[text] > 2 for text in rest)
            is_odd |= has_numbers or bool(label and (cell == label or (rest and has_few_values)))
    return is_odd


def _refuse_stray_rows(grid: Grid, lines: list[int], titles: list[str], place: int) -> None:
    width, rows = len(titles), [grid.rows[line] for line in lines]
    labels = {tidy(row[place]) for row in rows if len(row) > place} - {""}
    is_name_a_label = place < width and titles[place] in labels and not titles[place].isdecimal()
    for line, row in zip(lines, rows, strict=True):
        is_long = len(row) > width and any(map(tidy, row[width:]))
        # Some programs drop a row's last, empty cells. But a label out of place is a lost cell.
        is_short = len(row) <= place and grid.delimiter and tidy(row[-1]) in labels
        # Between spaces, nothing shows which cell is missing.
        has_gap = grid.delimiter == " " and len(row) < width - (place == width - 1)
        if is_long or has_gap or (is_short and not tidy(row[-1])[-1].isdigit()):
            raise InputError(
                f"row {line + 1} has {len(row)} cells, but the header has {width}. Give every "
                "column a name and a cell, and quote any value that holds the delimiter."
            )
        if is_name_a_label and list(map(tidy, row[:width])) == titles:
            raise InputError(f"row {line + 1} repeats the header. Remove it.")
    first = next(filter(None, map(tidy, rows[-1])))
    if _TOTAL.fullmatch(first) and not any(holds(row, first) for row in rows[:-1]):
        raise InputError(f"row {lines[-1] + 1} is a row of totals ({first!r}). Remove it.")
