"""Numbers as people write them, with either decimal mark."""

from collections.abc import Iterable

import numpy as np

from ssl_mcs.arrays import Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.table import Column

Readings = dict[str, Floats]
"""For each decimal mark, the value of each of a column's distinct texts, or NaN."""

_LARGEST = 1e100


def read_numbers(column: Column) -> Readings:
    """Read a column both ways. Currency and percent signs, and thousands marks, are dropped."""
    texts = column.texts.str.replace(r"^'| ?[$€£¥%] ?", "", regex=True).str.replace("−", "-")
    texts = texts.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    readings = {}
    for mark, other in (".,", ",."):
        whole = rf"[1-9][0-9]{{0,2}}([{other} '’][0-9]{{3}})+|[0-9]+"
        number = rf"[+-]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]{{1,3}})?"
        fits = texts.str.fullmatch(number).to_numpy(bool)
        plain = texts[fits].str.replace(f"[{other} '’+]", "", regex=True).str.replace(mark, ".")
        values = np.full(len(texts), np.nan)
        values[fits] = plain.astype("double[pyarrow]").to_numpy(float)
        readings[mark] = np.where(np.abs(values) < _LARGEST, values, np.nan)
    return dict.fromkeys(readings, readings["."]) if column.is_typed else readings


def evident_marks(columns: Iterable[Readings]) -> set[str]:
    """Return the decimal marks with which some column can be read, and with no other."""
    return {marks[0] for marks in map(_best_marks, columns) if len(marks) == 1}


def choose_reading(
    column: Column, readings: Readings, likely: set[str], delimiter: str | None
) -> Floats:
    """Return the reading that the column shows to be right, or else that the table does."""
    marks = _best_marks(readings)
    differs = readings["."] != readings[","]
    differs &= ~np.isnan(readings["."]) & ~np.isnan(readings[","])
    if len(marks) == 1 or not differs.any():
        return readings[marks[0]]
    if len(likely) == 1:
        return readings[next(iter(likely))]
    if delimiter != ";" and not column.texts[differs].str.contains(",").any():
        return readings["."]
    raise InputError(
        f"{column.cite(differs)}, which can be read with either decimal mark. "
        "Say which with the decimal option: '.' or ','."
    )


def _best_marks(readings: Readings) -> list[str]:
    unread = {mark: int(np.isnan(values).sum()) for mark, values in readings.items()}
    return [mark for mark in unread if unread[mark] == min(unread.values())]
