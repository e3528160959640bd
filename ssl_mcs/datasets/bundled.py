"""From an entry of the catalogue to a data set."""

import pandas as pd

from ssl_mcs import registry
from ssl_mcs.datasets.catalogue import catalogue, suites
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import load_table
from ssl_mcs.errors import InputError, naming, unknown
from ssl_mcs.files import DATA
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

_CLASS = "class"  # the column of labels in every bundled table


def load_bundled(source: Source, split_column: str | None = None) -> Dataset:
    """Load a data set that ships with the package, with its own split if it has one."""
    if source.name not in catalogue():
        cause = "no data set is named"
        if source.name:
            cause = unknown("data set", source.name, [*suites(), *catalogue()])
        raise InputError(f"{cause}. For your own table, write {{file: PATH, target: COLUMN}}.")
    entry = catalogue()[source.name]
    if entry.generator:
        frame = registry.load(entry.generator)()
    else:
        words = [_CLASS, *entry.categorical]
        types = str if entry.categorical == "all" else dict.fromkeys(words, str)
        path = DATA / str(entry.file)
        frame = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    split_column = split_column or entry.split
    kinds = {
        name: "numeric" if cells.dtype.kind in "if" else "categorical"
        for name, cells in frame.items()
        if name != split_column
    }
    declared: dict[str, object] = {"columns": kinds | source.columns}
    if source.standardise is None:
        declared["standardise"] = entry.standardise
    source = source.model_copy(update=declared)
    with naming(source.name):
        return load_table(read_table(frame, source), source, split_column).dataset
