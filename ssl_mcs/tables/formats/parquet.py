"""Parquet files, whose schema a copy keeps, with what pandas has stored in it."""

import json
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from ssl_mcs import limits
from ssl_mcs.tables.formats.grid import Changes, Grid


@dataclass
class ParquetGrid(Grid):
    """A Parquet file, with its Arrow table."""

    arrow: Any = None


def read_parquet(path: Path) -> ParquetGrid:
    """Read a file. The first row of the grid holds the names."""
    with parquet.ParquetFile(path) as file:
        n_cells = file.metadata.num_rows * file.metadata.num_columns
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        arrow = file.read()
    columns = (column.to_pylist() for column in arrow.columns)
    rows = [arrow.column_names, *map(list, zip(*columns, strict=True))]
    indexes = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    return ParquetGrid(
        rows,
        header=0,
        indexes={
            place
            for place, name in enumerate(arrow.column_names)
            if name in indexes or name.startswith("__index_level_")
        },
        arrow=arrow,
    )


def edit_parquet(grid: ParquetGrid, changes: Changes) -> bytes:
    """Return the file with these changes. Columns that they leave alone are the same columns."""
    arrow, (names, *rows) = grid.arrow, grid.changed(changes)
    renewed = []
    for place in sorted(set().union(*changes.values())):
        cells = [row[place] if place < len(row) else None for row in rows]
        is_new = place >= arrow.num_columns
        column = _array(cells) if is_new else _like(arrow.column(place), cells)
        if is_new:
            arrow = arrow.append_column(names[place], column)
        elif column.type == arrow.field(place).type:
            field = arrow.field(place)
            field = field.with_nullable(True) if column.null_count else field
            arrow = arrow.set_column(place, field, column)
            continue
        else:
            arrow = arrow.set_column(place, arrow.field(place).name, column)
        renewed.append(arrow.field(place))
    return _save(_describe_to_pandas(arrow, renewed))


def new_parquet(names: list[str], rows: list[list[Any]], titles: list[list[Any]]) -> bytes:
    """Return a file of these rows. Titles have no place in it but the schema's metadata."""
    columns = [_array(list(cells[1:])) for cells in zip_longest(names, *rows)]
    metadata = {"titles": json.dumps(titles, default=str)} if titles else None
    return _save(pa.table(columns[: len(names)], names=names, metadata=metadata))


def _save(arrow: Any) -> bytes:
    stream = pa.BufferOutputStream()
    parquet.write_table(arrow, stream)
    return bytes(stream.getvalue())


def _array(cells: list[Any]) -> Any:
    """Return the cells in their own type, or as text if a worksheet's column mixes types."""
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _like(column: Any, cells: list[Any]) -> Any:
    """Return the cells in the column's type if they fit it, with its categories in their order."""
    try:
        if not pa.types.is_dictionary(column.type):
            return _array(cells).cast(column.type)
        known = column.combine_chunks().dictionary.to_pylist()
        values = list(dict.fromkeys([*known, *(cell for cell in cells if cell is not None)]))
        code_of = {value: code for code, value in enumerate(values)}
        return pa.DictionaryArray.from_arrays(
            pa.array(map(code_of.get, cells), column.type.index_type),
            pa.array(values, column.type.value_type),
            ordered=column.type.ordered,
        )
    except (pa.ArrowException, OverflowError):  # labels from another table
        return _array(cells)


def _describe_to_pandas(arrow: Any, fields: list[Any]) -> Any:
    """List new columns for pandas, which would otherwise give their names the others' type."""
    stored = arrow.schema.pandas_metadata
    if stored is None:
        return arrow
    names = [field.name for field in fields]
    described = pa.Schema.from_pandas(pa.schema(fields).empty_table().to_pandas()).pandas_metadata
    stored["columns"] = [c for c in stored["columns"] if c.get("field_name") not in names]
    stored["columns"] += described["columns"]
    levels = stored.get("column_indexes", [])
    if len(levels) > 1:
        stored["column_indexes"] = []
    elif levels and levels[0].get("pandas_type") != "unicode":
        levels[0] |= {"pandas_type": "unicode", "numpy_type": "object", "metadata": None}
    return arrow.replace_schema_metadata(arrow.schema.metadata | {b"pandas": json.dumps(stored)})
