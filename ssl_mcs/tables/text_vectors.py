"""Texts as short vectors: latent semantic analysis of their words and spelling."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ssl_mcs.arrays import Array, Floats, Ints, blocks

_MOST_TEXTS, _MOST_CHARACTERS = 20_000, 2_000_000
_MOST_TERMS, _LONGEST_TEXT, _TEXTS_PER_BLOCK = 50_000, 10_000, 2000
_WORD = re.compile(r"\w+|[^\w\s]")


class TextVectors:
    """The main directions of some distinct texts, which occur `counts` times each."""

    def __init__(self, texts: list[str], counts: Ints, width: int, model: str | None) -> None:
        order = np.random.default_rng(0).permutation(len(texts))[:_MOST_TEXTS]
        lengths = np.cumsum([min(len(texts[place]), _LONGEST_TEXT) for place in order])
        texts = [texts[place] for place in order[lengths <= _MOST_CHARACTERS]]
        self._terms = _Terms(texts)
        self._basis = _main_directions(self._terms(texts), width)
        self.width = self._basis.shape[1]

    def __call__(self, texts: list[str]) -> Floats:
        vectors = np.empty((len(texts), self.width))
        for part in blocks(len(texts), _TEXTS_PER_BLOCK):
            vectors[part] = self._terms(texts[part]) @ self._basis
        return vectors


def unit_rows(vectors: Array) -> Floats:
    """Scale each row to length one. A row of zeros stays as it is."""
    scaled: Floats = normalize(vectors, copy=False)
    return scaled


class _Terms:
    """TF-IDF of character 2- to 5-grams, beside that of words and pairs of words."""

    def __init__(self, texts: list[str]) -> None:
        options = {"max_features": _MOST_TERMS, "dtype": np.float32}
        self._words = CountVectorizer(analyzer=_words_and_pairs, **options).fit(texts)
        self._grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), **options)
        self._grams.fit({token for text in texts for token in _tokens(text)})
        self._weights = [TfidfTransformer(sublinear_tf=True).fit(c) for c in self._count(texts)]

    def __call__(self, texts: list[str]) -> Any:
        parts = zip(self._weights, self._count(texts), strict=True)
        return hstack([weights.transform(counts) for weights, counts in parts], format="csr")

    def _count(self, texts: list[str]) -> list[Any]:
        # Spelling each distinct token once is several times faster than spelling each text.
        tokens = CountVectorizer(analyzer=_tokens, dtype=np.float32)
        grams = tokens.fit_transform(texts) @ self._grams.transform(tokens.get_feature_names_out())
        return [grams, self._words.transform(texts)]


def _tokens(text: str) -> list[str]:
    """Split a text at its spaces. A gap has a token of its own, which no tidied cell holds."""
    return text[:_LONGEST_TEXT].lower().split() or ["\u200b"]


def _words_and_pairs(text: str) -> list[str]:
    words = _WORD.findall(text[:_LONGEST_TEXT].lower()) or [""]
    return words + list(map(" ".join, pairwise(words)))


def _main_directions(rows: Any, width: int) -> Array:
    _, sizes, directions = randomized_svd(rows, min(width, *rows.shape), n_iter=3, random_state=0)
    return np.ascontiguousarray(directions[sizes > 1e-4 * sizes[0]].T)
