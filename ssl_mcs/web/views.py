"""A session as the page shows it: its state, and one row at a time."""

from itertools import pairwise
from typing import Any

import numpy as np

from ssl_mcs.labelling.wording import in_brief
from ssl_mcs.web.session import Session

_MOST_COLUMNS = 40  # as many as fit a screen
_MOST_CHOICES = 9  # one for each number key
_N_ALIKE = 5


def state(session: Session) -> dict[str, Any]:
    """Return all that the page shows apart from rows."""
    problem = ""
    if session.failure:
        cause = session.failure.message.removesuffix(".")
        problem = f"Learning has stopped: {cause}. Run the command again."
    elif session.saving.problem:
        problem = f"Not saved: {session.saving.problem}"
    return {
        "table": session.job.table.name,
        "output": session.job.output.name,
        "nRows": len(session.labels),
        "classes": [{"name": name, "size": size} for name, size in session.classes().items()],
        "progress": session.progress,
        "curve": list(session.curve.values()),
        "nActions": session.n_actions,
        "nLearnt": session.snapshot.n_actions,
        "nFits": session.n_fits,
        "isSaved": session.is_saved,
        "canUndo": session.can_undo,
        "problem": problem and f"{problem} Your answers are kept meanwhile.",
        "notices": session.opening.notices,
    }


def question(session: Session) -> dict[str, Any] | None:
    """Return the row to ask about."""
    row = session.next_row()
    return None if row is None else _shown(session, row)


def details(session: Session, key: str) -> dict[str, Any]:
    """Return a row, with the labelled rows that are most like it."""
    row = session.place_of(key)
    shown = _shown(session, row)
    others = np.flatnonzero(session.labels != "")
    alike = session.snapshot.guide.most_like(row, others[others != row], _N_ALIKE).tolist()
    lines, labels = session.opening.lines, session.labels
    shown["alike"] = [
        {"line": int(lines[other]), "label": labels[other], "text": summary(session, other)}
        for other in ([] if shown["isAudit"] else alike)
    ]
    return shown


def summary(session: Session, row: int) -> str:
    """Return the start of a row."""
    return in_brief(_cells(session, row), session.opening.text_columns)


def _shown(session: Session, row: int) -> dict[str, Any]:
    """An audit row gets no hint of its class, or its answer would not be the person's own."""
    guide = session.snapshot.guide
    is_audit = bool(session.snapshot.is_drawn[row])
    choices = []
    if not is_audit:
        classes = session.classes()
        suggested = guide.suggest(row, session.later_answers())
        choices = [{"name": n, "chance": chance} for n, chance in suggested if n in classes]
    best = choices[0]["name"] if choices else None
    code = guide.classes.index(best) if best in guide.classes else None
    return {
        "key": session.opening.keys[row],
        "line": int(session.opening.lines[row]),
        "label": session.labels[row],
        "isAudit": is_audit,
        "choices": choices[:_MOST_CHOICES],
        "cells": [_cell(session, row, *cell, code) for cell in _cells(session, row).items()],
    }


def _cells(session: Session, row: int) -> dict[str, str]:
    """Return a row's cells. Of a wide table, those are the texts and the columns that matter."""
    cells, texts = session.opening.cells, session.opening.text_columns
    names = list(cells.columns)
    if len(names) > _MOST_COLUMNS:
        ranked = (name for name in [*texts, *session.snapshot.importances, *names] if name in cells)
        names = list(dict.fromkeys(ranked))[:_MOST_COLUMNS]
    return {name: cells[name].iat[row] for name in names}


def _cell(session: Session, row: int, name: str, text: str, code: int | None) -> dict[str, Any]:
    """Return a cell in parts, of which every second one points to the class with this code."""
    is_text = name in session.opening.text_columns
    clues = session.snapshot.guide.clues.get(name)
    spans = []
    if clues and code is not None:
        if is_text:
            spans = clues.in_text(text, code)
        elif clues.in_value(row, code):
            spans = [(0, len(text))]
    bounds = [0, *(bound for span in spans for bound in span), len(text)]
    parts = [text[start:stop] for start, stop in pairwise(bounds)]
    return {"name": name, "isText": is_text, "parts": parts}
