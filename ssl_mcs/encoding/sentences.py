"""Sentence embeddings from a model on the Hugging Face Hub or in a folder."""

from collections import ChainMap
from functools import cache
from importlib.util import find_spec

import numpy as np

from ssl_mcs.arrays import Array, blocks
from ssl_mcs.encoding.pooling import pool, to_unit_length
from ssl_mcs.errors import InputError, shorten

_RUNTIME = ("huggingface_hub", "onnxruntime", "safetensors", "tokenizers")  # the extra 'text'
_TOKENS_PER_BATCH = 512  # bounds the memory of the layers' states
_MOST_REMEMBERED = 25_000  # about 40 MB of MiniLM's vectors


class SentenceModel:
    """A transformer whose tokens are pooled as its files declare, on the CPU."""

    def __init__(self, name: str) -> None:
        if not all(map(find_spec, _RUNTIME)):
            raise InputError(
                "A text model needs the extra 'text'. In a clone: pip install '.[text]'"
            )
        from ssl_mcs.encoding.declaration import UnsupportedError, read_declaration
        from ssl_mcs.encoding.model_files import ModelFiles
        from ssl_mcs.encoding.transformer import Transformer

        try:
            files = ModelFiles(name)
            self._declared = read_declaration(files)
            self._transformer = Transformer(files, self._declared)
            # Parts that do not fit together fail here, and not in the middle of a table.
            trial = self._embed_batch([self._transformer.tokenize("a text")])
        except InputError:
            raise
        except UnsupportedError as error:
            message = f"the text model {shorten(name)} declares what is not supported: {error}"
            raise InputError(message) from None
        except Exception as error:  # these libraries raise plain exceptions
            raise InputError(f"cannot load the text model {shorten(name)}: {error}") from None
        self.digest = self._declared.digest(self._transformer.weights)
        self._zeros = np.zeros_like(trial[0])
        self._remembered: dict[str, Array] = {}

    def __call__(self, texts: list[str]) -> Array:
        """Return a vector of length one for each text, or of zeros if it has no tokens."""
        new = [text for text in texts if text not in self._remembered]
        vectors = dict(zip(new, self._embed(new), strict=True))
        # Each repeat of an experiment meets the same texts again.
        if len(self._remembered) < _MOST_REMEMBERED:
            self._remembered |= vectors
        known = ChainMap(vectors, self._remembered)
        return np.stack([known[text] for text in texts])

    def _embed(self, texts: list[str]) -> Array:
        tokens = [self._transformer.tokenize(text) for text in texts]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.tile(self._zeros, (len(texts), 1))
        # Texts of one length need no padding, which would take most of the time.
        for length in np.unique(lengths[lengths > 0]):
            places = np.flatnonzero(lengths == length)
            for part in blocks(len(places), _TOKENS_PER_BATCH // length):
                batch = places[part]
                vectors[batch] = self._embed_batch([tokens[place] for place in batch])
        return vectors

    def _embed_batch(self, tokens: list[list[int]]) -> Array:
        states = self._transformer.network(np.array(tokens, np.int64))
        vectors = pool(states, self._declared.pooling)
        for step in self._declared.steps:
            vectors = step(vectors)
        return to_unit_length(vectors[:, : self._declared.most_features])


load_model = cache(SentenceModel)
