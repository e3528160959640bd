"""A table's columns as typed features, for a first table and for later ones like it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.amounts import Readings, choose_mark, evident_marks, read_numbers
from ssl_mcs.tables.columns.dates import choose_order, read_dates
from ssl_mcs.tables.columns.kinds import BOOLEANS, infer_kind, numbers_identify
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.table import Column, Table

_MISSING = ["", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "#n/a", "\\n"]
_MISSING += ["?", ".", "-", "--", "–", "—"]


class Notation(NamedTuple):
    """How a column was written, so that a later one is read alike. "" is for what is unknown."""

    decimal: str = ""
    unit: str | None = None
    date_order: str = ""
    allows_strays: bool = False
    """True if the user gave the kind, which makes a gap of any cell that does not fit it."""


class Feature(NamedTuple):
    """A column as numbers, with NaN for a gap.

    A date is a count of days. A category or a text is a position in `levels`. A column that is
    left out has no values, and its kind is the reason.
    """

    name: str
    kind: str
    values: Floats | None = None
    levels: tuple[str, ...] = ()
    notation: Notation = Notation()

    def take(self, rows: Array) -> Self:
        """Return the feature for some of its rows."""
        return self if self.values is None else self._replace(values=self.values[rows])

    @property
    def numbers(self) -> Floats:
        """The values of a column that is not left out."""
        assert self.values is not None
        return self.values

    @property
    def positions(self) -> Ints:
        """Each row's position in `levels`, with a gap after the last of them."""
        return np.nan_to_num(self.numbers, nan=len(self.levels)).astype(np.intp)


def read_features(table: Table, names: list[str], options: TableOptions) -> list[Feature]:
    """Read these columns, each as the kind that the options give or that its cells show."""
    given = table.kinds | {table.find(name): kind for name, kind in options.columns.items()}
    columns = [table.columns[name] for name in names]
    return read_columns(columns, given, options.decimal, table.grid.delimiter)


def read_like(table: Table, earlier: Sequence[Feature], options: TableOptions) -> list[Feature]:
    """Read the columns that an earlier table used, as the same kinds and in the same order."""
    pairs = [(table.columns[table.find(f.name)], f) for f in earlier if f.values is not None]
    return read_columns_like(pairs, options.decimal, table.grid.delimiter)


def read_columns(
    columns: list[Column],
    given: Mapping[str, str],
    decimal: str | None,
    delimiter: str | None = None,
) -> list[Feature]:
    """Read each column as its `given` kind, or else as the one that its cells show."""
    readings = {column.name: read_numbers(column) for column in columns}
    reader = _Reader(readings, decimal, delimiter)
    features = []
    for column in columns:
        name, is_present = column.name, _is_present(column.texts)
        kind = given.get(name) or infer_kind(column, readings[name].is_number, is_present)
        if kind == "identifier":
            features.append(Feature(name, kind))
            continue
        kind, _, date_order = kind.partition("-")
        notation = Notation(date_order=date_order, allows_strays=name in given)
        feature = reader.read(column, kind, notation)
        if name in given and is_present.any() and np.isnan(feature.numbers).all():
            raise InputError(f"{column.cite(is_present)}, and no {kind} value at all.")
        features.append(feature if name in given else unless_useless(feature))
    return features


def read_columns_like(
    pairs: list[tuple[Column, Feature]], decimal: str | None, delimiter: str | None = None
) -> list[Feature]:
    """Read each column as an earlier feature was read.

    Where these columns do not show their decimal mark or their order of day and month, the
    earlier ones hold.
    """
    readings = {c.name: read_numbers(c, f.notation.unit) for c, f in pairs if f.kind == "numeric"}
    reader = _Reader(readings, decimal, delimiter)
    return [reader.read(c, f.kind, f.notation)._replace(name=f.name) for c, f in pairs]


def unless_useless(feature: Feature) -> Feature:
    """Return the feature, or why it is left out."""
    if np.isnan(feature.numbers).all():
        return Feature(feature.name, "empty")
    if feature.kind == "numeric" and not feature.notation.unit:
        is_identifier = numbers_identify(feature.name, feature.numbers)
        return Feature(feature.name, "identifier") if is_identifier else feature
    return feature


def join(first: Feature, second: Feature) -> Feature:
    """Return the rows of one feature, and then those of a later table's like it."""
    if first.kind not in ("categorical", "text"):
        return first._replace(values=np.concatenate([first.numbers, second.numbers]))
    places, levels = pd.factorize(np.array([*first.levels, *second.levels], object))
    later = np.append(places[len(first.levels) :], np.nan)[second.positions]
    return first._replace(values=np.concatenate([first.numbers, later]), levels=tuple(levels))


class _Reader:
    """Reads a table's columns, whose numbers all bear on which decimal mark it has."""

    def __init__(
        self, readings: dict[str, Readings], decimal: str | None, delimiter: str | None
    ) -> None:
        self._readings, self._decimal, self._delimiter = readings, decimal, delimiter
        self._marks = evident_marks(r for r in readings.values() if r.is_number.mean() >= 0.5)

    def read(self, column: Column, kind: str, notation: Notation) -> Feature:
        if kind in ("categorical", "text"):
            # "None" or "NA" may well be a category.
            values = np.where(column.texts == "", np.nan, np.arange(len(column.texts)))
            levels = tuple(column.texts.tolist())
            return Feature(column.name, kind, values[column.which], levels, notation)
        if kind == "numeric":
            readings = self._readings[column.name]
            likely = self._marks or set(notation.decimal)
            mark = self._decimal or choose_mark(column, readings, likely, self._delimiter)
            values = readings.by_mark[mark or "."]
            notation = notation._replace(decimal=mark, unit=readings.unit)
        elif kind == "date":
            if not (notation.allows_strays and notation.date_order):
                notation = notation._replace(date_order=choose_order(column, notation.date_order))
            values = read_dates(column, notation.date_order)
        else:
            words = column.texts.str.lower()
            values = words.map(BOOLEANS | {"1": 1, "0": 0}).to_numpy(float, na_value=np.nan)
        if not notation.allows_strays:
            _refuse_strays(column, f"{kind} in {notation.unit}" if notation.unit else kind, values)
        return Feature(column.name, kind, values[column.which], (), notation)


def _is_present(texts: pd.Series) -> Array:
    is_present: Array = ~texts.str.lower().isin(_MISSING).to_numpy()
    return is_present


def _refuse_strays(column: Column, kind: str, values: Floats) -> None:
    is_stray = np.isnan(values)
    is_stray[is_stray] = _is_present(column.texts[is_stray])
    if is_stray.any():
        raise InputError(
            f"{column.cite(is_stray)}, but is otherwise {kind}. Mend that cell, ignore the column, "
            f"or give its kind: {kind.split()[0]} treats such cells as missing; categorical keeps "
            "them."
        )
