"""The columns that `label` adds to a table, and the words in them."""

import re

from ssl_mcs.tables.options import LAST_COLUMN

CONFIDENCE = "confidence"
SOURCE = "label_source"
SUGGESTION = "suggestion"
REVIEW = "review"
RECORD = "label_record"
ADDED = (CONFIDENCE, SOURCE, SUGGESTION, REVIEW, RECORD)

SUFFIX = "_ssl_mcs"
"""Follows the name of an added column, as often as it takes to make that name unique."""

GIVEN = "given"
PREDICTED = "predicted"
ASKED = "asked"
AUDIT = "audit"
UNSURE = "unsure"
SOURCES = (GIVEN, PREDICTED, ASKED, AUDIT, UNSURE)
CONFIRMING = (GIVEN, "confirmed", "checked", "corrected")
"""What a person may write as the source of a prediction, to make it a label."""

DOUBTFUL = "doubtful"
UNFAMILIAR = "unfamiliar"
AUDITED = "audited"
SKIPPED = "skipped"
MARKS = (DOUBTFUL, UNFAMILIAR, AUDITED, SKIPPED)

CONFIDENCE_DECIMALS = 5
"""One more than version 0.1.0 wrote, which tells its outputs from a later one cut short."""


def is_named_as(name: str, role: str) -> bool:
    """Tell whether a column has a name that the added column of this role may have."""
    return bool(re.fullmatch(f"{role}({SUFFIX})*", name, re.IGNORECASE))


def target_among(names: list[str], target: str) -> str:
    """Return a target's name, which for the last column is that of the last that was not added."""
    if target != LAST_COLUMN or LAST_COLUMN in names:
        return target
    named = [name for name in names if name]
    own = list(named)
    for role in reversed(ADDED):
        if own and is_named_as(own[-1], role):
            own.pop()
    # Any one of those names but the record's may well be that of a user's own column.
    if len(named) - len(own) == 1 and not is_named_as(named[-1], RECORD):
        return named[-1]
    return own[-1] if own else target


def has_added_name(name: str) -> bool:
    """Tell whether a column is named as any added column may be."""
    return any(is_named_as(name, role) for role in ADDED)


def free_name(role: str, taken: list[str]) -> str:
    """Return a name for an added column that is unlike all these."""
    folded = {name.casefold() for name in taken}
    name = role
    while name in folded:
        name += SUFFIX
    return name
