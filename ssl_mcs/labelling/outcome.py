"""What is known of a table's labels, as data."""

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED, Array, Floats
from ssl_mcs.labelling.findings import Findings
from ssl_mcs.labelling.sources import Rows
from ssl_mcs.tables.added_columns import DOUBTFUL, PREDICTED, SOURCES, UNFAMILIAR


class Outcome:
    """The figures of a `Labelling`, which describes them."""

    def __init__(
        self,
        rows: Rows,
        findings: Findings,
        sources: Array,
        importances: Floats,
        precision: float | None,
    ) -> None:
        self._rows, self._table, self._findings = rows, rows.tables[-1], findings
        self._sources = sources[rows.own]
        self._precision = precision
        accuracy = findings.accuracy
        self.accuracy = accuracy.value if accuracy else None
        self.interval = (accuracy.low, accuracy.high) if accuracy else None
        self.is_audited = bool(accuracy and accuracy.is_audited)
        self.differences, self.is_corrected = findings.differences, findings.is_corrected
        self.classes = self._tally(sources == PREDICTED)
        tested = self.classes["tested"]
        self.baseline = float(tested.max() / tested.sum()) if accuracy else None
        self.counts = {source: int(np.sum(self._sources == source)) for source in SOURCES}
        self.counts[DOUBTFUL] = int(findings.is_doubtful[rows.own].sum())
        self.counts[UNFAMILIAR] = int(findings.is_unfamiliar.sum())
        self.importances = pd.Series(importances, rows.dataset.feature_names).sort_values(
            ascending=False, kind="stable"
        )
        self.columns = {f.name: f.kind for f in rows.features} | self._table.set_aside
        self.effect = findings.effect
        self.passed_over = {line + 1: why for line, why in self._table.contents.passed_over.items()}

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
