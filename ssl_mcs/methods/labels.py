"""Which rows of `y` are unlabelled, and the class codes of the others."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.errors import shorten

Marker = str | int | float | None
"""The value that marks unlabelled rows beside missing values, "auto", or None for no such value."""

_MINUS_ONE = (-1, "-1", "-1.0")


class Labels(NamedTuple):
    """The sorted classes, each row's position in them or `UNLABELED`, and the marker in force."""

    classes: Array
    codes: Ints
    marker: Marker


def read_labels(y: Any, marker: Marker) -> Labels:
    """Encode `y`. This is the one place that decides which rows are unlabelled.

    Missing values and empty texts always are. With "auto", so is -1, as a number, as text or
    wrapped around in an unsigned array. But where the labels are numbers and some are missing, -1
    may well be a class. It is one if only one other class is left, and otherwise the user must say.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    positions, values = pd.factorize(_flat(y))
    if marker == "auto":
        is_marked_already = (positions < 0).any() and all(map(_is_number, values))
        is_a_class = is_marked_already and any(value in _MINUS_ONE for value in values)
        if is_a_class and sum(value not in _MINUS_ONE for value in values) > 1:
            raise ValueError(
                "y has both missing values and -1. If -1 also marks unlabelled rows, set "
                "unlabeled=-1. If it is a class, set unlabeled=None."
            )
        wrapped = np.iinfo(values.dtype).max if values.dtype.kind == "u" else UNLABELED
        marker = None if is_a_class else wrapped
    marks = ("", *(_MINUS_ONE if marker == UNLABELED else (marker,)))
    is_class = np.array([value not in marks for value in values.tolist()], bool)
    names = values[is_class]
    if names.dtype == object and not all(isinstance(name, str) for name in names):
        if any(isinstance(name, str) for name in names):
            raise ValueError(f"y mixes text with other labels: {shorten(names.tolist())}.")
        names = np.array(names.tolist())
    classes, ranks = np.unique(names, return_inverse=True)
    # The spare last item serves the missing values, whose position is -1.
    code_of = np.full(len(values) + 1, UNLABELED)
    code_of[np.flatnonzero(is_class)] = ranks
    return Labels(classes, code_of[positions], marker)


def training_labels(y: Any, marker: Marker) -> Labels:
    """Encode `y`, and refuse labels that no classifier can learn from."""
    labels = read_labels(y, marker)
    if not len(labels.classes):
        raise ValueError("y has no labelled rows. Label at least one row of each class.")
    if labels.classes.dtype.kind == "f" and not np.isfinite(labels.classes).all():
        raise ValueError("y holds infinity, which is not a class.")
    kind = type_of_target(labels.classes[labels.codes[labels.codes != UNLABELED]], input_name="y")
    if kind not in ("binary", "multiclass"):
        raise ValueError(f"Unknown label type: {kind}. y must hold classes.")
    if len(labels.classes) < 2:
        hint = (
            f" If {labels.marker!r} is a class and not the mark of an unlabelled row, set "
            "unlabeled=None."
        )
        raise ValueError(
            f"The labelled rows hold one class, {labels.classes.tolist()[0]!r}; a classifier needs "
            "at least two." + hint * (labels.marker is not None)
        )
    return labels


def _flat(y: Any) -> Array:
    # NumPy would turn NaN among texts into the text "nan", and pandas its integers into floats.
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()
    elif hasattr(y, "isna"):
        y = y.astype(object)
    elif hasattr(y, "to_list"):
        y = y.to_list()
    values = np.asarray(y, object if isinstance(y, list | tuple) else None)
    flat: Array = values if values.ndim == 1 else column_or_1d(values, warn=True)
    return flat


def _is_number(value: Any) -> bool:
    return not isinstance(value, str) or value.lstrip("+-").isdigit()
