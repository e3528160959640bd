"""Data frames. Their columns are declared, so every row is data and every type is believed."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ssl_mcs.arrays import Ints
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.columns.column import as_cells
from ssl_mcs.tables.formats.contents import Contents, Edit, enforce_size


class Frame(Contents):
    """A data frame, without its index. Formats that declare their columns are read into one."""

    def __init__(self, frame: pd.DataFrame, lines: Ints | None = None) -> None:
        enforce_size(*frame.shape)
        self._frame = frame
        self._positions = np.arange(len(frame))
        titles = [tidy(str(name)) for name in frame.columns]
        columns = [plain_cells(cells) for _, cells in frame.items()]
        super().__init__(titles, columns, self._positions if lines is None else lines)

    def pass_over(self, notes: dict[int, str]) -> None:
        """Take the rows in these positions for no data."""
        self._positions = np.setdiff1d(self._positions, list(notes))
        self.lines = self.lines[self._positions]
        self.columns = [cells.iloc[self._positions] for cells in self.columns]
        self.passed_over = notes

    @property
    def data_lines_in_rows(self) -> Ints:
        return self._positions + 1  # after the header

    def notes(self) -> dict[int, str]:
        return self.passed_over

    def edited_frame(self, edits: list[Edit], *, with_notes: bool = False) -> pd.DataFrame:
        frame = self._frame.copy()
        for edit in edits:
            cells = self.edited_cells(edit)
            if edit.place < len(self.names):
                frame.isetitem(edit.place, _in_type_of(frame.iloc[:, edit.place], cells).array)
            else:
                frame.insert(edit.place, edit.name, cells.infer_objects().array)
        if with_notes or not self.passed_over:
            return frame
        return frame.iloc[self._positions]

    def edited_rows(self, edits: list[Edit]) -> list[list[Any]]:
        frame = self.edited_frame(edits, with_notes=True)
        columns = [python_cells(cells) for _, cells in frame.items()]
        return [list(frame.columns), *map(list, zip(*columns, strict=True))]

    def edited_cells(self, edit: Edit) -> pd.Series:
        """Return the whole of a column after an edit, as Python's own values."""
        if edit.place < len(self.names):
            cells = python_cells(self._frame.iloc[:, edit.place])
        else:
            cells = [None] * len(self._frame)
        positions = self._positions.tolist()
        for row, cell in edit.cells.items():
            cells[positions[row]] = cell
        return as_cells(cells)


def as_pandas(frame: Any) -> pd.DataFrame:
    """Return a data frame of any library as one of pandas."""
    return frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()


def plain_cells(cells: pd.Series) -> pd.Series:
    """Return a column in the types that pandas has without Arrow, and periods as their starts."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return pa.array(cells).to_pandas(integer_object_nulls=True)
    if isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.to_timestamp()
    return cells


def python_cells(cells: pd.Series) -> list[Any]:
    """Return a column as Python's own values, with None for every kind of gap."""
    values: list[Any] = cells.tolist()
    if cells.dtype == object:
        values = [cell.item() if isinstance(cell, np.number | np.bool) else cell for cell in values]
    for row in np.flatnonzero(cells.isna()).tolist():
        values[row] = None
    return values


def _in_type_of(old: pd.Series, new: pd.Series) -> pd.Series:
    """Return the new cells in the old column's type, if it can hold them unchanged."""
    dtype = old.dtype
    if dtype == np.dtype(object):
        return new
    if isinstance(dtype, pd.CategoricalDtype):
        unseen = [cell for cell in new.dropna().unique() if cell not in dtype.categories]
        if unseen:
            dtype = old.cat.add_categories(unseen).dtype
    try:
        typed = new.astype(dtype)
    except TypeError, ValueError:
        return new.convert_dtypes()
    if list(map(tidy, python_cells(typed))) == list(map(tidy, new)):
        return typed
    return new.convert_dtypes()
