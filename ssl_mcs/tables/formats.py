"""Table files as grids of untouched cells: delimited text, Excel workbooks and Parquet."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ssl_mcs import limits
from ssl_mcs.errors import InputError, listing, unknown
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.workbooks import formulas_in, open_workbook

HEADER_WITHIN = 100
"""The header is among this many first rows."""

WORKBOOK, PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_DELIMITERS = [",", ";", "\t", "|"]


@dataclass
class Grid:
    """Every row of a file, and what it takes to write the same kind of file again."""

    rows: list[list[Any]]
    delimiter: str | None = None
    encoding: str = "utf-8"
    newline: str = "\n"
    sheet: str | None = None
    arrow: Any = None


def read_grid(path: Path, options: TableOptions) -> Grid:
    """Read a file in the format that its name gives. Any other name means delimited text."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{suffix} files are not supported. Save the table as .xlsx or CSV.")
    if not path.is_file():
        raise InputError("no such file.")
    limits.enforce(path.stat().st_size, limits.TABLE_BYTES, "bytes in a table")
    read = _workbook if suffix in WORKBOOK else _parquet if suffix in PARQUET else _text
    try:
        return read(path, options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"cannot be read as {suffix or 'text'}: {error}") from error


def holds(row: list[Any], name: str) -> bool:
    """Tell whether a cell of the row is this name, whatever its case and spacing."""
    return tidy(name).casefold() in (tidy(cell).casefold() for cell in row)


def _text(path: Path, options: TableOptions) -> Grid:
    import chardet
    import clevercsv

    raw = path.read_bytes()
    encoding = (
        options.encoding
        or chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    )
    if encoding is None:
        raise InputError("is not a text file. Tables can be CSV, TSV, .xlsx or .parquet.")
    try:
        text = raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{error}. Name the file's encoding with the encoding option.") from None
    stream = io.StringIO(text, newline="")
    lines = [line for line in islice(stream, HEADER_WITHIN) if line.strip()]
    # Titles above the header would mislead the detection.
    target = tidy(options.target).casefold()
    start = next((i for i, line in enumerate(lines) if target in tidy(line).casefold()), 0)
    sample = "".join(lines[start : start + 30])[:20_000]
    dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS) if sample else None
    delimiter = (dialect and dialect.delimiter) or ","
    limits.enforce(text.count(delimiter), limits.TABLE_CELLS, "cells in a table")
    limits.enforce(text.count("\n"), limits.TABLE_CELLS, "lines in a table")
    stream.seek(0)
    csv.field_size_limit(limits.TABLE_BYTES)
    rows: list[list[Any]] = []
    try:
        has_spaced_quotes = bool(re.search(rf'{re.escape(delimiter)} +"(?!")', sample))
        rows.extend(
            csv.reader(stream, delimiter=delimiter, strict=True, skipinitialspace=has_spaced_quotes)
        )
    except csv.Error as error:
        raise InputError(f"row {len(rows) + 1} has a stray or unclosed quote ({error}).") from None
    newline = re.search(r"\r\n|\r|\n", text)
    return Grid(rows, delimiter, encoding, newline.group() if newline else "\n")


def _workbook(path: Path, options: TableOptions) -> Grid:
    sheets = {s.title: s for s in open_workbook(path, read_only=True, data_only=True).worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # some programs record wrong ones
    if options.sheet is not None and options.sheet not in sheets:
        raise InputError(unknown("sheet", options.sheet, sheets))
    names = [options.sheet] if options.sheet is not None else [
        name
        for name, sheet in sheets.items()
        if any(holds(row, options.target) for row in islice(sheet.values, HEADER_WITHIN))
    ]  # fmt: skip
    if len(names) > 1:
        raise InputError(
            f"several sheets have a column {options.target!r}: {listing(names)}. "
            "Choose one with the sheet option."
        )
    name, rows, n_cells = (names or list(sheets))[0], [], 0
    for row in sheets[name].values:
        rows.append(list(row))
        n_cells += len(row) + 1
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
    formulas = formulas_in(path, name)
    if all(rows[line][place] is None for line, place in formulas):
        # No spreadsheet has computed them yet. As text, they cannot pass for empty cells.
        for (line, place), formula in formulas.items():
            rows[line][place] = formula
    return Grid(rows, sheet=name)


def _parquet(path: Path, options: TableOptions) -> Grid:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        n_cells = file.metadata.num_rows * file.metadata.num_columns
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        arrow = file.read()
    columns = (column.to_pylist() for column in arrow.columns)
    return Grid([arrow.column_names, *map(list, zip(*columns, strict=True))], arrow=arrow)
