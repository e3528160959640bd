"""Weka's ARFF files, and KEEL's variant of them."""

import re
from dataclasses import dataclass, field
from typing import Any

from ssl_mcs import limits
from ssl_mcs.errors import InputError
from ssl_mcs.tables.formats.delimited import TextGrid

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|(?<=,))(?:\s*(?:{_QUOTED})\s*(?![^,])|[^,]*)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")


@dataclass
class ArffGrid(TextGrid):
    """Declarations and comments are empty rows, but the @data line stands for the header."""

    attributes: list[int] = field(default_factory=list)
    """The line that declares each column."""

    def spellings(self, line: int, record: str) -> list[str]:
        return _CELL.findall(record)

    def spell(self, text: str) -> str:
        if re.fullmatch(r"[\w.+-]*", text):
            return text or "?"
        escaped = re.sub(r"['\\]", r"\\\g<0>", text).replace("\n", "\\n").replace("\r", "\\r")
        return f"'{escaped}'"

    def copy(self, changes: dict[int, dict[int, Any]]) -> tuple[str, int]:
        """Declare the new columns too. No spreadsheet opens this format, so nothing is guarded."""
        assert self.header is not None
        records, last = list(self.records), self.attributes[-1]
        newline = records[last][len(records[last].rstrip("\r\n")) :]
        for line, cells in changes.items():
            if line != self.header:
                body = records[line].rstrip("\r\n")
                spelt = dict(enumerate(self.spellings(line, body)))
                spelt |= {place: self.spell(cells[place]) for place in sorted(cells)}
                records[line] = ",".join(spelt.values()) + records[line][len(body) :]
        for place, name in sorted(changes.get(self.header, {}).items()):
            values = {cells.get(place) for line, cells in changes.items() if line != self.header}
            texts = sorted(filter(None, values))
            is_numeric = texts and all(re.fullmatch(r"[01]\.\d+", text) for text in texts)
            kind = "{" + ",".join(map(self.spell, texts)) + "}" if texts else "string"
            declaration = f"@attribute {self.spell(name)} {'real' if is_numeric else kind}{newline}"
            if place < len(self.attributes):
                records[self.attributes[place]] = declaration
            else:
                records[last] += declaration
        return "".join(records), 0


def is_arff(text: str) -> bool:
    """Tell whether the first line that is not a comment declares a relation."""
    return bool(re.match(r"(?:\s|%[^\r\n]*+)*+@relation\b", text, re.IGNORECASE))


def read_arff(text: str, encoding: str) -> ArffGrid:
    """Read the declared columns. A missing value is an empty cell."""
    limits.enforce(text.count(",") + text.count("\n"), limits.TABLE_CELLS, "cells in a table")
    records = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
    grid = ArffGrid([], ",", encoding, blank_label="unlabeled", records=records)
    names: list[Any] = []
    for line, record in enumerate(map(str.strip, records)):
        row = []
        if grid.header is None and (attribute := _ATTRIBUTE.match(record)):
            if attribute[2].startswith("{"):
                grid.kinds[len(names)] = "categorical"
            names.append(_value(attribute[1]))
            grid.attributes.append(line)
        elif grid.header is None and record.lower().startswith("@data"):
            row, grid.header = names, line
        elif grid.header is not None and record and not record.startswith("%"):
            if record.startswith("{"):
                raise InputError(f"row {line + 1} is sparse ARFF. Save the file in the dense form.")
            row = [_value(cell) for cell in _CELL.findall(record)]
            if len(row) != len(names):
                raise InputError(
                    f"row {line + 1} has {len(row)} values, but {len(names)} are declared."
                )
        grid.rows.append(row)
    if grid.header is None or not names:
        raise InputError("declares a relation, but lacks @attribute lines or the @data line.")
    return grid


def _value(cell: str) -> str:
    cell = cell.strip()
    if re.fullmatch(_QUOTED, cell):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell in _MISSING else cell
