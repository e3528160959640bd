"""When the page has the labeller choose more rows, and how many."""

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.labelling import queries
from ssl_mcs.labelling.asking import AUDIT_SHARE
from ssl_mcs.labelling.labeller import Labeller
from ssl_mcs.labelling.result import Labelling

_FIRST_BATCH = 40  # the typical rows of a table without labels
_BATCH = 10  # the fewer, the newer the fit that chooses them
_RUNNING_LOW = 3  # about as many rows as a person answers during a small table's fit
_AUDIT = 10  # rows in each audit that falls due
_AUDIT_ON_REQUEST = 50
_RESERVE = 500  # for a person who outruns a long fit


class Questions:
    """The rows that the labeller has asked about, in order, with the audits first."""

    def __init__(self, labeller: Labeller) -> None:
        self._labeller = labeller
        self._asked: list[int] = []

    def renew(self, skipped: set[int], *, wants_audit: bool) -> tuple[list[int], Labelling]:
        """Ask for more rows if few are left. Return all to ask about, and the result so far."""
        labeller = self._labeller
        is_open = labeller.labels == ""
        is_open[list(skipped)] = False
        result = labeller.result()
        self._asked = [row for row in self._asked if is_open[row]]
        if not (is_drawn(result) & is_open).any():
            if wants_audit:
                labeller.ask(0, min(_AUDIT_ON_REQUEST, result.audit_to_finish or _AUDIT_ON_REQUEST))
            elif self._audit_is_due(result):
                labeller.ask(0, _AUDIT)
        if len(self._asked) <= _RUNNING_LOW:
            self._asked += labeller.ask(_BATCH if len(result.classes) else _FIRST_BATCH, audit=0)
        result = labeller.result()
        audit = np.flatnonzero(is_drawn(result) & is_open).tolist()
        reserve = _by_worth(result)
        rows = [*audit, *self._asked, *reserve[is_open[reserve]][:_RESERVE].tolist()]
        return list(dict.fromkeys(rows)), result

    def _audit_is_due(self, result: Labelling) -> bool:
        """Audits take their usual share of the answers, but wait for the first rows' end."""
        rows = result.output.analysis.rows
        n_labelled = int(np.sum(rows.is_own & rows.is_labelled))
        is_starting = n_labelled < _FIRST_BATCH and len(self._asked) > _RUNNING_LOW
        if result.find is not None or not rows.can_learn or is_starting:
            return False
        n_drawn = int(is_drawn(result).sum())
        n_answered = int(np.sum(rows.is_own & rows.history.is_answered))
        return n_drawn + _AUDIT <= AUDIT_SHARE * (n_answered + _AUDIT)


def is_drawn(result: Labelling) -> Array:
    """Tell which of the table's rows belong to an audit."""
    return result.output.history.is_drawn[result.output.analysis.rows.own]


def _by_worth(result: Labelling) -> Ints:
    """Return the table's rows, with those first of which an answer is worth most."""
    analysis = result.output.analysis
    rows = analysis.rows
    if not rows.can_learn:
        return np.argsort(rows.own)  # which is at random
    if result.find in rows.classes:
        worth = analysis.proba[:, rows.classes.index(result.find)]
    else:
        worth = queries.doubts(analysis)
    return np.argsort(-worth[rows.own], kind="stable")
