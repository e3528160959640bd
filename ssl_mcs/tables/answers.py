"""Labels that a person has typed, matched to the classes that a spreadsheet made them unlike."""

import re
from collections.abc import Hashable, Iterable

from ssl_mcs.tables.cells import fold

_NUMBER = re.compile(r"([$€£]?) ?([-+]?[0-9]*[.,]?[0-9]+) ?(%?)")
# A spreadsheet writes a number that has no format without spare zeros, and pandas with one.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)([.,]([0-9]*[1-9]|0))?")
# A spreadsheet takes 3-5 for a day of this year, in the order of its own country.
_TWO_NUMBERS = re.compile(r"([0-9]{1,2})[-/]([0-9]{1,2})")
_DATE = re.compile(r"[0-9]{4}-([0-9]{2})-([0-9]{2})")
# A spreadsheet keeps 15 digits, and 7% is not exactly 0.07.
_DIGITS = 12


def match_answers(answers: Iterable[str], classes: Iterable[str]) -> dict[str, str]:
    """Return the class of each answer that is none, but that only one class would be typed as."""
    known = set(classes)
    by_value: dict[Hashable, list[str]] = {}
    for name in known:
        by_value.setdefault(_as_typed(name, _TWO_NUMBERS), []).append(name)
    matches = {}
    for answer in set(answers) - known:
        names = by_value.get(_as_typed(answer, _DATE), [])
        if len(names) == 1 and _could_become(names[0], answer):
            matches[answer] = names[0]
    return matches


def _could_become(name: str, answer: str) -> bool:
    """Tell whether a spreadsheet could write a class in this way, if it is an equal number."""
    typed, meant = _NUMBER.fullmatch(answer), _NUMBER.fullmatch(name)
    if not typed or not meant or _PLAIN_NUMBER.fullmatch(answer):
        return True
    return any(typed.group(1, 3)) and typed.group(1, 3) == meant.group(1, 3)


def _as_typed(text: str, date_form: re.Pattern[str]) -> Hashable:
    """Return what is left of a text once a person has typed it into a cell."""
    if number := _NUMBER.fullmatch(text):
        value = float(number[2].replace(",", "."))
        return f"{value / 100 if number[3] else value:.{_DIGITS}g}"
    if day := date_form.fullmatch(text):
        return frozenset(map(int, day.groups()))
    return fold(text)
