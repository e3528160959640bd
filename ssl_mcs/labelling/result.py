"""A labelled table, and what is known of its labels."""

import os
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED
from ssl_mcs.labelling.account import describe
from ssl_mcs.labelling.outcome import Outcome
from ssl_mcs.labelling.sources import Rows
from ssl_mcs.tables.added_columns import GIVEN, MARKS, PREDICTED
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.destination import check_destination
from ssl_mcs.tables.formats.frames import python_cells
from ssl_mcs.tables.writing import EditedTable


class Labelling(Outcome):
    """What `label` returns. Printed, it gives the account that ``ssl-mcs label`` does.

    Attributes
    ----------
    frame : DataFrame
        The table with its blanks filled, and the columns `confidence`, `label_source`,
        `suggestion` and `review`.
    accuracy : float or None
        The expected share of right suggestions for the blank rows. None if it is unknown.
    interval : tuple of float or None
        Its 95% interval.
    is_audited : bool
        Whether those rest on answered audit rows, and not on all the given labels.
    baseline : float or None
        What always guessing the commonest class would score.
    differences : list of str
        How the labelled rows differ from the blank ones.
    is_corrected : bool
        Whether the predictions were corrected for the blank rows' class shares.
    classes : DataFrame
        For each class, how many labels were `given` and `predicted`; how many held-out rows it was
        `tested` on; and its `recall` and `precision` on those, or NaN.
    counts : dict
        The number of rows with each `label_source`, and of `doubtful` and `unfamiliar` ones.
    importances : Series
        Each used column's share in what the model relies on, the greatest first.
    columns : dict
        Each column's kind, or why it is left out.
    effect : tuple of int
        How many held-out rows the unlabelled rows put right and wrong. It has a `verdict`.
    passed_over : dict
        By row number, why a row of the table is not data.
    """

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self._edited().frame()

    def write(self, path: str | os.PathLike[str], *, force: bool = False) -> int:
        """Write the labelled table. A copy of a file keeps all else that the file holds.

        Parameters
        ----------
        path : path
            The new file. Its suffix gives the format.
        force : bool, default=False
            Replace the file if it exists. An input is never replaced.

        Returns
        -------
        n_guarded : int
            How many cells of a text file got an apostrophe, because a spreadsheet could run them.
        """
        inputs = [table.path for table in reversed(self._rows.tables)]
        check_destination(Path(path), inputs, force=force)
        return self._edited().write(Path(path), list(filter(None, inputs)))

    def __repr__(self) -> str:
        return describe(self, self._rows, self._table.added_names, self._precision)

    def _edited(self) -> EditedTable:
        own, findings, sources = self._rows.own, self._findings, self._sources
        spellings, names = self._rows.spellings(), self._table.added_names
        suggestions = [spellings[code] for code in findings.suggestions[own].tolist()]
        is_given = sources == GIVEN
        labels = {
            row: suggestions[row] if sources[row] == PREDICTED else None
            for row in np.flatnonzero(~is_given).tolist()
        }
        confidence = np.where(is_given, 1, findings.confidence[own].round(4))
        added = [confidence.tolist(), sources.tolist(), suggestions, self._review(names[-1])]
        columns = (dict(enumerate(cells)) for cells in added)
        new = {self._table.target: labels, **dict(zip(names, columns, strict=True))}
        return EditedTable(self._table, new, self._rows.own_features)

    def _review(self, name: str) -> list[str]:
        """Return each row's marks, followed by any note that the user has typed among them."""
        table, own, findings = self._table, self._rows.own, self._findings
        is_audited = self._rows.is_audit[own] & (self._sources == GIVEN)
        marked = findings.is_doubtful[own], findings.is_unfamiliar[own], is_audited
        words: dict[int, list[str]] = {}
        for mark, is_marked in zip(MARKS, marked, strict=True):
            for row in np.flatnonzero(is_marked).tolist():
                words.setdefault(row, []).append(mark)
        if name in table.places:
            cells = python_cells(table.contents.columns[table.places[name]])
            for row, cell in enumerate(cells):
                old = tidy(cell).split("; ")
                words.setdefault(row, []).extend(w for w in old if w not in ("", *MARKS))
        return ["; ".join(words.get(row, ())) for row in range(table.n_rows)]


def check_room(rows: Rows, path: Path) -> None:
    """Refuse, before any fit, a format or a workbook that has no room for the labelled table."""
    table = rows.tables[-1]
    blank = np.flatnonzero(rows.dataset.codes[rows.own] == UNLABELED).tolist()
    # Which row gets which class makes no odds here.
    some_labels = dict(zip(range(table.n_rows), rows.spellings(), strict=False))
    new = {table.target: dict.fromkeys(blank)} | dict.fromkeys(table.added_names, some_labels)
    EditedTable(table, new).check(path)
