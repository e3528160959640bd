"""A table written out again, with some cells filled and some columns added."""

import datetime
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ssl_mcs.errors import InputError, unknown
from ssl_mcs.files import write_atomically
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.formats.arff import ArffGrid
from ssl_mcs.tables.formats.delimited import SPACES, TextGrid, blank_grid
from ssl_mcs.tables.formats.grid import Changes
from ssl_mcs.tables.formats.opening import PARQUET, WORKBOOK, FrameGrid
from ssl_mcs.tables.table import Table

Edits = dict[str, dict[int, Any]]
"""New cells by column and by row of data. A name that the table lacks adds a column."""

_TEXT = (".csv", ".tsv", ".txt")


def check_destination(path: Path, sources: Sequence[Path | None], *, force: bool) -> None:
    """Refuse a path that a copy of the first source cannot, or must not, be written to."""
    suffix, own = path.suffix.lower(), sources[0].suffix.lower() if sources[0] else ".csv"
    suffixes = dict.fromkeys([*_TEXT, WORKBOOK[0], *PARQUET, own])
    if suffix not in suffixes:
        raise InputError(f"{path}: {unknown('file type', path.suffix, filter(None, suffixes))}")
    if (own, suffix) == WORKBOOK[::-1]:
        raise InputError(f"{path}: a copy of a workbook with macros must be named {own} too.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: must name a file in a folder that exists.")
    if path.exists() and any(s and s.exists() and path.samefile(s) for s in sources):
        raise InputError(f"{path} is an input, which is never overwritten. Name another file.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists already. Name another file, or replace it with --force.")


def write_table(table: Table, edits: Edits, path: Path, sources: Sequence[Path]) -> int:
    """Write the edited table in the format that the path's name gives.

    Return how many cells were guarded, because a spreadsheet could have run them.
    """
    suffix, changes, n_guarded = path.suffix.lower(), _changes(table, edits), 0
    if suffix in WORKBOOK:
        content = _workbook(table, changes)
    elif suffix in PARQUET:
        content = _parquet(table, changes, list(_places(table, edits)))
    else:
        content, n_guarded = _text(table, changes, suffix)
    write_atomically(path, content, sources=[*sources, path] if path.exists() else sources)
    return n_guarded


def edited_frame(table: Table, edits: Edits) -> pd.DataFrame:
    """Return the edited table as a data frame. A frame keeps its index and types."""
    grid, changes, places = table.grid, _changes(table, edits), _places(table, edits)
    rows = grid.changed(changes)
    if not isinstance(grid, FrameGrid):
        return pd.DataFrame([rows[line][: len(places)] for line in table.lines], columns=[*places])
    frame = grid.frame.copy()
    for name in edits:
        place = places[name]
        cells = [row[place] if place < len(row) else None for row in rows[1:]]
        column = pd.Series(cells, frame.index, dtype=object)
        if place < frame.shape[1]:
            frame.isetitem(place, _like(frame.iloc[:, place], column).array)
        else:
            frame.insert(place, name, column.infer_objects().array)
    return frame


def _like(old: pd.Series, new: pd.Series) -> pd.Series:
    """Return the new cells in the old column's type, if it can hold them unchanged."""
    dtype = old.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        unseen = [cell for cell in new.dropna().unique() if cell not in dtype.categories]
        dtype = old.cat.add_categories(unseen).dtype if unseen else dtype
    try:
        typed = new.astype(dtype)
    except (TypeError, ValueError):
        return new.convert_dtypes()
    is_same = typed.isna().equals(new.isna()) and typed.dropna().tolist() == new.dropna().tolist()
    return typed if is_same else new.convert_dtypes()


def _places(table: Table, edits: Edits) -> dict[str, int]:
    return {name: place for place, name in enumerate(dict.fromkeys([*table.places, *edits]))}


def _changes(table: Table, edits: Edits) -> Changes:
    places, lines = _places(table, edits), table.lines.tolist()
    changes: Changes = defaultdict(dict)
    for name, cells in edits.items():
        place = places[name]
        # ARFF declares a column's values with its name, so a rewritten column is named again.
        is_renewed = isinstance(table.grid, ArffGrid) and name not in table.columns
        if table.header >= 0 and (name not in table.places or is_renewed):
            changes[table.header][place] = name
        for row, value in cells.items():
            changes[lines[row]][place] = value
    return changes


def _text(table: Table, changes: Changes, suffix: str) -> tuple[bytes, int]:
    grid = table.grid
    if not isinstance(grid, TextGrid) or not _keeps_its_form(table, suffix):
        rows = grid.changed(changes)
        if isinstance(grid, ArffGrid):
            rows = list(filter(None, rows))
        is_windows = isinstance(grid, TextGrid) and grid.records[0].endswith("\r\n")
        grid = blank_grid(
            len(rows), "\t" if suffix == ".tsv" else ",", "\r\n" if is_windows else "\n"
        )
        changes = {line: dict(enumerate(row)) for line, row in enumerate(rows)}
    has_points = (c.texts.str.fullmatch(r"-?\d+\.\d+").any() for c in table.columns.values())
    mark = "," if grid.delimiter == ";" and not any(has_points) else "."

    def text(cell: Any) -> str:
        if isinstance(cell, float):
            return str(cell).replace(".", mark) if cell == cell else ""
        if isinstance(cell, datetime.datetime):
            return str(cell).removesuffix(" 00:00:00")
        return "" if cell is None else str(cell)

    for cells in changes.values():
        for place, cell in cells.items():
            if not isinstance(cell, str):
                cells[place] = text(cell)
    content, n_guarded = grid.copy(changes)
    try:
        # The input's own encoding gives its bytes back even where it was guessed wrongly.
        return content.encode(table.grid.encoding), n_guarded
    except UnicodeEncodeError as error:
        raise InputError(
            f"{table.path} is in {table.grid.encoding}, which cannot spell the "
            f"{content[error.start]!r} of a label. Save it as UTF-8, or write .xlsx."
        ) from None


def _keeps_its_form(table: Table, suffix: str) -> bool:
    """Tell whether a text file's own delimiter suits a copy with this suffix."""
    if table.path is not None and suffix == table.path.suffix.lower():
        return True
    if isinstance(table.grid, ArffGrid):
        return False
    delimiter = table.grid.delimiter
    return {".tsv": delimiter == "\t", ".csv": delimiter not in ("\t", SPACES)}.get(suffix, True)


def _workbook(table: Table, changes: Changes) -> bytes:
    from ssl_mcs.tables.formats.xlsx.editing import edit_workbook, new_workbook
    from ssl_mcs.tables.formats.xlsx.workbooks import SheetGrid

    if isinstance(table.grid, SheetGrid):
        return edit_workbook(table.grid, changes, table.header, len(table.places))
    rows = table.grid.changed(changes)
    if isinstance(table.grid, TextGrid):
        rows = [list(map(_number_or_text, row)) for row in rows[table.grid.header :]]
    return new_workbook(rows)


def _number_or_text(cell: Any) -> Any:
    """Return the number that a worksheet would show as the same text, if there is one."""
    if not isinstance(cell, str) or len(cell) > 15:
        return cell
    digits = cell.removeprefix("-").replace(".", "", 1)
    if not digits.isdecimal() or tidy(float(cell)) != cell:
        return cell
    return float(cell) if "." in cell else int(cell)


def _parquet(table: Table, changes: Changes, names: list[str]) -> bytes:
    from ssl_mcs.tables.formats.parquet import ParquetGrid, edit_parquet, new_parquet

    if isinstance(table.grid, ParquetGrid):
        return edit_parquet(table.grid, changes)
    rows = table.grid.changed(changes)
    lines = sorted([*table.lines.tolist(), *table.passed_over])
    titles = [rows[line] for line in lines if line < table.header]
    return new_parquet(names, [rows[line] for line in lines if line > table.header], titles)
