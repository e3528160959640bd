"""Durations and times of day, as hours."""

import warnings

import numpy as np
import pandas as pd
from pytimeparse.timeparse import timeparse

from ssl_mcs.arrays import Floats
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.strings import Texts

CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?(?i:[ap]\.?m)\b\.?)?"
"""A time of day."""

_SECONDS_PER_HOUR = 3600
# ISO 8601 and Python write these. In "-1 days +23:00:00" the sign belongs to the days alone.
_BY_PROGRAMS = r"-?P(?:[0-9]+D)?T?(?:[0-9.]+[HMS])*|-?[0-9]+ days?,? \+?[0-9]+:[0-9]+:[0-9.]+"
# A duration starts with a digit and is short. Long runs of digits would slow the parser's patterns.
_BY_PEOPLE = r"[-+]?[0-9][0-9a-zA-Z:.,/ ]{0,60}"
# A capital M on its own is for months or millions.
_NO_MINUTES = r"[-+]?[0-9.]+ ?M"


def starts_with_minutes(texts: Texts) -> bool:
    """Tell whether a column's 42:43 is minutes and seconds, as beside 2:55.5 or 1:10:26 it is."""
    if strings.matches(texts, r"[0-9]+:[0-9]{2}\.[0-9]+").any():
        return True
    has_hours = strings.matches(texts, r"[0-9]+:[0-9]{2}:[0-9.]+").any()
    is_no_time_of_day = strings.matches(texts, r"(2[4-9]|[3-5][0-9]):[0-9]{2}")
    return bool(has_hours and is_no_time_of_day.any())


def read_durations(texts: Texts, *, minutes_first: bool = False) -> Floats:
    """Return the hours of each text, such as 12h 5m, 14:30 or 2:30 PM, or NaN."""
    texts = strings.replace(texts, "(?i)^([0-9]{1,2})( ?[ap]m)$", r"\1:00\2")
    if not minutes_first:  # as a spreadsheet has it; the parser reads minutes and seconds
        texts = strings.replace(texts, "^[-+]?[0-9]+:[0-5][0-9]$", r"\0:00")
    seconds = np.full(len(texts), np.nan)
    is_time_of_day = strings.matches(texts, CLOCK) & strings.contains(texts, "(?i)m")
    is_by_programs = strings.matches(texts, _BY_PROGRAMS) & strings.contains(texts, "[0-9]")
    is_by_people = strings.matches(texts, _BY_PEOPLE) & ~is_time_of_day & ~is_by_programs
    is_by_people &= ~strings.matches(texts, _NO_MINUTES)
    if is_time_of_day.any():
        seconds[is_time_of_day] = seconds_of_day(texts.filter(is_time_of_day))
    if is_by_programs.any():
        durations = pd.to_timedelta(texts.filter(is_by_programs).to_pylist(), errors="coerce")
        seconds[is_by_programs] = durations.total_seconds()
    seconds[is_by_people] = strings.for_each(_seconds, texts.filter(is_by_people))
    return np.asarray(seconds / _SECONDS_PER_HOUR)


def hours_of(durations: pd.Series) -> Floats:
    """Return typed durations as hours."""
    seconds: Floats = durations.dt.total_seconds().to_numpy(float, na_value=np.nan)
    return seconds / _SECONDS_PER_HOUR


def seconds_of_day(clocks: Texts) -> Floats:
    """Return the whole seconds since midnight of each time of day, or NaN."""
    distinct, which = strings.factorize(strings.replace(clocks, r"[.,][0-9]+|\.", ""))
    moments = [f"1970-01-01 {clock}" for clock in distinct.to_pylist()]
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(moments, format="mixed", errors="coerce")
    seconds: Floats = (times - pd.Timestamp(0)).total_seconds().to_numpy()
    return seconds[which]


def _seconds(text: str) -> float | None:
    if text == "0":
        return 0
    try:
        return timeparse(text)
    except ValueError, OverflowError:
        return None
