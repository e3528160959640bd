"""A text file's bytes as text, and back."""

import gzip
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from ssl_mcs import limits
from ssl_mcs.errors import InputError
from ssl_mcs.tables.formats.suffixes import format_suffix, is_gzipped

ASCII = "ascii"

_ENCODINGS = [ASCII, "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# A packed file does not say truly how large it is, so it is counted as it is read.
_BYTES_AT_ONCE = 2**24


class Text(NamedTuple):
    """A file's text, and how it was stored."""

    content: str
    encoding: str
    suffix: str


def read_text(path: Path, encoding: str | None) -> Text:
    """Read a file, unpacked if its name ends in .gz."""
    import chardet

    with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
        raw = b"".join(iter(lambda: _read_within_limit(stream), b""))
    if encoding is None:
        detected = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)
        encoding = detected["encoding"]
    if encoding is None:
        raise InputError(
            "is not a text file. Tables can be delimited text, JSON lines, ARFF, .xlsx or "
            ".parquet. If it is text, name its encoding with the encoding option."
        )
    try:
        return Text(raw.decode(encoding), encoding, format_suffix(path))
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{error}. Name the file's encoding with the encoding option.") from None


def encode(text: str, encoding: str) -> bytes:
    """Return a copy's text in its input's encoding. ASCII is a part of UTF-8."""
    try:
        return text.encode("utf-8" if encoding == ASCII else encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"the table is in {encoding}, which cannot spell the {text[error.start]!r} of a label. "
            "Save it as UTF-8, or write .xlsx."
        ) from None


def _read_within_limit(stream: BufferedIOBase) -> bytes:
    piece = stream.read(_BYTES_AT_ONCE)
    limits.enforce(stream.tell(), limits.TABLE_BYTES, "unpacked bytes in a table")
    return piece
