"""Where the table lies in a text file or a worksheet: its header, and its rows of data."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ssl_mcs.errors import InputError
from ssl_mcs.tables.added_columns import has_added_name, target_among
from ssl_mcs.tables.cells import has_name, tidy
from ssl_mcs.tables.formats.delimiters import SPACES
from ssl_mcs.tables.formats.headers import (
    HEADER_WITHIN,
    find_header,
    is_subheading,
)
from ssl_mcs.tables.formats.notes import NoteFinder
from ssl_mcs.tables.options import TableOptions

# A survey's export has two more headings, and a logger's has a row of units and two of notes.
_MOST_SUBHEADINGS = 3


class Layout(NamedTuple):
    """`header` is -1 if there is none. `passed_over` says, by line, why a row is not data."""

    header: int
    titles: list[str]
    lines: list[int]
    passed_over: dict[int, str]


def find_layout(
    rows: list[list[Any]],
    options: TableOptions,
    known: str,
    delimiter: str | None,
    totals: Collection[int] = (),
) -> Layout:
    """Find the header, which is `known` to have one name, and the rows of data below it.

    A worksheet has no `delimiter`, and may declare that some of its lines are `totals`.
    """
    filled = [line for line, row in enumerate(rows) if any(map(tidy, row))]
    if not filled:
        raise InputError("is empty.")
    if options.header:
        header = filled[find_header([rows[line] for line in filled[:HEADER_WITHIN]], known)]
        titles = [tidy(cell) for cell in rows[header]]
    else:
        header = -1
        width = max(len(rows[line]) for line in filled)
        titles = [str(place + 1) for place in range(width)]
    passed_over = {line: "a title" for line in filled[:HEADER_WITHIN] if line < header}
    passed_over |= dict.fromkeys(totals, "a total")
    lines = [line for line in filled if line > header and line not in passed_over]

    def pass_over(reasons: dict[int, str]) -> None:
        if reasons:
            passed_over.update(reasons)
            lines[:] = [line for line in lines if line not in reasons]

    for end in (0, -1):
        if lines and _is_rule(rows[lines[end]]):
            pass_over({lines[end]: "a rule"})
    if not lines:
        raise InputError("has a header but no rows.")
    if delimiter is None:  # a worksheet's rows end where their values do
        titles += [""] * (max(len(rows[line]) for line in lines) - len(titles))
    target = _place_of(target_among(titles, options.target), titles)
    for _ in range(_MOST_SUBHEADINGS if options.header else 0):
        if is_subheading([rows[line] for line in lines[:HEADER_WITHIN]], target):
            pass_over({lines[0]: "units or a second heading"})
    # A row that a user appends to an earlier output is data, though it lacks the added columns.
    notes = NoteFinder(rows, target, lambda p: p < len(titles) and not has_added_name(titles[p]))
    pass_over(notes.at_foot(lines))
    pass_over(notes.totals_within(lines))
    _refuse_repeated_header(rows, lines, titles, target)
    if delimiter is not None:
        _refuse_uneven_rows(rows, lines, len(titles), target, delimiter)
    return Layout(header, titles, lines, dict(sorted(passed_over.items())))


def _place_of(target: str, titles: list[str]) -> int:
    """Return the target's position or, if the table lacks it, where it will go."""
    places = (place for place, title in enumerate(titles) if has_name([title], target))
    return next(places, len(titles))


def _is_rule(row: list[Any]) -> bool:
    """Tell a code fence, or a row of dashes."""
    return not "".join(map(tidy, row)).strip("-–—=`")


def _refuse_repeated_header(
    rows: list[list[Any]], lines: list[int], titles: list[str], target: int
) -> None:
    if target == len(titles) or titles[target].isdecimal():
        return  # columns that are named by position may well hold those numbers
    for line in lines:
        row = rows[line]
        has_title = target < len(row) and row[target] and tidy(row[target]) == titles[target]
        if has_title and list(map(tidy, row[: len(titles)])) == titles:
            raise InputError(f"row {line + 1} repeats the header. Remove it.")


def _refuse_uneven_rows(
    rows: list[list[Any]], lines: list[int], width: int, target: int, delimiter: str
) -> None:
    uneven = [line for line in lines if len(rows[line]) != width]
    if not uneven:
        return
    labels = {tidy(rows[line][target]) for line in lines if target < len(rows[line])}
    words = {label for label in labels if label and not label[-1].isdigit()}
    # Between spaces, nothing shows which cell is missing, unless it is a label at the end.
    least_between_spaces = width - 1 if target == width - 1 else width
    for line in uneven:
        row = rows[line]
        is_long = any(map(tidy, row[width:]))
        # Some programs drop a row's last, empty cells. But a label out of place is a lost cell.
        has_lost_a_cell = len(row) <= target and tidy(row[-1]) in words
        is_short = delimiter == SPACES and len(row) < least_between_spaces
        if is_long or has_lost_a_cell or is_short:
            raise InputError(
                f"row {line + 1} has {len(row)} cells, but the header has {width}. Give every "
                "column a name and a cell, and quote any value that holds the delimiter."
            )
