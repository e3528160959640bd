"""Which decimal mark a column has, where a number such as 1.234 does not show it."""

from collections.abc import Callable

from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.amounts import MARKS, Amounts
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import are_slips


def evident_marks(column: Column, amounts: Amounts, delimiter: str | None) -> set[str]:
    """Return the marks that a column's numbers need. A slip counts only if it is the usual mark."""
    counts = column.distinct.counts
    n_numbers = counts[amounts.is_number].sum()
    marks = set()
    for mark in MARKS:
        n_needing = counts[amounts.needs(mark)].sum()
        if n_needing and (mark == _usual_mark(delimiter) or not are_slips(n_needing, n_numbers)):
            marks.add(mark)
    return marks


def choose_mark(
    column: Column,
    amounts: Amounts,
    delimiter: str | None,
    earlier_mark: str,
    table_marks: Callable[[], set[str]],
) -> str:
    """Return the mark that the column shows, or else the table; "" if it makes no odds."""
    own_marks = evident_marks(column, amounts, delimiter)
    if len(own_marks) == 1:
        return own_marks.pop()
    is_ambiguous = amounts.is_ambiguous
    if not is_ambiguous.any():
        return ""
    is_disputed = any(amounts.needs(mark).any() for mark in MARKS)
    if not is_disputed:
        marks = table_marks()
        # In a file of commas, another column's "3,6" is as likely a list as a fraction.
        if len(marks) == 1 and (marks, delimiter) != ({","}, ","):
            return next(iter(marks))
        if earlier_mark:
            return earlier_mark
        has_commas = strings.contains(column.distinct.texts.filter(is_ambiguous), ",").any()
        if _usual_mark(delimiter) == "." and not has_commas and marks != {","}:
            return "."
    raise InputError(
        f"{column.cite(is_ambiguous)}, which can be read with either decimal mark. "
        "Say which with the decimal option: '.' or ','."
    )


def _usual_mark(delimiter: str | None) -> str:
    """Semicolons part the cells where commas are taken."""
    return "," if delimiter == ";" else "."
