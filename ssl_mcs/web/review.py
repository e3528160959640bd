"""The table of all rows, searched and filtered."""

from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.schema import Section
from ssl_mcs.tables import added_columns as added
from ssl_mcs.web.session import Session
from ssl_mcs.web.views import summary

_ROWS_PER_PAGE = 50


class Filters(Section):
    """What the listed rows must all meet."""

    search: str = ""
    label: str = ""
    source: Literal["", "given", "predicted"] = ""
    mark: Literal["", "doubtful", "unfamiliar", "audited"] = ""
    least: float = 0
    most: float = 1
    order: Literal["line", "confidence"] = "line"
    page: int = Field(0, ge=0)


class _Columns(NamedTuple):
    labels: Array
    """The person's, or else the suggested one. An open audit row has none."""
    suggestions: Array
    confidences: Array
    is_given: Array
    is_hidden: Array


def page_of_rows(session: Session, filters: Filters) -> dict[str, Any]:
    """Return one page of the rows that meet the filters."""
    columns = _columns(session)
    rows = _matching(session, columns, filters)
    n_pages = max(1, -(-len(rows) // _ROWS_PER_PAGE))
    page = min(filters.page, n_pages - 1)
    shown = rows[page * _ROWS_PER_PAGE :][:_ROWS_PER_PAGE].tolist()
    listed = [_listed(session, columns, row) for row in shown]
    return {"nRows": len(rows), "page": page, "nPages": n_pages, "rows": listed}


def keys_of_rows(session: Session, filters: Filters) -> list[str]:
    """Return the keys of all rows that meet the filters."""
    rows = _matching(session, _columns(session), filters)
    return [session.opening.keys[row] for row in rows.tolist()]


def _columns(session: Session) -> _Columns:
    guide = session.snapshot.guide
    is_given = session.labels != ""
    is_hidden = session.snapshot.is_drawn
    suggestions = np.full(len(is_given), "", object)
    confidences = np.full(len(is_given), np.nan)
    if len(guide.classes) > 1:
        suggestions = np.array(guide.classes, object)[guide.proba.argmax(axis=1)]
        confidences = guide.proba.max(axis=1).clip(max=1)
    suggestions[is_hidden] = ""
    confidences[is_hidden] = np.nan
    confidences[is_given] = 1
    labels = np.where(is_given, session.labels, suggestions)
    return _Columns(labels, suggestions, confidences, is_given, is_hidden)


def _marks(session: Session) -> dict[str, Array]:
    """An audit row is not called doubtful, or its answer might be bent to the model's."""
    marks = session.snapshot.marks
    return marks | {added.DOUBTFUL: marks[added.DOUBTFUL] & ~session.snapshot.is_drawn}


def _matching(session: Session, columns: _Columns, filters: Filters) -> Ints:
    is_kept = np.ones(len(columns.labels), bool)
    if filters.label:
        is_kept &= columns.labels == filters.label
    if filters.source:
        is_kept &= columns.is_given == (filters.source == added.GIVEN)
    if filters.mark:
        is_kept &= _marks(session)[filters.mark]
    if (filters.least, filters.most) != (0, 1):
        is_kept &= (columns.confidences >= filters.least) & (columns.confidences <= filters.most)
    for word in filters.search.split():
        has_word = np.zeros(len(is_kept), bool)
        for _, cells in session.opening.cells.items():
            has_word |= cells.str.contains(word, case=False, regex=False).to_numpy()
        is_kept &= has_word
    rows = np.flatnonzero(is_kept)
    if filters.order == "confidence":
        return rows[np.argsort(columns.confidences[rows], kind="stable")]
    return rows


def _listed(session: Session, columns: _Columns, row: int) -> dict[str, Any]:
    is_given, confidence = bool(columns.is_given[row]), float(columns.confidences[row])
    source = added.PREDICTED if columns.labels[row] else added.UNSURE
    if is_given or columns.is_hidden[row]:
        source = added.GIVEN if is_given else added.AUDIT
    marks = [mark for mark, is_marked in _marks(session).items() if is_marked[row]]
    return {
        "key": session.opening.keys[row],
        "line": int(session.opening.lines[row]),
        "label": columns.labels[row],
        "source": source,
        "confidence": None if is_given or np.isnan(confidence) else confidence,
        "marks": marks,
        "suggestion": columns.suggestions[row] if added.DOUBTFUL in marks else "",
        "text": summary(session, row),
    }
