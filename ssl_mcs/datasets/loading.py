"""From a table to a data set."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.errors import InputError, naming
from ssl_mcs.tables.classes import DROPPED, read_classes
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.feature import Feature, refuse_if_none_is_used
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import Table, read_table


class Loaded(NamedTuple):
    """A data set, with the table that it came from and the fate of each column."""

    dataset: Dataset
    table: Table
    features: list[Feature]


def load_file(path: Path, source: Source, split_column: str | None = None) -> Loaded:
    """Load a table. Any error names the file."""
    with naming(path):
        return load_table(read_table(path, source), source, split_column)


def load_table(table: Table, source: Source, split_column: str | None = None) -> Loaded:
    """Make a data set of a table that has been read, from a file or from a data frame."""
    if split_column is not None:
        split_column = table.find(split_column)
    classes, codes = read_classes(table.labels, source)
    features = choose_features(table, source, split_column)
    used = [feature for feature in features if feature.is_used]
    is_test = None if split_column is None else _test_rows(table.columns[split_column], codes)
    if not (is_kept := codes != DROPPED).all():
        used = [feature.take(is_kept) for feature in used]
        codes = codes[is_kept]
        is_test = None if is_test is None else is_test[is_kept]
    has_text = any(feature.kind == "text" for feature in used)
    dataset = Dataset(
        used,
        codes,
        classes,
        is_test,
        standardise=True if source.standardise is None else source.standardise,
        text_model=source.text_model if has_text else None,
        kept=None if is_kept.all() else np.flatnonzero(is_kept),
    )
    return Loaded(dataset, table, features)


def choose_features(table: Table, source: Source, split_column: str | None = None) -> list[Feature]:
    """Read the columns that the options leave, and name those that they ignore."""
    ignored = [table.find(name) for name in source.ignore]
    wanted = table.columns if source.features is None else map(table.find, source.features)
    names = [name for name in wanted if name not in (table.target, split_column, *ignored)]
    features = table.read_features(names, source)
    features += [Feature(name, "ignored") for name in ignored]
    refuse_if_none_is_used(features)
    return features


def _test_rows(column: Column, codes: Ints) -> Array:
    words = column.distinct.texts
    # A row without a label always trains, so it need not say so.
    is_needed = np.bincount(column.which, codes >= 0) > 0
    if (is_other := ~strings.is_among(words, ["train", "test"]) & is_needed).any():
        raise InputError(f"{column.cite(is_other)}. A split column holds only train and test.")
    return strings.is_among(words, ["test"])[column.which]
