"""Which kind of column some cells make, and whether it only identifies its rows."""

import re
from collections import Counter

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.dates import looks_like_dates

BOOLEANS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "t": 1, "f": 0}

_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)([\W_]|$)|^(key|index|idx|row|serial|no|nr|#)\.?$|^unnamed)"
    r"|[a-z](Id|ID)$|^column \d+$"
)
_NUMBER_NAME = re.compile(r"(?i:(^|[\W_])(no|nr|num|number|#)\.?$)|[a-z](No|Nr|Num|Number)$")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{3,}(?![^\W_])|[^\x00-\u024f\W\d]+")
_FEW, _SAMPLE = 20, 1000


def infer_kind(column: Column, is_number: Array, is_present: Array) -> str:
    """Return the kind of a column, or "identifier" for one of codes that each name a row."""
    counts = column.counts * is_present

    def is_the_rule(fits: Array) -> bool:
        """Tell whether the cells that don't fit are slips, and not further categories."""
        others = is_present & ~fits
        n_fitting, n_others = counts[fits].sum(), counts[others].sum()
        has_many_values = fits.sum() > max(10, 2 * others.sum())
        return bool(n_fitting > 4 * n_others or n_fitting > n_others == 1 or has_many_values)

    if is_the_rule(is_number):
        is_code = _KEY_NAME.search(column.name) and column.texts.str.fullmatch("0[0-9]+").any()
        return _kind_of_words(column, counts) if is_code else "numeric"
    if is_the_rule(looks_like_dates(column.texts)):
        return "date"
    words = column.texts[is_present].str.lower()
    is_boolean = words.isin(BOOLEANS).all() and words.map(BOOLEANS).nunique() == 2
    return "boolean" if is_boolean and words.nunique() == 2 else _kind_of_words(column, counts)


def numbers_identify(name: str, values: Floats) -> bool:
    """Tell whole numbers that count or name the rows. A measurement is none, even if sorted."""
    values = values[~np.isnan(values)]
    if (values % 1).any() or len(distinct := np.unique(values)) <= 2:
        return False
    is_distinct, is_long = len(distinct) > 0.9 * len(values), len(values) >= _FEW
    gaps, counts_up = np.diff(distinct), np.mean(np.diff(values) == 1) > 0.9
    is_dense, is_even = np.ptp(values) < 1.5 * len(values), np.mean(gaps == np.median(gaps)) > 0.9
    signs = [
        _KEY_NAME.search(name) and len(distinct) > min(_FEW, len(values) / 2),
        is_distinct and _NUMBER_NAME.search(name),
        is_distinct and is_long and (is_dense or is_even),
        # Files that were joined count their rows from the start again.
        counts_up and len(values) > 5,
    ]
    return any(signs)


def _kind_of_words(column: Column, counts: Array) -> str:
    n_rows, n_distinct = counts.sum(), np.count_nonzero(counts)
    is_scattered = n_distinct == n_rows > 2 or n_distinct > max(_FEW, n_rows / 2)
    if not is_scattered and n_distinct <= _FEW:
        return "categorical"
    sample = column.texts[counts > 0].iloc[:: 1 + n_distinct // _SAMPLE]
    if not is_scattered:
        return "text" if sample.str.count(" ").mean() >= 3 else "categorical"
    if sample.str.contains(" ").mean() > 0.5:
        # Phone numbers, or a label such as "Sample 42", differ in their digits alone.
        is_code = len({tuple(filter(str.isalpha, text)) for text in sample}) == 1
        return "identifier" if is_code and sample.str.contains("[0-9]").all() else "text"
    # So do codes such as INV-0042, and hashes hold no words.
    wordings = Counter(tuple(_WORD.findall(text)) for text in sample)
    is_code = max(wordings.values()) > 0.7 * len(sample) and sample.str.contains("[0-9]").any()
    return "identifier" if is_code or _KEY_NAME.search(column.name) else "text"
