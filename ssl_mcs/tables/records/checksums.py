"""Short numbers that stand for a name, a label or a row, the same in every format."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from pandas.util import hash_array

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.feature import WORDS, Feature

# As many bits as a token has for each. A wrong match is then rarer than one in 30,000 for a name,
# one in 30 million for a corrected label, and one in a million for a row among a million.
NAME_BITS = 15
LABEL_BITS = 25
ROW_BITS = 40

NO_LABEL = 0


def of_name(name: str) -> int:
    """Return the checksum of a column's name, whatever its case."""
    return _digest(name.casefold()) % (1 << NAME_BITS)


def of_names(names: Iterable[str]) -> int:
    """Return the checksum of some columns' names, whatever their order."""
    return sum(map(of_name, names)) % (1 << NAME_BITS)


def of_label(text: str) -> int:
    """Return a label's checksum, which is `NO_LABEL` only for an empty text."""
    return 1 + _digest(text) % (2**LABEL_BITS - 1) if text else NO_LABEL


def of_labels(column: Column) -> Ints:
    """Return the checksum of each row's cell."""
    return np.array([of_label(text) for text in column.texts], np.intp)[column.which]


def of_rows(features: Sequence[Feature]) -> Array:
    """Return a checksum of each row's values, whatever the order of the rows and the columns."""
    total = np.zeros(len(features[0].numbers), np.uint64)
    for feature in features:
        total += hash_array(_of_cells(feature) ^ np.uint64(_digest(feature.name)))
    return (total % np.uint64(2**ROW_BITS)).astype(np.int64)


def of_table(rows: Array) -> int:
    """Return a checksum of a table from those of its rows, whatever their order."""
    return int(rows.sum()) % (1 << NAME_BITS)


def _of_cells(feature: Feature) -> Array:
    if feature.kind in WORDS:
        levels: Array = hash_array(np.array([*feature.levels, ""], object), categorize=False)
        return np.asarray(levels[feature.positions])
    # All kinds of NaN, and both zeros, have bits of their own.
    values = np.nan_to_num(feature.numbers, nan=np.inf) + 0.0
    entries: Array = hash_array(values.ravel()).reshape(len(values), -1)
    odd_factors = 2 * np.arange(entries.shape[1], dtype=np.uint64) + np.uint64(1)
    return np.asarray((entries * odd_factors).sum(axis=1))


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
