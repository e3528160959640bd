"""What is known of a table's labels, as data."""

import numpy as np
import pandas as pd

from ssl_mcs.labelling.estimates.accuracy import estimate_accuracy
from ssl_mcs.labelling.estimates.effect import measure_effect
from ssl_mcs.labelling.estimates.precision import Sure
from ssl_mcs.labelling.estimates.recall import estimate_recall
from ssl_mcs.labelling.estimates.shares import estimate_shares
from ssl_mcs.labelling.estimates.tallies import commonest_share, count_confusions, tally_classes
from ssl_mcs.labelling.output import Output
from ssl_mcs.tables.added_columns import DOUBTFUL, SKIPPED, SOURCES, UNFAMILIAR
from ssl_mcs.tables.records.history import Origin


class Outcome:
    """The figures of a `Labelling`, which describes them."""

    def __init__(
        self, output: Output, precision: float | None, sure: Sure | None, find: str | None
    ) -> None:
        self.output = output
        self.precision = precision
        self.sure = sure
        analysis, table = output.analysis, output.sources.table
        self.find = find
        # With a rare class, even a model that never finds it is nearly always right.
        accuracy = estimate_accuracy(analysis) if find is None else None
        self.accuracy = accuracy.value if accuracy else None
        self.interval = (accuracy.low, accuracy.high) if accuracy else None
        self.audit_to_halve = accuracy.n_to_halve if accuracy else None
        self.baseline = commonest_share(analysis) if accuracy else None
        has_audit = any(sample.audit_round for sample in analysis.evidence.samples)
        self.is_audited = accuracy is not None and has_audit
        self.is_for_known_classes = (
            len(analysis.rows.blank) > 0 and not analysis.evidence.is_audited
        )
        self.is_corrected = analysis.is_corrected
        search = None
        if find is not None:
            is_found = analysis.rows.is_own & analysis.rows.is_labelled & (output.texts == find)
            search = estimate_recall(analysis.rows, is_found)
        self.recall = search.low if search else None
        self.n_found = search.n_found if search else None
        self.audit_to_finish = search.n_to_goal if search else None

        is_predicted = analysis.rows.is_own & output.history.is_of(Origin.PREDICTED)
        self.classes = tally_classes(analysis, is_predicted)
        self.shares = estimate_shares(analysis)
        self.confusions = count_confusions(analysis)
        self.effect = measure_effect(analysis)
        self.counts = {word: int(np.sum(output.label_sources == word)) for word in SOURCES}
        for mark in (DOUBTFUL, UNFAMILIAR, SKIPPED):
            self.counts[mark] = int(output.marks[mark].sum())

        names = [feature.name for feature in analysis.rows.features]
        importances = pd.Series(analysis.fit.importances, names)
        self.importances = importances.sort_values(ascending=False, kind="stable")
        self.columns = {f.name: f.kind for f in output.sources.columns} | table.set_aside
        self.passed_over = {line + 1: why for line, why in table.contents.passed_over.items()}
