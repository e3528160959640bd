"""A data frame's columns as typed features. Those that are typed already need no reading."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils import check_array

from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.columns.amounts import LARGEST
from ssl_mcs.tables.columns.column import Column, make_column
from ssl_mcs.tables.columns.dates import days_since_1970
from ssl_mcs.tables.columns.reader import (
    Feature,
    Notation,
    read_columns,
    read_columns_like,
    unless_useless,
)
from ssl_mcs.tables.options import TableOptions


def as_frame(X: Any) -> pd.DataFrame:
    """Return a data frame of any library, or an array, as a pandas frame."""
    if isinstance(X, pd.Series):
        return X.to_frame()
    if hasattr(X, "columns"):
        return X if isinstance(X, pd.DataFrame) else X.to_pandas()
    X = np.array(X, object) if isinstance(X, list | tuple) else X
    return pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False)).infer_objects()


def read_frame(frame: pd.DataFrame, options: TableOptions) -> list[Feature]:
    """Read every column, as the kind that the options give, or its type or its cells show."""
    series = _by_name(frame)
    for name in options.columns.keys() - series.keys():
        raise InputError(unknown("column", name, series))
    given: dict[str, str] = dict(options.columns)
    features, cells = {}, []
    for name, values in series.items():
        kind = _kind_of_type(values)
        if kind and given.get(name, kind).startswith(kind):
            feature = _typed(name, kind, values, Notation(allows_strays=name in given))
            features[name] = feature if name in given else unless_useless(feature)
        else:
            cells.append(_cells(name, values))
            if isinstance(values.dtype, pd.CategoricalDtype):
                given.setdefault(name, "categorical")
    features |= {feature.name: feature for feature in read_columns(cells, given, options.decimal)}
    return [features[name] for name in series]


def read_frame_like(
    frame: pd.DataFrame, earlier: Sequence[Feature], options: TableOptions
) -> list[Feature]:
    """Read the columns that were used of an earlier frame, which had the same columns in order."""
    features, cells = {}, []
    for feature, values in zip(earlier, _by_name(frame).values(), strict=True):
        if _kind_of_type(values) == feature.kind:
            features[feature.name] = _typed(feature.name, feature.kind, values, feature.notation)
        elif feature.values is not None:
            cells.append((_cells(feature.name, values), feature))
    features |= {feature.name: feature for feature in read_columns_like(cells, options.decimal)}
    return [features[feature.name] for feature in earlier if feature.values is not None]


def _by_name(frame: pd.DataFrame) -> dict[str, pd.Series]:
    series = {str(name): values for name, values in frame.items()}
    if len(series) < frame.shape[1]:
        names = frame.columns.astype(str)
        raise InputError(f"The table has more than one column {names[names.duplicated()][0]!r}.")
    if not len(frame):
        raise InputError("The table has no rows.")
    return series


def _kind_of_type(values: pd.Series) -> str | None:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return None
    if types.is_bool_dtype(values.dtype):
        return "boolean"
    if values.dtype.kind in "iufm":
        return "numeric"
    return (
        "date" if values.dtype.kind == "M" and not hasattr(values.dtype, "pyarrow_dtype") else None
    )


def _typed(name: str, kind: str, values: pd.Series, notation: Notation) -> Feature:
    if kind == "date":
        return Feature(name, kind, days_since_1970(values), (), notation)
    values = values.dt.total_seconds() if values.dtype.kind == "m" else values
    numbers = values.to_numpy(float, na_value=np.nan)
    is_huge = np.abs(numbers) >= LARGEST
    if is_huge.any() and not notation.allows_strays:
        raise InputError(
            f"column {name!r} has {numbers[is_huge][0]} in row {is_huge.argmax() + 1}. Mend that "
            "cell, or give the column the kind numeric, which treats it as missing."
        )
    return Feature(name, kind, np.where(is_huge, np.nan, numbers), (), notation)


def _cells(name: str, values: pd.Series) -> Column:
    cells = tuple(values.astype(object).where(values.notna(), None))
    return make_column(name, cells, np.arange(len(values)))
