"""Where things are in a worksheet. Lines and places count from 0, and addresses from A1."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from ssl_mcs.errors import InputError

# Excel's own limits.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384


class Range(NamedTuple):
    """A block of cells. `right` and `bottom` are its last place and line."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> Self:
        """Read a reference such as A1:C9, or A:C for whole columns."""
        left, top, right, bottom = range_boundaries(reference)
        return cls(
            (left or 1) - 1, (top or 1) - 1, (right or MOST_COLUMNS) - 1, (bottom or MOST_ROWS) - 1
        )

    def __str__(self) -> str:
        return f"{address(self.top, self.left)}:{address(self.bottom, self.right)}"

    def overlaps(self, other: Range) -> bool:
        """Tell whether the two blocks share a cell."""
        shares_a_place = self.left <= other.right and other.left <= self.right
        shares_a_line = self.top <= other.bottom and other.top <= self.bottom
        return shares_a_place and shares_a_line


def address(line: int, place: int) -> str:
    """Return a cell's address."""
    return f"{get_column_letter(place + 1)}{line + 1}"


def refuse_excess(n_rows: int, n_columns: int) -> None:
    """Refuse a table that no worksheet can hold."""
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS:
        raise InputError("The table is too large for a worksheet. Write CSV or Parquet.")


def numbered_rows(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Yield each row element with its line. One without a number follows the last."""
    line = -1
    for row in rows:
        number = row.get("r")
        line = int(number) - 1 if number else line + 1
        yield line, row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    """Yield each cell element with its place. One without an address follows the last."""
    place = -1
    for cell in row.iterchildren("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        place = column_index_from_string(letters) - 1 if letters else place + 1
        yield place, cell
