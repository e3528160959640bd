"""What the text around a number's digits says: a sign, a currency or a unit."""

import re
from typing import NamedTuple

import numpy as np

_SIGNS = "+-−–"
# In CHF 630.- and Rs 987/- the dash stands for the cents.
_NO_CENTS = re.compile(r"^[.,/][-–]{1,2}")
_SIDE = re.compile(r"\(?\b(dr|cr)\b\.?\)?", re.IGNORECASE)
_UNIT = re.compile(r"(?:°|[^\W\d_])(?:[^\W\d_]|[°/])*(?: [^\W\d_]+)?[23.]?")
_PLURAL = re.compile(r"(?<=\w{3})s$")
_ORDINALS = ("st", "nd", "rd", "th")
_CURRENCY_CODE = re.compile("[A-Z]{3}")


class Affixes(NamedTuple):
    """The sign is NaN if the texts make no amount."""

    sign: float
    unit: str = ""
    needs_mark: bool = False
    """True if only a number with a mark is an amount, as RM101.50 and 65.00+ are."""


def read_affixes(before: str, after: str) -> Affixes:
    """Read what stands before and after some digits. DR and CR count as units."""
    before = before.removeprefix("'")  # a spreadsheet's mark for a number that is kept as text
    after = _NO_CENTS.sub("", after)
    side = _SIDE.search(f"{before} {after}")
    before = _SIDE.sub("", before)
    after = _SIDE.sub("", after)
    is_bracketed = "(" in before and ")" in after  # an accountant's minus
    if is_bracketed:
        before = before.replace("(", "", 1)
        after = after.replace(")", "", 1)
    signs = [character for character in before + after if character in _SIGNS]
    prefix = before.strip(_SIGNS + " ")
    suffix = after.strip(_SIGNS + " ")
    if len(signs) > 1 or not _is_currency(prefix):
        return Affixes(np.nan)

    sign = -1 if is_bracketed or signs not in ([], ["+"]) else 1
    # RM101 and SR-0042 may be codes, and 65+ is a range.
    may_be_a_code = before.rstrip(_SIGNS)[-1:].isalpha() and not _CURRENCY_CODE.fullmatch(before)
    needs_mark = may_be_a_code or "+" in after
    if _is_currency(suffix):
        return Affixes(sign, side[1].upper() if side else "", needs_mark)
    if _UNIT.fullmatch(suffix) and suffix not in _ORDINALS:
        return Affixes(sign, _PLURAL.sub("", suffix), needs_mark)
    return Affixes(np.nan)


def _is_currency(word: str) -> bool:
    """Tell a currency's sign or code, or both. Percent, or nothing, changes no value either."""
    if word in ("", "%"):
        return True
    from price_parser import Price  # few tables need it, and it is slow to import

    currency = Price.fromstring(word).currency
    return currency is not None and not word.replace(currency, "", 1).strip(" .$")
