"""The cells that `label` writes into a table."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array
from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.sources import Sources
from ssl_mcs.tables import added_columns as added
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.columns.column import as_cells
from ssl_mcs.tables.formats.contents import Prompt
from ssl_mcs.tables.formats.frames import python_cells
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import BY_A_PERSON, History, Origin
from ssl_mcs.tables.records.written import Written
from ssl_mcs.tables.writing import EditedTable

_SOURCES = {
    Origin.PREDICTED: added.PREDICTED,
    Origin.UNSURE: added.UNSURE,
    Origin.ASKED: added.ASKED,
    Origin.AUDIT: added.AUDIT,
}
# Only a person's label has a confidence of 1.
_SUREST = 1 - 10**-added.CONFIDENCE_DECIMALS


@dataclass(frozen=True, eq=False)
class Output:
    """A table's labels at one moment. The arrays are in the order of the analysis's rows."""

    sources: Sources
    analysis: Analysis
    history: History
    texts: Array
    """Each person's label."""
    spellings: dict[str, Any]
    """The cell that stands for each class."""
    rewritten: list[int]
    """The table's rows whose label a person has given, but which its own cell does not hold."""

    @cached_property
    def label_sources(self) -> Array:
        """Each of the table's rows' `label_source`."""
        words = np.array([_SOURCES.get(origin, added.GIVEN) for origin in Origin], object)
        return np.asarray(words[self._own_history.origins])

    @cached_property
    def marks(self) -> dict[str, Array]:
        """Which of the table's rows have each mark for review."""
        own, history = self.analysis.rows.own, self._own_history
        return {
            added.DOUBTFUL: self.analysis.is_doubtful[own],
            added.UNFAMILIAR: np.isin(own, self.analysis.unfamiliar.rows),
            added.AUDITED: history.is_drawn & history.is_of(*BY_A_PERSON),
            added.SKIPPED: history.is_drawn & history.is_of(Origin.PREDICTED, Origin.UNSURE),
        }

    def edited_table(self) -> EditedTable:
        """Return the table with its blanks filled and its columns added."""
        table, rows = self.sources.table, self.analysis.rows
        choices = [self.spellings[name] for name in rows.classes]
        suggestions = self._suggested(as_cells(choices).to_numpy(), None).tolist()
        is_given = self.label_sources == added.GIVEN
        confidence = self.analysis.confidence[rows.own].round(added.CONFIDENCE_DECIMALS)
        confidence = confidence.clip(max=_SUREST)
        columns = {
            added.CONFIDENCE: np.where(is_given, 1, confidence).tolist(),
            added.SOURCE: self.label_sources.tolist(),
            added.SUGGESTION: suggestions,
            added.REVIEW: self._review(),
            added.RECORD: self._tokens(),
        }
        names = table.added_names
        new = {table.target: self._labels(suggestions)}
        new |= {names[role]: dict(enumerate(cells)) for role, cells in columns.items()}
        asked = np.flatnonzero(self._own_history.is_of(Origin.ASKED, Origin.AUDIT)).tolist()
        prompt = Prompt(asked, choices) if asked else None
        return EditedTable(table, new, self.sources.readings[-1], prompt)

    def _suggested(self, by_class: Array, nothing: Any) -> Array:
        """Return each of the table's rows' suggestion, in the given form of the classes."""
        rows = self.analysis.rows
        if not rows.can_learn:
            return np.full(len(rows.own), nothing, object)
        return np.asarray(by_class[self.analysis.suggestions[rows.own]])

    @cached_property
    def _own_history(self) -> History:
        return self.history.take(self.analysis.rows.own)

    def _labels(self, suggestions: list[Any]) -> dict[int, Any]:
        texts = self.texts[self.analysis.rows.own]
        labels = {row: self.spellings[texts[row]] for row in self.rewritten if texts[row]}
        labels |= dict.fromkeys(np.flatnonzero(texts == "").tolist())
        predicted = np.flatnonzero(self.label_sources == added.PREDICTED).tolist()
        return labels | {row: suggestions[row] for row in predicted}

    def _review(self) -> list[str]:
        """Return each row's marks, followed by any note that the user has typed among them."""
        table = self.sources.table
        words: dict[int, list[str]] = {}
        for mark, is_marked in self.marks.items():
            for row in np.flatnonzero(is_marked).tolist():
                words.setdefault(row, []).append(mark)
        if (place := table.places.get(table.added_names[added.REVIEW])) is not None:
            for row, cell in enumerate(python_cells(table.contents.columns[place])):
                notes = [word for word in tidy(cell).split("; ") if word not in ("", *added.MARKS)]
                if notes:
                    words.setdefault(row, []).extend(notes)
        return ["; ".join(words.get(row, ())) for row in range(table.n_rows)]

    def _tokens(self) -> list[str]:
        table, rows = self.sources.table, self.analysis.rows
        suggested = self._suggested(np.array(rows.classes, object), "")
        texts = self.texts[rows.own]
        labels = table.labels.with_texts(np.where(texts == "", suggested, texts))
        contents = pd.Series(self.sources.own_checksums(), rows.own)
        # Equal rows are numbered in the analysis's order, which is not the table's.
        in_order = contents.sort_index()
        copies = in_order.groupby(in_order).cumcount()[rows.own]
        written = Written(
            self._own_history,
            checksums.of_labels(labels),
            contents.to_numpy(),
            copies.to_numpy(),
            table.earlier.lineage if table.earlier else None,
            n_learnt_from=len(self.sources.tables) - 1,
            n_lost=rows.n_lost[-1],
        )
        own_names = [name for name in {*table.places, table.target} if name not in table.added]
        added_names = table.added_names
        if not table.contents.has_header:  # then no name is written, and none can change
            added_names = {role: role for role in added_names}
        return written.tokens(table.target, own_names, added_names)


def check_room(sources: Sources, classes: list[Any], path: Path) -> None:
    """Refuse a format or a workbook that has no room for a table with these classes."""
    table = sources.table
    blank = np.flatnonzero(table.labels.row_texts == "").tolist()
    # Which row gets which class makes no odds here.
    some_labels = dict(zip(range(table.n_rows), classes, strict=False))
    added_cells = dict.fromkeys(table.added_names.values(), some_labels)
    EditedTable(table, {table.target: dict.fromkeys(blank)} | added_cells).check(path)
