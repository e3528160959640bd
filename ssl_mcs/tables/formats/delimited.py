"""Delimited text, read into cells and written again with each cell spelt as it was."""

import csv
import io
import re
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ssl_mcs import limits
from ssl_mcs.errors import InputError
from ssl_mcs.tables.cells import defuse, spell
from ssl_mcs.tables.formats.contents import Copy, Edit
from ssl_mcs.tables.formats.delimiters import (
    SPACES,
    WORD,
    detect_delimiter,
    named_delimiter,
    split_at_spaces,
)
from ssl_mcs.tables.formats.grid import Grid
from ssl_mcs.tables.formats.headers import HEADER_WITHIN
from ssl_mcs.tables.formats.layout import find_layout
from ssl_mcs.tables.formats.text_files import ASCII, Text, encode
from ssl_mcs.tables.options import LAST_COLUMN, TableOptions

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)
# No cell without one of these could run anything, and most lines have none.
_MAY_RUN = re.compile("[=(!]")


class _Records(NamedTuple):
    """Each row's cells, and its text with its line end."""

    rows: list[list[Any]]
    texts: list[str]
    has_quoting: bool = True


class _Speller:
    """Spells new cells as a file does, and counts those that it guards."""

    def __init__(self, delimiter: str, *, has_quoting: bool = True) -> None:
        self._delimiter = delimiter
        self._has_quoting = has_quoting
        self._spell_text = cache(self._guard_and_quote)
        self.n_guarded = 0

    def __call__(self, cell: Any) -> str:
        spelt, is_guarded = self._spell_text(spell(cell))
        self.n_guarded += is_guarded
        return spelt

    def _guard_and_quote(self, text: str) -> tuple[str, bool]:
        guarded = defuse(text)
        return self._quote(guarded), guarded != text

    def _quote(self, text: str) -> str:
        quoted = '"' + text.replace('"', '""') + '"'
        if self._delimiter == SPACES:
            return " " + (quoted if re.search(r'[\s"]', text) else text or "?")
        if self._delimiter in text or "\n" in text or "\r" in text:
            return quoted
        return quoted if '"' in text and self._has_quoting else text


class DelimitedText(Grid):
    """A file whose delimiter is given, declared in a first line such as sep=;, or evident."""

    delimiter: str

    def __init__(self, text: Text, options: TableOptions, known: str) -> None:
        limits.enforce(text.content.count("\n"), limits.TABLE_CELLS, "lines in a table")
        lines = io.StringIO(text.content, newline="").readlines()
        declaration = _DECLARATION.fullmatch(lines[0]) if lines else None
        if options.delimiter:
            self.delimiter = named_delimiter(options.delimiter)
        elif declaration:
            self.delimiter = named_delimiter(declaration[1])
        else:
            has_name = options.header and known != LAST_COLUMN
            self.delimiter = detect_delimiter(lines, known if has_name else None)
        if self.delimiter == SPACES:
            self.blank_label = "?"  # no cell can be empty
        else:
            n_cells = text.content.count(self.delimiter)
            limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        self._records = _read_records(lines, self.delimiter, bool(declaration))
        self._suffix = text.suffix
        self.encoding = text.encoding
        rows = self._records.rows
        super().__init__(rows, find_layout(rows, options, known, self.delimiter))

    def can_copy_as(self, suffix: str) -> bool:
        if suffix in (self._suffix, ".txt"):
            return True
        if suffix == ".tsv":
            return self.delimiter == "\t"
        return suffix == ".csv" and self.delimiter not in ("\t", SPACES)

    def check_copy(self, edits: list[Edit]) -> None:
        for edit in edits:
            _encode("".join({edit.name, *map(spell, edit.cells.values())}), self.encoding)

    def copy(self, edits: list[Edit]) -> Copy:
        changes = self.changes(edits)
        speller = _Speller(self.delimiter, has_quoting=self._records.has_quoting)
        joint = self.delimiter.strip(SPACES)
        records = list(self._records.texts)
        for line, record in enumerate(records):
            cells = changes.get(line, {})
            if _MAY_RUN.search(record):
                unsafe = {p: cell for p, cell in enumerate(self.rows[line]) if defuse(cell) != cell}
                cells = unsafe | cells
            if not cells:
                continue
            body = record.rstrip("\r\n")
            spelt = self._spellings(line, body)
            spelt += [speller("")] * (max(cells) + 1 - len(spelt))
            for place, cell in cells.items():
                spelt[place] = speller(cell)
            records[line] = joint.join(spelt) + record[len(body) :]
        # The input's own encoding gives its bytes back even where it was guessed wrongly.
        return Copy(_encode("".join(records), self.encoding), speller.n_guarded)

    def _spellings(self, line: int, record: str) -> list[str]:
        """Cut a record into its cells as they are written, quotes and all."""
        if self.delimiter == SPACES:
            return [word[0] for word in WORD.finditer(record.rstrip())]
        pieces = record.split(self.delimiter)
        if '"' not in record:
            return pieces
        rest = iter(pieces)
        sizes = (cell.count(self.delimiter) + 1 for cell in self.rows[line])
        return [self.delimiter.join(islice(rest, size)) for size in sizes]


def new_delimited(rows: list[list[Any]], delimiter: str) -> Copy:
    """Return a text file of these rows."""
    speller = _Speller(delimiter)
    text = "".join(delimiter.join(map(speller, row)) + "\n" for row in rows)
    return Copy(_encode(text, ASCII), speller.n_guarded)


def _encode(text: str, encoding: str) -> bytes:
    # Excel takes a file with no byte-order mark for its own code page, and garbles the accents.
    if encoding == ASCII and not text.isascii():
        return text.encode("utf-8-sig", errors="replace")
    return encode(text, encoding)


def _read_records(lines: list[str], delimiter: str, has_declaration: bool) -> _Records:
    # The declaration is read as an empty line, and a copy keeps it.
    to_read = ["\n", *lines[1:]] if has_declaration else lines
    if delimiter == SPACES:
        return _Records(_split_words(to_read), lines)
    try:
        records = _split_quoted(to_read, delimiter)
    except InputError:
        if delimiter != "\t" or not _are_even(lines):
            raise
        # Many programs write tabs with no quoting at all.
        rows = [line.rstrip("\r\n").split("\t") for line in to_read]
        return _Records(rows, lines, has_quoting=False)
    if has_declaration:
        records.texts[0] = lines[0]
    return records


def _are_even(lines: list[str]) -> bool:
    """Tell whether the lines have as many tabs, but for a last cell that may be dropped."""
    widths = {line.count("\t") for line in lines if "\t" in line}
    return max(widths, default=0) - min(widths, default=0) <= 1


def _split_words(lines: list[str]) -> list[list[Any]]:
    rows = []
    n_cells = 0
    for line in lines:
        rows.append(split_at_spaces(line))
        n_cells += len(rows[-1])
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
    return rows


def _split_quoted(lines: list[str], delimiter: str) -> _Records:
    csv.field_size_limit(limits.TABLE_BYTES)
    skips_spaces = _has_spaces_before_quotes(lines[:HEADER_WITHIN], delimiter)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=skips_spaces)
    rows: list[list[Any]] = []
    texts = []
    start = 0
    try:
        for row in reader:
            own = lines[start : reader.line_num]
            if len(own) > 1 and _are_rows(own, len(row), delimiter):
                raise csv.Error(f"it joins {len(own)} lines that look like rows")
            rows.append(row)
            texts.append("".join(own))
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"row {len(rows) + 1} has a stray or unclosed quote ({error}).") from None
    return _Records(rows, texts)


def _has_spaces_before_quotes(lines: list[str], delimiter: str) -> bool:
    escaped = re.escape(delimiter)
    # Quoted cells are taken out first, since one may hold a delimiter, a space and a quote.
    unquoted = re.sub(rf'(?<![^\r\n{escaped}])"(?:[^"]|"")*"', "x", "".join(lines))
    return bool(re.search(rf'{escaped} +"(?!")', unquoted))


def _are_rows(lines: list[str], width: int, delimiter: str) -> bool:
    """Tell rows between two stray quotes from a quoted cell of several lines."""
    filled = [line for line in lines if line.strip()]
    counts = [line.count(delimiter) for line in filled]
    is_prose = delimiter != "\t" and any(delimiter + " " in line for line in filled)
    # A row may have dropped its last, empty cell.
    are_whole = all(max(1, width - 2) <= count < width for count in counts)
    have_values = all(re.search(r"\w", line) for line in filled)
    return are_whole and have_values and sum(counts) > width and not is_prose
