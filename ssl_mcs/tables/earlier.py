"""What the added columns say when an output of `label` is read again."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array
from ssl_mcs.errors import InputError
from ssl_mcs.tables.added_columns import (
    ADDED,
    AUDIT,
    AUDITED,
    CONFIDENCE,
    GIVEN,
    MARKS,
    PREDICTED,
    REVIEW,
    SOURCE,
    SOURCES,
    SUGGESTION,
    is_named_as,
)
from ssl_mcs.tables.cells import fold
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import most


class Earlier(NamedTuple):
    """What an earlier output says of each row. `names` has its added columns, by their role."""

    names: dict[str, str]
    is_predicted: Array
    """The row's label is a prediction that nobody has changed."""
    is_audit: Array
    """The row was drawn at random, to be labelled by the user."""
    is_singled_out: Array
    """Any label that the row now has is an answer or a correction, and so not a typical one."""


def find_added(
    columns: dict[str, Column], target: str, *, has_header: bool
) -> list[dict[str, str]]:
    """Return the names of each set of added columns, by role. A user's own may look alike."""
    free = [name for name in columns if name != target]
    if not has_header:  # then only their order shows them
        roles = dict(zip(ADDED, free[-len(ADDED) :], strict=False))
        return [roles] if len(free) > len(ADDED) and _is_source(columns[roles[SOURCE]]) else []

    def named(role: str) -> list[str]:
        names = [name for name in free if is_named_as(name, role)]
        return sorted(names, key=len, reverse=True)

    found = []
    for source in [name for name in named(SOURCE) if _is_source(columns[name])]:
        roles = {SOURCE: source}
        is_given = _folded(columns[source]) == GIVEN
        for name in named(CONFIDENCE):
            if _is_confidence(columns[name], is_given):
                roles.setdefault(CONFIDENCE, name)
        for name in named(SUGGESTION):
            if _is_suggestion(columns[name], columns, source):
                roles.setdefault(SUGGESTION, name)
        for name in named(REVIEW):
            if _is_review(columns[name]) or _follows(name, roles.get(SUGGESTION), columns):
                roles.setdefault(REVIEW, name)
        free = [name for name in free if name not in roles.values()]
        found.append(roles)
    confidences = [name for name in named(CONFIDENCE) if _is_confidence(columns[name], None)]
    suggestions = [
        name for name in named(SUGGESTION) if _agreement(columns[name], columns[target]) > 0.5
    ]
    if not found and confidences and suggestions:
        raise InputError(
            f"is an earlier output without its {SOURCE} column, so predictions would pass for true "
            f"labels. Restore it or, if every label is checked, remove {suggestions[0]} and "
            f"{confidences[0]} too."
        )
    return found


def read_earlier(
    columns: dict[str, Column], target: str, added: list[dict[str, str]]
) -> Earlier | None:
    """Read the added columns that belong to this target. Others came of labelling another."""
    names = {name for roles in added for name in roles.values()}
    others = [column for name, column in columns.items() if name not in (*names, target)]
    for roles in added:
        sources = _folded(columns[roles[SOURCE]])
        is_predicted = sources == PREDICTED
        if SUGGESTION in roles:
            suggestion = columns[roles[SUGGESTION]]
            own = _agreement(suggestion, columns[target])
            if own < 0.8 and any(_agreement(suggestion, other) > max(own, 0.5) for other in others):
                continue
            suggested = _folded(suggestion)
            is_predicted &= (suggested == _folded(columns[target])) | (suggested == "")
        is_audit = sources == AUDIT
        if REVIEW in roles:
            review = columns[roles[REVIEW]]
            is_audit |= strings.contains(review.distinct.texts, rf"\b{AUDITED}\b")[review.which]
        return Earlier(roles, is_predicted, is_audit, ~np.isin(sources, [GIVEN, ""]))
    return None


def _folded(column: Column) -> Array:
    return np.array([fold(text) for text in column.texts], object)[column.which]


def _agreement(first: Column, second: Column) -> float:
    """Return the share of the second column's filled cells that the first repeats."""
    ours, theirs = _folded(first), _folded(second)
    return float(np.sum((ours == theirs) & (theirs != "")) / max(np.sum(theirs != ""), 1))


def _follows(name: str, previous: str | None, columns: dict[str, Column]) -> bool:
    return previous is not None and list(columns).index(name) == list(columns).index(previous) + 1


def _is_source(column: Column) -> bool:
    """Tell a column of our words, among which a user may have typed others."""
    texts = column.distinct.texts
    has_predictions = strings.is_among(texts, [PREDICTED]).any()
    return bool(has_predictions or most(strings.is_among(texts, SOURCES)[column.which]))


def _is_confidence(column: Column, is_given: Array | None) -> bool:
    """Tell probabilities that are 1 for labels that were given then."""
    texts = pd.Series(column.texts).str.replace(",", ".")
    values = pd.to_numeric(texts.str.rstrip("% "), errors="coerce").to_numpy(float)
    values = np.where(texts.str.endswith("%"), values / 100, values)[column.which]
    of_given = values if is_given is None else values[is_given]
    return most((values >= 0) & (values <= 1)) and (1 in of_given or not len(of_given))


def _is_suggestion(column: Column, columns: dict[str, Column], source: str) -> bool:
    """Tell it by its place or, if it has been moved, by how it repeats another column."""
    names = list(columns)
    reviews = [name for name in names if name.lower().startswith(REVIEW)]
    if _follows(column.name, source, columns) and any(
        _follows(name, column.name, columns) for name in reviews
    ):
        return True
    # An output of 0.1.0 has neither, and the user's own columns come first in it.
    if not reviews and names.index(column.name) < names.index(source):
        return False
    others = (columns[name] for name in names if name not in (column.name, source))
    return any(_agreement(column, other) > 0.5 for other in others)


def _is_review(column: Column) -> bool:
    return bool(strings.matches(column.distinct.texts, rf"(?:(?:{'|'.join(MARKS)})(?:; )?)*").all())
