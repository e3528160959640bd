"""The words and values of a row that point to its class.

They are those that make the class likelier across the table's labels and predictions. So they show
what sets the class apart, and not how the method reckons.
"""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.tables.columns.feature import WORDS, Feature

_WORD = re.compile(r"\w+")
_MOST_WORDS = 20_000  # bounds the scores, which have a row for each word
_MOST_ROWS = 20_000  # bounds the time to count. The rows are in a random order.
_QUANTILES = (0.2, 0.4, 0.6, 0.8)  # a number is told by its fifth of the column
_PRIOR_ROWS = 3  # a term must recur before it says much
_LEAST_SCORE = np.log(2)  # a clue doubles the odds of its class, at least
_MOST_MARKED = 6  # distinct words in a text; more would be no help at a glance


class Clues(NamedTuple):
    """One column's terms, and the log odds ratio that each gives each class."""

    words: dict[str, int]
    """In a column of text, each word's place among the terms."""
    terms: Ints
    """In any other, each row's one term."""
    scores: Array

    def in_text(self, text: str, code: int) -> list[tuple[int, int]]:
        """Return the start and stop of each word that points to a class."""
        found = [(word.span(), self.words.get(word[0].casefold())) for word in _WORD.finditer(text)]
        scores = {term: self.scores[term, code] for _, term in found if term is not None}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_MARKED]
        least = max(_LEAST_SCORE, max(scores.values(), default=0) / 2)
        return [span for span, term in found if term in best and scores[term] >= least]

    def in_value(self, row: int, code: int) -> bool:
        """Tell whether a row's value points to a class."""
        return bool(self.scores[self.terms[row], code] >= _LEAST_SCORE)


class Terms:
    """Which terms the rows of a column have. That does not change with the labels."""

    def __init__(self, feature: Feature) -> None:
        self._words: dict[str, int] = {}
        self._terms = _values_as_terms(feature)
        counted = self._terms[:_MOST_ROWS]
        self._by_row: Any
        if feature.kind == "text":
            self._words, self._by_row = _words_by_row(feature, counted)
        else:
            places = np.arange(len(counted)), counted
            shape = len(counted), self._terms.max() + 1
            self._by_row = csr_array((np.ones(len(counted)), places), shape)

    def clues(self, shares: Floats, rows: Ints) -> Clues:
        """Score the terms by every row's class shares. Only the `rows` will be asked about."""
        shares = shares[:_MOST_ROWS]
        prior = shares.mean(axis=0).clip(1e-6, 1 - 1e-6)
        counts = self._by_row.T @ shares + _PRIOR_ROWS * prior
        sizes = self._by_row.sum(axis=0)[:, None] + _PRIOR_ROWS
        scores = np.log(counts / (sizes - counts)) - np.log(prior / (1 - prior))
        return Clues(self._words, self._terms[rows], scores.astype(np.float16))


def _values_as_terms(feature: Feature) -> Ints:
    if feature.kind in WORDS:
        return feature.positions
    known = feature.numbers[~feature.is_gap]
    edges = np.unique(np.quantile(known, _QUANTILES)) if len(known) else known
    # A value at an edge has a term of its own, so that 0 and 1 never share one.
    places = edges.searchsorted(feature.numbers) + edges.searchsorted(feature.numbers, "right")
    return np.where(feature.is_gap, 2 * len(edges) + 1, places)


def _words_by_row(feature: Feature, positions: Ints) -> tuple[dict[str, int], Any]:
    texts = pd.Series([*feature.levels, ""], dtype=object).take(positions).reset_index(drop=True)
    words = texts.map(lambda text: sorted(set(_WORD.findall(text.casefold())))).explode().dropna()
    counts = words.value_counts()
    recurring = counts.index[counts > 1][:_MOST_WORDS]
    places = recurring.get_indexer(words)
    is_kept = places >= 0
    entries = np.ones(is_kept.sum()), (words.index[is_kept], places[is_kept])
    by_row = csr_array(entries, (len(positions), len(recurring)))
    return {word: place for place, word in enumerate(recurring)}, by_row
