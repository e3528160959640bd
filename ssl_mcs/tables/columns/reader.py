"""The one reader of columns, for files and frames, and for later tables like a first one."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.amounts import other_mark, read_amounts
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.dates import choose_order, days_in_order, days_of, read_dates
from ssl_mcs.tables.columns.decimal_marks import choose_mark, evident_marks
from ssl_mcs.tables.columns.durations import hours_of, read_durations, starts_with_minutes
from ssl_mcs.tables.columns.feature import WORDS, Feature, Notation, Strays
from ssl_mcs.tables.columns.identifiers import FEW, numbers_identify
from ssl_mcs.tables.columns.kinds import (
    BOOLEANS,
    are_durations,
    kind_of_text,
    kind_of_type,
    kind_of_words,
)
from ssl_mcs.tables.columns.slips import most
from ssl_mcs.tables.columns.vectors import Lists, holds_lists, look_like_vectors

# Squares and sums of larger numbers would leave floating point's range.
_LARGEST = 1e100


class ColumnReader:
    """Reads the columns of one table. A type is believed, and only text is parsed.

    It has all of them at once, since each column's numbers bear on the table's decimal mark.
    """

    def __init__(
        self, columns: Sequence[Column], decimal: str | None, delimiter: str | None = None
    ) -> None:
        self._columns = columns
        self._decimal = decimal
        self._delimiter = delimiter
        self._given: Mapping[str, str] = {}

    def read(self, given: Mapping[str, str]) -> list[Feature]:
        """Read each column as its `given` kind, or else as the one that it shows."""
        self._given = given
        features = []
        for column in self._columns:
            if column.name in given:
                features.append(self._read_as_given(column, given[column.name]))
            else:
                features.append(self._read_as_shown(column))
        return features

    def read_like(self, earlier: Sequence[Feature]) -> list[Feature]:
        """Read each column as an earlier table's feature was read.

        Where these columns do not show their decimal mark or their order of day and month, the
        earlier ones hold.
        """
        pairs = list(zip(self._columns, earlier, strict=True))
        self._given = {column.name: feature.kind for column, feature in pairs}
        return [self._read_like(column, feature) for column, feature in pairs]

    def _read_as_given(self, column: Column, kind: str) -> Feature:
        kind, _, date_order = kind.partition("-")
        notation = Notation(date_order=date_order, is_given=True)
        if kind == "numeric" and kind_of_type(column.cells) in (None, "duration", "categorical"):
            notation = notation._replace(is_duration=are_durations(column))
        feature = self._read(column, kind, notation)
        if feature.strays and feature.is_gap.all():
            raise InputError(
                f"column {column.name!r} has {feature.strays.first}, and no {kind} value at all."
            )
        return feature

    def _read_as_shown(self, column: Column) -> Feature:
        kind = kind_of_type(column.cells) or kind_of_text(column)
        if kind == "vector" and Lists(column).are_codes:
            kind = kind_of_words(column)
        if kind == "identifier":
            return Feature(column.name, kind)
        if kind == "duration":
            feature = self._read(column, "numeric", Notation(is_duration=True))
        else:
            feature = self._read(column, kind, Notation())
        if feature.is_gap.all():
            return Feature(column.name, "empty")
        is_bare_number = kind == "numeric" and not feature.notation.unit
        if is_bare_number and numbers_identify(column.name, feature.numbers):
            return Feature(column.name, "identifier")
        return feature

    def _read_like(self, column: Column, earlier: Feature) -> Feature:
        width = earlier.numbers.shape[1] if earlier.kind == "vector" else None
        feature = self._read(column, earlier.kind, earlier.notation, width)
        n_expected = FEW if earlier.strays else 0
        if feature.strays and feature.strays.n_cells > n_expected and not earlier.notation.is_given:
            _refuse_another_kind(column, feature)
        return feature._replace(name=earlier.name)

    def _read(
        self, column: Column, kind: str, notation: Notation, width: int | None = None
    ) -> Feature:
        if kind in WORDS:
            return _read_words(column, kind, notation)
        if kind == "vector":
            feature = _read_vectors(column, notation, width)
        elif (values := _typed_values(column.cells, kind, notation)) is not None:
            feature = Feature(column.name, kind, values, notation=notation)
        else:
            feature = self._parse(column, kind, notation)
        return _without_huge_values(column, feature)

    def _parse(self, column: Column, kind: str, notation: Notation) -> Feature:
        if kind == "boolean":
            values = strings.for_each(_read_boolean, column.distinct.texts)
        elif kind == "date":
            values, notation = _parse_dates(column, notation)
        elif notation.is_duration:
            minutes_first = notation.minutes_first or starts_with_minutes(column.distinct.texts)
            notation = notation._replace(minutes_first=minutes_first)
            values = read_durations(column.distinct.texts, minutes_first=minutes_first)
        else:
            values, notation = self._parse_amounts(column, notation)
        strays = _find_strays(column, np.isnan(values))
        return Feature(column.name, kind, values[column.which], (), notation, strays)

    def _parse_amounts(self, column: Column, notation: Notation) -> tuple[Floats, Notation]:
        amounts = read_amounts(column.distinct, notation.unit)
        if not self._decimal:
            mark = choose_mark(
                column, amounts, self._delimiter, notation.decimal, lambda: self._evident_marks
            )
        elif (contradicts := amounts.needs(other_mark(self._decimal))).any():
            raise InputError(
                f"{column.cite(contradicts)}, which is no number with the decimal mark "
                f"{self._decimal!r}. Mend that cell, or leave the decimal option out."
            )
        else:
            mark = self._decimal
        return amounts.values(mark or "."), notation._replace(decimal=mark, unit=amounts.unit)

    @cached_property
    def _evident_marks(self) -> set[str]:
        """The marks that the table's columns of written numbers need."""
        marks: set[str] = set()
        for column in self._columns:
            is_words = column.is_words or self._given.get(column.name) in WORDS
            if kind_of_type(column.cells) is None and not is_words:
                amounts = read_amounts(column.distinct)
                if most(amounts.is_number[column.distinct.is_filled]):
                    marks |= evident_marks(column, amounts, self._delimiter)
        return marks


def _read_words(column: Column, kind: str, notation: Notation) -> Feature:
    # Only an empty cell is a gap, since "None" or "NA" may well be a category.
    positions = np.where(column.texts == "", np.nan, np.arange(len(column.texts)))
    return Feature(column.name, kind, positions[column.which], tuple(column.texts), notation)


def _read_vectors(column: Column, notation: Notation, width: int | None) -> Feature:
    strays = None
    if not holds_lists(column.cells):
        strays = _find_strays(column, ~look_like_vectors(column.distinct.texts))
    return Feature(column.name, "vector", Lists(column).stacked(width), (), notation, strays)


def _typed_values(cells: pd.Series, kind: str, notation: Notation) -> Floats | None:
    """Return the cells' values if their type is that of the kind."""
    wanted = "duration" if notation.is_duration else kind
    match wanted, kind_of_type(cells):
        case "date", "date":
            return days_of(cells)
        case "duration", "duration":
            return hours_of(cells)
        case ("numeric", "numeric" | "boolean") | ("boolean", "boolean"):
            return np.array(cells.to_numpy(float, na_value=np.nan))
    return None


def _read_boolean(text: str) -> int | None:
    return (BOOLEANS | {"1": 1, "0": 0}).get(text.lower())


def _parse_dates(column: Column, notation: Notation) -> tuple[Floats, Notation]:
    dates = read_dates(column.distinct.texts)
    order = notation.date_order
    if not (order and notation.is_given):
        order = choose_order(column, dates, likely=order)
    return days_in_order(column, dates, order or "dmy"), notation._replace(date_order=order)


def _find_strays(column: Column, is_unread: Array) -> Strays | None:
    """Find the filled cells among the distinct values that could not be read."""
    if not is_unread.any():
        return None
    is_stray = (is_unread & column.distinct.is_filled)[column.which]
    if not is_stray.any():
        return None
    return Strays(int(is_stray.sum()), column.quote_row(int(is_stray.argmax())))


def _refuse_another_kind(column: Column, feature: Feature) -> None:
    """Refuse a later column in which no more cells fit the first table's kind than don't."""
    assert feature.strays is not None
    if feature.strays.n_cells < np.count_nonzero(~feature.is_gap):
        return
    unit = feature.notation.unit
    kind = f"{feature.kind} in {unit}" if unit else feature.kind
    raise InputError(
        f"column {column.name!r} has {feature.strays.first}, but is otherwise {kind}. Mend that "
        f"cell, ignore the column, or give its kind: {feature.kind} treats such cells as missing; "
        "categorical keeps them."
    )


def _without_huge_values(column: Column, feature: Feature) -> Feature:
    is_huge = np.abs(feature.numbers) >= _LARGEST
    if not is_huge.any():
        return feature
    if not feature.notation.is_given:
        raise InputError(
            f"{column.cite_row(int(np.nonzero(is_huge)[0][0]))}. Mend that cell, or give the "
            f"column the kind {feature.kind}, which treats so large a number as missing."
        )
    return feature._replace(values=np.where(is_huge, np.nan, feature.numbers))
