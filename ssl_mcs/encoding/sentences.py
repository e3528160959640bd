"""Sentence embeddings from a model on the Hugging Face Hub or in a folder."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ssl_mcs.arrays import Array, blocks
from ssl_mcs.errors import InputError, shorten

_RUNTIME = ("huggingface_hub", "onnxruntime", "safetensors", "tokenizers")
_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")
_MOST_TOKENS, _TOKENS_PER_BATCH, _MOST_REMEMBERED = 256, 512, 25_000


class SentenceModel:
    """A transformer whose tokens are pooled as in sentence-transformers, on the CPU."""

    def __init__(self, name: str) -> None:
        if not all(map(find_spec, _RUNTIME)):
            raise InputError(
                "A text model needs the extra 'text'. In a clone: pip install '.[text]'"
            )
        from tokenizers import Tokenizer, Truncation

        self._name = name
        vocabulary = self._file("tokenizer.json")
        weights = vocabulary and next(filter(None, map(self._file, _WEIGHTS)), None)
        if not (vocabulary and weights):
            raise InputError(
                f"cannot find the text model {shorten(name)}. Name a folder, or a model on the "
                "Hugging Face Hub such as sentence-transformers/all-MiniLM-L6-v2, that has "
                f"tokenizer.json and one of {', '.join(_WEIGHTS)}. The Hub needs a connection once."
            )
        try:
            tokenizer = Tokenizer.from_file(vocabulary)
            longest = self._settings("sentence_bert_config.json").get("max_seq_length")
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=min(longest or _MOST_TOKENS, _MOST_TOKENS))
            self._tokenizer = tokenizer.compile()
            self._network = self._load_network(weights)
        except Exception as error:  # these libraries raise plain exceptions
            raise InputError(f"cannot load the text model {shorten(name)}: {error}") from None
        with weights.open("rb") as stream:
            self.digest = hashlib.file_digest(stream, "sha256").hexdigest()
        self._uses_first = self._settings("1_Pooling/config.json").get("pooling_mode_cls_token")
        self._remembered: dict[str, Array] = {}

    def __call__(self, texts: list[str]) -> Array:
        """Return a vector of length one for each text."""
        new = [text for text in texts if text not in self._remembered]
        tokens = [self._tokenizer.encode(text).ids for text in new]
        lengths = np.array(list(map(len, tokens)))
        vectors: dict[str, Array] = {}
        # Texts of one length need no padding, which would take most of the time.
        for length in np.unique(lengths):
            places = np.flatnonzero(lengths == length)
            for part in blocks(len(places), _TOKENS_PER_BATCH // length):
                states = self._network(np.array([tokens[p] for p in places[part]], np.int64))
                pooled = states[:, 0] if self._uses_first else states.mean(axis=1)
                pooled = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
                vectors |= dict(zip((new[p] for p in places[part]), pooled, strict=True))
        # Each repeat of an experiment meets the same texts again.
        if len(self._remembered) < _MOST_REMEMBERED:
            self._remembered |= vectors
        return np.stack([vectors[t] if t in vectors else self._remembered[t] for t in texts])

    def _load_network(self, weights: Path) -> Callable[[Array], Array]:
        """Return the function from texts × tokens to the last layer's states."""
        if weights.suffix == ".safetensors":
            from ssl_mcs.encoding.bert import Bert

            return Bert(weights, self._settings("config.json"))
        from onnxruntime import InferenceSession, SessionOptions

        options = SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        names = [entry.name for entry in session.get_inputs()]

        def network(ids: Array) -> Array:
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states: Array = session.run(None, {name: inputs[name] for name in names})[0]
            return states

        return network

    def _settings(self, file: str) -> dict[str, int]:
        path = self._file(file)
        return json.loads(path.read_bytes()) if path else {}

    def _file(self, file: str) -> Path | None:
        """Return the path of one of the model's files, or None if it cannot be had."""
        from huggingface_hub import hf_hub_download

        if (folder := Path(self._name).expanduser()).is_dir():
            return folder / file if (folder / file).is_file() else None
        try:
            return Path(hf_hub_download(self._name, file))
        except (OSError, ValueError):
            return None


load_model = cache(SentenceModel)
