"""Numbers as people write them: with either decimal mark, a sign, a currency or a unit.

A text is cut into its digits and what stands around them. Babel says with which decimal mark the
digits are well grouped, and price-parser which words are currencies. A column has few distinct
shapes of either, so the libraries are asked only about those.
"""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Distinct
from ssl_mcs.tables.columns.slips import are_slips
from ssl_mcs.tables.columns.strings import Texts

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
_SIGNS = "+-−–"
_DEBIT_OR_CREDIT = re.compile(r" ?\b(?:(DR|Dr|DB)|CR|Cr)\.?$")
_UNIT = re.compile(r"(?:°|[^\W\d_])(?:[^\W\d_]|[°/]){0,11}(?: [^\W\d_]+)?[23.]?")
_PLURAL = re.compile(r"(?<=\w{3})s$")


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

    @property
    def evident_marks(self) -> set[str]:
        """The marks that some text needs."""
        return {mark for mark in MARKS if self.needs(mark).any()}

    def values(self, mark: str) -> Floats:
        """Return the numbers. A text that this mark cannot read is read with the other."""
        preferred = self.by_mark[mark]
        return np.where(np.isnan(preferred), self.by_mark[other_mark(mark)], preferred)


class _Affixes(NamedTuple):
    """What the text around some digits says. The sign is NaN if they make no amount."""

    sign: float
    unit: str = ""
    needs_mark: bool = False
    """True if the text could as well begin a code, as in RM101. Only RM101.50 is an amount."""


def other_mark(mark: str) -> str:
    """Return the decimal mark that this one is not."""
    return "," if mark == "." else "."


def read_amounts(distinct: Distinct, unit: str | None = None) -> Amounts:
    """Read values with both marks. Unless it is given, the unit is the one that they share."""
    texts = distinct.texts
    is_typed = ~np.isnan(distinct.numbers)
    # Most numbers need none of the slow steps.
    is_plain = strings.matches(texts, _PLAIN) & ~strings.matches(texts, _MAYBE_GROUPED) & ~is_typed
    with_point = distinct.numbers.copy()
    with_point[is_plain] = strings.to_floats(texts.filter(is_plain))
    has_point = is_plain & strings.contains(texts, r"\.")
    by_mark = {".": with_point, ",": np.where(has_point, np.nan, with_point)}
    rest = np.flatnonzero(~is_plain & ~is_typed)
    if not len(rest):
        return Amounts(by_mark, unit or "")

    before, digits, after = strings.extract(strings.in_ascii_forms(texts.take(rest)), _PARTS)
    signs, units = _read_surroundings(before, digits, after)
    for mark in MARKS:
        by_mark[mark][rest] = signs * _read_digits(digits, mark)
    amounts = Amounts(by_mark, "")
    all_units = np.full(len(texts), "", object)
    all_units[rest] = units
    if unit is None:
        # Zero is the same in any unit, and is often written without one.
        is_measure = amounts.is_number & (amounts.values(".") != 0)
        unit = _shared_unit(all_units[is_measure], distinct.counts[is_measure])
    has_other_unit = (all_units != "") & (all_units != unit)
    for values in by_mark.values():
        values[has_other_unit] = np.nan
    return Amounts(by_mark, unit)


def read_bare_number(text: str, mark: str) -> float:
    """Return the value of digits with this decimal mark and at most a minus sign, or NaN."""
    digits = text.removeprefix("-")
    if not re.fullmatch(r"[0-9][0-9.,]*", digits) or not _is_well_grouped(digits, mark):
        return np.nan
    return float(text.replace(other_mark(mark), "").replace(mark, "."))


def _shared_unit(units: Array, counts: Array) -> str:
    """Return the unit that all but slips have, or "" if there is none."""
    if not any(units):
        return ""
    tally: Counter[str] = Counter()
    for unit, count in zip(units, counts.tolist(), strict=True):
        tally[unit] += count
    [(unit, n_with)] = tally.most_common(1)
    return unit if are_slips(tally.total() - n_with, tally.total()) else ""


def _read_digits(digits: Texts, mark: str) -> Floats:
    # A leading zero tells 0,125 from 1,125. All other digits are alike.
    shapes = strings.replace(digits, r"[1-9]|\B0", "1")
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
    return _is_english_number(re.sub(r"[1-9]|\B0", "1", in_english))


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
    affixes = list(map(_read_affixes, paired_prefixes, paired_suffixes))
    signs = np.array([affix.sign for affix in affixes], float)[which]
    units = np.array([affix.unit for affix in affixes], object)[which]
    needs_mark = np.array([affix.needs_mark for affix in affixes])[which]
    signs[needs_mark & ~strings.contains(digits, "[.,]")] = np.nan
    return signs, units


def _read_affixes(before: str, after: str) -> _Affixes:
    before = before.removeprefix("'")  # a spreadsheet's mark for a number that is kept as text
    is_negative = False
    if side := _DEBIT_OR_CREDIT.search(after):
        is_negative = bool(side[1])
        after = after[: side.start()]
    if "(" in before and ")" in after:  # an accountant's minus
        is_negative = True
        before = before.replace("(", "", 1)
        after = after.replace(")", "", 1)
    signs = [character for character in before + after if character in _SIGNS]
    # 65+ is an open range, and no amount.
    if len(signs) > 1 or "+" in after:
        return _Affixes(np.nan)
    sign = -1 if is_negative or signs not in ([], ["+"]) else 1
    prefix = before.strip(_SIGNS + " ")
    suffix = after.strip(_SIGNS + " ")
    if not _is_currency(prefix):
        return _Affixes(np.nan)
    needs_mark = before.rstrip(_SIGNS)[-1:].isalpha()
    if _is_currency(suffix):
        return _Affixes(sign, "", needs_mark)
    if _UNIT.fullmatch(suffix):
        return _Affixes(sign, _PLURAL.sub("", suffix), needs_mark)
    return _Affixes(np.nan)


def _is_currency(word: str) -> bool:
    """Tell a currency's sign or code, or both. Percent, or nothing, changes no value either."""
    if word in ("", "%"):
        return True
    from price_parser import Price  # few tables need it, and it is slow to import

    currency = Price.fromstring(word).currency
    return bool(currency) and not word.replace(currency or "", "", 1).strip(" .$")
