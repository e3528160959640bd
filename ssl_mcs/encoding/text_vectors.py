"""Texts as short vectors: latent semantic analysis of their words and spelling."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ssl_mcs.arrays import Array, Floats, blocks
from ssl_mcs.encoding.sentences import load_model
from ssl_mcs.numerics.blas import one_blas_thread

_MOST_TEXTS = 20_000  # bounds the time to learn from many short texts
_MOST_CHARACTERS = 2_000_000  # bounds the time to learn from long texts
_MOST_TERMS = 50_000  # of each kind; bounds the basis, which has a row for each term
_LONGEST_TEXT = 10_000  # in characters, so that one huge cell cannot fill the sample
_TEXTS_PER_BLOCK = 2000  # bounds the memory of the terms' weights
_MODEL_WEIGHT = 2.5  # against 1 for the terms, since the model knows most of what they tell
_NEGLIGIBLE = 1e-4  # of the largest singular value: well above the rounding of float32
_GAP = "\u200b"  # the token of an empty text: a zero-width space, which no tidied cell holds
_WORD = re.compile(r"\w+|[^\w\s]")


class TextVectors:
    """The main directions of the terms of some distinct texts, and of a model's embeddings."""

    def __init__(self, texts: list[str], width: int, model: str | None) -> None:
        sample = _sample(texts)
        self._model = model
        self._terms = _Terms()
        self._basis = _main_directions(self._terms.learn(sample), width)
        self.width = self._basis.shape[1]
        if model:
            self._model_basis = _main_directions(load_model(model)(sample), width)
            self.width += self._model_basis.shape[1]

    def __call__(self, texts: list[str]) -> Floats:
        """Return a vector of length one for each text, or of zeros if no part of it is known."""
        vectors = np.empty((len(texts), self.width))
        for part in blocks(len(texts), _TEXTS_PER_BLOCK):
            vectors[part] = self._encode(texts[part])
        return vectors

    def _encode(self, texts: list[str]) -> Array:
        parts = [normalize(self._terms(texts) @ self._basis)]
        if self._model:
            embeddings = load_model(self._model)(texts).astype(float)
            parts.append(_MODEL_WEIGHT * normalize(embeddings @ self._model_basis))
        vectors: Array = normalize(np.hstack(parts, dtype=float))
        return vectors


class _Terms:
    """TF-IDF of character 2- to 5-grams, beside that of words and pairs of words."""

    def learn(self, texts: list[str]) -> Any:
        """Learn the terms of these texts, and return their weights."""
        options = {"max_features": _MOST_TERMS, "dtype": np.float32}
        self._words = CountVectorizer(analyzer=_words_and_pairs, **options).fit(texts)
        self._grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), **options)
        self._grams.fit({token for text in texts for token in _tokens(text)})
        counts = self._count(texts)
        self._weights = [TfidfTransformer(sublinear_tf=True).fit(part) for part in counts]
        return self._weigh(counts)

    def __call__(self, texts: list[str]) -> Any:
        return self._weigh(self._count(texts))

    def _weigh(self, counts: list[Any]) -> Any:
        parts = zip(self._weights, counts, strict=True)
        return hstack([weights.transform(part) for weights, part in parts], format="csr")

    def _count(self, texts: list[str]) -> list[Any]:
        # Spelling each distinct token once is several times faster than spelling each text.
        tokens = CountVectorizer(analyzer=_tokens, dtype=np.float32)
        tokens_by_text = tokens.fit_transform(texts)
        grams_by_token = self._grams.transform(tokens.get_feature_names_out())
        grams_by_text = tokens_by_text @ grams_by_token
        return [grams_by_text.sorted_indices(), self._words.transform(texts)]


def _sample(texts: list[str]) -> list[str]:
    """Draw texts at random, until there are enough texts or enough characters."""
    order = np.random.default_rng(0).permutation(len(texts))
    drawn = [texts[place] for place in order[:_MOST_TEXTS]]
    characters_so_far = np.cumsum([min(len(text), _LONGEST_TEXT) for text in drawn])
    last = characters_so_far.searchsorted(_MOST_CHARACTERS)
    return drawn[: last + 1]


def _tokens(text: str) -> list[str]:
    return text[:_LONGEST_TEXT].lower().split() or [_GAP]


def _words_and_pairs(text: str) -> list[str]:
    words = _WORD.findall(text[:_LONGEST_TEXT].lower()) or [""]
    terms = [*words, *map(" ".join, pairwise(words))]
    # Codes may differ in their case alone.
    if len(words) == 1 and text != text.lower():
        terms.append(text)
    return terms


def _main_directions(rows: Any, width: int) -> Array:
    """Return up to `width` directions along which the rows extend most, as columns."""
    n_directions = min(width, *rows.shape)
    with one_blas_thread():
        _, sizes, directions = randomized_svd(rows, n_directions, n_iter=3, random_state=0)
    matters = sizes > _NEGLIGIBLE * sizes[0]
    return np.ascontiguousarray(directions[matters].T)
