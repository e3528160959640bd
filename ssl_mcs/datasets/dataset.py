"""A data set: a table's typed features, and its classes as codes."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.encoding.sentences import load_model
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.options import Scaling


class Encoded(NamedTuple):
    """A data set's rows as finite numbers."""

    X: Floats
    origins: Ints
    """The feature behind each column."""
    vectors: list[tuple[int, int]]
    """The start and stop of each run of columns that forms a vector."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The features that are used, and each row's class. `is_test` is a fixed split."""

    features: list[Feature]
    codes: Ints
    classes: list[str]
    is_test: Array | None = None
    standardise: Scaling = False
    text_model: str | None = None
    is_hidden: Array | None = None
    """The training rows whose labels are hidden, if those too came with the data."""
    kept: Ints | None = None
    """Each row's position in its table, if any rows were left out."""

    @property
    def row_numbers(self) -> Ints:
        """Each row's position among its table's rows of data."""
        return np.arange(len(self.codes)) if self.kept is None else self.kept

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def values(self) -> Floats:
        """The features side by side, read-only: NaN for a gap, and a code for a category."""
        values = np.column_stack([feature.numbers for feature in self.features])
        values.flags.writeable = False
        return values

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that can affect a result."""
        values = self.values
        facts: list[object] = [values.shape, self.feature_names, self.classes, self.standardise]
        facts += [(f.name, f.kind, f.levels) for f in self.features if f.kind != "numeric"]
        if self.text_model:
            facts.append(load_model(self.text_model).digest)
        digest = hashlib.sha256(json.dumps(facts).encode())
        has_levels = [bool(feature.levels) for feature in self.features]
        for array in (values, has_levels, self.codes, self.is_test, self.is_hidden):
            if array is not None:
                digest.update(np.ascontiguousarray(array, "<f8").data)
        return digest.hexdigest()

    def encode(self, train: Ints) -> Encoded:
        """Return all rows as finite numbers.

        The encoder learns its medians, scales, categories and words from the `train` rows alone.
        """
        from ssl_mcs.encoding.encoder import TableEncoder  # scikit-learn is slow to import

        encoder = TableEncoder(standardise=self.standardise, text_model=self.text_model)
        encoder.fit_features([feature.take(train) for feature in self.features])
        return Encoded(
            encoder.transform_features(self.features), encoder.origins_, encoder.vectors_
        )
