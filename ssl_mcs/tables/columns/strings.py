"""Work on many texts at once. It is Arrow's, whose patterns are RE2's and take linear time."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ssl_mcs.arrays import Array, Floats, Ints

type Texts = pa.LargeStringArray


def as_texts(texts: Iterable[str | None]) -> Texts:
    """Return texts as one array, in which a missing one is empty."""
    array = pa.array(texts, pa.large_string(), from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return array.fill_null("")


def factorize(texts: Texts) -> tuple[Texts, Ints]:
    """Return the distinct texts, in the order of first use, and which of them each text is."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.intp)


def for_each(function: Callable[[str], Any], texts: Texts, dtype: Any = float) -> Array:
    """Return a function's value for each text. It is called once for each distinct one."""
    distinct, which = factorize(texts)
    values = np.array([function(text) for text in distinct.to_pylist()], dtype)
    return values[which]


def contains(texts: Texts, pattern: str) -> Array:
    """Tell the texts in which the pattern occurs."""
    return np.asarray(compute.match_substring_regex(texts, pattern))


def matches(texts: Texts, pattern: str) -> Array:
    """Tell the texts that the pattern matches whole."""
    return contains(texts, f"^(?:{pattern})$")


def is_among(texts: Texts, words: Iterable[str]) -> Array:
    """Tell the texts that are one of these lower-case words, in any case."""
    return np.asarray(compute.is_in(compute.utf8_lower(texts), as_texts(list(words))))


def in_ascii_forms(texts: Texts) -> Texts:
    """Return texts with full-width digits and marks as the plain ones."""
    return compute.utf8_normalize(texts, "NFKC")


def replace(texts: Texts, pattern: str, replacement: str) -> Texts:
    """Replace every match of the pattern."""
    return compute.replace_substring_regex(texts, pattern, replacement)


def extract(texts: Texts, pattern: str) -> list[Texts]:
    """Return each named group of the pattern's first match, or empty texts if it has none."""
    groups = compute.extract_regex(texts, pattern).flatten()
    return [group.fill_null("") for group in groups]


def to_floats(texts: Texts) -> Floats:
    """Read numbers as programs write them. Anything else raises a ValueError."""
    return np.array(texts.cast(pa.float64()))
