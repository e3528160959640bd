"""The token in the column `label_record`. It is known by its form, wherever it stands."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.records.checksums import LABEL_BITS, NAME_BITS, ROW_BITS

PREFIX = "sm1_"
"""Starts every token. Another layout needs another number, and this one must still be read."""

# With no vowel, no word can occur in a token, so replacing a class's name leaves it whole.
_ALPHABET = np.frombuffer(b"0123456789bcdfghjklmnpqrstvwxyz_", np.uint8)
_BITS_PER_DIGIT = 5
_DIGIT_OF = np.zeros(256, np.uint8)
_DIGIT_OF[_ALPHABET] = np.arange(len(_ALPHABET))

_FIELD_BITS = {
    "origin": 5,
    "n_learnt_from": 5,  # how many other tables were learnt from
    "lineage": NAME_BITS,  # which first table this output descends from
    "target": NAME_BITS,
    "names": NAME_BITS,  # of the user's own columns
    "suffixes": 10,  # how often each added column's name has the suffix
    "n_lost": 15,  # how many disputed labels have been taken out of the samples
    "disputed": 15,  # their share of the tested labels that are left, in parts of `WHOLE`
    "trial": 5,
    "birth": 15,
    "round": 15,
    "chance": 15,
    "exposure": 15,
    "search_size": 20,
    "label": LABEL_BITS,  # as it was written or, in a row that was left blank, as it was suggested
    "row": ROW_BITS,
    "copy": 10,  # tells equal rows apart, up to `LAST_COPY`
    "check": 10,  # of all the other digits
}
WHOLE = 2 ** _FIELD_BITS["disputed"] - 1
LAST_COPY = 2 ** _FIELD_BITS["copy"] - 1
_WIDTH = sum(_FIELD_BITS.values()) // _BITS_PER_DIGIT
_N_CHECK_DIGITS = _FIELD_BITS["check"] // _BITS_PER_DIGIT
_CHECK_MODULUS = 1021  # the largest prime that fits, so that any one changed digit shows
# A chance is stored as its logarithm, to a part in a thousand.
_STEPS_PER_HALVING = 1000

Fields = dict[str, Ints]


def has_tokens(column: Column) -> bool:
    """Tell whether any cell is a token."""
    return bool(
        strings.contains(column.distinct.texts, f"(?i)^{PREFIX}[0-9a-z_]{{{_WIDTH}}}$").any()
    )


def write_tokens(fields: Mapping[str, Any], n_rows: int) -> list[str]:
    """Return a token for each row. A field is a number, or an array of one for each row."""
    parts: list[Array] = []
    for name, n_bits in _FIELD_BITS.items():
        values = _check(np.hstack(parts)) if name == "check" else fields[name]
        values = np.broadcast_to(np.minimum(values, 2**n_bits - 1), n_rows)
        parts.append(((values[:, None] >> _shifts(n_bits)) % len(_ALPHABET)).astype(np.uint8))
    bodies = _ALPHABET[np.hstack(parts)].view(f"S{_WIDTH}").ravel()
    return [PREFIX + body.decode() for body in bodies.tolist()]


def read_tokens(column: Column) -> tuple[Fields, Array]:
    """Return each row's fields, and which rows have a whole token. The others' fields are 0."""
    texts = column.distinct.texts
    has_form = strings.matches(texts, f"(?i){PREFIX}[{_ALPHABET.tobytes().decode()}]{{{_WIDTH}}}")
    letters = "".join(texts.filter(has_form).to_pylist()).lower().encode("ascii", "replace")
    characters = np.frombuffer(letters, np.uint8).reshape(-1, len(PREFIX) + _WIDTH)
    digits = np.zeros((len(texts), _WIDTH), np.uint8)
    digits[has_form] = _DIGIT_OF[characters[:, len(PREFIX) :]]
    fields = {}
    start = 0
    for name, n_bits in _FIELD_BITS.items():
        shifts = _shifts(n_bits)
        fields[name] = digits[:, start : start + len(shifts)] @ (1 << shifts)
        start += len(shifts)
    is_whole = has_form & (fields.pop("check") == _check(digits[:, :-_N_CHECK_DIGITS]))
    by_row = {name: np.where(is_whole, values, 0)[column.which] for name, values in fields.items()}
    return by_row, is_whole[column.which]


def pack_chances(chances: Floats) -> Ints:
    """Return chances as a token stores them. Zero stays zero."""
    halvings = -np.log2(np.where(chances > 0, chances, 1))
    return np.where(chances > 0, 1 + np.round(halvings * _STEPS_PER_HALVING), 0).astype(np.intp)


def unpack_chances(packed: Ints) -> Floats:
    """Undo `pack_chances`."""
    return np.where(packed > 0, 2 ** ((1 - packed) / _STEPS_PER_HALVING), 0)


def _shifts(n_bits: int) -> Array:
    return np.arange(n_bits - _BITS_PER_DIGIT, -1, -_BITS_PER_DIGIT, dtype=np.int64)


def _check(digits: Array) -> Ints:
    factors = [pow(len(_ALPHABET), place, _CHECK_MODULUS) for place in range(digits.shape[1])]
    return np.asarray(digits @ np.array(factors, np.int64) % _CHECK_MODULUS)
