"""What every format is read into, and the edits that every format can take."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from ssl_mcs import limits
from ssl_mcs.arrays import Ints


class Prompt(NamedTuple):
    """Rows of data in which a person is to fill a column, and the values to choose from."""

    rows: list[int]
    choices: list[Any]


class Edit(NamedTuple):
    """New cells for one column, by row of data. None empties a cell."""

    name: str
    place: int
    """The column's position. One beyond the last adds a column."""
    cells: Mapping[int, Any]
    prompt: Prompt | None = None


class Copy(NamedTuple):
    """A file's bytes, and how many of its cells were guarded from being run by a spreadsheet."""

    content: bytes
    n_guarded: int = 0


class Contents(ABC):
    """A source's columns of data, and all else that it declares or that a copy of it needs."""

    has_header = True
    delimiter: str | None = None
    encoding = "utf-8"
    target: str | None = None
    """The column of labels, if the source declares one."""
    blank_label = ""
    """The format's own mark for a row without a label."""

    def __init__(self, titles: list[str], columns: list[pd.Series], lines: Ints) -> None:
        self.names = _unique_names(titles)
        self.titles = titles
        self.columns = columns
        self.lines = lines
        """Where each row of data is in the source, counted from 0."""
        self.passed_over: dict[int, str] = {}
        """By line, why a row is not data."""
        self.word_places: set[int] = set()
        """The columns that are declared to hold words, even if those are digits."""
        self.index_places: set[int] = set()
        """The columns that store a data frame's index."""
        self.uncomputed: dict[int, int] = {}
        """By column, the first line of data with a formula that has no stored value."""
        self.remarks: list[str] = []
        """What else a user should know of how the source was read."""

    @abstractmethod
    def edited_rows(self, edits: list[Edit]) -> list[list[Any]]:
        """Return every row with these edits made: the header, titles and notes too."""

    @abstractmethod
    def edited_frame(self, edits: list[Edit], *, with_notes: bool = False) -> pd.DataFrame:
        """Return the rows of data with these edits made, and on request the notes among them."""

    @property
    def data_lines_in_rows(self) -> Ints:
        """Where the rows of data are among the edited rows."""
        return self.lines

    def notes(self) -> dict[int, str]:
        """Return why each note is not data, by its position in the frame that has the notes."""
        return {}

    def title_rows(self) -> list[list[Any]]:
        """Return the rows above the header."""
        return []

    def can_copy_as(self, suffix: str) -> bool:
        """Tell whether a file with this suffix is of the source's own format."""
        return False

    def check_copy(self, edits: list[Edit]) -> None:
        """Refuse edits for which the source has no room."""
        return

    def copy(self, edits: list[Edit]) -> Copy:
        """Return the source with these edits made, and all else as it was."""
        raise NotImplementedError

    def edited_names(self, edits: list[Edit]) -> list[str]:
        """Return the columns' names, with those that the edits add."""
        return [*self.names, *(edit.name for edit in edits if edit.place >= len(self.names))]


def enforce_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table past the limits."""
    limits.enforce(n_columns, limits.TABLE_COLUMNS, "columns in a table")
    limits.enforce(n_rows * n_columns, limits.TABLE_CELLS, "cells in a table")


def _unique_names(titles: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, title in enumerate(titles, start=1):
        name = title or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)
