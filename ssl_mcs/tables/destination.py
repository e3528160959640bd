"""Whether a copy of a table can, and may, be written to a path."""

import os
from collections.abc import Sequence
from pathlib import Path

from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.formats import suffixes


def check_destination(path: Path, sources: Sequence[Path | None], *, force: bool) -> None:
    """Refuse a path that a copy of the first source cannot, or must not, be written to."""
    check_format(path, sources[0])
    check_path(path, sources, force=force)


def check_path(path: Path, sources: Sequence[Path | None], *, force: bool) -> None:
    """Refuse a path that nothing can, or may, be written to now."""
    check_place(path, sources)
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists already. Name another file, or replace it with --force.")
    if path.exists():
        _refuse_open_file(path)


def check_place(path: Path, sources: Sequence[Path | None]) -> None:
    """Refuse a path that is an input, or is in no folder that can be written to."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: must name a file in a folder that exists.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: its folder cannot be written to. Name a file in another.")
    inputs = [source for source in sources if source and source.exists()]
    if path.exists() and any(map(path.samefile, inputs)):
        raise InputError(f"{path} is an input, which is never overwritten. Name another file.")


def check_format(path: Path, source: Path | None) -> None:
    """Refuse a format in which a copy of the source cannot be written."""
    suffix = suffixes.format_suffix(path)
    valid = [*suffixes.DELIMITED, suffixes.WORKBOOK, *suffixes.PARQUET, *suffixes.JSON_LINES]
    own = suffixes.format_suffix(source) if source else None
    if suffix not in (*valid, own):
        choices = dict.fromkeys(filter(None, [*valid, own]))
        raise InputError(f"{path}: {unknown('file type', suffix, choices)}")
    if own == suffixes.WORKBOOK_WITH_MACROS and suffix == suffixes.WORKBOOK:
        raise InputError(f"{path}: a copy of a workbook with macros must be named {own} too.")
    if suffixes.is_gzipped(path) and suffix in (*suffixes.WORKBOOKS, *suffixes.PARQUET):
        raise InputError(f"{path}: only text is written to a .gz file.")


def _refuse_open_file(path: Path) -> None:
    """Refuse a file that a spreadsheet has open. It would be saved over ours, or stop the write."""
    # Excel and LibreOffice each put a lock file beside it.
    for lock in (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#")):
        if lock.exists():
            raise InputError(
                f"{path} is open in a spreadsheet. Close it, or name another file. If it is not "
                f"open, delete {lock}."
            )
    try:
        path.open("r+b").close()
    except PermissionError:
        raise InputError(
            f"{path} is open in another program, such as Excel, or is read-only. Close it, or name "
            "another file."
        ) from None
