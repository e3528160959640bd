"""The table within a file or a data frame: its target, and the columns that may be features."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.added_columns import ADDED, RECORD, SOURCE, free_name, target_among
from ssl_mcs.tables.answers import match_answers
from ssl_mcs.tables.cells import SEQUENCES, has_name, restore, tidy
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.columns.kinds import kind_of_type
from ssl_mcs.tables.columns.reader import ColumnReader
from ssl_mcs.tables.formats.contents import Contents
from ssl_mcs.tables.formats.frames import Frame
from ssl_mcs.tables.formats.opening import open_file
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.edits import Edits, apply_edits
from ssl_mcs.tables.records.finding import Found, find_record
from ssl_mcs.tables.records.history import History
from ssl_mcs.tables.records.mishaps import refuse_copied_records, refuse_misplaced_rows
from ssl_mcs.tables.records.written import Written


@dataclass
class Table:
    """A source's contents, with each column's role in them."""

    path: Path | None
    contents: Contents
    target: str
    columns: dict[str, Column]
    """The target, with earlier predictions blank again, and the columns that may be features."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """By name, why a column is not data."""
    earlier: Written | None = None
    """The record of an earlier output, with its origins brought up to date."""
    earlier_names: dict[str, str] = field(default_factory=dict)
    """The columns that it added, by their roles."""
    added: set[str] = field(default_factory=set)
    """All that any earlier run added, and the user's copies of them."""
    edits: Edits | None = None
    """What has become of its labels."""
    matches: dict[str, str] = field(default_factory=dict)
    """The class of each label that was typed in another form."""
    respelt: Ints = field(default_factory=lambda: np.arange(0))
    """The rows that have such a label."""

    @property
    def n_rows(self) -> int:
        """The number of rows of data."""
        return len(self.contents.lines)

    @property
    def labels(self) -> Column:
        """The target."""
        return self.columns[self.target]

    @cached_property
    def places(self) -> dict[str, int]:
        """The position of every column of the source, whether or not it is set aside."""
        return {name: place for place, name in enumerate(self.contents.names)}

    @property
    def added_names(self) -> dict[str, str]:
        """The added columns' names: those of an earlier run, or else unlike any of the table's."""
        taken = [*self.places, self.target]
        return {role: self.earlier_names.get(role) or free_name(role, taken) for role in ADDED}

    def history(self) -> History:
        """Return where each label came from. Rows of which nothing was written are a new round."""
        history = History.of_new_rows(self.n_rows)
        if self.earlier:
            history = self.earlier.history.take(np.arange(self.n_rows))
        history.admit(self.labels.row_texts != "")
        return history

    def find(self, name: str) -> str:
        """Return the column of this name, or else the only one that differs in case."""
        return _find(name, list(self.columns), "column")

    def cells(self, name: str, rows: Ints) -> list[Any]:
        """Return some cells of a column as the user gave them."""
        cells: list[Any] = self.contents.columns[self.places[name]].iloc[rows].tolist()
        if self.earlier:
            return [restore(cell) if isinstance(cell, str) else cell for cell in cells]
        return cells

    def read_features(self, names: list[str], options: TableOptions) -> list[Feature]:
        """Read these columns, each as the kind that the options give or that it shows."""
        given = {self.find(name): kind for name, kind in options.columns.items()}
        return self._checked(self._reader(names, options).read(given))

    def read_like(self, earlier: Sequence[Feature], options: TableOptions) -> list[Feature]:
        """Read the columns that an earlier table used, as the same kinds and in the same order."""
        names = [self.find(feature.name) for feature in earlier]
        return self._checked(self._reader(names, options).read_like(earlier))

    def _checked(self, features: list[Feature]) -> list[Feature]:
        """Return the features, unless they show that the record has been parted from its rows."""
        used = [feature for feature in features if feature.is_used]
        if self.earlier and self.edits and self.earlier.rows.any() and used:
            rows = checksums.of_rows(used)
            refuse_copied_records(self.earlier, rows, self.edits.is_prediction, self.labels)
            record = self.earlier_names[RECORD]
            refuse_misplaced_rows(self.earlier, rows, self.edits.is_typed, record)
        return features

    def _reader(self, names: list[str], options: TableOptions) -> ColumnReader:
        columns = [self.columns[name] for name in names]
        return ColumnReader(columns, options.decimal, self.contents.delimiter)


def read_table(
    source: Path | pd.DataFrame, options: TableOptions, known: str | None = None
) -> Table:
    """Read the table whose header names the target.

    Given a column that it is `known` to have, the table may lack the target, which is then blank.
    """
    path = source if isinstance(source, Path) else None
    contents = open_file(path, options, known or options.target) if path else Frame(source)
    if not len(contents.lines):
        raise InputError("has a header but no rows.")
    columns = {
        name: Column(name, contents.columns[place], contents.lines, place in contents.word_places)
        for place, name in enumerate(contents.names)
    }
    target = target_among(contents.names, options.target)
    if contents.target and "target" not in options.model_fields_set:
        target = contents.target
    if contents.titles.count(tidy(target)) > 1:
        raise InputError(f"has more than one column {target!r}.")
    if known and not has_name(contents.names, target):
        blanks = as_cells([None] * len(contents.lines))
        columns[tidy(target)] = Column(tidy(target), blanks, contents.lines)
    table = Table(path, contents, _find(target, list(columns), "target column"), columns)
    columns[table.target] = _one_label_each(table.labels)
    _refuse_uncomputed_labels(table)

    is_typed = _are_typed_among_texts(table.labels)
    columns[table.target] = _without_blank_marks(
        table.labels, [contents.blank_label, *options.blank]
    )
    table.added, table.earlier_names, table.earlier = _find_record(table)
    _keep_given_labels(table, is_typed, options)
    _set_aside(table, options)
    return table


def _find(name: str, names: list[str], kind: str) -> str:
    if tidy(name) in names:
        return tidy(name)
    matches = [other for other in names if has_name([other], name)]
    if len(matches) != 1:
        raise InputError(unknown(kind, name, names))
    return matches[0]


def _one_label_each(labels: Column) -> Column:
    """Take each label out of its list, as tools for tagging store them. An empty list is blank."""
    if labels.cells.dtype != object or not set(map(type, labels.cells)) & set(SEQUENCES):
        return labels
    cells = labels.cells.tolist()
    for row, cell in enumerate(cells):
        if isinstance(cell, SEQUENCES):
            if len(cell) > 1:
                raise InputError(
                    f"{labels.cite_row(row)}: several labels in one cell. A row can have only one "
                    "class, so give each label a column of yes and no, and fill those in turn."
                )
            cells[row] = cell[0] if len(cell) else None
    return replace(labels, cells=as_cells(cells))


def _refuse_uncomputed_labels(table: Table) -> None:
    line = table.contents.uncomputed.get(table.places.get(table.target, -1))
    if line is not None:
        raise InputError(
            f"column {table.target!r} has a formula with no stored value in row {line + 1}. "
            "Open and save it in a spreadsheet."
        )


def _unguarded(column: Column) -> Column:
    """Return a column without the apostrophes that an earlier output put before its formulas."""
    if kind_of_type(column.cells) is not None:
        return column
    if not strings.contains(column.distinct.texts, "^'").any():
        return column
    texts = np.array([restore(text) for text in column.texts], object)
    if (texts == column.texts).all():
        return column
    return column.with_texts(texts[column.which])


def _are_typed_among_texts(labels: Column) -> Array:
    """Tell the labels that are numbers or the like, in a column where others are text."""
    if not pd.api.types.infer_dtype(labels.cells).startswith("mixed"):
        return np.zeros(len(labels.cells), bool)
    is_text = np.array([isinstance(cell, str) for cell in labels.cells])
    return np.asarray(~is_text & (labels.row_texts != "") & is_text.any())


def _without_blank_marks(labels: Column, marks: list[str]) -> Column:
    for mark in marks:
        bare = mark[1:-1]
        if bare and mark == f"'{bare}'" and mark not in labels.texts and bare in labels.texts:
            raise InputError(
                f"no label is the blank mark {mark}, with its quotes, but some are {bare}. "
                f'Windows keeps single quotes, so write --blank "{bare}".'
            )
    is_mark = (labels.texts != "") & np.isin(labels.texts, [*map(tidy, marks), "[]"])
    if not is_mark.any():
        return labels
    return labels.with_texts(np.where(is_mark[labels.which], "", labels.row_texts))


def _find_record(table: Table) -> Found:
    """Find the added columns. In an earlier output, undo the guards on cells first."""
    has_header = table.contents.has_header
    unguarded = {name: _unguarded(column) for name, column in table.columns.items()}
    found = find_record(unguarded, table.target, has_header=has_header)
    if found.written:
        table.columns = unguarded
    return found


def _keep_given_labels(table: Table, is_typed: Array, options: TableOptions) -> None:
    """Blank an earlier output's predictions, and spell what a person typed as its class is."""
    if not table.earlier and not is_typed.any():
        return
    texts = table.labels.row_texts
    is_prediction = np.zeros(table.n_rows, bool)
    if table.earlier:
        sources = table.columns.get(table.earlier_names.get(SOURCE, ""))
        table.edits = apply_edits(table.earlier, table.labels, sources)
        is_prediction = table.edits.is_prediction
        is_typed = table.edits.is_typed | (is_typed & ~is_prediction)
    if not options.has_exact_classes(table.target):
        matches = table.matches = match_answers(texts[is_typed], texts[~is_typed])
        table.respelt = np.flatnonzero(is_typed & np.isin(texts, list(matches)))
        texts[table.respelt] = [matches[text] for text in texts[table.respelt]]
    table.columns[table.target] = table.labels.with_texts(np.where(is_prediction, "", texts))


def _set_aside(table: Table, options: TableOptions) -> None:
    for name, place in table.places.items():
        if name in table.added:
            why = "added by an earlier run"
        elif place in table.contents.uncomputed:
            why = "formulas with no stored value"
        elif place in table.contents.index_places:
            if has_name([table.target, *options.columns], name):
                continue
            why = "a data frame's index"
        else:
            continue
        # One that the user ignores anyway stays, so that its name is known.
        if not has_name(options.ignore, name):
            table.set_aside[name] = why
            del table.columns[name]
