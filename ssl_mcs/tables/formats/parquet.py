"""Parquet files, whose schema a copy keeps, with what pandas has stored in it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ssl_mcs.tables.cells import spell, tidy, to_json
from ssl_mcs.tables.formats.contents import Copy, Edit, enforce_size
from ssl_mcs.tables.formats.frames import Frame, python_cells
from ssl_mcs.tables.formats.suffixes import PARQUET

# Keys of the schema's metadata, for what another format had beside its data.
_TITLES = b"titles"
_NOTES = b"ssl_mcs.notes"
_DOES_NOT_FIT = (pa.ArrowException, OverflowError, TypeError, UnicodeEncodeError)


class Parquet(Frame):
    """A Parquet file, with its Arrow table."""

    def __init__(self, path: Path) -> None:
        with parquet.ParquetFile(path) as file:
            enforce_size(file.metadata.num_rows, file.metadata.num_columns)
            self._arrow = file.read()
        frame = self._arrow.to_pandas(ignore_metadata=True, integer_object_nulls=True)
        super().__init__(frame)
        indexes = (self._arrow.schema.pandas_metadata or {}).get("index_columns", [])
        for place, name in enumerate(self._arrow.column_names):
            if name in indexes or name.startswith("__index_level_"):
                self.index_places.add(place)
        if notes := _stored_notes(self._arrow, frame):
            self.pass_over(notes)

    def can_copy_as(self, suffix: str) -> bool:
        return suffix in PARQUET

    def copy(self, edits: list[Edit]) -> Copy:
        arrow = self._arrow
        retyped = []
        for edit in edits:
            cells = self.edited_cells(edit)
            if edit.place >= arrow.num_columns:
                arrow = arrow.append_column(edit.name, _array(cells))
                retyped.append(arrow.field(edit.place))
                continue
            field = arrow.field(edit.place)
            column = _in_type_of(arrow.column(edit.place), cells)
            if column.null_count:
                field = field.with_nullable(True)
            if column.type != field.type:
                field = field.with_type(column.type)
                retyped.append(field)
            arrow = arrow.set_column(edit.place, field, column)
        return _save(_describe_to_pandas(arrow, retyped))


def new_parquet(frame: pd.DataFrame, titles: list[list[Any]], notes: dict[int, str]) -> Copy:
    """Return a file of a frame. Its metadata hold the titles, and say which rows are notes."""
    metadata = {}
    if titles:
        metadata[_TITLES] = to_json(titles)
    if notes:
        stored = [[row, why, _filled_texts(frame, row)] for row, why in notes.items()]
        metadata[_NOTES] = json.dumps(stored)
    columns = [_array(cells) for _, cells in frame.items()]
    return _save(pa.table(columns, names=list(frame.columns), metadata=metadata or None))


def _stored_notes(arrow: Any, frame: pd.DataFrame) -> dict[int, str]:
    """Return the rows that `new_parquet` marked as notes, if they are still what they were."""
    stored = json.loads((arrow.schema.metadata or {}).get(_NOTES, "[]"))
    return {
        row: why
        for row, why, texts in stored
        if row < len(frame) and _filled_texts(frame, row) == texts
    }


def _filled_texts(frame: pd.DataFrame, row: int) -> list[str]:
    return list(filter(None, map(tidy, python_cells(frame.iloc[row]))))


def _save(arrow: Any) -> Copy:
    stream = pa.BufferOutputStream()
    parquet.write_table(arrow, stream)
    return Copy(bytes(stream.getvalue()))


def _array(cells: pd.Series) -> Any:
    """Return the cells in their own type, or as text if they are of several."""
    values = python_cells(cells)
    types = set(map(type, values)) - {type(None)}
    # Arrow would make numbers of the booleans or dates among numbers.
    is_one_type = len(types) == 1 or types == {int, float}
    if is_one_type and pd.Interval not in types:  # Parquet cannot hold those as categories
        with suppress(*_DOES_NOT_FIT):
            return pa.array(cells, from_pandas=True)
    texts = [None if cell is None else spell(cell).encode(errors="replace") for cell in values]
    return pa.array(texts, pa.string())


def _in_type_of(column: Any, cells: pd.Series) -> Any:
    """Return the cells in the column's type if they fit it, with its categories in their order."""
    with suppress(*_DOES_NOT_FIT):  # labels from another table may not
        if not pa.types.is_dictionary(column.type):
            return _array(cells).cast(column.type)
        known = column.combine_chunks().dictionary.to_pylist()
        values = list(dict.fromkeys([*known, *cells.dropna()]))
        code_of = {value: code for code, value in enumerate(values)}
        return pa.DictionaryArray.from_arrays(
            pa.array(map(code_of.get, cells), column.type.index_type),
            pa.array(values, column.type.value_type),
            ordered=column.type.ordered,
        )
    return _array(cells)


def _describe_to_pandas(arrow: Any, fields: list[Any]) -> Any:
    """List new columns for pandas, which would otherwise give their names the others' type."""
    stored = arrow.schema.pandas_metadata
    if stored is None:
        return arrow
    names = [field.name for field in fields]
    empty_frame = pa.schema(fields).empty_table().to_pandas()
    described = pa.Schema.from_pandas(empty_frame).pandas_metadata
    stored["columns"] = [c for c in stored["columns"] if c.get("field_name") not in names]
    stored["columns"] += described["columns"]
    levels = stored.get("column_indexes", [])
    if len(levels) > 1:
        stored["column_indexes"] = []
    elif levels and levels[0].get("pandas_type") != "unicode":
        levels[0] |= {"pandas_type": "unicode", "numpy_type": "object", "metadata": None}
    return arrow.replace_schema_metadata(arrow.schema.metadata | {b"pandas": json.dumps(stored)})
