"""A data set: a table's features as numbers, and its classes as codes."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints

_MOST_CATEGORIES = 50


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` holds NaN for a gap and a code for a category. `is_test` is a fixed split."""

    values: Floats
    feature_names: list[str]
    is_categorical: Array
    codes: Ints
    classes: list[str]
    is_test: Array | None = None
    standardise: bool = False

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that can affect a result."""
        facts = [self.values.shape, self.feature_names, self.classes, self.standardise]
        digest = hashlib.sha256(json.dumps(facts).encode())
        for array in (self.values, self.is_categorical, self.codes, self.is_test):
            digest.update(b"" if array is None else np.ascontiguousarray(array, "<f8").data)
        return digest.hexdigest()

    def encode(self, train: Ints) -> tuple[Floats, Ints]:
        """Return all rows as finite numbers, and the feature behind each column.

        Medians for gaps, categories and scales come from the `train` rows alone.
        """
        parts = [
            _indicators(values, train) if is_categorical else self._quantity(values, train)
            for values, is_categorical in zip(self.values.T, self.is_categorical, strict=True)
        ]
        origins = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return np.ascontiguousarray(np.concatenate(parts, dtype=np.float64).T), origins

    def _quantity(self, values: Floats, train: Ints) -> Floats:
        is_gap = np.isnan(values)
        known = values[train][~is_gap[train]]
        if not len(known):
            return np.zeros((1, len(values)))
        values = np.where(is_gap, np.median(known), values)
        if self.standardise:
            values = (values - known.mean()) / (known.std() if np.ptp(known) else np.inf)
        return np.stack([values, is_gap]) if len(known) < len(train) else values[None]


def _indicators(values: Floats, train: Ints) -> Array:
    codes = np.nan_to_num(values, nan=-1)
    categories, first_rows, sizes = np.unique(codes[train], return_index=True, return_counts=True)
    commonest = categories[np.lexsort((first_rows, -sizes))[:_MOST_CATEGORIES]]
    indicators: Array = codes == commonest[: 1 if len(commonest) == 2 else None, None]
    return indicators
