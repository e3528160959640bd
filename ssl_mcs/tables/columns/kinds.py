"""Which kind of column some cells make: by their type if they have one, and else by their text."""

import numpy as np
import pandas as pd
from pandas.api import types

from ssl_mcs.arrays import Array
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.amounts import read_amounts
from ssl_mcs.tables.columns.column import Column, Distinct
from ssl_mcs.tables.columns.dates import read_dates
from ssl_mcs.tables.columns.durations import read_durations
from ssl_mcs.tables.columns.identifiers import FEW, are_scattered, words_identify
from ssl_mcs.tables.columns.slips import are_slips, most
from ssl_mcs.tables.columns.vectors import holds_lists, look_like_vectors

BOOLEANS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "t": 1, "f": 0}

WORDS_IN_A_PHRASE = 4
"""With so many words, a value is no longer the name of a category."""

# Enough values to tell a share to a few percent, and few enough for the slowest parser.
_SAMPLE = 200
_KINDS_BY_DTYPE = {"b": "boolean", "i": "numeric", "u": "numeric", "f": "numeric"}
_KINDS_BY_DTYPE |= {"m": "duration", "M": "date"}
_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")


def kind_of_type(cells: pd.Series) -> str | None:
    """Return the kind that the cells' type declares, or None if they are text or of mixed types."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return "categorical"
    if cells.dtype.kind in _KINDS_BY_DTYPE:
        return _KINDS_BY_DTYPE[cells.dtype.kind]
    if isinstance(cells.dtype, pd.StringDtype):
        return None
    objects = types.infer_dtype(cells)
    if objects in _NUMBER_OBJECTS:
        return "numeric"
    return "vector" if objects != "string" and holds_lists(cells) else None


def kind_of_text(column: Column) -> str:
    """Return the kind that the cells' text shows, or "identifier" for codes."""
    sample = column.distinct.sample(_SAMPLE)
    if column.is_words:
        return kind_of_words(column, sample)
    is_amount = read_amounts(sample).is_number
    if len(is_amount) and is_amount.all():
        return "numeric"
    if _is_the_rule(sample, _durations_if_more(sample, is_amount)):
        return "duration"
    if _is_the_rule(sample, is_amount):
        return "numeric"
    if _is_the_rule(sample, read_dates(sample.texts).is_date):
        return "date"
    if _is_the_rule(sample, look_like_vectors(sample.texts)):
        return "vector"
    if _are_booleans(sample):
        return "boolean"
    return kind_of_words(column, sample)


def kind_of_words(column: Column, sample: Distinct | None = None) -> str:
    """Return "categorical", "text" or "identifier"."""
    if sample is None:
        sample = column.distinct.sample(_SAMPLE)
    counts = column.distinct.counts[column.distinct.is_filled]
    if are_scattered(len(counts), int(counts.sum())):
        return "identifier" if words_identify(column.name, sample) else "text"
    if len(counts) <= FEW:
        return "categorical"
    n_words = [len(text.split()) for text in sample.texts.to_pylist()]
    return "text" if np.mean(n_words) >= WORDS_IN_A_PHRASE else "categorical"


def are_durations(column: Column) -> bool:
    """Tell whether a column that is to be numeric holds more durations than amounts."""
    sample = column.distinct.sample(_SAMPLE)
    return bool(_durations_if_more(sample, read_amounts(sample).is_number).any())


def _durations_if_more(sample: Distinct, is_amount: Array) -> Array:
    """Tell the durations, if they outnumber the amounts. A lone m may be metres or millions."""
    is_duration: Array = ~np.isnan(read_durations(sample.texts))
    is_sure = is_duration & ~strings.matches(sample.texts, "[0-9.]+( ?m)?")
    if is_sure.any() and is_duration.sum() > is_amount.sum():
        return is_duration
    return np.zeros_like(is_duration)


def _is_the_rule(sample: Distinct, fits: Array) -> bool:
    """Tell whether the values that don't fit are strays, and not further categories."""
    if not most(fits):
        return False
    return bool(fits.sum() > FEW) or are_slips(sample.counts[~fits].sum(), sample.counts.sum())


def _are_booleans(sample: Distinct) -> bool:
    if not len(sample.texts) or not strings.is_among(sample.texts, BOOLEANS).all():
        return False
    words = {text.lower() for text in sample.texts.to_pylist()}
    # Letters such as t, f and n may as well be the initials of categories.
    is_pair = len(words) == len({BOOLEANS[word] for word in words}) == 2
    return is_pair or words <= {"true", "false"}
