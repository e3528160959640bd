"""The notes and totals in a text file or a worksheet.

A row is taken for one only if it has no label, is unlike the rows of data, and is also set apart
or worded as a note or a total. Notes are looked for only in the last few rows.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.cells import GAP_WORDS, tidy
from ssl_mcs.tables.columns.kinds import WORDS_IN_A_PHRASE
from ssl_mcs.tables.formats.headers import HEADER_WITHIN, is_figure

# A published table ends in its source and perhaps a dozen footnotes.
_MOST_NOTES = 15
_TOTAL = re.compile(
    r"""(?: (grand\ |sub-?)?totals?(\ (debits|credits|payments|deposits|withdrawals))?(:.*)?
        | sum | average | mean
        | (opening|starting|beginning|closing|ending|final)\ balance\b.*
        | balance\ (carried|brought)\ forward
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_SUBTOTALS = frozenset(["Subtotal", "SUBTOTAL", "subtotal", "Sub-total", "Total", "TOTAL", "total"])
_NOTE = re.compile(r"(sources?|notes?) ?:", re.IGNORECASE)

Row = list[str]


class _Body:
    """What some rows of data have in common, and how another row differs from them."""

    def __init__(self, rows: list[list[Any]], target: int, is_data: Callable[[int], bool]) -> None:
        self._rows = rows
        self._target = target
        self._is_data = is_data

    def has_label(self, row: Row) -> bool:
        """Tell a labelled row. A total may have a count there, and a lone note may stand there."""
        label = _cell(row, self._target)
        if not label:
            return False
        return label in self._column(self._target) or not (self.is_total(row) or _is_lone(row))

    def has_a_gap(self, row: Row) -> bool:
        """Tell a row that has a gap where no other has one."""
        return any(not _cell(row, place) and all(column) for place, column in self._features)

    def has_words_for_figures(self, row: Row) -> bool:
        """Tell a row that has words where all others have numbers or dates."""
        for place, column in self._features:
            cell = _cell(row, place)
            is_words = cell.lower() not in GAP_WORDS and not is_figure(cell)
            if is_words and any(column) and all(map(is_figure, filter(None, column))):
                return True
        return False

    def is_unlike(self, row: Row) -> bool:
        """Tell a row that differs in either of those ways."""
        return self.has_a_gap(row) or self.has_words_for_figures(row)

    def is_prose_among_names(self, row: Row) -> bool:
        """Tell a row that starts with a phrase, where all others start with a few words."""
        longest = max(len(text.split()) for text in self._column(0))
        return longest < WORDS_IN_A_PHRASE <= len(row[0].split())

    def is_total(self, row: Row) -> bool:
        """Tell a row that is called a total or a balance, in words that no row of data has."""
        cells = ((place, cell) for place, cell in enumerate(row) if _TOTAL.fullmatch(cell))
        return any(cell not in self._column(place) for place, cell in cells)

    def _column(self, place: int) -> list[str]:
        return [tidy(_cell(row, place)) for row in self._rows]

    @cached_property
    def _features(self) -> list[tuple[int, list[str]]]:
        places = range(max(map(len, self._rows)))
        return [(p, self._column(p)) for p in places if p != self._target and self._is_data(p)]


class NoteFinder:
    """Finds the rows of a table that are not data.

    `is_data` tells the columns that every row of data may be expected to fill.
    """

    def __init__(self, rows: list[list[Any]], target: int, is_data: Callable[[int], bool]) -> None:
        self._rows = rows
        self._target = target
        self._is_data = is_data

    def totals_within(self, lines: list[int]) -> dict[int, str]:
        """Return an opening balance in the first of these lines, and the subtotals among them."""
        suspects = {line for line in lines if self._rows[line][0] in _SUBTOTALS}
        if any(map(_TOTAL.fullmatch, self._texts(lines[0]))):
            suspects.add(lines[0])
        others = [line for line in lines[:HEADER_WITHIN] if line not in suspects]
        if not suspects or not others:
            return {}
        body = self._body(others)
        totals = {}
        for line in suspects:
            row = self._texts(line)
            is_odd = body.is_unlike(row) if line == lines[0] else body.has_words_for_figures(row)
            if is_odd and body.is_total(row) and not body.has_label(row):
                totals[line] = "a total"
        return totals

    def at_foot(self, lines: list[int]) -> dict[int, str]:
        """Return why each of the last lines is not data. One that may be either is refused."""
        notes: dict[int, str] = {}
        for start in range(max(len(lines) - _MOST_NOTES, 1), len(lines)):
            if notes := self._notes_from(lines, start):
                break
        self._refuse_total(lines[: len(lines) - len(notes)])
        return notes

    def _notes_from(self, lines: list[int], start: int) -> dict[int, str]:
        """Return the lines from this one on, if they are the foot."""
        has_no_gap_above = lines[start - 1] - lines[0] == start - 1
        is_apart = has_no_gap_above and lines[start] > lines[start - 1] + 1
        first = self._texts(lines[start])
        has_new_gaps = any(not _cell(first, place) for place in self._filled(lines[start - 1]))
        if not (is_apart or has_new_gaps or _is_lone(first)):
            return {}  # as most rows are, so nothing more need be worked out
        body = self._body(lines[:start][-HEADER_WITHIN:])
        foot = {line: self._texts(line) for line in lines[start:]}
        is_called_a_note = _is_lone(first) and bool(_NOTE.match(first[0]))
        is_odd = (is_apart and is_called_a_note) or all(map(body.is_unlike, foot.values()))
        if not is_odd or any(map(body.has_label, foot.values())):
            return {}

        differs_twice = body.has_words_for_figures(first) and body.has_a_gap(first)
        is_a_remark = (
            is_apart or is_called_a_note or differs_twice or body.is_prose_among_names(first)
        )
        if body.is_total(first) or (_is_lone(first) and is_a_remark):
            return {line: "a total" if body.is_total(r) else "a note" for line, r in foot.items()}
        if is_apart or differs_twice:
            raise InputError(
                f"row {lines[start] + 1} is at the foot of the table, and unlike the rows above. "
                "If it is a note or a total, remove it. If it is data, move it up or fill its gaps."
            )
        return {}

    def _refuse_total(self, lines: list[int]) -> None:
        """Refuse a last row that is called a total, but that is as full as a row of data."""
        row = self._texts(lines[-1])
        words = [cell for cell in row if _TOTAL.fullmatch(cell)]
        if not words or len(lines) == 1 or not any(map(is_figure, row)):
            return
        body = self._body(lines[:-1])
        if body.is_total(row) and not body.has_label(row):
            raise InputError(
                f"row {lines[-1] + 1} is a row of totals ({shorten(words[0])}). Remove it or, if "
                "it is data, move it up."
            )

    def _filled(self, line: int) -> list[int]:
        """Return the places of a line's filled cells, apart from its label."""
        return [p for p, cell in enumerate(self._texts(line)) if cell and p != self._target]

    def _texts(self, line: int) -> Row:
        return [tidy(cell) for cell in self._rows[line]]

    def _body(self, lines: list[int]) -> _Body:
        return _Body([self._rows[line] for line in lines], self._target, self._is_data)


def _cell(row: list[Any], place: int) -> Any:
    return row[place] if place < len(row) else ""


def _is_lone(row: Row) -> bool:
    """Tell a row that has only its first cell."""
    return not any(row[1:])
