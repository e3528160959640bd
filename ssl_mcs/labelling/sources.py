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
from ssl_mcs.tables.columns.column import make_column
from ssl_mcs.tables.columns.reader import Feature, join, read_like
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import Table, read_table


class Rows(NamedTuple):
    """The rows of all `tables` as one data set. The last table is the one to label."""

    dataset: Dataset
    tables: list[Table]
    features: list[Feature]
    """The fate of each column, with the values that it has in the first table."""

    @property
    def own(self) -> slice:
        """The rows of the table to label."""
        return slice(-len(self.tables[-1].lines), None)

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
        marks = (getattr(t.earlier, name, np.zeros(len(t.lines), bool)) for t in self.tables)
        return np.concatenate(list(marks))

    def spellings(self, target: str) -> list[Any]:
        """Return a given cell for each class: of the user's type, and without stray spaces."""
        cells: dict[int, Any] = {}
        codes = np.split(self.dataset.codes, [len(self.tables[0].lines)])
        for table, own_codes in zip(self.tables, codes, strict=False):
            given = np.flatnonzero(own_codes != UNLABELED)
            place = table.places.get(table.find(target), 0)
            found = ((own_codes[row], table.grid.cell(table.lines[row], place)) for row in given)
            cells |= sorted(found, key=lambda pair: -len(str(pair[1])))
        return [cells[code] for code in range(len(self.dataset.classes))]


def read_rows(
    source: Path | pd.DataFrame, earlier: Path | pd.DataFrame | None, options: Source
) -> Rows:
    """Read a table. With an `earlier` one, it needs that one's features, but no label."""
    first = source if earlier is None else earlier
    with _naming(first):
        dataset, first_table, features = load_table(read_table(first, options), options)
    if earlier is None:
        return Rows(dataset, [first_table], features)
    with _naming(source):
        known = [name for name in dataset.feature_names if not name.startswith("column ")]
        table = read_table(source, options, [*known, options.target][0])
        later = read_like(table, dataset.features, options)
        targets = [t.columns[t.find(options.target)] for t in (first_table, table)]
        cells, lines = zip(*((column.cells, column.lines) for column in targets), strict=True)
        labels = make_column(targets[1].name, np.concatenate(cells), np.concatenate(lines))
        is_exact = options.columns.get(options.target) == "categorical"
        classes, codes = read_classes(labels, options, is_exact=is_exact)
    joined = list(map(join, dataset.features, later))
    dataset = replace(dataset, features=joined, codes=codes, classes=classes)
    return Rows(dataset, [first_table, table], features)


@contextmanager
def _naming(source: Path | pd.DataFrame) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{source if isinstance(source, Path) else 'the frame'}: {error}"
        ) from None
