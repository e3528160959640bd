"""What a person has done to an output's labels since it was written."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.added_columns import CONFIRMING, GIVEN, RECORD, SOURCE, SOURCES
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import are_slips
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import BY_A_PERSON, Origin
from ssl_mcs.tables.records.mishaps import refuse_moved_labels
from ssl_mcs.tables.records.written import Written

_ADVICE = f"Empty the labels that you have not checked, and set {SOURCE} to {GIVEN} on the others."
# A class that has fewer predictions may well be wrong in them all, and in one way.
_MANY_PREDICTIONS = 10


class Edits(NamedTuple):
    """What has become of an output's labels. The arrays are by row."""

    is_prediction: Array
    """Nobody has touched it."""
    is_typed: Array
    is_edited: Array
    """Its label was typed, renamed or, if it was a person's, emptied."""
    n_corrected: int
    n_confirmed: int
    renamed: set[int]
    """The checksums of the classes that have been given other names."""


def apply_edits(written: Written, labels: Column, sources: Column | None) -> Edits:
    """Bring a record's origins up to date."""
    history = written.history
    now = checksums.of_labels(labels)
    is_filled = now != checksums.NO_LABEL
    was_predicted = history.is_of(Origin.PREDICTED)
    is_confirmed = _confirmed(written, sources, is_filled & (now == written.labels))
    is_open = was_predicted & is_filled & ~is_confirmed
    if (is_unknown := is_open & (written.labels == checksums.NO_LABEL)).any():
        raise InputError(
            f"{labels.cite_row(int(is_unknown.argmax()))}, which may be a prediction or your "
            f"correction: the row has neither a {RECORD} nor a suggestion. {_ADVICE}"
        )
    had_label = history.is_of(Origin.PREDICTED, *BY_A_PERSON)
    expected = _after_renaming(written, now, had_label & is_filled, is_open, labels)
    is_unchanged = had_label & (now == expected)
    is_untouched = is_open & is_unchanged
    is_persons = is_filled & ~is_untouched
    refuse_moved_labels(written, np.where(had_label, expected, checksums.NO_LABEL), now, labels)
    _refuse_partial_renaming(expected, now, is_open, labels)

    is_edited = np.where(
        is_filled, ~had_label | (now != written.labels), history.is_of(*BY_A_PERSON)
    )
    is_copy = written.originals() != np.arange(len(now))
    written.n_lost += history.revise(is_persons & ~is_unchanged, ~is_filled)
    history.origins[is_copy & is_persons] = Origin.NEW
    history.fill(is_persons, is_unchanged[is_persons])
    history.empty(~is_persons & ~history.is_of(Origin.NEW))
    history.forget_unanswered_audits()
    # An old output does not show whether a given label is as it was.
    is_recorded = written.labels != checksums.NO_LABEL
    return Edits(
        is_prediction=is_untouched,
        is_typed=is_persons & ~is_unchanged & (is_recorded | ~had_label),
        is_edited=is_edited,
        n_corrected=int(np.sum(was_predicted & is_persons & ~is_unchanged & ~is_copy)),
        n_confirmed=int(np.sum(is_confirmed & is_unchanged)),
        renamed=set(written.labels[expected != written.labels].tolist()),
    )


def _refuse_partial_renaming(expected: Ints, now: Ints, is_open: Array, labels: Column) -> None:
    """Refuse a class whose predictions all have one other label, while some rows keep its name."""
    for old in np.unique(expected[is_open & (now != expected)]):
        rows = np.flatnonzero(is_open & (expected == old))
        [(new, n_changed)] = Counter(now[rows].tolist()).most_common(1)
        n_left = len(rows) - n_changed
        if new != old and n_changed >= _MANY_PREDICTIONS and are_slips(n_left, len(rows)):
            row = int(rows[now[rows] == new][0])
            raise InputError(
                f"{labels.cite_row(row)}, as do nearly all rows that were predicted as that row "
                "was. These may be your corrections, or a class renamed in only some of its rows. "
                f"Rename it in all, or set {SOURCE} to {GIVEN} on the rows that you have checked."
            )


def _confirmed(written: Written, sources: Column | None, is_as_written: Array) -> Array:
    """Tell the predictions whose source a person has changed, to say that they are checked."""
    if sources is None:
        return np.zeros(len(is_as_written), bool)
    words = sources.distinct.texts
    was_predicted = written.history.is_of(Origin.PREDICTED)
    is_confirmed: Array = was_predicted & strings.is_among(words, CONFIRMING)[sources.which]
    is_known = strings.is_among(words, ["", *SOURCES, *CONFIRMING])[sources.which]
    if (is_unclear := was_predicted & is_as_written & ~is_known).any():
        raise InputError(
            f"{sources.cite_row(int(is_unclear.argmax()))}, beside a prediction. If you have "
            f"checked that label, write {GIVEN} there, and otherwise predicted."
        )
    says_predicted = strings.is_among(words, ["predicted"])[sources.which]
    if is_confirmed.any() and (says_predicted & written.history.is_of(*BY_A_PERSON)).any():
        raise InputError(
            f"column {sources.name!r} calls some of your labels predicted, and some predictions "
            f"{GIVEN}, as if it had been sorted alone. Undo that, or remove the column."
        )
    return is_confirmed


def _after_renaming(
    written: Written, now: Ints, is_compared: Array, is_open: Array, labels: Column
) -> Ints:
    """Return the label that each row would have if classes had only been renamed or merged.

    A class has been, if none of its rows has its name any more.
    """
    before = written.labels
    is_recorded = is_compared & (before != checksums.NO_LABEL)
    # A label with no record of its own, as in an old output, shows that its class is still there.
    kept = set(now[is_compared & (~is_recorded | (now == before))].tolist())
    old_names = set(before[is_recorded].tolist())
    expected = before.copy()
    for old in old_names - kept:
        rows = np.flatnonzero(is_recorded & (before == old))
        if not is_open[rows].any():
            expected[rows] = now[rows]
            continue
        # With other tables' labels, a class may have been here only as a few wrong predictions.
        is_predicted = written.history.origins[rows] == Origin.PREDICTED
        may_be_corrected = bool(written.n_learnt_from and kept and is_predicted.all())
        if may_be_corrected and len(rows) == 1:
            continue
        new = _new_name(Counter(now[rows].tolist()), old_names)
        if new is None or (may_be_corrected and (new in old_names or len(rows) == 2)):
            row = int(rows[is_open[rows]][0])
            raise InputError(
                f"{labels.cite_row(row)}, where another class was predicted. No row has that class "
                f"now, so this may be your correction, or the class renamed to "
                f"{shorten(labels.row_texts[row])}. {_ADVICE}"
            )
        expected[rows] = new
    return expected


def _new_name(counts: Counter[int], old_names: set[int]) -> int | None:
    """Return the name that a class was given, if its rows with other names are corrections."""
    fresh = [name for name in counts if name not in old_names]
    [(usual, n_usual)] = counts.most_common(1)
    if are_slips(counts.total() - n_usual, counts.total()):
        return usual
    return usual if fresh == [usual] else None
