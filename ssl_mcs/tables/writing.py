"""A table written out again, with some cells filled and some columns added."""

import gzip
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.files import write_atomically
from ssl_mcs.tables.cells import restore, tidy
from ssl_mcs.tables.columns.amounts import read_bare_number
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.formats import suffixes
from ssl_mcs.tables.formats.contents import Copy, Edit, Prompt
from ssl_mcs.tables.formats.delimited import DelimitedText, new_delimited
from ssl_mcs.tables.formats.json_lines import new_json_lines
from ssl_mcs.tables.table import Table

NewCells = Mapping[str, Mapping[int, Any]]
"""New cells by column and by row of data. A name that the table lacks adds a column."""

_THOUSANDS_POINT = re.compile(r"(?<=[0-9])\.(?=[0-9]{3}[^0-9.,]*$)")


class EditedTable:
    """A table with new cells. Its `features` say how the numbers in its text were read.

    A workbook shows the rows of the `prompt`, and offers its choices in the target.
    """

    def __init__(
        self,
        table: Table,
        new: NewCells,
        features: Sequence[Feature] = (),
        prompt: Prompt | None = None,
    ) -> None:
        self._table = table
        self._contents = table.contents
        self._marks = {f.name: f.notation.decimal for f in features if f.notation.decimal}
        names = list(dict.fromkeys([*table.places, *new]))
        self._edits = [
            Edit(name, names.index(name), cells, prompt if name == table.target else None)
            for name, cells in new.items()
        ]

    def frame(self) -> pd.DataFrame:
        """Return the rows of data. A frame keeps its index and types."""
        return self._contents.edited_frame(self._converting_edits())

    def check(self, path: Path) -> None:
        """Refuse a format that cannot hold the table. That is quicker than writing it."""
        suffix = suffixes.format_suffix(path)
        if self._contents.can_copy_as(suffix):
            self._contents.check_copy(self._edits)
        elif suffix in suffixes.WORKBOOKS:
            from ssl_mcs.tables.formats.xlsx.worksheet import check_new_workbook

            check_new_workbook(self._contents.edited_rows(self._edits))

    def write(self, path: Path, sources: Sequence[Path]) -> int:
        """Write the table in the format that the path's name gives.

        Return how many cells were guarded, because a spreadsheet could have run them.
        """
        self.check(path)
        suffix = suffixes.format_suffix(path)
        if self._contents.can_copy_as(suffix):
            content, n_guarded = self._contents.copy(self._copying_edits())
        else:
            content, n_guarded = self._converted(suffix)
        if suffixes.is_gzipped(path):
            content = gzip.compress(content, mtime=0)
        write_atomically(path, content, sources=[*sources, path] if path.exists() else sources)
        return n_guarded

    def _converted(self, suffix: str) -> Copy:
        # Most tables are text, and need not wait for the other formats' libraries to load.
        edits = self._converting_edits()
        if suffix in suffixes.WORKBOOKS:
            from ssl_mcs.tables.formats.xlsx.worksheet import new_workbook

            rows = self._with_numbers(self._contents.edited_rows(edits))
            return new_workbook(rows, self._edits, self._contents.data_lines_in_rows)
        if suffix in suffixes.PARQUET:
            from ssl_mcs.tables.formats.parquet import new_parquet

            frame = self._named_frame(edits)
            return new_parquet(frame, self._contents.title_rows(), self._contents.notes())
        if suffix in suffixes.JSON_LINES:
            frame = self._named_frame(edits)
            return new_json_lines(frame.drop(index=list(self._contents.notes())))
        return new_delimited(self._contents.edited_rows(edits), "\t" if suffix == ".tsv" else ",")

    def _named_frame(self, edits: list[Edit]) -> pd.DataFrame:
        frame = self._contents.edited_frame(edits, with_notes=True).reset_index(drop=True)
        return frame.set_axis(self._contents.edited_names(edits), axis="columns")

    def _copying_edits(self) -> list[Edit]:
        """Return the edits, with a decimal comma where the file has those."""
        if self._contents.delimiter != ";" or "." in self._marks.values():
            return self._edits
        return [
            edit._replace(cells={row: _with_comma(cell) for row, cell in edit.cells.items()})
            for edit in self._edits
        ]

    def _converting_edits(self) -> list[Edit]:
        """Return the edits, after those that undo an earlier output's guards."""
        if not (self._table.earlier and isinstance(self._contents, DelimitedText)):
            return self._edits
        restoring = []
        for name, place in self._table.places.items():
            cells = enumerate(self._contents.columns[place].tolist())
            guarded = {row: restore(cell) for row, cell in cells if cell and cell[0] == "'"}
            restoring.append(Edit(name, place, guarded))
        return restoring + self._edits

    def _with_numbers(self, rows: list[list[Any]]) -> list[list[Any]]:
        """Return the rows of a text file with its numbers as numbers, each as it was read."""
        if not isinstance(self._contents, DelimitedText):
            return rows
        names = self._contents.edited_names(self._edits)
        converters = [cache(self._converter(name)) for name in names]
        converted = list(rows)
        for line in self._contents.lines.tolist():
            pairs = zip(rows[line], converters, strict=False)
            converted[line] = [convert(c) if isinstance(c, str) else c for c, convert in pairs]
        return converted

    def _converter(self, name: str) -> Callable[[str], int | float | str]:
        if name in self._marks:
            return partial(_number_as_read, mark=self._marks[name])
        may_have_commas = self._contents.delimiter == ";" or "," in self._marks.values()
        return partial(_number_as_spelt, allows_point=not may_have_commas)


def _with_comma(cell: Any) -> Any:
    return str(cell).replace(".", ",") if isinstance(cell, float) else cell


def _number_as_read(text: str, mark: str) -> int | float | str:
    """Return a text's number. Left as text among numbers, 1.335 would not show its decimal mark."""
    if "," not in text and mark == ".":
        return _number_as_spelt(text, allows_point=True)
    number = _number_or_text(text, mark)
    # The cells that showed the mark are numbers now, so 1.335 € must do without them.
    return _THOUSANDS_POINT.sub("", text) if isinstance(number, str) and mark == "," else number


def _number_as_spelt(text: str, *, allows_point: bool) -> int | float | str:
    """Return the number that a worksheet would show as the same text, if there is one."""
    if "." in text and not allows_point:
        return text
    number = _number_or_text(text, ".")
    return number if tidy(number) == text else text


def _number_or_text(text: str, mark: str) -> int | float | str:
    """Return a text's number, unless a worksheet would lose digits: leading zeros, or past 15."""
    digits = text.removeprefix("-")
    is_padded = digits[:1] == "0" and digits[1:2].isdecimal()
    if is_padded or sum(map(str.isdecimal, digits)) > sys.float_info.dig:
        return text
    number = read_bare_number(text, mark)
    if np.isnan(number):
        return text
    return int(number) if number.is_integer() else number
