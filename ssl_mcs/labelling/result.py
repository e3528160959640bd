"""A labelled table, and what is known of its labels."""

import os
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED, Array, Floats
from ssl_mcs.labelling.account import describe
from ssl_mcs.labelling.findings import Findings
from ssl_mcs.labelling.sources import Rows
from ssl_mcs.tables import earlier
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.writing import Edits, check_destination, edited_frame, write_table


class Labelling:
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

    def __init__(
        self,
        rows: Rows,
        target: str,
        findings: Findings,
        sources: Array,
        importances: Floats,
        precision: float | None,
    ) -> None:
        self._rows, self._table, self._findings = rows, rows.tables[-1], findings
        self._target, self._sources = self._table.find(target), sources[rows.own]
        self._precision = precision
        accuracy = findings.accuracy
        self.accuracy = accuracy.value if accuracy else None
        self.interval = (accuracy.low, accuracy.high) if accuracy else None
        self.is_audited = bool(accuracy and accuracy.is_audited)
        self.differences, self.is_corrected = findings.differences, findings.is_corrected
        self.classes = self._tally(sources == earlier.PREDICTED)
        tested = self.classes["tested"]
        self.baseline = float(tested.max() / tested.sum()) if accuracy else None
        self.counts = {source: int(np.sum(self._sources == source)) for source in earlier.SOURCES}
        self.counts[earlier.DOUBTFUL] = int(findings.is_doubtful[rows.own].sum())
        self.counts[earlier.UNFAMILIAR] = int(findings.is_unfamiliar.sum())
        self.importances = pd.Series(importances, rows.dataset.feature_names).sort_values(
            ascending=False, kind="stable"
        )
        self.columns = {f.name: f.kind for f in rows.features} | self._table.set_aside
        self.effect = findings.effect
        self.passed_over = {line + 1: why for line, why in self._table.passed_over.items()}

    @cached_property
    def frame(self) -> pd.DataFrame:
        return edited_frame(self._table, self._edits())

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
        return write_table(self._table, self._edits(), Path(path), list(filter(None, inputs)))

    def __repr__(self) -> str:
        return describe(self, self._rows, self._added_names(), self._precision)

    def _tally(self, is_predicted: Array) -> pd.DataFrame:
        codes, classes = self._rows.dataset.codes, self._rows.dataset.classes
        suggestions, judged = self._findings.proba.argmax(axis=1), self._findings.judged

        def count(values: Array) -> pd.Series:
            return pd.Series(np.bincount(values, minlength=len(classes)), classes)

        hits = count(codes[judged][codes[judged] == suggestions[judged]])
        return pd.DataFrame(
            {
                "given": count(codes[codes != UNLABELED]),
                "predicted": count(suggestions[is_predicted]),
                "tested": count(codes[judged]),
                "recall": hits / count(codes[judged]),
                "precision": hits / count(suggestions[judged]),
            }
        )

    def _added_names(self) -> list[str]:
        """Name the added columns as an earlier run did, or else unlike any of the table's."""
        names = dict(self._table.earlier.names) if self._table.earlier else {}
        taken = {name.casefold() for name in [*self._table.places, self._target]}
        for role in earlier.ADDED:
            name = role
            while name in taken:
                name += earlier.SUFFIX
            names.setdefault(role, name)
        return [names[role] for role in earlier.ADDED]

    def _edits(self) -> Edits:
        own, findings, sources = self._rows.own, self._findings, self._sources
        spellings, names = self._rows.spellings(self._target), self._added_names()
        suggestions = [spellings[code] for code in findings.suggestions[own].tolist()]
        is_given = sources == earlier.GIVEN
        labels = {
            row: suggestions[row] if sources[row] == earlier.PREDICTED else None
            for row in np.flatnonzero(~is_given).tolist()
        }
        confidence = np.where(is_given, 1, findings.confidence[own].round(4))
        added = [confidence.tolist(), sources.tolist(), suggestions, self._review(names[-1])]
        columns = (dict(enumerate(cells)) for cells in added)
        return {self._target: labels, **dict(zip(names, columns, strict=True))}

    def _review(self, name: str) -> list[str]:
        """Return each row's marks, followed by any note that the user has typed among them."""
        table, own, findings = self._table, self._rows.own, self._findings
        is_audited = self._rows.is_audit[own] & (self._sources == earlier.GIVEN)
        marked = findings.is_doubtful[own], findings.is_unfamiliar[own], is_audited
        words: dict[int, list[str]] = {}
        for mark, is_marked in zip(earlier.MARKS, marked, strict=True):
            for row in np.flatnonzero(is_marked).tolist():
                words.setdefault(row, []).append(mark)
        for row, line in enumerate(table.lines.tolist() if name in table.places else []):
            old = tidy(table.grid.cell(line, table.places[name])).split("; ")
            words.setdefault(row, []).extend(w for w in old if w not in ("", *earlier.MARKS))
        return ["; ".join(words.get(row, ())) for row in range(len(table.lines))]
