"""The figures of a labelled table as JSON, for a scheduled job."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ssl_mcs.labelling.outcome import Outcome
from ssl_mcs.labelling.wording import describe_differences
from ssl_mcs.tables.destination import check_path

_START = b'{\n "accuracy": '
"""How every summary starts, which tells one from a file of the user's own."""


def summarise(outcome: Outcome) -> dict[str, Any]:
    """Return the figures as plain data, with None for what is unknown."""
    return {
        "accuracy": outcome.accuracy,
        "interval": list(outcome.interval) if outcome.interval else None,
        "is_audited": outcome.is_audited,
        "is_for_known_classes": outcome.is_for_known_classes,
        "audit_to_halve": outcome.audit_to_halve,
        "baseline": outcome.baseline,
        "differences": describe_differences(outcome),
        "is_corrected": outcome.is_corrected,
        "counts": outcome.counts,
        "shares": _by_class(outcome.shares),
        "recall": outcome.recall,
        "n_found": outcome.n_found,
        "audit_to_finish": outcome.audit_to_finish,
        "classes": _by_class(outcome.classes),
        "confusions": outcome.confusions.to_dict("records"),
        "importances": outcome.importances.to_dict(),
        "columns": outcome.columns,
    }


def to_text(summary: dict[str, Any]) -> str:
    """Return a summary as its file holds it."""
    return json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def check_summary_path(path: Path, inputs: Sequence[Path], *, force: bool) -> None:
    """Refuse a path that a summary must not be written to. An earlier summary may be replaced."""
    if path.is_file():
        with path.open("rb") as stream:
            force |= stream.read(len(_START)) == _START
    check_path(path, inputs, force=force)


def _by_class(frame: pd.DataFrame) -> dict[str, Any]:
    by_class: dict[str, Any] = frame.astype(object).where(frame.notna(), None).to_dict("index")
    return by_class
