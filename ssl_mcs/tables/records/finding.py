"""The columns that earlier runs added to a table, and the record that belongs to its target."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError
from ssl_mcs.tables.added_columns import ADDED, CONFIDENCE, RECORD, REVIEW, SOURCE, SUGGESTION
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.kinds import kind_of_type
from ssl_mcs.tables.columns.slips import most
from ssl_mcs.tables.records import checksums, forms, old_outputs
from ssl_mcs.tables.records.history import BY_A_PERSON, Origin
from ssl_mcs.tables.records.old_outputs import Columns, Roles
from ssl_mcs.tables.records.tokens import Fields, has_tokens, read_tokens
from ssl_mcs.tables.records.written import Written, usual, written_names


class Found(NamedTuple):
    """`written` and `roles` are those of the target, if an earlier run labelled it."""

    added: set[str]
    roles: Roles
    written: Written | None


def find_record(columns: Columns, target: str, *, has_header: bool) -> Found:
    """Find what earlier runs added, for this target or for others."""
    added: set[str] = set()
    own = None
    for name, column in columns.items():
        if name == target or not _may_hold_tokens(column):
            continue
        fields, is_whole = read_tokens(column)
        if not is_whole.any():
            continue
        roles = _named_roles(name, list(columns), usual(fields["suffixes"], is_whole), has_header)
        roles = {role: other for role, other in roles.items() if other != target}
        added.update(roles.values())
        if own is None and _belongs_to(target, fields, is_whole, columns):
            own = (roles, fields, is_whole)

    free = [name for name in columns if name != target and name not in added]
    old_sets = old_outputs.find_old_columns(columns, free, has_header=has_header)
    added.update(name for roles in old_sets for name in roles.values())
    free = [name for name in free if name not in added]
    if own is not None:
        return _read_own(*own, columns, target, added)
    for roles in old_sets:
        if old_outputs.belongs_to(roles, columns, target, free):
            return Found(added, roles, old_outputs.convert(roles, columns, columns[target]))
    old_outputs.refuse_remains(columns, free, target)
    return Found(added, {}, None)


def _may_hold_tokens(column: Column) -> bool:
    return kind_of_type(column.cells) in (None, "categorical") and has_tokens(column)


def _named_roles(record: str, names: list[str], suffixes: int, has_header: bool) -> Roles:
    """Return the added columns that still have the names under which they were written."""
    if not has_header:  # then they stand before the record
        place = names.index(record)
        return dict(zip(reversed(ADDED), reversed(names[: place + 1]), strict=False))
    by_folded = {name.casefold(): name for name in names}
    written = written_names(suffixes).items()
    return {role: by_folded[name] for role, name in written if name in by_folded} | {RECORD: record}


def _belongs_to(target: str, fields: Fields, is_whole: Array, columns: Columns) -> bool:
    """Tell a record of the target, under this name or, if no column has that, under another."""
    recorded = usual(fields["target"], is_whole)
    if recorded == checksums.of_name(target):
        return True
    labels = checksums.of_labels(columns[target])
    is_compared = is_whole & (labels != checksums.NO_LABEL)
    for name in columns:
        if checksums.of_name(name) == recorded:
            _refuse_copy(target, name, labels[is_compared], fields["label"][is_compared])
            return False
    if most((labels == fields["label"])[is_compared]):
        return True
    raise InputError(
        f"is an earlier output, but no column has the name of its target, and {target!r} has other "
        f"labels than were written. Give the target its name back or, if {target!r} holds no "
        "predictions, remove the added columns."
    )


def _refuse_copy(target: str, earlier_target: str, labels: Ints, written: Ints) -> None:
    """Refuse a new target that repeats most of each class of the one that was labelled."""
    is_same = pd.Series(labels == written).groupby(written).agg(most)
    if len(is_same) > 1 and is_same.all():
        raise InputError(
            f"{target!r} mostly repeats {earlier_target!r}, which holds predictions. Make your "
            f"changes in {earlier_target!r} and label that or, if {target!r} holds no prediction, "
            f"remove {earlier_target!r} and the added columns."
        )


def _read_own(
    roles: Roles, fields: Fields, is_whole: Array, columns: Columns, target: str, added: set[str]
) -> Found:
    written = Written.of_tokens(fields, is_whole)
    own_names = [name for name in columns if name not in added]
    recorded_names = usual(fields["names"], is_whole)
    for name, role in _renamed(written, columns, own_names, target, recorded_names).items():
        if role != SUGGESTION:  # that may be a user's copy of the labels, and is never written to
            roles.setdefault(role, name)
        added.add(name)
    if SOURCE in roles:
        written.complete_with(old_outputs.convert(roles, columns, columns[target]))
    # A row that was added has none of our cells. One that has some has lost its record.
    is_unknown = written.history.is_of(Origin.NEW) & (columns[target].row_texts != "")
    for role in (RECORD, CONFIDENCE, SUGGESTION):
        if role in roles and (is_lost := is_unknown & (columns[roles[role]].row_texts != "")).any():
            raise InputError(
                f"{columns[target].cite_row(int(is_lost.argmax()))}, but that row's "
                f"{roles[RECORD]} is damaged or gone, so the label may be a prediction. Empty the "
                "label or, if it is checked, all the row's added cells."
            )
    return Found(added, roles, written)


def _renamed(
    written: Written, columns: Columns, own_names: list[str], target: str, recorded_names: int
) -> dict[str, str]:
    """Return the role of each added column that has been renamed or copied.

    A feature may look like one of them, so as few are taken as restore the names that were written.
    """
    if checksums.of_names(own_names) == recorded_names:
        return {}
    roles = {name: _role_by_cells(columns[name], written) for name in own_names if name != target}
    candidates = {name: role for name, role in roles.items() if role}
    # A column that was renamed and then cleared shows no role, but its name is in the way too.
    empty = [name for name in roles if not columns[name].distinct.is_filled.any()]
    suspects = [*empty, *candidates][-2 * len(ADDED) :]
    for size in range(1, min(len(suspects), len(ADDED))):
        for taken in combinations(suspects, size):
            if checksums.of_names(set(own_names) - set(taken)) == recorded_names:
                return {name: candidates[name] for name in taken if name in candidates}
    return candidates


def _role_by_cells(column: Column, written: Written) -> str | None:
    if kind_of_type(column.cells) in ("vector", "duration"):
        return None
    history = written.history
    if forms.holds_sources(column):
        return SOURCE
    if forms.holds_marks(column):
        return REVIEW if column.distinct.is_filled.any() else None
    was_suggested = ~history.is_of(Origin.NEW, *BY_A_PERSON)
    if not was_suggested.any():  # then the suggestions mostly repeat the given labels
        was_suggested = ~history.is_of(Origin.NEW)
    if most((checksums.of_labels(column) == written.labels)[was_suggested]):
        return SUGGESTION
    chances = forms.confidences(column)
    if chances is not None and np.all(chances[history.is_of(*BY_A_PERSON)] == 1):
        return CONFIDENCE
    return None
