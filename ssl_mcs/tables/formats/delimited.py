"""Delimited text, read into cells and written again with each cell spelt as it was."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from ssl_mcs import limits
from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.cells import defuse, tidy
from ssl_mcs.tables.formats.grid import HEADER_WITHIN, Changes, Grid, holds
from ssl_mcs.tables.options import TableOptions

SPACES = " "
"""As a delimiter, any run of spaces and tabs."""

_DELIMITERS = [",", ";", "\t", "|"]
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)
_WORD = re.compile(r'[ \t]*("(?:[^"]|"")*"(?![^ \t])|[^ \t]+)')


@dataclass
class TextGrid(Grid):
    """A text file. `records` has the text of each row, with its line end."""

    records: list[str] = field(default_factory=list)
    has_quoting: bool = True

    def spellings(self, line: int, record: str) -> list[str]:
        """Cut a record into its cells as they are written, quotes and all."""
        assert self.delimiter is not None
        if self.delimiter == SPACES:
            return [word[0] for word in _WORD.finditer(record.rstrip())]
        pieces = record.split(self.delimiter)
        if '"' not in record:
            return pieces
        rest = iter(pieces)
        sizes = (cell.count(self.delimiter) + 1 for cell in self.rows[line])
        return [self.delimiter.join(islice(rest, size)) for size in sizes]

    def spell(self, text: str) -> str:
        """Write a new cell as this format does."""
        assert self.delimiter is not None
        if self.delimiter == SPACES:
            return " " + (_quoted(text) if re.search(r'[\s"]', text) else text or "?")
        needs_quotes = self.delimiter in text or "\n" in text or "\r" in text
        return _quoted(text) if needs_quotes or ('"' in text and self.has_quoting) else text

    def copy(self, changes: Changes) -> tuple[str, int]:
        """Return the text with these changes, and how many cells were guarded."""
        assert self.delimiter is not None
        joint, records, n_guarded = self.delimiter.strip(SPACES), list(self.records), 0

        @cache
        def guarded(cell: str) -> tuple[str, bool]:
            return self.spell(defuse(cell)), defuse(cell) != cell

        for line, record in enumerate(records):
            cells = changes.get(line, {})
            if "=" in record or "(" in record or "!" in record:
                cells = {p: c for p, c in enumerate(self.rows[line]) if defuse(c) != c} | cells
            if not cells:
                continue
            body = record.rstrip("\r\n")
            spelt = self.spellings(line, body)
            spelt += [guarded("")[0]] * (max(cells) + 1 - len(spelt))
            for place, cell in cells.items():
                spelt[place], is_guarded = guarded(cell)
                n_guarded += is_guarded
            records[line] = joint.join(spelt) + record[len(body) :]
        return "".join(records), n_guarded


def read_delimited(text: str, encoding: str, options: TableOptions) -> TextGrid:
    """Read text whose delimiter is given, declared in a first line such as sep=;, or evident."""
    limits.enforce(text.count("\n"), limits.TABLE_CELLS, "lines in a table")
    lines = io.StringIO(text, newline="").readlines()
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    delimiter = options.delimiter or (declared[1] if declared else _detect(lines, options))
    delimiter = _NAMED.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"the delimiter is one character, tab or space, not {shorten(delimiter)}.")
    grid = TextGrid([], delimiter, encoding)
    if declared:
        grid.rows, grid.records = [[]], [lines.pop(0)]
    if delimiter == SPACES:
        grid.blank_label = "?"  # no cell can be empty
        records = _words(lines)
    else:
        limits.enforce(text.count(delimiter), limits.TABLE_CELLS, "cells in a table")
        records = _quoted_cells(lines, delimiter, len(grid.rows))
    try:
        read = list(records)
    except InputError:
        # Many programs write tabs with no quoting at all. Rows of one width show that.
        widths = {line.count("\t") for line in lines if "\t" in line}
        if delimiter != "\t" or max(widths, default=0) - min(widths, default=0) > 1:
            raise
        read = [(line.rstrip("\r\n").split("\t"), line) for line in lines]
        grid.has_quoting = False
    grid.rows += [row for row, _ in read]
    grid.records += [record for _, record in read]
    return grid


def blank_grid(n_rows: int, delimiter: str, newline: str) -> TextGrid:
    """Return a file of empty lines, to be filled from another format."""
    return TextGrid([[]] * n_rows, delimiter, records=[newline] * n_rows)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _detect(lines: list[str], options: TableOptions) -> str:
    """Return the delimiter that sets the target's name apart, or else that most rows hold."""
    head = [line for line in lines[:HEADER_WITHIN] if line.strip()]
    target = tidy(options.target).casefold()
    named = [i for i, line in enumerate(head) if options.header and target in tidy(line).casefold()]
    for start in named:
        line = head[start].replace('"', "")
        if fitting := [d for d in _DELIMITERS if d in line and holds(line.split(d), target)]:
            # Titles above the header would mislead the detection.
            return _likeliest(head[start:], _common(head[start:], fitting) or fitting)
    if named[:1] == [0] and holds([head[0].replace('"', "")], target):
        return ","  # the only column
    widths = [len(row) for row, _ in _words(head)]
    width = max(widths, key=widths.count, default=0)
    is_spaced = width > 1 and 2 * widths.count(width) > len(widths)
    if is_spaced and any(holds(row, target) for row, _ in _words([head[i] for i in named[:1]])):
        return SPACES
    return _likeliest(head, _common(head, _DELIMITERS) or [SPACES if is_spaced else ","])


def _common(lines: list[str], delimiters: list[str]) -> list[str]:
    return [d for d in delimiters if 2 * sum(d in line for line in lines) > len(lines)]


def _likeliest(lines: list[str], delimiters: list[str]) -> str:
    if len(delimiters) == 1:
        return delimiters[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("".join(lines[:30])[:20_000], delimiters=delimiters)
    return str((dialect and dialect.delimiter) or delimiters[0])


def _words(lines: list[str]) -> Iterator[tuple[list[Any], str]]:
    n_cells = 0
    for line in lines:
        words = _WORD.findall(line.rstrip())
        n_cells += len(words)
        limits.enforce(n_cells, limits.TABLE_CELLS, "cells in a table")
        yield [w[1:-1].replace('""', '"') if w[0] == '"' == w[1:][-1:] else w for w in words], line


def _quoted_cells(lines: list[str], delimiter: str, first: int) -> Iterator[tuple[list[Any], str]]:
    csv.field_size_limit(limits.TABLE_BYTES)
    spaced_quote = re.compile(rf'{re.escape(delimiter)} +"(?!")')
    # Quoted cells are taken out first, since one may hold a delimiter, a space and a quote.
    quoted = rf'(?<![^\r\n{re.escape(delimiter)}])"(?:[^"]|"")*"'
    is_spaced = spaced_quote.search(re.sub(quoted, "x", "".join(lines[:HEADER_WITHIN])))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=bool(is_spaced))
    start, number = 0, first + 1
    try:
        for row in reader:
            own = lines[start : reader.line_num]
            if len(own) > 1 and _are_rows(own, len(row), delimiter):
                raise csv.Error(f"it joins {len(own)} lines that look like rows")
            yield row, "".join(own)
            start, number = reader.line_num, number + 1
    except csv.Error as error:
        raise InputError(f"row {number} has a stray or unclosed quote ({error}).") from None


def _are_rows(lines: list[str], width: int, delimiter: str) -> bool:
    """Tell rows between two stray quotes from a quoted cell of several lines."""
    counts = [line.count(delimiter) for line in lines if line.strip()]
    is_prose = delimiter != "\t" and any(delimiter + " " in line for line in lines)
    are_whole = all(max(1, width - 2) <= count < width for count in counts)
    have_values = all(re.search(r"\w", line) for line in lines if line.strip())
    return are_whole and have_values and sum(counts) > width and not is_prose
