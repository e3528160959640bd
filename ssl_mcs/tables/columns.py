"""What each column of a table holds, and its values as numbers."""

import re
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.dates import looks_like_dates, read_dates
from ssl_mcs.tables.numbers import Readings, choose_reading, evident_marks, read_numbers
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.table import Column, Table

_MISSING = ["", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "#n/a", "\\n"]
_MISSING += ["?", ".", "-", "--", "–", "—"]
_BOOLEANS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "t": 1, "f": 0}
_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)([\W_]|$)|^(key|index|idx|row|serial|no|nr|#)\.?$|^unnamed)"
    r"|[a-z](Id|ID)$|^column \d+$"
)
_NUMBER_NAME = re.compile(r"(?i:(^|[\W_])(no|nr|num|number|#)\.?$)|[a-z](No|Nr|Num|Number)$")
_FEW = 20


class Feature(NamedTuple):
    """A column as numbers: NaN where it is missing, and a code for a category.

    A column that is left out has no values, and its kind is the reason.
    """

    name: str
    kind: str
    values: Floats | None = None


def read_features(table: Table, names: list[str], options: TableOptions) -> list[Feature]:
    """Read these columns, each as the kind that the options give or that its cells show."""
    given = {table.find(name): kind for name, kind in options.columns.items()}
    readings = {name: read_numbers(table.columns[name]) for name in names}
    numeric = [r for r in readings.values() if np.mean(_is_number(r)) >= 0.5]
    likely = evident_marks(numeric)
    features = []
    for name in names:
        column = table.columns[name]
        is_present = ~column.texts.str.lower().isin(_MISSING).to_numpy()
        kind: str = given.get(name) or _infer_kind(column, readings[name], is_present)
        if kind == "numeric" and options.decimal:
            values = readings[name][options.decimal]
        elif kind == "numeric":
            values = choose_reading(column, readings[name], likely, table.grid.delimiter)
        elif kind.startswith("date"):
            values, kind = read_dates(column, kind), "date"
        elif kind == "boolean":
            values = column.texts.str.lower().map(_BOOLEANS).to_numpy(float)
        else:
            # "None" or "NA" may well be a category, and one of its own serves a gap too.
            values = np.where(column.texts == "", np.nan, np.arange(len(column.texts)))
        feature = Feature(name, kind, values[column.which])
        if name in given and is_present.any() and np.isnan(values).all():
            raise InputError(f"{column.cite(is_present)}, and no {kind} value at all.")
        if name not in given and kind != "categorical":
            _refuse_strays(column, kind, is_present & np.isnan(values))
        reason = None if name in given else _reason_to_leave_out(feature)
        features.append(Feature(name, reason) if reason else feature)
    return features


def _is_number(readings: Readings) -> Array:
    is_number: Array = ~np.isnan(readings["."]) | ~np.isnan(readings[","])
    return is_number


def _infer_kind(column: Column, readings: Readings, is_present: Array) -> str:
    counts = column.counts * is_present

    def is_the_rule(fits: Array) -> bool:
        """Tell whether the cells that don't fit are slips, and not further categories."""
        others = is_present & ~fits
        n_fitting, n_others = counts[fits].sum(), counts[others].sum()
        has_many_values = fits.sum() > max(10, 2 * others.sum())
        return bool(n_fitting > 4 * n_others or n_fitting > n_others == 1 or has_many_values)

    if is_the_rule(_is_number(readings)):
        is_code = column.texts.str.fullmatch("0[0-9]+").any() and _KEY_NAME.search(column.name)
        return "categorical" if is_code else "numeric"
    if is_the_rule(looks_like_dates(column.texts)):
        return "date"
    words = column.texts[is_present].str.lower()
    is_boolean = words.isin(_BOOLEANS).all() and words.map(_BOOLEANS).nunique() == 2
    return "boolean" if is_boolean and words.nunique() == 2 else "categorical"


def _refuse_strays(column: Column, kind: str, is_stray: Array) -> None:
    if is_stray.any():
        raise InputError(
            f"{column.cite(is_stray)}, but is otherwise {kind}. Mend that cell, ignore the column, "
            f"or give its kind: {kind} treats such cells as missing; categorical keeps them."
        )


def _reason_to_leave_out(feature: Feature) -> str | None:
    assert feature.values is not None
    values = feature.values[~np.isnan(feature.values)]
    if not len(values):
        return "empty"
    n_distinct = len(np.unique(values))
    if feature.kind == "categorical":
        is_scattered = n_distinct == len(values) > 2 or n_distinct > max(_FEW, len(values) / 2)
        return "identifier or free text" if is_scattered else None
    if feature.kind != "numeric" or (values % 1).any() or n_distinct <= 2:
        return None
    steps, is_long = np.diff(values), len(values) >= _FEW
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    is_dense = np.ptp(values) < 1.5 * len(values)
    is_distinct = n_distinct > 0.9 * len(values)
    signs = [
        _KEY_NAME.search(feature.name) and n_distinct > min(_FEW, len(values) / 2),
        is_distinct and _NUMBER_NAME.search(feature.name),
        is_distinct and is_sorted and is_dense,
        is_distinct and is_long and (is_sorted or is_dense),
        # Files that were joined count their rows from the start again.
        is_long and np.mean(steps == 1) > 0.9,
    ]
    return "identifier" if any(signs) else None
