"""JSON lines: an object on each line, whose keys are the columns."""

import json
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.errors import InputError
from ssl_mcs.tables.cells import to_json
from ssl_mcs.tables.columns.column import as_cells
from ssl_mcs.tables.formats.contents import Copy, Edit, enforce_size
from ssl_mcs.tables.formats.frames import Frame, python_cells
from ssl_mcs.tables.formats.suffixes import JSON_LINES
from ssl_mcs.tables.formats.text_files import Text

Record = dict[str, Any]


class JsonLines(Frame):
    """A file of records. A key that a record lacks is a gap."""

    def __init__(self, text: Text) -> None:
        self._suffix = text.suffix
        self.encoding = text.encoding
        # Only a line feed ends a record: a string may hold Unicode's other line breaks as they are.
        texts = {n: line for n, line in enumerate(text.content.split("\n")) if line.strip()}
        if not texts:
            raise InputError("is empty.")
        enforce_size(len(texts), 1)
        self._records = [_read_record(line, number) for number, line in texts.items()]
        self._keys = list(dict.fromkeys(chain.from_iterable(self._records)))
        enforce_size(len(texts), len(self._keys))
        columns = {key: [record.get(key) for record in self._records] for key in self._keys}
        frame = pd.DataFrame({key: as_cells(cells) for key, cells in columns.items()})
        super().__init__(frame, np.array(list(texts)))

    def can_copy_as(self, suffix: str) -> bool:
        return suffix in (*JSON_LINES, self._suffix)

    def copy(self, edits: list[Edit]) -> Copy:
        records = [dict(record) for record in self._records]
        for name, place, cells, _ in edits:
            key = self._keys[place] if place < len(self._keys) else name
            for row, cell in cells.items():
                records[row][key] = cell
        return _write(records)


def new_json_lines(frame: pd.DataFrame) -> Copy:
    """Return a file with a record for each row."""
    rows = zip(*(python_cells(cells) for _, cells in frame.items()), strict=True)
    return _write([dict(zip(frame.columns, row, strict=True)) for row in rows])


def _read_record(line: str, number: int) -> Record:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        cause = f"is not JSON ({error.msg}, at character {error.colno})"
    else:
        if isinstance(record, dict):
            return record
        cause = "is no object"
    raise InputError(f"row {number + 1} {cause}. JSON lines have one whole object on each line.")


def _write(records: list[Record]) -> Copy:
    text = "".join(to_json(record) + "\n" for record in records)
    # Half of an emoji goes back as the escape that it came as.
    return Copy(text.encode(errors="backslashreplace"))
