"""The conversion of outputs that have no tokens: those of 0.1.0 and 0.2.0.

Version 0.1.0 added `confidence` and `label_source`, and 0.2.0 `suggestion` and `review` too. They
are known by those names. A later output whose record was deleted is read in the same way.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables import added_columns as added
from ssl_mcs.tables.added_columns import CONFIDENCE, RECORD, REVIEW, SOURCE, SUGGESTION
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import most
from ssl_mcs.tables.records import checksums, forms
from ssl_mcs.tables.records.history import History, Origin
from ssl_mcs.tables.records.written import Written

Columns = Mapping[str, Column]
Roles = dict[str, str]

_OLD_ROLES = (CONFIDENCE, SOURCE, SUGGESTION, REVIEW)
_LEAST_ROWS = 5  # fewer labels may follow any suggestions by chance
_ORIGINS = {
    added.GIVEN: Origin.GIVEN,
    added.PREDICTED: Origin.PREDICTED,
    added.ASKED: Origin.ASKED,
    added.AUDIT: Origin.AUDIT,
    added.UNSURE: Origin.UNSURE,
}


def find_old_columns(columns: Columns, free: list[str], *, has_header: bool) -> list[Roles]:
    """Return the names of each set of added columns among the `free` ones, by role."""
    if not has_header:  # then only their order shows them
        roles = dict(zip(_OLD_ROLES, free[-len(_OLD_ROLES) :], strict=False))
        is_output = len(free) > len(_OLD_ROLES) and forms.holds_sources(columns[roles[SOURCE]])
        return [roles] if is_output else []
    found = []
    for source in _named(SOURCE, free):
        if forms.holds_sources(columns[source]):
            found.append(_set_around(source, columns, free))
            free = [name for name in free if name not in found[-1].values()]
    return found


def belongs_to(roles: Roles, columns: Columns, target: str, own_names: list[str]) -> bool:
    """Tell whether added columns came of labelling the target, and not another column."""
    if SUGGESTION not in roles:
        return True
    is_predicted = _says(columns[roles[SOURCE]], added.PREDICTED)
    suggested = columns[roles[SUGGESTION]].row_texts[is_predicted]
    labels = columns[target].row_texts[is_predicted]
    repeats = labels == suggested
    if repeats.all():
        return True
    for name in own_names:
        also_repeats = columns[name].row_texts[is_predicted] == suggested
        if not most(also_repeats) or also_repeats.sum() <= repeats.sum():
            continue
        may_be_renamed = _n_following(labels, suggested) >= max(also_repeats.sum(), _LEAST_ROWS)
        if not may_be_renamed and not most(np.isin(suggested, columns[target].texts)):
            return False
        raise InputError(
            f"is an earlier output without a {RECORD} column, and its predictions may be those of "
            f"{target!r} or of {name!r}. Empty the predicted labels that you have not checked, and "
            f"remove {', '.join(roles.values())}."
        )
    return True


def _n_following(labels: Array, suggested: Array) -> int:
    """Return how many labels would be the suggestions, if the classes had been given new names."""
    is_filled = labels != ""
    return int(pd.crosstab(suggested[is_filled], labels[is_filled]).max(axis=1).sum())


def convert(roles: Roles, columns: Columns, labels: Column) -> Written:
    """Return what the added columns say of each row, as far as they say it."""
    sources = columns[roles[SOURCE]]
    history = History.of_new_rows(len(labels.which))
    for word, origin in _ORIGINS.items():
        history.origins[_says(sources, word)] = origin
    history.births[~history.is_of(Origin.NEW)] = 1
    is_audit = history.is_of(Origin.AUDIT)
    if REVIEW in roles:
        review = columns[roles[REVIEW]]
        is_audited = strings.contains(review.distinct.texts, rf"\b{added.AUDITED}\b")[review.which]
        is_audit |= is_audited
        # After a round of answers, those were written as given too, and cannot be told apart.
        if is_audited.any():
            history.origins[history.is_of(Origin.GIVEN)] = Origin.ANSWERED
    history.rounds[is_audit] = 1
    history.chances[is_audit] = 1  # all alike, which is all that matters
    # Only a person's label was written with a confidence of 1. Any other has been a prediction.
    chances = forms.confidences(columns[roles[CONFIDENCE]]) if CONFIDENCE in roles else None
    if chances is not None:
        was_predicted = history.is_of(Origin.NEW, Origin.GIVEN, Origin.ANSWERED) & (chances < 1)
        history.origins[was_predicted & ~is_audit] = Origin.PREDICTED

    # Version 0.1.0 did not keep its predictions, and asked that a correction be marked as given.
    if set(roles) == {CONFIDENCE, SOURCE} and _are_of_the_first_version(chances):
        written = checksums.of_labels(labels)
    elif SUGGESTION in roles:
        written = checksums.of_labels(columns[roles[SUGGESTION]])
    else:
        written = np.full(len(labels.which), checksums.NO_LABEL)
    written[~history.is_of(Origin.PREDICTED)] = checksums.NO_LABEL
    unknown = np.zeros(len(written), np.int64)
    # Predictions without any given label were learnt from another table.
    has_given = _says(sources, added.GIVEN).any()
    n_learnt_from = int(history.is_of(Origin.PREDICTED).any() and not has_given)
    return Written(history, written, unknown, unknown, n_learnt_from=n_learnt_from)


def _are_of_the_first_version(chances: Floats | None) -> bool:
    """An output that has a record also has one more decimal, in case the record is deleted."""
    if chances is None:
        return False
    rounded = chances.round(added.CONFIDENCE_DECIMALS - 1)
    return bool(np.allclose(chances, rounded, rtol=0, atol=1e-7, equal_nan=True))


def refuse_remains(columns: Columns, free: list[str], target: str) -> None:
    """Refuse a table that has some of the added columns, but none that tells origins.

    A user's own column may look like one of them, but seldom in a table that has no blank.
    """
    labels = columns[target].row_texts
    remains = [
        name
        for role in (CONFIDENCE, SUGGESTION, REVIEW)
        for name in _named(role, free)[:1]
        if _looks_added(role, columns[name], labels)
    ]
    if len(remains) == 1:
        has_cell = columns[remains[0]].row_texts != ""
        is_written = has_cell if most(has_cell) else np.ones(len(labels), bool)
        if (labels[is_written] == "").any():
            return
    if remains:
        raise InputError(
            f"looks like an earlier output without its {SOURCE} and {RECORD} columns, so "
            "predictions would pass for true labels. Restore one of them or, if every label is a "
            f"true one, rename or remove {' and '.join(remains)}."
        )


def _looks_added(role: str, column: Column, labels: Array) -> bool:
    is_labelled = labels != ""
    if role == REVIEW:
        return forms.holds_marks(column) and bool(column.distinct.is_filled.any())
    if role == SUGGESTION:
        return most((column.row_texts == labels)[is_labelled])
    chances = forms.confidences(column)
    if chances is None:
        return False
    return most(is_labelled[chances == 1]) and bool((chances[is_labelled] < 1).any())


def _set_around(source: str, columns: Columns, free: list[str]) -> Roles:
    """Return the added columns that were written with this one. A user's own come before them."""
    roles = {SOURCE: source}
    later = free[free.index(source) + 1 :]
    for name in _named(CONFIDENCE, free):
        if forms.confidences(columns[name]) is not None:
            roles.setdefault(CONFIDENCE, name)
    for role in (SUGGESTION, REVIEW, RECORD):
        for name in [name for name in later if added.is_named_as(name, role)][:1]:
            roles[role] = name
    # They may have been moved. In an output of 0.1.0, though, there are no marks.
    for name in _named(REVIEW, free)[:1]:
        if forms.holds_marks(columns[name]):
            roles.setdefault(REVIEW, name)
    for name in _named(SUGGESTION, free)[:1]:
        if REVIEW in roles:
            roles.setdefault(SUGGESTION, name)
    return roles


def _named(role: str, names: list[str]) -> list[str]:
    """Return the names that a role's column may have. The longest was added last."""
    return sorted((name for name in names if added.is_named_as(name, role)), key=len, reverse=True)


def _says(sources: Column, word: str) -> Array:
    return np.asarray(strings.is_among(sources.distinct.texts, [word])[sources.which])
