"""Dates as people write them. dateutil reads them; here it is kept from guessing."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.durations import CLOCK, seconds_of_day
from ssl_mcs.tables.columns.strings import Texts

_SECONDS_PER_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
# The parser takes what a text lacks from a default. A whole date is the same under both of these.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))
_MONTHS = 12
# A date has digits, and is no longer than one that spells out its weekday, month and zone.
_CANDIDATE = r"^.{0,30}[0-9].{0,60}$"
_AROUND_CLOCK = rf"^(?P<before>(?:.*?[^0-9])??)(?P<clock>{CLOCK})(?P<after>.*)$"
_YEAR_LAST = re.compile(r"(?<![0-9:./-])(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(?:\d{4}|\d\d)(?![0-9])")
_NUMBERS_ALONE = re.compile(r"[0-9]+([ ,]+[0-9]+)+")
# Forms that the parser does not know, and what it knows them as.
_REWRITES = {
    r"([0-9]{4}) ?[年년] ?([0-9]+) ?[月월] ?([0-9]+) ?[日일]": r"\1-\2-\3 ",
    r"([0-9]+)[時时]([0-9]+)分": r"\1:\2",
    r"^([0-9]{4}):([0-9]{2}):([0-9]{2}) ": r"\1-\2-\3 ",  # a camera's
    r"([a-zA-Z]/?[0-9]{4}):": r"\1 ",  # SAS's, and a web server's
    r"^[0-9]{4}-[01][0-9]$": r"\0-01",  # a month
    r"(:[0-9]{2}\S*)( [A-Z][a-z]+/\S+|( \S+)? \(.*\))$": r"\1",  # a zone's name
}
_NAMED_MONTH = re.compile(r"(\d\d?)\.? (?:de )?([^\W\d]+)\.? (?:de )?(?=\d{4})")
# Languages whose months begin much as the English do, so that some alone would be read.
_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb")


class _Posix(parser.parserinfo):
    """As in POSIX, the years 69 to 99 are of the 1900s, whatever year it is now."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return year + (1900 if year >= 69 else 2000)


_ENGLISH = _Posix()
_PARSER = parser.parser(_ENGLISH)


class _Day(NamedTuple):
    """A date's days since 1970 in each order, or NaN if it is no date in that order."""

    dmy: float = np.nan
    mdy: float = np.nan
    has_points: bool = False
    """True for the form 1.2.2024, which is only used with the day first."""


class Dates(NamedTuple):
    """For each order of day and month, the days since 1970 of each distinct text, or NaN."""

    by_order: dict[str, Floats]
    has_points: bool

    @property
    def is_date(self) -> Array:
        """Which texts are a date in some order."""
        is_date: Array = ~np.isnan(self.by_order["dmy"]) | ~np.isnan(self.by_order["mdy"])
        return is_date

    def contradicts(self, order: str) -> Array:
        """Tell the texts that are a date only in the other order."""
        contradicts: Array = self.is_date & np.isnan(self.by_order[order])
        return contradicts


def read_dates(texts: Texts) -> Dates:
    """Read texts in both orders. A time is taken on its own clock, whatever its zone."""
    by_order = {order: np.full(len(texts), np.nan) for order in ("dmy", "mdy")}
    is_candidate = strings.contains(texts, _CANDIDATE)
    if not is_candidate.any():
        return Dates(by_order, has_points=False)
    # Days and times of day each recur, so apart they are far fewer to parse.
    candidates = texts.filter(is_candidate)
    for pattern, known_form in _REWRITES.items():
        candidates = strings.replace(candidates, pattern, known_form)
    _, clocks, _ = strings.extract(candidates, _AROUND_CLOCK)
    seconds = seconds_of_day(clocks)
    midnights, which = strings.factorize(strings.replace(candidates, _AROUND_CLOCK, r"\100:00\3"))
    days = pd.DataFrame(map(_read_day, midnights.to_pylist()))
    for order, values in by_order.items():
        whole_days = days[order].to_numpy()[which]
        values[is_candidate] = (whole_days * _SECONDS_PER_DAY + seconds) / _SECONDS_PER_DAY
    return Dates(by_order, bool(days["has_points"].any()))


def choose_order(column: Column, dates: Dates, likely: str) -> str:
    """Return "dmy" or "mdy", as the column shows, or else `likely`; "" if it makes no odds."""
    possible = [order for order in dates.by_order if not dates.contradicts(order).any()]
    if len(possible) == 1:
        return possible[0]
    if likely:
        return likely
    if dates.has_points:
        return "dmy"
    is_ambiguous = dates.is_date & (dates.by_order["dmy"] != dates.by_order["mdy"])
    if not is_ambiguous.any():
        return ""
    raise InputError(
        f"{column.cite(is_ambiguous)}, and the column does not show whether the day or the month "
        "comes first. Give it the kind date-dmy or date-mdy."
    )


def days_in_order(column: Column, dates: Dates, order: str) -> Floats:
    """Return the days of each distinct text. A date in the other order is refused."""
    if (is_swapped := dates.contradicts(order)).any():
        raise InputError(
            f"{column.cite(is_swapped)}, which is no date with the "
            f"{'day' if order == 'dmy' else 'month'} first. Mend that cell, or give the column's "
            "true kind: date-dmy or date-mdy."
        )
    return dates.by_order[order]


def days_of(times: pd.Series) -> Floats:
    """Return typed times as days since 1970, on the clock of their own time zone."""
    local = times.dt.tz_localize(None).to_numpy("datetime64[s]")
    days: Floats = (local - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    return days


def _read_day(text: str) -> _Day:
    text = _NAMED_MONTH.sub(_in_english, text)
    numbered = _YEAR_LAST.search(text)
    if not numbered:
        days = _parse(text, is_day_first=False)
        return _Day(days, days)
    first, mark, second = numbered.groups()
    # Where an order gives no date, the parser would try the other in silence.
    dmy = _parse(text, is_day_first=True) if int(second) <= _MONTHS else np.nan
    mdy = _parse(text, is_day_first=False) if int(first) <= _MONTHS else np.nan
    return _Day(dmy, mdy, has_points=mark == ".")


def _in_english(day_and_month: re.Match[str]) -> str:
    day, word = day_and_month.groups()
    number = _ENGLISH.month(word) or _month_numbers().get(word.casefold())
    return f"{day} {_Posix.MONTHS[number - 1][0]} " if number else day_and_month[0]


@cache
def _month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names  # few tables need it, and it is slow to import

    numbers: dict[str, int] = {}
    for language in _LANGUAGES:
        for names in (
            get_month_names("wide", locale=language),
            get_month_names("abbreviated", locale=language),
            get_month_names("abbreviated", "stand-alone", language),
        ):
            numbers |= {name.casefold().removesuffix("."): n for n, name in names.items()}
    return numbers


def _parse(text: str, *, is_day_first: bool) -> float:
    """Return the days since 1970 of a text that gives a day, a month and a year."""
    if _NUMBERS_ALONE.fullmatch(text):  # a list, or a telephone number
        return np.nan
    with suppress(ValueError):  # the commonest form needs no slow parser
        return _days(datetime.fromisoformat(text))
    try:
        first, second = (
            _PARSER.parse(text, default, ignoretz=True, dayfirst=is_day_first)
            for default in _DEFAULTS
        )
    except ValueError, ArithmeticError:
        return np.nan
    # The parser also takes one digit for a year, as in the version 1.2.3.
    if first != second or f"{first.year % 100:02}" not in text:
        return np.nan
    return _days(first)


def _days(time: datetime) -> float:
    return (time.replace(tzinfo=None) - _EPOCH).total_seconds() / _SECONDS_PER_DAY
