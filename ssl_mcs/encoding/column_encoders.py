"""For each kind of column, an encoder that is fitted as it is made."""

import unicodedata
from typing import Protocol

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.encoding.text_vectors import TextVectors
from ssl_mcs.numerics.outliers import tame_reach
from ssl_mcs.tables.columns.reader import Feature

_MOST_INDICATORS, _MOST_COMPONENTS = 50, 100
_FURTHEST = 1e30
_LEAST_COMPONENTS, _RARITY = 20, 10
_EPOCH_WEEKDAY = 3  # 1 January 1970 was a Thursday


class ColumnEncoder(Protocol):
    """Turns one feature into columns of numbers, whose names end in `suffixes`."""

    suffixes: list[str]

    def __call__(self, feature: Feature) -> Array: ...


class Quantity:
    """A number, with the median in its gaps, and a flag for them if the fitted rows had any."""

    def __init__(self, feature: Feature, standardise: bool) -> None:
        known = feature.numbers[~np.isnan(feature.numbers)]
        self._is_empty = not len(known)
        self._has_gaps = 0 < len(known) < len(feature.numbers)
        self.suffixes = ["", "_missing"] if self._has_gaps else [""]
        self._median = float(np.median(known)) if len(known) else 0.0
        self._scaling = None
        if standardise and len(known):
            offsets = known - self._median
            self._reach = tame_reach(np.abs(offsets))
            offsets = offsets.clip(-self._reach, self._reach)
            # Squares of very small or large numbers would leave floating point's range.
            size = np.abs(offsets).max()
            self._scaling = offsets.mean(), (offsets / size).std() * size if size else np.inf

    def __call__(self, feature: Feature) -> Floats:
        is_gap = np.isnan(feature.numbers)
        values = np.where(is_gap | self._is_empty, self._median, feature.numbers)
        if self._scaling:
            offsets = (values - self._median).clip(-self._reach, self._reach)
            with np.errstate(over="ignore"):
                values = ((offsets - self._scaling[0]) / self._scaling[1]).clip(
                    -_FURTHEST, _FURTHEST
                )
        return np.column_stack([values, is_gap]) if self._has_gaps else values[:, None]


class Date:
    """A date as a count of days, with its weekday and its time of day if those vary."""

    def __init__(self, feature: Feature, standardise: bool) -> None:
        self._parts = {
            name: Quantity(part, standardise)
            for name, part in _date_parts(feature).items()
            if not name or pd.Series(part.numbers).nunique() > 1
        }
        self.suffixes = [*self._parts[""].suffixes, *filter(None, self._parts)]

    def __call__(self, feature: Feature) -> Floats:
        parts = _date_parts(feature)
        days, *others = (encode(parts[name]) for name, encode in self._parts.items())
        return np.column_stack([days, *(other[:, 0] for other in others)])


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
        self.suffixes = [f"_{category or 'missing'}" for category in shown]
        self._codes = np.eye(len(categories), min(len(shown), room))
        if len(shown) > room:
            self.suffixes = [f"_{place}" for place in range(room)]
            self._codes = normalize(np.random.default_rng(0).normal(size=(len(shown), room)))

    def __call__(self, feature: Feature) -> Array:
        places = np.array([self._place(level) for level in (*feature.levels, "")])
        codes: Floats = np.where(places[:, None] < 0, 0, self._codes[places])[feature.positions]
        return codes

    def _place(self, level: str) -> int:
        category = level if level in self._places else self._usual.get(_folded(level), level)
        return self._places.get(category, -1)


class Vectors:
    """A text, or one of many categories, as a vector of length one."""

    def __init__(self, feature: Feature, width: int, model: str | None) -> None:
        self._vectors = TextVectors(list(_count_levels(feature)), width, model)
        self.suffixes = [f"_{place}" for place in range(self._vectors.width)]

    def __call__(self, feature: Feature) -> Floats:
        used, which = np.unique(feature.positions, return_inverse=True)
        texts = np.array([*feature.levels, ""], object)[used].tolist()
        return self._vectors(texts)[which]


def fit_encoder(feature: Feature, room: int, standardise: bool, model: str | None) -> ColumnEncoder:
    """Return the fitted encoder for a feature. Categories and texts get at most `room` columns."""
    if feature.kind == "date":
        return Date(feature, standardise)
    if feature.kind == "text":
        return Vectors(feature, min(room, _MOST_COMPONENTS), model)
    if feature.kind != "categorical":
        return Quantity(feature, standardise)
    counts = _count_levels(feature)
    # In a few components, categories that are spelt alike would all but merge.
    if len(counts) <= _MOST_INDICATORS or room < _LEAST_COMPONENTS:
        return Indicators(counts, room)
    return Vectors(feature, min(room, _MOST_COMPONENTS), None)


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
    parts = {"_weekday": (days + _EPOCH_WEEKDAY) % 7, "_hour": (24 * fraction).round(6)}
    return {"": feature} | {name: feature._replace(values=v) for name, v in parts.items()}
