"""Dates as people write them."""

import warnings

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import Column

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR_LAST = r"([0-9]{1,2})([-/.])([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})"
_DATE = (
    rf"{_WEEKDAY}(?:[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|{_YEAR_LAST}"
    rf"|{_DAY}[- ]{_MONTH}[- ][0-9]{{2,4}}|{_MONTH} {_DAY},? [0-9]{{4}})(?:,?[ t][0-9]{{1,2}}:.*)?"
)
_BEFORE_YEAR = rf"^([0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]|{_DAY}[- ]{_MONTH}[- ])"
_ZONE = (
    r"(:[0-9]{2}(?:\.[0-9]+)?(?: ?[ap]m)?) ?(?:(?:z|utc|gmt)?[-+][0-9:]{1,5}|z|utc|[a-z]{2,3}t)$"
)


def looks_like_dates(texts: pd.Series) -> Array:
    """Tell which texts have the form of a date."""
    return np.asarray(texts.str.lower().str.fullmatch(_DATE), bool)


def choose_order(column: Column, likely: str = "") -> str:
    """Return "dmy" or "mdy", as the column shows, or else `likely`; "" if it makes no odds."""
    first, mark, second = _numbered_parts(_dates(column))
    is_day_first, is_month_first = (first > 12).any(), (second > 12).any()
    is_day_first |= (mark == ".").any() and not likely
    if is_day_first != is_month_first:
        return "dmy" if is_day_first else "mdy"
    differs = (first - second).abs() > 0
    if likely or not differs.any():
        return likely
    raise InputError(
        f"{column.cite(differs)}, and the column does not show whether the day or the month comes "
        "first. Give it the kind date-dmy or date-mdy."
    )


def read_dates(column: Column, order: str) -> Floats:
    """Return the days since 1970 of each distinct text, by its own clock, or NaN.

    As in POSIX, the years 69 to 99 are of the 1900s, and 00 to 68 of the 2000s.
    """
    texts = _dates(column).str.replace(_ZONE, r"\1", regex=True)
    first, _, second = _numbered_parts(texts)
    day, month = (first, second) if order == "dmy" else (second, first)
    if (is_swapped := (month > 12) & (day <= 12)).any():
        raise InputError(
            f"{column.cite(is_swapped)}, which is no date with the "
            f"{'day' if order == 'dmy' else 'month'} first. Mend that cell, or give the column's "
            "true kind: date-dmy or date-mdy."
        )
    for years, century in ("69|[7-9][0-9]", "19"), ("[0-9]{2}", "20"):
        texts = texts.str.replace(rf"{_BEFORE_YEAR}({years})\b", rf"\1§{century}\2", regex=True)
    # With the year first, the parser has no order to guess.
    year_first = r"\4-\3-\1" if order == "dmy" else r"\4-\1-\3"
    texts = texts.str.replace("§", "").str.replace("^" + _YEAR_LAST, year_first, regex=True)
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts.str.upper(), format="mixed", errors="coerce", utc=True)
    return days_since_1970(times)


def days_since_1970(times: pd.Series) -> Floats:
    """Return times as days, on the clock of their own time zone."""
    seconds = times.dt.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(0, "s")
    days: Floats = seconds / np.timedelta64(1, "D")
    return days


def _dates(column: Column) -> pd.Series:
    """Return the texts that are dates, in lower case and without a weekday; "" for the others."""
    texts = column.texts.where(looks_like_dates(column.texts), "").str.lower()
    return texts.str.replace("^" + _WEEKDAY, "", regex=True)


def _numbered_parts(texts: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Return what comes before the year in dates such as 1/2/2024: number, mark and number."""
    parts = texts.str.extract("^" + _YEAR_LAST)
    return parts[0].astype(float), parts[1], parts[2].astype(float)
