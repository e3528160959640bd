"""One round of questions: which rows are asked about, and which are drawn for an audit."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.labelling import queries
from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.fitting import Fitter
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import History, Origin

# Unless the audit is given a size, it takes this part of the rows that are asked about.
AUDIT_SHARE = 0.25
# Of the other rows this share explores, and more by a multiple of the unseen classes' share.
_LEAST_EXPLORING = 0.2
_EXPLORING_RATE = 3


class Round(NamedTuple):
    """Each way of asking notes its rows in the history, and returns the asked and the drawn."""

    analysis: Analysis
    history: History
    fitter: Fitter
    number: int
    audit_rng: np.random.Generator
    cluster_rng: np.random.Generator

    def ask_to_learn(self, n_rows: int, audit: int | None) -> tuple[Ints, Ints]:
        """Ask about the rows that would teach the most."""
        analysis, history = self.analysis, self.history
        if not analysis.rows.can_learn:
            asked = self._typical(n_rows)
        else:
            if audit is None:
                n_rows = min(n_rows, int(open_rows(analysis, history).sum()))
                audit = int(np.ceil(AUDIT_SHARE * n_rows)) if n_rows > 1 else 0
                n_rows -= audit
            asked = self._instructive(n_rows)
        history.origins[asked] = Origin.ASKED
        candidates = np.flatnonzero(open_rows(analysis, history) & ~history.is_drawn)
        drawn, chances = queries.draw_audit(
            audit or 0, candidates, analysis.confidence, self.audit_rng
        )
        history.draw(drawn, chances, self.number)
        return asked, drawn

    def ask_to_find(self, sought: str, n_rows: int, audit: int | None) -> tuple[Ints, Ints]:
        """Ask about the likeliest rows of a class.

        The audit comes first, since the bound needs a chance for every unread row.
        """
        analysis, history = self.analysis, self.history
        rows = analysis.rows
        drawn = np.zeros(0, np.intp)
        if audit:
            history.forget_unanswered_audits()
            candidates = np.flatnonzero(rows.is_blank & ~history.is_drawn)
            drawn, chances = queries.draw_evenly(audit, candidates, self.audit_rng)
            history.draw(drawn, chances, self.number)
            history.expose(candidates, drawn, self.number)
        if sought in rows.classes:
            candidates = np.flatnonzero(open_rows(analysis, history))
            code = rows.classes.index(sought)
            points = self.fitter.plain_points
            asked = queries.choose_likeliest(n_rows, candidates, analysis, code, points)
        else:
            asked = self._typical(n_rows)
        history.origins[asked] = Origin.ASKED
        history.rounds[asked[~history.is_drawn[asked]]] = self.number
        return asked, drawn

    def _instructive(self, n_rows: int) -> Ints:
        """Take close calls, and the typical rows of clusters that have no label.

        In such a cluster the model may be sure and wrong, and a new class may wait. The share of
        labels that are alone in their class estimates the share of unseen classes (Good 1953).
        """
        analysis = self.analysis
        sizes = np.bincount(analysis.rows.codes[analysis.rows.is_labelled])
        unseen = np.sum(sizes == 1) / sizes.sum()
        n_typical = round(n_rows * min(_LEAST_EXPLORING + _EXPLORING_RATE * unseen, 1))
        typical = self._typical(n_typical)
        candidates = np.setdiff1d(np.flatnonzero(open_rows(analysis, self.history)), typical)
        contents = checksums.of_rows(analysis.rows.features)
        seen = np.append(contents[analysis.rows.is_labelled], contents[typical])
        doubts = np.where(np.isin(contents, seen), 0, queries.doubts(analysis))
        close = queries.choose_varied(n_rows - n_typical, candidates, doubts, analysis.fit.points)
        return np.concatenate([close, typical])

    def _typical(self, n_rows: int) -> Ints:
        is_open = open_rows(self.analysis, self.history)
        candidates, known = np.flatnonzero(is_open), np.flatnonzero(~is_open)
        points = self.fitter.plain_points
        return queries.choose_typical(n_rows, candidates, known, points, self.cluster_rng)


def open_rows(analysis: Analysis, history: History) -> Array:
    """Tell the blank rows that no one has been asked about."""
    return np.asarray(analysis.rows.is_blank & history.is_of(Origin.PREDICTED))
