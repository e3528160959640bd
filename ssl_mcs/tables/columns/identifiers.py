"""The columns that only identify their rows: named keys, row counters and codes."""

import re

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Distinct
from ssl_mcs.tables.columns.slips import are_slips, most

FEW = 20
"""So many distinct values can be categories. More are measurements, texts or keys."""

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)([\W_]|$))|[a-z](Id|ID)$")
# These also name measurements, as in "NO" or "page number". pandas leaves its index unnamed.
_OTHER_KEY_NAME = re.compile(
    r"(?i:^(key|index|idx|row|serial|unnamed: 0)$|(^|[\W_])(no|nr|num|number|#)\.?$)"
    r"|[a-z](No|Nr|Num|Number)$|^column 1$"
)
# Three letters or more that stand apart from digits, or any of a script that has no spaces.
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{3,}(?![^\W_])|[^\x00-\u024f\W\d]+")


def are_scattered(n_distinct: int, n_cells: int) -> bool:
    """Tell whether most cells have a value of their own. Two values are always categories."""
    if n_distinct == n_cells:
        return n_distinct > 2
    return n_distinct > max(FEW, n_cells / 2)


def numbers_identify(name: str, values: Floats) -> bool:
    """Tell whole numbers that are named as a key, or that count the rows."""
    values = values[~np.isnan(values)]
    if (values != np.floor(values)).any():
        return False
    is_named = _is_key_name(name)
    if not is_named and not _could_count(values):
        return False
    distinct, counts = np.unique(values, return_counts=True)
    if is_named and are_scattered(len(distinct), len(values)):
        return True
    if len(distinct) < FEW:
        return False
    return bool(_ID_NAME.search(name)) or (_could_count(values) and _count_rows(distinct, counts))


def words_identify(name: str, sample: Distinct) -> bool:
    """Tell whether texts that mostly differ are codes, such as INV-0042, or are named as a key."""
    texts = sample.texts
    if _is_key_name(name) and not most(strings.contains(texts, " ")):
        return True
    if not most(strings.contains(texts, "[0-9]")) or _are_quantities(sample):
        return False
    # Codes differ in their digits alone, and hashes hold no words.
    if most(strings.contains(texts, " ")):
        return len(strings.replace(texts, r"\PL", "").unique()) == 1
    wordings = [tuple(_WORD.findall(text)) for text in texts.to_pylist()]
    return len(set(wordings)) == 1 or most([not words for words in wordings])


def _is_key_name(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _OTHER_KEY_NAME.search(name))


def _could_count(values: Floats) -> bool:
    """Tell numbers that start at 0 or 1, and go no further than if half of the rows were gone."""
    return values.min() in (0, 1) and bool(values.max() < 2 * len(values))


def _count_rows(distinct: Floats, counts: Array) -> bool:
    if not most(np.diff(distinct) == 1):
        return False
    n_rows = int(counts.sum())
    if are_slips(n_rows - len(distinct), n_rows):
        return True
    # Two files that were joined each count from the start.
    return bool(counts[0] == 2 and (np.diff(counts) <= 0).all())


def _are_quantities(sample: Distinct) -> bool:
    """Tell what holds numbers in a form that is not read, such as 120/80 or 1.5 kg beside 300 g."""
    if most(strings.contains(sample.texts, "[0-9][.,:][0-9]")):
        return True
    lengths = {len(text) for text in sample.texts.to_pylist()}
    return len(lengths) > 1 and bool(strings.contains(sample.texts, "^[0-9]").all())
