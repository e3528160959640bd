"""Weka's ARFF files, and KEEL's variant of them."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import as_cells
from ssl_mcs.tables.formats.arff_syntax import (
    QUOTED,
    Span,
    as_weka_parts,
    between_commas,
    read_value,
    to_strptime,
    write_value,
)
from ssl_mcs.tables.formats.contents import Copy, Edit, enforce_size
from ssl_mcs.tables.formats.frames import Frame
from ssl_mcs.tables.formats.text_files import Text, encode

_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUES = re.compile(rf"\{{((?:{QUOTED}|[^}}])*)\}}")
_OUTPUT = re.compile(r"\s*@outputs?\s+(.*?)\s*$", re.IGNORECASE)
# Only KEEL lists the inputs and outputs, or gives a number's range.
_KEELS_OWN = re.compile(r"\s*@(inputs?|outputs?|attribute .*(real|integer) *\[)", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")
_DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


class _Attribute(NamedTuple):
    """A declared column. `declaration` is what follows its name."""

    name: str
    declaration: str
    line: int

    @property
    def type(self) -> str:
        if self.declaration.startswith("{"):
            return "nominal"
        return re.split(r"\W", self.declaration)[0].lower()


class Arff(Frame):
    """A file whose declarations give each column's name and type."""

    def __init__(self, text: Text) -> None:
        self._suffix = text.suffix
        self.encoding = text.encoding
        self._records = io.StringIO(text.content, newline="").readlines()
        is_start = (record.lstrip().lower().startswith("@data") for record in self._records)
        start = next((line for line, is_so in enumerate(is_start) if is_so), 0)
        self._read_declarations(self._records[:start])
        lines = [line for line in range(start + 1, len(self._records)) if self._is_row(line)]
        enforce_size(len(lines), len(self._attributes))
        rows = [self._read_row(line) for line in lines]
        columns = [
            _read_column(attribute, [row[place] for row in rows])
            for place, attribute in enumerate(self._attributes)
        ]
        frame = pd.DataFrame(dict(enumerate(columns)))
        frame.columns = [attribute.name for attribute in self._attributes]
        super().__init__(frame, np.array(lines, np.intp))
        self.word_places = {p for p, a in enumerate(self._attributes) if a.type == "string"}
        if any(self._has_weight(line) for line in lines):
            self.remarks.append("The rows' weights are kept in a copy, but not used.")

    def can_copy_as(self, suffix: str) -> bool:
        return suffix == self._suffix

    def copy(self, edits: list[Edit]) -> Copy:
        records = list(self._records)
        for row, line in enumerate(self.lines.tolist()):
            cells = {edit.place: edit.cells[row] for edit in edits if row in edit.cells}
            records[line] = self._edited_row(line, cells)
        last = self._attributes[-1].line
        newline = records[last][len(records[last].rstrip("\r\n")) :]
        added = ""
        for edit in edits:
            if edit.place >= len(self._attributes):
                added += _declare(edit) + newline
            else:
                attribute = self._attributes[edit.place]
                records[attribute.line] = self._declare_again(attribute, edit)
        records[last] += added
        return Copy(encode("".join(records), self.encoding))

    def _read_declarations(self, records: list[str]) -> None:
        self._attributes = [
            _Attribute(read_value(found[1]) or "", found[2].strip(), line)
            for line, record in enumerate(records)
            if (found := _ATTRIBUTE.match(record))
        ]
        if not self._attributes:
            raise InputError("declares a relation, but lacks @attribute lines or the @data line.")
        is_keels = self._suffix == ".dat" or any(map(_KEELS_OWN.match, records))
        if is_keels:
            self.blank_label = "unlabeled"
        for output in filter(None, map(_OUTPUT.match, records)):
            self.target = read_value(output[1])

    def _is_row(self, line: int) -> bool:
        record = self._records[line].strip()
        if record.startswith("{"):
            raise InputError(f"row {line + 1} is sparse ARFF. Save the file in the dense form.")
        return bool(record) and not record.startswith("%")

    def _spans(self, line: int) -> list[Span]:
        """Return where each value of a row is."""
        record = self._records[line].rstrip("\r\n")
        # A value may hold spaces or be empty, unless Weka wrote the file.
        splitters = [between_commas, as_weka_parts]
        if "%" in record or "{" in record:
            splitters.reverse()
        for split in splitters:
            if len(spans := split(record)) == len(self._attributes):
                return spans
        raise InputError(
            f"row {line + 1} has {len(as_weka_parts(record))} values, but "
            f"{len(self._attributes)} are declared."
        )

    def _read_row(self, line: int) -> list[str | None]:
        record = self._records[line]
        return [read_value(record[start:stop]) for start, stop in self._spans(line)]

    def _has_weight(self, line: int) -> bool:
        record = self._records[line]
        return "{" in record and record[self._spans(line)[-1][1] :].lstrip(", \t").startswith("{")

    def _edited_row(self, line: int, cells: dict[int, Any]) -> str:
        """Return a row with new values. Added ones go before its weight and its comment."""
        record = self._records[line]
        spans = self._spans(line)
        end = spans[-1][1]
        added = "".join(f",{write_value(cells[p])}" for p in sorted(cells) if p >= len(spans))
        record = record[:end] + added + record[end:]
        for place in sorted((place for place in cells if place < len(spans)), reverse=True):
            start, stop = spans[place]
            record = record[:start] + write_value(cells[place]) + record[stop:]
        return record

    def _declare_again(self, attribute: _Attribute, edit: Edit) -> str:
        """Return a column's declaration, with the values that are new in it."""
        record = self._records[attribute.line]
        listed = _VALUES.match(attribute.declaration)
        if not listed:
            return record
        known = {
            read_value(listed[1][start:stop])
            for split in (between_commas, as_weka_parts)
            for start, stop in split(listed[1])
        }
        new = [value for value in _distinct_values(edit) if read_value(value) not in known]
        return record.replace(listed[0], "{" + ",".join([listed[1], *new]) + "}", 1)


def is_arff(text: str) -> bool:
    """Tell whether the first line that is not a comment declares a relation."""
    return bool(re.match(r"(?:\s|%[^\r\n]*+)*+@relation\b", text, re.IGNORECASE))


def _read_column(attribute: _Attribute, values: list[str | None]) -> pd.Series:
    """Return a column in its declared type. A value that is not of it stays text."""
    if attribute.type == "nominal":
        return as_cells(values).astype("category")
    parse = _parser(attribute)
    typed: dict[str | None, Any] = {}
    for value in filter(None, set(values)):
        with suppress(ValueError, re.error):
            typed[value] = parse(value)
    return as_cells([typed.get(value, value) for value in values])


def _parser(attribute: _Attribute) -> Callable[[str], Any]:
    if attribute.type in _NUMERIC:
        return _read_number
    if attribute.type == "string":
        return str
    if attribute.type != "date":
        raise InputError(f"column {attribute.name!r} is {attribute.type}, which is not supported.")
    words = [attribute.declaration[a:b] for a, b in as_weka_parts(attribute.declaration)]
    java_format = read_value(words[1]) if len(words) > 1 else None
    pattern = to_strptime(java_format or _DEFAULT_DATE_FORMAT)
    return lambda value: datetime.strptime(value, pattern)


def _read_number(value: str) -> int | float:
    return int(value) if value.removeprefix("-").isdecimal() else float(value)


def _distinct_values(edit: Edit) -> list[str]:
    return sorted(set(map(write_value, edit.cells.values())) - {"?"})


def _declare(edit: Edit) -> str:
    """Declare an added column."""
    values = _distinct_values(edit)
    if values and all(isinstance(cell, float) for cell in edit.cells.values()):
        kind = "real"
    elif values and len(values) < len(edit.cells):
        kind = "{" + ",".join(values) + "}"
    else:  # nothing at all, or a text of its own in each row
        kind = "string"
    return f"@attribute {write_value(edit.name)} {kind}"
