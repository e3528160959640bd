"""Numbers as people write them: with either decimal mark, a sign, a currency or a unit.

A text is cut into its digits and what stands around them. Babel says with which decimal mark the
digits are well grouped, and price-parser which affixes are currencies. A column has few distinct
shapes of either, so the libraries are asked only about those.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.affixes import read_affixes
from ssl_mcs.tables.columns.column import Distinct
from ssl_mcs.tables.columns.strings import Texts
from ssl_mcs.tables.columns.units import factors, shared_unit

MARKS = (".", ",")

_PLAIN = r"-?[0-9]+(\.[0-9]+)?"
# Only a point before three digits can also be a mark of thousands.
_MAYBE_GROUPED = r"-?[1-9][0-9]{0,2}\.[0-9]{3}"
_PARTS = (
    r"^(?P<before>[^0-9]*?(?:\pL\.)?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?(?:\.?[eE][-+]?[0-9]+|\.$)?|(?i:inf(?:inity)?))"
    r"(?P<after>[^0-9]*(?:\pL[23])?)$"
)
_GROUPINGS = ("en_US", "en_IN")  # by thousands, and by lakhs and crores
_OTHER_GROUP_MARKS = " '’"
# A leading zero tells 0,125 from 1,125. In the shape of a number, all other digits are alike.
_INNER_DIGIT = r"[1-9]|\B0"


class Amounts(NamedTuple):
    """For each decimal mark, the value of each of a column's distinct texts, or NaN."""

    by_mark: dict[str, Floats]
    unit: str

    @property
    def is_number(self) -> Array:
        """Which texts are a number with some mark."""
        is_number: Array = ~np.isnan(self.by_mark["."]) | ~np.isnan(self.by_mark[","])
        return is_number

    @property
    def is_ambiguous(self) -> Array:
        """Which texts are a number with either mark, but not the same one."""
        is_unequal: Array = self.by_mark["."] != self.by_mark[","]
        return is_unequal & ~np.isnan(self.by_mark["."]) & ~np.isnan(self.by_mark[","])

    def needs(self, mark: str) -> Array:
        """Tell the texts that are a number with this mark alone."""
        is_needed: Array = self.is_number & np.isnan(self.by_mark[other_mark(mark)])
        return is_needed

    def values(self, mark: str) -> Floats:
        """Return the numbers. A text that this mark cannot read is read with the other."""
        preferred = self.by_mark[mark]
        return np.where(np.isnan(preferred), self.by_mark[other_mark(mark)], preferred)


def other_mark(mark: str) -> str:
    """Return the decimal mark that this one is not."""
    return "," if mark == "." else "."


def read_amounts(distinct: Distinct, unit: str | None = None) -> Amounts:
    """Read values with both marks. Unless it is given, the unit is the one that they share."""
    texts = distinct.texts
    is_typed = ~np.isnan(distinct.numbers)
    # Most numbers need none of the slow steps.
    is_plain = strings.matches(texts, _PLAIN) & ~is_typed
    with_point = distinct.numbers.copy()
    with_point[is_plain] = strings.to_floats(texts.filter(is_plain))
    with_comma = np.where(is_plain & strings.contains(texts, r"\."), np.nan, with_point)
    may_be_grouped = is_plain & strings.matches(texts, _MAYBE_GROUPED)
    with_comma[may_be_grouped] = (with_point[may_be_grouped] * 1000).round()
    by_mark = {".": with_point, ",": with_comma}
    rest = np.flatnonzero(~is_plain & ~is_typed & distinct.is_filled)
    if not len(rest) and not unit:
        return Amounts(by_mark, "")

    units = np.full(len(texts), "", object)
    if len(rest):
        before, digits, after = strings.extract(strings.in_ascii_forms(texts.take(rest)), _PARTS)
        signs, units[rest] = _read_surroundings(before, digits, after)
        for mark in MARKS:
            by_mark[mark][rest] = signs * _read_digits(digits, mark)
    if unit is None:
        # Zero is the same in any unit, and is often written without one.
        numbers = Amounts(by_mark, "").values(".")
        is_measure = ~np.isnan(numbers) & (numbers != 0)
        unit = shared_unit(units[is_measure], distinct.counts[is_measure])
    scales = factors(units, unit)
    return Amounts({mark: values * scales for mark, values in by_mark.items()}, unit)


def read_bare_number(text: str, mark: str) -> float:
    """Return the value of digits with this decimal mark and at most a minus sign, or NaN."""
    digits = text.removeprefix("-")
    if not re.fullmatch(r"[0-9][0-9.,]*", digits) or not _is_well_grouped(digits, mark):
        return np.nan
    return float(text.replace(other_mark(mark), "").replace(mark, "."))


def _read_digits(digits: Texts, mark: str) -> Floats:
    shapes = strings.replace(digits, _INNER_DIGIT, "1")
    is_valid = strings.for_each(lambda shape: _is_well_grouped(shape, mark), shapes, bool)
    ungrouped = strings.replace(
        digits.filter(is_valid), f"[{other_mark(mark)}{_OTHER_GROUP_MARKS}]", ""
    )
    values = np.full(len(digits), np.nan)
    values[is_valid] = strings.to_floats(strings.replace(ungrouped, ",", "."))
    return values


def _is_well_grouped(digits: str, mark: str) -> bool:
    group_marks = other_mark(mark) + _OTHER_GROUP_MARKS
    in_english = digits.translate(str.maketrans(dict.fromkeys(group_marks, ",") | {mark: "."}))
    if "," not in in_english:
        return bool(digits) and in_english.count(".") <= 1
    return _is_english_number(re.sub(_INNER_DIGIT, "1", in_english))


@lru_cache(maxsize=1024)
def _is_english_number(shape: str) -> bool:
    from babel.numbers import parse_decimal  # few tables need it, and it is slow to import

    for locale in _GROUPINGS:
        with suppress(ValueError, ArithmeticError):
            parse_decimal(shape, locale, strict=True)
            return True
    return False


def _read_surroundings(before: Texts, digits: Texts, after: Texts) -> tuple[Floats, Array]:
    """Return each text's sign, or NaN if it is no amount, and its unit."""
    prefixes, which_prefix = strings.factorize(before)
    suffixes, which_suffix = strings.factorize(after)
    pairs, which = np.unique(which_prefix * len(suffixes) + which_suffix, return_inverse=True)
    paired_prefixes = prefixes.take(pairs // len(suffixes)).to_pylist()
    paired_suffixes = suffixes.take(pairs % len(suffixes)).to_pylist()
    affixes = list(map(read_affixes, paired_prefixes, paired_suffixes, strict=True))
    signs = np.array([affix.sign for affix in affixes], float)[which]
    units = np.array([affix.unit for affix in affixes], object)[which]
    needs_mark = np.array([affix.needs_mark for affix in affixes])[which]
    signs[needs_mark & ~strings.contains(digits, "[.,]")] = np.nan
    return signs, units
