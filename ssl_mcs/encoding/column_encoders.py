"""For each kind of column, an encoder that is fitted as it is made."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.encoding.text_vectors import TextVectors
from ssl_mcs.numerics.outliers import tame_reach
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.options import Scaling

# With more categories than this, most indicators would be set in no labelled row.
_MOST_INDICATORS = 50
# The usual width of latent semantic analysis.
_MOST_COMPONENTS = 100
# In fewer components, categories that are spelt alike would all but merge.
_LEAST_COMPONENTS = 20
# A spelling is a slip if another that differs only in case is this many times as common.
_RARITY = 10
# A later value far outside the fitted ones must still be finite in single precision.
_FURTHEST = 1e30
# 1 January 1970 was a Thursday.
_EPOCH_WEEKDAY = 3
# Embeddings are often stored in half precision, or to a few decimals.
_UNIT_LENGTH_TOLERANCE = 0.01


class Settings(NamedTuple):
    """What the encoders of one table share. A category or a text fills at most `room` columns."""

    room: int
    standardise: Scaling
    text_model: str | None


class ColumnEncoder(Protocol):
    """Turns one feature into columns of numbers, whose names end in `suffixes`."""

    suffixes: list[str]
    vector_width: int
    """How many of those columns, from the first, form a vector."""

    def __call__(self, feature: Feature) -> Array: ...


class Quantity:
    """A number, with the median in its gaps, and a flag for them if the fitted rows had any."""

    vector_width = 0

    def __init__(self, feature: Feature, settings: Settings) -> None:
        known = feature.numbers[~feature.is_gap]
        self._is_empty = not len(known)
        self._has_gaps = 0 < len(known) < len(feature.numbers)
        self.suffixes = ["", "_missing"] if self._has_gaps else [""]
        self._median = 0.0 if self._is_empty else float(np.median(known))
        self._is_standardised = settings.standardise and not self._is_empty
        if self._is_standardised and settings.standardise == "range":
            self._reach = np.inf
            self._zero = known.min() - self._median
            self._spread = np.ptp(known) or np.inf
        elif self._is_standardised:
            offsets = known - self._median
            self._reach = tame_reach(np.abs(offsets))
            offsets = offsets.clip(-self._reach, self._reach)
            self._zero = offsets.mean()
            # Squares of very small or large numbers would leave floating point's range.
            size = np.abs(offsets).max()
            self._spread = (offsets / size).std() * size if size else np.inf

    def __call__(self, feature: Feature) -> Floats:
        is_gap = feature.is_gap
        values = np.where(is_gap | self._is_empty, self._median, feature.numbers)
        if self._is_standardised:
            offsets = (values - self._median).clip(-self._reach, self._reach)
            with np.errstate(over="ignore"):
                values = (offsets - self._zero) / self._spread
            values = values.clip(-_FURTHEST, _FURTHEST)
        return np.column_stack([values, is_gap]) if self._has_gaps else values[:, None]


class Date:
    """A date as a count of days, with its weekday and its time of day if those vary."""

    vector_width = 0

    def __init__(self, feature: Feature, settings: Settings) -> None:
        self._days = Quantity(feature, settings)
        self._parts = {
            suffix: Quantity(part, settings)
            for suffix, part in _date_parts(feature).items()
            if pd.Series(part.numbers).nunique() > 1
        }
        self.suffixes = [*self._days.suffixes, *self._parts]

    def __call__(self, feature: Feature) -> Floats:
        parts = _date_parts(feature)
        # The days have the flag for a gap already.
        others = [encode(parts[suffix])[:, 0] for suffix, encode in self._parts.items()]
        return np.column_stack([self._days(feature), *others])


class Indicators:
    """A column for each category, a gap included. One column tells two categories apart.

    If the categories outnumber the `room`, each gets a random vector of that many entries instead.
    A rare or new spelling, such as ZÜRICH, counts as the category that differs only in case.
    """

    def __init__(self, counts: dict[str, int], room: int) -> None:
        self._usual = {_folded(level): level for level in reversed(counts)}
        categories = [
            level
            for level, count in counts.items()
            if count * _RARITY > counts[self._usual[_folded(level)]]
        ]
        self._places = {category: place for place, category in enumerate(categories)}
        shown = categories[:1] if len(categories) == 2 else categories
        if len(shown) <= room:
            self.vector_width = 0
            self.suffixes = [f"_{category or 'missing'}" for category in shown]
            self._codes = np.eye(len(categories), len(shown))
        else:
            self.vector_width = room
            self.suffixes = _numbered(room)
            self._codes = normalize(np.random.default_rng(0).normal(size=(len(shown), room)))

    def __call__(self, feature: Feature) -> Array:
        places = np.array([self._place(level) for level in (*feature.levels, "")])
        is_unknown = places[:, None] < 0
        codes_by_level: Floats = np.where(is_unknown, 0, self._codes[places])
        return codes_by_level[feature.positions]

    def _place(self, level: str) -> int:
        if level in self._places:
            return self._places[level]
        return self._places.get(self._usual.get(_folded(level), level), -1)


class Words:
    """A text, or one of many categories, as a vector of length one."""

    def __init__(self, feature: Feature, settings: Settings) -> None:
        width = min(settings.room, _MOST_COMPONENTS)
        self._vectors = TextVectors(list(_count_levels(feature)), width, settings.text_model)
        self.vector_width = self._vectors.width
        self.suffixes = _numbered(self.vector_width)

    def __call__(self, feature: Feature) -> Floats:
        used, which = np.unique(feature.positions, return_inverse=True)
        texts = np.array([*feature.levels, ""], object)[used].tolist()
        return self._vectors(texts)[which]


class Vector:
    """A user's own vector, whose entries keep their proportions. A gap gets the mean, and a flag.

    To standardise it is to centre it and give it a mean squared length of one, unless all the
    vectors have length one already.
    """

    def __init__(self, feature: Feature, settings: Settings) -> None:
        known = feature.numbers[~feature.is_gap]
        self.vector_width = known.shape[1]
        self._has_gaps = 0 < len(known) < len(feature.numbers)
        self.suffixes = _numbered(self.vector_width)
        if self._has_gaps:
            self.suffixes.append("_missing")
        n_known = np.count_nonzero(~np.isnan(known), axis=0)
        self._mean = np.nansum(known, axis=0) / np.maximum(n_known, 1)
        self._center = np.zeros(self.vector_width)
        self._length = 1.0
        known = self._filled(known)
        lengths = np.linalg.norm(known, axis=1)
        if settings.standardise and not np.allclose(lengths, 1, atol=_UNIT_LENGTH_TOLERANCE):
            self._center = self._mean
            squared_lengths = np.square(known - self._center).sum(axis=1)
            self._length = float(np.sqrt(squared_lengths.mean())) or 1.0

    def __call__(self, feature: Feature) -> Floats:
        with np.errstate(over="ignore"):
            vectors = (self._filled(feature.numbers) - self._center) / self._length
        vectors = vectors.clip(-_FURTHEST, _FURTHEST)
        return np.column_stack([vectors, feature.is_gap]) if self._has_gaps else vectors

    def _filled(self, vectors: Floats) -> Floats:
        return np.where(np.isnan(vectors), self._mean, vectors)


def _categories(feature: Feature, settings: Settings) -> ColumnEncoder:
    counts = _count_levels(feature)
    if len(counts) <= _MOST_INDICATORS or settings.room < _LEAST_COMPONENTS:
        return Indicators(counts, settings.room)
    return Words(feature, settings._replace(text_model=None))


ENCODERS: dict[str, Callable[[Feature, Settings], ColumnEncoder]] = {
    "numeric": Quantity,
    "boolean": Quantity,
    "date": Date,
    "categorical": _categories,
    "text": Words,
    "vector": Vector,
}
"""By kind, what fits an encoder to a feature."""


def _numbered(width: int) -> list[str]:
    return [f"_{place}" for place in range(width)]


def _count_levels(feature: Feature) -> dict[str, int]:
    """Count the levels that occur, with "" for a gap, the commonest first."""
    used, first_rows, counts = np.unique(feature.positions, return_index=True, return_counts=True)
    order = np.lexsort((first_rows, -counts))
    levels = (*feature.levels, "")
    return {levels[used[place]]: counts[place] for place in order}


def _folded(level: str) -> str:
    return unicodedata.normalize("NFKC", level).casefold().removesuffix(".") or level


def _date_parts(feature: Feature) -> dict[str, Feature]:
    days, fraction = np.divmod(feature.numbers, 1)
    weekdays = (days + _EPOCH_WEEKDAY) % 7
    hours = (24 * fraction).round(6)  # or the days' rounding would make equal hours differ
    return {"_weekday": feature._replace(values=weekdays), "_hour": feature._replace(values=hours)}
