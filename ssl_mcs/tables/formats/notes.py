"""The notes and totals at the foot of a text file or a worksheet.

A row is taken for one only if it is among the last few, has no label, and differs in two ways:
it lacks what every row of data has, and it stands apart or is worded as a note.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.cells import GAP_WORDS, tidy
from ssl_mcs.tables.formats.headers import HEADER_WITHIN, is_figure

# A statement ends in two totals and a balance, and a published table in a source and a few notes.
_MOST_NOTES = 6
_TOTAL = (
    r"(grand |sub-?)?totals?|sum|average|mean"
    r"|(opening|starting|beginning|closing|ending|final) balance|balance (carried|brought) forward"
)
_ONLY_TOTAL = re.compile(rf"({_TOTAL})\W*", re.IGNORECASE)
_TOTAL_OF_SOMETHING = re.compile(rf"({_TOTAL}|balance)( \S+){{0,3}}\W*", re.IGNORECASE)
_NOTE = re.compile(r"(sources?|notes?) ?:", re.IGNORECASE)


class _Body:
    """What some rows of data have in common, and how another row differs from them."""

    def __init__(self, rows: list[list[Any]], target: int, is_data: Callable[[int], bool]) -> None:
        self._rows = rows
        self._target = target
        self._is_data = is_data

    def has_label(self, row: list[str]) -> bool:
        """Tell a labelled row. Where the target comes first, a note stands in its place."""
        label = _cell(row, self._target)
        return bool(label) and (self._target > 0 or label in self._column(0))

    def is_unlike(self, row: list[str]) -> bool:
        """Tell a row with a gap where no other has one, or with words where all have figures."""
        for place, column in enumerate(self._columns):
            if place == self._target or not self._is_data(place):
                continue
            cell = _cell(row, place)
            if not cell and all(column):
                return True
            is_of_figures = any(column) and all(map(is_figure, filter(None, column)))
            if is_of_figures and cell.lower() not in GAP_WORDS and not is_figure(cell):
                return True
        return False

    def is_longer(self, row: list[str]) -> bool:
        """Tell a row whose first cell has more words than any other row's."""
        return len(row[0].split()) > max(len(text.split()) for text in self._column(0))

    def is_total(self, row: list[str], wording: re.Pattern[str] = _TOTAL_OF_SOMETHING) -> bool:
        """Tell a row that is called a total or a balance, in words that no row of data has."""
        cells = ((place, cell) for place, cell in enumerate(row) if wording.fullmatch(cell))
        return any(cell not in self._column(place) for place, cell in cells)

    def _column(self, place: int) -> list[str]:
        return self._columns[place] if place < len(self._columns) else [""]

    @cached_property
    def _columns(self) -> list[list[str]]:
        width = max(map(len, self._rows))
        return [[tidy(_cell(row, place)) for row in self._rows] for place in range(width)]


class NoteFinder:
    """Finds the rows at either end of a table that are not data.

    `is_data` tells the columns that every row of data may be expected to fill.
    """

    def __init__(self, rows: list[list[Any]], target: int, is_data: Callable[[int], bool]) -> None:
        self._rows = rows
        self._target = target
        self._is_data = is_data

    def at_head(self, lines: list[int]) -> dict[int, str]:
        """Return the first of these lines, if it is an opening balance or a total."""
        row = self._texts(lines[0])
        if len(lines) == 1 or not any(map(_ONLY_TOTAL.fullmatch, row)):
            return {}
        body = self._body(lines[1:HEADER_WITHIN])
        if body.is_total(row) and body.is_unlike(row) and not body.has_label(row):
            return {lines[0]: "a total"}
        return {}

    def at_foot(self, lines: list[int]) -> dict[int, str]:
        """Return why each of the last lines is not data. One that may be either is refused."""
        for start in range(max(len(lines) - _MOST_NOTES, 1), len(lines)):
            if notes := self._notes_from(lines, start):
                self._refuse_total(lines[:start])
                return notes
        self._refuse_total(lines)
        return {}

    def _notes_from(self, lines: list[int], start: int) -> dict[int, str]:
        foot = {line: self._texts(line) for line in lines[start:]}
        first = foot[lines[start]]
        has_no_gap_above = lines[start - 1] - lines[0] == start - 1
        is_apart = has_no_gap_above and lines[start] > lines[start - 1] + 1
        if not (is_apart or _is_lone(first) or any(map(_TOTAL_OF_SOMETHING.fullmatch, first))):
            return {}
        body = self._body(lines[:start][-HEADER_WITHIN:])
        if any(map(body.has_label, foot.values())):
            return {}
        is_called_a_note = _is_lone(first) and bool(_NOTE.match(first[0]))
        if is_apart and is_called_a_note:
            return dict.fromkeys(foot, "a note")
        if not all(body.is_unlike(row) or body.is_total(row, _ONLY_TOTAL) for row in foot.values()):
            return {}
        if not (is_apart or body.is_unlike(first)):
            return {}
        is_a_remark = _is_lone(first) and (is_apart or is_called_a_note or body.is_longer(first))
        if is_a_remark or body.is_total(first):
            return {
                line: "a total" if body.is_total(row) else "a note" for line, row in foot.items()
            }
        if is_apart:
            raise InputError(
                f"row {lines[start] + 1} stands below an empty line, and is unlike the rows above. "
                "If it is a note or a total, remove it. If it is data, remove the empty line."
            )
        return {}

    def _refuse_total(self, lines: list[int]) -> None:
        """Refuse a last row that is called a total, but that is as full as a row of data."""
        row = self._texts(lines[-1])
        words = [cell for cell in row if _ONLY_TOTAL.fullmatch(cell)]
        if not words or len(lines) == 1 or not any(map(is_figure, row)):
            return
        body = self._body(lines[:-1])
        if body.is_total(row, _ONLY_TOTAL) and not body.has_label(row):
            raise InputError(
                f"row {lines[-1] + 1} is a row of totals ({shorten(words[0])}). Remove it or, if "
                "it is data, move it up."
            )

    def _texts(self, line: int) -> list[str]:
        return [tidy(cell) for cell in self._rows[line]]

    def _body(self, lines: list[int]) -> _Body:
        return _Body([self._rows[line] for line in lines], self._target, self._is_data)


def _cell(row: list[Any], place: int) -> Any:
    return row[place] if place < len(row) else ""


def _is_lone(row: list[str]) -> bool:
    """Tell a row that has only its first cell."""
    return not any(row[1:])
