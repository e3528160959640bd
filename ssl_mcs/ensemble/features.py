"""Rows as the user gave them, served to each member in the form that it needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing, check_array

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.learners.base import dense

View = tuple[int, ...] | None
"""The positions of the columns that a member sees, or None for all."""


class Features:
    """An array, sparse matrix, data frame or sequence of texts.

    Values are checked by the members that use them, so a pipeline may take what others refuse.
    """

    def __init__(self, X: Any) -> None:
        if issparse(X):
            X = X.tocsr()
        elif _is_text(X):
            X = np.asarray(X, dtype=object)
        elif not is_plain(X) and not _is_frame(X):
            X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
        self.data = X
        self._numeric: dict[View, Floats] = {}

    def __len__(self) -> int:
        return int(self.data.shape[0])

    @property
    def n_columns(self) -> int:
        return int(self._table().shape[1])

    def view(self, columns: Sequence[Any] | slice | None) -> View:
        """Resolve column positions, names, a mask or a slice."""
        if columns is None:
            return None
        # An Arrow table's `columns` are its data.
        names = list(getattr(self.data, "column_names", getattr(self.data, "columns", [])))
        return resolve_view(columns, names, self.n_columns)

    def take(self, rows: Ints | slice, view: View = None) -> Any:
        """Return rows in their original container."""
        if type(self.data) is np.ndarray and not isinstance(rows, slice):
            part = self.data.take(rows, axis=0)  # several times faster than indexing
        elif _is_frame(self.data):
            part = _safe_indexing(self.data, np.arange(len(self))[rows])
            return part if view is None else _safe_indexing(part, list(view), axis=1)
        else:
            part = self.data[rows]
        if view is None:
            return part
        return part.take(view, axis=1) if type(part) is np.ndarray else part[:, list(view)]

    def numeric(self, view: View = None) -> Floats:
        """Return all rows as finite floats."""
        if view not in self._numeric:
            part = self._table() if view is None else self.take(slice(None), view)
            if not (is_plain(part) and np.isfinite(part).all()):
                part = check_array(part, accept_sparse=True, dtype=np.float64, input_name="X")
            self._numeric[view] = dense(part)
        return self._numeric[view]

    def _table(self) -> Any:
        if len(self.data.shape) == 1:
            raise ValueError("This needs columns, but X is a sequence of texts.")
        return self.data


def resolve_view(columns: Any, names: list[Any], n_columns: int) -> tuple[int, ...]:
    """Return the positions of columns that are given by position, name, mask or slice."""
    positions = range(n_columns)
    if isinstance(columns, slice):
        columns = positions[columns]
    if isinstance(columns, str) or not np.ndim(np.asarray(columns, object)) or not len(columns):
        raise InputError(f"views: each must be a list of at least one column. Got {columns!r}.")
    if all(isinstance(column, bool | np.bool_) for column in columns):
        columns = np.flatnonzero(columns).tolist()
    for column in columns:
        if not isinstance(column, int | np.integer):
            if not isinstance(column, str) or column not in names:
                raise InputError(f"views: {unknown('column', column, map(str, names))}")
        elif not -n_columns <= column < n_columns:
            raise InputError(f"views: no column {column}; there are {n_columns} columns.")
    return tuple(names.index(c) if isinstance(c, str) else positions[c] for c in columns)


def is_plain(X: Any) -> bool:
    """Tell the usual case, in which scikit-learn's checks would cost more than a prediction."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and len(getattr(X, "shape", ())) == 2


def _is_text(X: Any) -> bool:
    is_flat = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    return is_flat and isinstance(next(iter(X), None), str)
