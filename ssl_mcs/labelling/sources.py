"""The rows to learn from: a table's own, after those of an earlier table if one is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import load_table
from ssl_mcs.errors import InputError
from ssl_mcs.tables.classes import read_classes
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import Table, read_table


class Rows(NamedTuple):
    """The rows of all `tables` as one data set. The last table is the one to label."""

    dataset: Dataset
    tables: list[Table]
    features: list[Feature]
    """The fate of each column, with the values that it has in the first table."""
    own_features: list[Feature]
    """The columns as they were read from the table to label."""

    @property
    def own(self) -> slice:
        """The rows of the table to label."""
        return slice(-self.tables[-1].n_rows, None)

    @property
    def blank(self) -> Ints:
        """The rows that need a label."""
        own = np.arange(len(self.dataset.codes))[self.own]
        return np.asarray(own[self.dataset.codes[own] == UNLABELED])

    @property
    def is_singled_out(self) -> Array:
        """Which rows, if they have a label, got it in answer to an earlier output."""
        return self._marks("is_singled_out")

    @property
    def is_audit(self) -> Array:
        """Which rows were drawn at random from the blank ones of their own table."""
        return self._marks("is_audit")

    def _marks(self, name: str) -> Array:
        marks = (getattr(t.earlier, name, np.zeros(t.n_rows, bool)) for t in self.tables)
        return np.concatenate(list(marks))

    def spellings(self) -> list[Any]:
        """Return a given cell for each class: of the user's type, and without stray spaces."""
        spellings: dict[int, Any] = {}
        start = 0
        for table in self.tables:
            codes = self.dataset.codes[start : start + table.n_rows]
            start += table.n_rows
            if len(given := np.flatnonzero(codes != UNLABELED)):
                pairs = zip(codes[given].tolist(), table.cells(table.target, given), strict=True)
                # The shortest spelling comes last, and so is kept.
                spellings |= sorted(pairs, key=lambda pair: -len(str(pair[1])))
        return [spellings[code] for code in range(len(self.dataset.classes))]


def read_rows(
    source: Path | pd.DataFrame, earlier: Path | pd.DataFrame | None, options: Source
) -> Rows:
    """Read a table. With an `earlier` one, it needs that one's features, but no label."""
    first = source if earlier is None else earlier
    with _naming(first):
        dataset, first_table, features = load_table(read_table(first, options), options)
    if earlier is None:
        return Rows(dataset, [first_table], features, features)
    with _naming(source):
        known = [name for name in dataset.feature_names if not name.startswith("column ")]
        table = read_table(source, options, [*known, options.target][0])
        later = table.read_like(dataset.features, options)
        classes, codes = read_classes(_joined(first_table.labels, table.labels), options)
    joined = list(map(Feature.followed_by, dataset.features, later))
    dataset = replace(dataset, features=joined, codes=codes, classes=classes)
    return Rows(dataset, [first_table, table], features, later)


def _joined(first: Column, second: Column) -> Column:
    texts = as_cells([*first.row_texts, *second.row_texts])
    return Column(second.name, texts, np.concatenate([first.lines, second.lines]))


@contextmanager
def _naming(source: Path | pd.DataFrame) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{source if isinstance(source, Path) else 'the frame'}: {error}"
        ) from None
