"""From a file to its contents, in the format that its name gives."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ssl_mcs import limits
from ssl_mcs.errors import InputError
from ssl_mcs.tables.formats import suffixes
from ssl_mcs.tables.formats.arff import Arff, is_arff
from ssl_mcs.tables.formats.contents import Contents
from ssl_mcs.tables.formats.delimited import DelimitedText
from ssl_mcs.tables.formats.json_lines import JsonLines
from ssl_mcs.tables.formats.text_files import read_text
from ssl_mcs.tables.options import TableOptions

_UNSUPPORTED = (".xls", ".ods", ".numbers")


def open_file(path: Path, options: TableOptions, known: str) -> Contents:
    """Read a table that is `known` to have some column. A name of no other format means text."""
    suffix = suffixes.format_suffix(path)
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files are not supported. Save the table as .xlsx or CSV.")
    if suffixes.is_gzipped(path) and suffix in (*suffixes.WORKBOOKS, *suffixes.PARQUET):
        raise InputError("only text is read from a .gz file. Unpack it first.")
    if not path.is_file():
        raise InputError("no such file.")
    limits.enforce(path.stat().st_size, limits.TABLE_BYTES, "bytes in a table")
    try:
        with _collection_paused():
            return _read(path, suffix, options, known)
    except InputError, MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"cannot be read as {path.suffix or 'text'}: {error}") from error


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Rows are lists without cycles. Searching a million for garbage takes longer than reading."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read(path: Path, suffix: str, options: TableOptions, known: str) -> Contents:
    # Most tables are text, and need not wait for the other formats' libraries to load.
    if suffix in suffixes.WORKBOOKS:
        from ssl_mcs.tables.formats.xlsx.worksheet import Worksheet

        return Worksheet(path.read_bytes(), options, known)
    if suffix in suffixes.PARQUET:
        from ssl_mcs.tables.formats.parquet import Parquet

        return Parquet(path)
    text = read_text(path, options.encoding)
    if suffix in (*suffixes.JSON_LINES, ".json"):
        return JsonLines(text)
    if is_arff(text.content):
        return Arff(text)
    return DelimitedText(text, options, known)
