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

_MOST_TEXTS, _MOST_CHARACTERS = 20_000, 2_000_000
_MOST_TERMS, _LONGEST_TEXT, _TEXTS_PER_BLOCK = 50_000, 10_000, 2000
_MODEL_WEIGHT = 2.5  # beside the terms, which the model knows most of
_WORD = re.compile(r"\w+|[^\w\s]")


class TextVectors:
    """The main directions of the terms of some distinct texts, and of a model's embeddings."""

    def __init__(self, texts: list[str], width: int, model: str | None) -> None:
        sample = [texts[p] for p in np.random.default_rng(0).permutation(len(texts))[:_MOST_TEXTS]]
        lengths = np.cumsum([min(len(text), _LONGEST_TEXT) for text in sample])
        sample = sample[: lengths.searchsorted(_MOST_CHARACTERS) + 1]
        self._terms, self._model = _Terms(), model
        self._basis = _main_directions(self._terms.learn(sample), width)
        self.width = self._basis.shape[1]
        if model:
            self._model_basis = _main_directions(load_model(model)(sample), width)
            self.width += self._model_basis.shape[1]

    def __call__(self, texts: list[str]) -> Floats:
        """Return a vector of length one for each text, or of zeros if no part of it is known."""
        vectors = np.empty((len(texts), self.width))
        for part in blocks(len(texts), _TEXTS_PER_BLOCK):
            parts = [normalize(self._terms(texts[part]) @ self._basis)]
            if self._model:
                embeddings = load_model(self._model)(texts[part]).astype(float)
                parts.append(_MODEL_WEIGHT * normalize(embeddings @ self._model_basis))
            vectors[part] = normalize(np.hstack(parts, dtype=float))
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
        grams = tokens.fit_transform(texts) @ self._grams.transform(tokens.get_feature_names_out())
        return [grams.sorted_indices(), self._words.transform(texts)]


def _tokens(text: str) -> list[str]:
    """Split a text at its spaces. A gap has a token of its own, which no tidied cell holds."""
    return text[:_LONGEST_TEXT].lower().split() or ["\u200b"]


def _words_and_pairs(text: str) -> list[str]:
    words = _WORD.findall(text[:_LONGEST_TEXT].lower()) or [""]
    # Codes may differ in their case alone.
    exact = [text] if len(words) == 1 and text != text.lower() else []
    return [*words, *map(" ".join, pairwise(words)), *exact]


def _main_directions(rows: Any, width: int) -> Array:
    with one_blas_thread():
        _, sizes, directions = randomized_svd(
            rows, min(width, *rows.shape), n_iter=3, random_state=0
        )
    return np.ascontiguousarray(directions[sizes > 1e-4 * sizes[0]].T)
