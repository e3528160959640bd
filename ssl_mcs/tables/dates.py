"""Dates as people write them."""

import warnings

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.table import Column

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR_LAST = r"([0-9]{1,2})([-/.])([0-9]{1,2})[-/.](?:[0-9]{4}|[0-9]{2})"
_DATE = (
    rf"(?:[a-z]{{3,9}},? )?(?:[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|{_YEAR_LAST}"
    rf"|{_DAY}[- ]{_MONTH}[- ][0-9]{{2,4}}|{_MONTH} {_DAY},? [0-9]{{4}})(?:,?[ t][0-9]{{1,2}}:.*)?"
)


def looks_like_dates(texts: pd.Series) -> Array:
    """Tell which texts have the form of a date."""
    return np.asarray(texts.str.lower().str.fullmatch(_DATE), bool)


def read_dates(column: Column, kind: str) -> Floats:
    """Return the days since 1970 of each distinct text, or NaN."""
    texts = column.texts.where(looks_like_dates(column.texts))
    parts = texts.str.extract("^" + _YEAR_LAST)
    is_year_last = parts[0].notna().to_numpy()
    if kind == "date" and is_year_last.any():
        first, second = parts[0].astype(float), parts[2].astype(float)
        is_day_first = (first > 12).any() or (parts[1] == ".").any()
        if is_day_first == (second > 12).any() and (first != second)[is_year_last].any():
            raise InputError(
                f"{column.cite(is_year_last & (first != second))}, and the column does not show "
                "whether the day or the month comes first. Give it the kind date-dmy or date-mdy."
            )
        kind = "date-dmy" if is_day_first else "date-mdy"
    days = np.full(len(texts), np.nan)
    for rows, is_day_first in ((is_year_last, kind == "date-dmy"), (~is_year_last, False)):
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(
                texts[rows], format="mixed", dayfirst=is_day_first, errors="coerce", utc=True
            )
        days[rows] = (times - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    return days
