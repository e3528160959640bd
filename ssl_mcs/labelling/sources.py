"""The tables to learn from, read as one: a table's own rows, after those of any earlier tables."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.datasets.loading import choose_features
from ssl_mcs.errors import InputError, counted, naming, shorten
from ssl_mcs.labelling.checks.late_columns import is_filled_with_the_label
from ssl_mcs.tables.classes import read_classes
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.columns.feature import Feature, refuse_if_none_is_used
from ssl_mcs.tables.options import LAST_COLUMN, Source
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import History
from ssl_mcs.tables.table import Table, read_table

FILLED_WITH_THE_LABEL = "empty where a label is needed"
LIKE_A_NAME = 0.75  # as alike as two names of four letters that differ in one


class Sources(NamedTuple):
    """The last table is the one to label."""

    tables: list[Table]
    readings: list[list[Feature]]
    """Each table's columns, as they were read. The first table's include those left out."""
    features: list[Feature]
    """The columns to learn from, with the rows of all tables."""
    labels: Column
    history: History

    @property
    def table(self) -> Table:
        """The table to label."""
        return self.tables[-1]

    @property
    def columns(self) -> list[Feature]:
        """The fate of each column."""
        used = {feature.name: feature for feature in self.features}
        return [
            used.get(feature.name, Feature(feature.name, FILLED_WITH_THE_LABEL))
            if feature.is_used
            else feature
            for feature in self.readings[0]
        ]

    @property
    def table_numbers(self) -> Ints:
        """Which table each row is of."""
        return np.repeat(np.arange(len(self.tables)), [table.n_rows for table in self.tables])

    def own_checksums(self) -> Array:
        """Return a checksum of each row of the table to label."""
        return checksums.of_rows([feature for feature in self.readings[-1] if feature.is_used])

    def lineage(self) -> int:
        """Return what the outputs that descend from the table to label have in their records."""
        recorded = self.table.earlier.lineage if self.table.earlier else None
        return checksums.of_table(self.own_checksums()) if recorded is None else recorded

    def spellings(self) -> dict[str, Any]:
        """Return a given cell for each class: of the user's type, and without stray spaces."""
        spellings: dict[str, Any] = {}
        for table in self.tables:
            texts = table.labels.row_texts
            given = np.setdiff1d(np.flatnonzero(texts != ""), table.respelt)
            if len(given):
                pairs = zip(texts[given], table.cells(table.target, given), strict=True)
                # The shortest spelling comes last, and so is kept.
                spellings |= sorted(pairs, key=lambda pair: -len(str(pair[1])))
        return spellings


def read_sources(
    source: Path | pd.DataFrame,
    earlier: Sequence[Path | pd.DataFrame],
    options: Source,
    *,
    may_start: bool,
) -> Sources:
    """Read a table. With `earlier` ones, it needs the first one's features, but no label.

    If it `may_start` the labelling, it needs neither two classes nor the target column.
    """
    first, *later = [*earlier, source]
    with naming(_name(first)):
        read = _read_with_new_target if may_start and not earlier else read_table
        tables = [read(first, options)]
        readings = [choose_features(tables[0], options)]
    if options.target == LAST_COLUMN:  # a later table may lack it
        options = options.model_copy(update={"target": tables[0].target})
    used = [feature for feature in readings[0] if feature.is_used]
    named = (feature.name for feature in used if not feature.name.startswith("column "))
    known = next(named, options.target)
    features = used
    for other in later:
        with naming(_name(other)):
            tables.append(read_table(other, options, known))
            readings.append(tables[-1].read_like(used, options))
        features = list(map(Feature.followed_by, features, readings[-1], strict=True))

    labels = _joined([table.labels for table in tables])
    history = History.joined([table.history() for table in tables])
    sources = Sources(tables, readings, features, labels, history)
    with naming(_name(source)):
        _refuse_lost_tables(sources.table, len(earlier))
        _refuse_old_names(tables)
        is_labelled = labels.row_texts != ""
        needs_label = ~is_labelled & (sources.table_numbers == len(earlier))
        # The first rows are chosen to differ, so nearly each answer may be a class of its own.
        is_first_look = not any(table.earlier for table in tables)
        read_classes(labels, options, needs_two=not may_start, may_be_quantity=is_first_look)
        kept = [f for f in features if not is_filled_with_the_label(f, is_labelled, needs_label)]
        sources = sources._replace(features=kept)
        refuse_if_none_is_used(sources.columns)
    return sources


def _read_with_new_target(source: Path | pd.DataFrame, options: Source) -> Table:
    """Read a table that may lack its target, unless that looks like another column's name."""
    try:
        return read_table(source, options)
    except InputError as error:
        try:
            table = read_table(source, options, known=LAST_COLUMN)
        except InputError:
            raise error from None
        others = [name.casefold() for name in table.places]
        is_slip = get_close_matches(options.target.casefold(), others, cutoff=LIKE_A_NAME)
        if is_slip or table.added or not table.contents.has_header:
            raise error from None
        return table


def _joined(columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    texts = as_cells([text for column in columns for text in column.row_texts])
    return Column(columns[-1].name, texts, np.concatenate([column.lines for column in columns]))


def _refuse_lost_tables(table: Table, n_given: int) -> None:
    """Refuse to go on from a few answers alone, where other tables were learnt from before."""
    if table.earlier and table.earlier.n_learnt_from > n_given:
        raise InputError(
            f"was labelled from {counted(table.earlier.n_learnt_from, 'other table')}, whose "
            "labels it does not hold. Give --learn-from again (learn_from in Python). "
            "To learn from this table alone, empty its predictions and remove the added columns."
        )


def _refuse_old_names(tables: list[Table]) -> None:
    """Refuse a class that was renamed in an output, but not in a table that is learnt from."""
    *others, table = tables
    renamed = table.edits.renamed if table.edits else set()
    for other in others if renamed else ():
        for name in other.labels.texts:
            if checksums.of_label(name) in renamed:
                raise InputError(
                    f"the class {shorten(name)} has been given another name here, but not in "
                    f"{other.path or 'a table that is learnt from'}. Rename it there too."
                )


def _name(source: Path | pd.DataFrame) -> str:
    return str(source) if isinstance(source, Path) else "the frame"
