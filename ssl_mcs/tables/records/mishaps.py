"""Edits that part labels from their records, so that no origin can be known."""

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import are_slips, most
from ssl_mcs.tables.records.history import BY_A_PERSON
from ssl_mcs.tables.records.written import Written

# Two labels that change places may be two mistakes mended.
_LEAST_MOVED = 3
# Moved labels leave each class its size, but for the answers that have been typed since.
_MOST_UNBALANCED = 0.25


def refuse_moved_labels(written: Written, expected: Ints, now: Ints, labels: Column) -> None:
    """Refuse labels that have changed about as a shuffle would change them, a person's included.

    `expected` and `now` are checksums, and 0 where a row has or had no label.
    """
    is_compared = (expected != 0) & (now != 0)
    is_changed = is_compared & (now != expected)
    is_persons = is_compared & written.history.is_of(*BY_A_PERSON)
    if np.count_nonzero(is_changed & is_persons) < _LEAST_MOVED:
        return
    names, codes = np.unique([expected[is_compared], now[is_compared]], return_inverse=True)
    before, after = (np.bincount(side, minlength=len(names)) for side in codes.reshape(2, -1))
    is_balanced = (after - before).clip(min=0).sum() <= _MOST_UNBALANCED * is_changed.sum()
    changed_by_a_shuffle = 1 - np.square(before / before.sum()).sum()
    if is_balanced and is_changed[is_persons].mean() > changed_by_a_shuffle / 2:
        raise InputError(
            f"many of your own labels in {labels.name!r} have changed places, as if that column "
            "had been sorted or shifted apart from the others. Undo that, and sort all together."
        )


def refuse_misplaced_rows(written: Written, rows: Array, is_edited: Array, name: str) -> None:
    """Refuse tokens that stand beside one another's rows, given the rows' checksums."""
    is_odd = (written.rows != rows) & (written.rows != 0)
    is_swapped = np.isin(written.rows[is_odd], rows[is_odd])
    is_swapped &= np.isin(rows[is_odd], written.rows[is_odd])
    # Where rows repeat, a mended cell can make one row into another by chance.
    are_distinct = are_slips(int(np.count_nonzero(written.copies)), len(rows))
    if most(is_swapped) and (are_distinct or is_edited[is_odd].sum() >= _LEAST_MOVED):
        raise InputError(
            f"the cells of {name} are no longer beside their own rows, so predictions cannot be "
            "told from your labels. Undo the sorting, and sort all columns together."
        )


def refuse_copied_records(
    written: Written, rows: Array, is_prediction: Array, labels: Column
) -> None:
    """Refuse a new row that has another's token and prediction: it may be typed or copied."""
    originals = written.originals()
    is_unclear = is_prediction & is_prediction[originals] & (rows != rows[originals])
    if is_unclear.any():
        row = int(is_unclear.argmax())
        raise InputError(
            f"row {labels.lines[row] + 1} has the added cells and the predicted label of row "
            f"{labels.lines[originals[row]] + 1}, so its label may be yours or a copy. Empty the "
            "added cells of every row that you have added, and any label that is not yours."
        )
