"""What a person has done to an output's labels since it was written."""

from collections import Counter

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError, shorten
from ssl_mcs.tables.added_columns import CONFIRMING, GIVEN, RECORD, SOURCE, SOURCES
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import are_slips
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import BY_A_PERSON, Origin
from ssl_mcs.tables.records.written import Written

_ADVICE = f"Empty the labels that you have not checked, and set {SOURCE} to {GIVEN} on the others."


def apply_edits(written: Written, labels: Column, sources: Column | None) -> tuple[Array, Array]:
    """Bring a record's origins up to date.

    Return which labels are predictions that nobody has touched, and which have been typed since.
    """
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

    history.fill(is_persons, is_unchanged[is_persons])
    history.empty(~is_persons & ~history.is_of(Origin.NEW))
    history.forget_unanswered_audits()
    # An old output does not show whether a given label is as it was.
    is_recorded = written.labels != checksums.NO_LABEL
    return is_untouched, is_persons & ~is_unchanged & (is_recorded | ~had_label)


def refuse_misplaced_rows(written: Written, rows: Array, name: str) -> None:
    """Refuse a record whose tokens stand beside one another's rows, given the rows' checksums."""
    is_odd = (written.rows != rows) & (written.rows != 0)
    has_anothers = np.isin(written.rows[is_odd], rows[is_odd])
    is_anothers = np.isin(rows[is_odd], written.rows[is_odd])
    if (has_anothers & is_anothers).any():
        raise InputError(
            f"the cells of {name} are no longer beside their own rows, so predictions cannot be "
            "told from your labels. Undo the sorting, and sort all columns together."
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
