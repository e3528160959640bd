"""Numbers as people write them: with either decimal mark, and with a unit."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import Column

LARGEST = 1e100

_PLAIN = r"-?[0-9]+(\.[0-9]+)?"
_UNIT = r" ?((?:°|[a-zA-Zµμ])[a-zA-Zµμ°/ ]{0,11}[23²³.]?)$"
_QUANTITY = r"[-+−]?[0-9][0-9.,'’ ]*" + _UNIT
_CLOCK = r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?"
_MANY = 20


class Readings(NamedTuple):
    """For each decimal mark, the value of each of a column's distinct texts, or NaN."""

    by_mark: dict[str, Floats]
    unit: str

    @property
    def is_number(self) -> Array:
        is_number: Array = ~np.isnan(self.by_mark["."]) | ~np.isnan(self.by_mark[","])
        return is_number

    @property
    def best_marks(self) -> list[str]:
        """The marks that leave the fewest texts unread."""
        unread = {mark: int(np.isnan(values).sum()) for mark, values in self.by_mark.items()}
        return [mark for mark in unread if unread[mark] == min(unread.values())]

    @property
    def is_ambiguous(self) -> Array:
        """Which texts are a number with either mark, but not the same one."""
        is_ambiguous: Array = np.abs(self.by_mark["."] - self.by_mark[","]) > 0
        return is_ambiguous


def read_numbers(column: Column, unit: str | None = None) -> Readings:
    """Read a column both ways, without its unit, currency and percent signs or thousands marks.

    Unless it is given, the unit is the one that most of the column's numbers have. A time or a
    duration, such as 14:30, is read as hours.
    """
    texts = column.texts
    by_mark = {mark: np.full(len(texts), np.nan) for mark in ".,"}
    # Most cells need none of the slow steps: only a point before three digits can group thousands.
    is_plain = _fits(texts, _PLAIN) & ~_fits(texts, r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
    by_mark["."][is_plain] = _floats(texts[is_plain])
    by_mark[","] = np.where(_fits(texts, "-?[0-9]+"), by_mark["."], np.nan)
    if len(rest := texts[~is_plain]):
        unit = _find_unit(rest, is_plain.sum()) if unit is None else unit
        if unit:
            rest = rest.where(_units(rest) != unit, rest.str.replace(_UNIT, "", regex=True))
        rest = rest.str.replace(
            r"^'|^(?:CHF|EUR|GBP|USD) | ?[$€£¥%] ?", "", regex=True
        ).str.replace("−", "-")
        rest = rest.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
        for mark, other in (".,", ",."):
            by_mark[mark][~is_plain] = _read_with(rest, mark, other)
        if (is_clock := _fits(texts, _CLOCK)).any():
            parts = texts[is_clock].str.extract(_CLOCK).astype(float).fillna(0).to_numpy()
            by_mark["."][is_clock] = by_mark[","][is_clock] = parts @ [1, 1 / 60, 1 / 3600]
    return Readings(
        dict.fromkeys(by_mark, by_mark["."]) if column.is_typed else by_mark, unit or ""
    )


def evident_marks(columns: Iterable[Readings]) -> set[str]:
    """Return the decimal marks with which some column can be read, and with no other."""
    return {readings.best_marks[0] for readings in columns if len(readings.best_marks) == 1}


def choose_mark(column: Column, readings: Readings, likely: set[str], delimiter: str | None) -> str:
    """Return the mark that the column shows to be right, or else the table; "" if either is."""
    if len(readings.best_marks) == 1:
        return readings.best_marks[0]
    if len(likely) == 1:
        return next(iter(likely))
    if not (is_ambiguous := readings.is_ambiguous).any():
        return ""
    if delimiter != ";" and not column.texts[is_ambiguous].str.contains(",").any():
        return "."
    raise InputError(
        f"{column.cite(is_ambiguous)}, which can be read with either decimal mark. "
        "Say which with the decimal option: '.' or ','."
    )


def _read_with(texts: pd.Series, mark: str, other: str) -> Floats:
    whole = rf"[1-9][0-9]{{0,2}}([{other} '’][0-9]{{3}})+|[0-9]+"
    fits = _fits(
        texts, rf"[+-]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]{{1,3}})?"
    )
    values = np.full(len(texts), np.nan)
    values[fits] = _floats(
        texts[fits].str.replace(f"[{other} '’+]", "", regex=True).str.replace(mark, ".")
    )
    return values


def _find_unit(texts: pd.Series, n_without: int) -> str:
    """Return the one unit of these texts. Among many, a few others are slips, to be named later."""
    counts = _units(texts).value_counts()
    if not len(counts) or counts.iloc[0] <= max(n_without, 1):
        return ""
    is_the_rule = len(counts) == 1 or counts.iloc[0] > max(_MANY, 4 * counts.iloc[1:].sum())
    return str(counts.index[0]) if is_the_rule else ""


def _units(texts: pd.Series) -> pd.Series:
    """Return each text's unit, in the singular, or NaN."""
    units = texts[_fits(texts, _QUANTITY)].str.extract(_UNIT)[0]
    return units.str.replace(r"^(\w{3,})s$", r"\1", regex=True).reindex(texts.index)


def _fits(texts: pd.Series, pattern: str) -> Array:
    return np.asarray(texts.str.fullmatch(pattern), bool)


def _floats(texts: pd.Series) -> Floats:
    values = texts.astype("double[pyarrow]").to_numpy(float)
    return np.where(np.abs(values) < LARGEST, values, np.nan)
