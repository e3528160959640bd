"""How people choose the rows that they label. Each habit returns a table and its labelled rows."""

import numpy as np
import pandas as pd

from benchmarks import development
from benchmarks.development import MOST_ROWS, TARGET
from ssl_mcs.files import DATA

# With those below, these are all the further sets of the suite `uci` that have 300 rows.
_OF_UCI = ["abalone", "bupa", "contraceptive", "dermatology", "flare", "housevotes", "led7digit"]
_OF_UCI += ["mammographic", "movement_libras", "nursery", "penbased", "tic-tac-toe", "vowel"]
DEVELOPED_ON = [*development.NUMERIC, *development.MIXED, *_OF_UCI]
JUDGED_ON = ["australian", "chess", "crx", "ecoli", "haberman", "hypothyroid", "magic", "monk-2"]
JUDGED_ON += ["mushroom", "page-blocks", "splice", "vehicle"]


def table(name, banking):
    """Return at most 2,000 rows of a table, in their own order."""
    if name in (*_OF_UCI, *JUDGED_ON):
        frame = pd.read_csv(DATA / "uci" / f"{name}.csv.gz", dtype={TARGET: str})
    else:
        frame = development.table(name, banking)
    return frame.sample(min(len(frame), MOST_ROWS), random_state=0).sort_index(ignore_index=True)


def n_labels(frame):
    return min(200, len(frame) // 3)


def hide(frame, given):
    return frame.assign(**{TARGET: frame[TARGET].where(np.isin(np.arange(len(frame)), given))})


def at_random(frame, rng):
    return frame, rng.permutation(len(frame))[: n_labels(frame)]


def twice(frame, rng):
    _, given = at_random(frame, rng)
    doubled = pd.concat([frame, frame.iloc[given]], ignore_index=True)
    return doubled, np.r_[given, len(frame) : len(doubled)]


def highest(frame, rng):
    """The rows that are highest in one column of many values; in a text, the longest."""
    columns = frame.drop(columns=TARGET)
    varied = columns.loc[:, columns.nunique() >= min(10, columns.nunique().max())]
    values = varied.iloc[:, rng.integers(varied.shape[1])]
    values = values if values.dtype.kind in "iuf" else values.str.len()
    shuffled = values.iloc[rng.permutation(len(frame))]
    return frame, _leading(frame, shuffled.sort_values(ascending=False, kind="stable").index)


def first(frame, rng):
    return frame, _leading(frame, frame.index)


def _leading(frame, order):
    """Return the first rows in an order, and go on until ten are not of the very first's class."""
    labels = frame[TARGET][order].to_numpy()
    return order[: max(n_labels(frame), np.flatnonzero(labels != labels[0])[9] + 1)]


def lopsided(frame, rng):
    """100 rows of the second commonest class, or half of it, and a tenth as many of each other."""
    shuffled = frame[TARGET].iloc[rng.permutation(len(frame))]
    sizes = (
        shuffled.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable")
    )
    most = min(100, sizes.iloc[1] // 2)
    quota = np.where(shuffled == sizes.index[1], most, max(2, most // 10))
    return frame, shuffled.index[shuffled.groupby(shuffled).cumcount() < quota]


def class_missing(frame, rng):
    """None of one class, which holds at least 3% of the rows. Two classes cannot spare one."""
    shares = frame[TARGET].value_counts(normalize=True).sort_index()
    if len(shares) < 3:
        return frame, None
    others = np.flatnonzero(frame[TARGET] != rng.choice(shares.index[shares >= 0.03]))
    return frame, rng.permutation(others)[: n_labels(frame)]


HABITS = {
    "At random": at_random,
    "Each row twice": twice,
    "Highest in a column": highest,
    "The first rows": first,
    "Mostly one class": lopsided,
    "One class missing": class_missing,
}
