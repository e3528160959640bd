"""From a file or a data frame to a grid of untouched cells."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ssl_mcs import limits
from ssl_mcs.errors import InputError
from ssl_mcs.tables.formats.arff import is_arff, read_arff
from ssl_mcs.tables.formats.delimited import read_delimited
from ssl_mcs.tables.formats.grid import Grid
from ssl_mcs.tables.options import TableOptions

WORKBOOK, PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@dataclass
class FrameGrid(Grid):
    """A data frame's cells, without its index."""

    frame: pd.DataFrame = None


def read_grid(path: Path, options: TableOptions) -> Grid:
    """Read a file in the format that its name gives. Any other name means text."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{suffix} files are not supported. Save the table as .xlsx or CSV.")
    if not path.is_file():
        raise InputError("no such file.")
    limits.enforce(path.stat().st_size, limits.TABLE_BYTES, "bytes in a table")
    try:
        # Most tables are text, and need not wait for the other formats' libraries to load.
        if suffix in WORKBOOK:
            from ssl_mcs.tables.formats.xlsx.workbooks import read_workbook

            return read_workbook(path.read_bytes(), options)
        if suffix in PARQUET:
            from ssl_mcs.tables.formats.parquet import read_parquet

            return read_parquet(path)
        return _read_text(path.read_bytes(), options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"cannot be read as {suffix or 'text'}: {error}") from error


def frame_grid(frame: pd.DataFrame) -> FrameGrid:
    """Return a frame's names and values as rows. Every kind of missing value becomes None."""
    limits.enforce(frame.size, limits.TABLE_CELLS, "cells in a table")
    rows = frame.astype(object).to_numpy(copy=True)
    rows[frame.isna().to_numpy(bool)] = None
    kinds = {
        place: "categorical"
        for place, dtype in enumerate(frame.dtypes)
        if isinstance(dtype, pd.CategoricalDtype)
    }
    return FrameGrid([list(frame.columns), *rows.tolist()], header=0, kinds=kinds, frame=frame)


def _read_text(raw: bytes, options: TableOptions) -> Grid:
    import chardet

    encoding = (
        options.encoding
        or chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    )
    if encoding is None:
        raise InputError(
            "is not a text file. Tables can be delimited text, ARFF, .xlsx or .parquet. If it is "
            "text, name its encoding with the encoding option."
        )
    try:
        text = raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{error}. Name the file's encoding with the encoding option.") from None
    encoding = "utf-8" if encoding == "ascii" else encoding
    return read_arff(text, encoding) if is_arff(text) else read_delimited(text, encoding, options)
