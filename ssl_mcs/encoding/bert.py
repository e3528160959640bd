"""BERT's forward pass, for sentence models that come without an ONNX file.

Most small sentence models are BERTs, and one that a user has tuned is saved as safetensors alone.
Running it through PyTorch would take an installation of gigabytes.
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy.special import ndtr, softmax

from ssl_mcs.arrays import Array


class Bert:
    """The encoder of Devlin et al. (2019), on texts of equal length."""

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        if not _is_plain_bert(config):
            raise ValueError("it has no ONNX file, and is not a plain BERT. Export it to ONNX.")
        self._config = config
        self._weights = {
            _usual_name(name): values.astype(np.float32)
            for name, values in load_file(weights).items()
        }

    def __call__(self, ids: Array) -> Array:
        """Return the last layer's states, as texts × tokens × features."""
        words = self._weights["embeddings.word_embeddings.weight"][ids]
        positions = self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        first_segment = self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalize("embeddings", words + positions + first_segment)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states)
            states = self._add(f"{layer}.attention.output", attended, states)
            inner = self._dense(f"{layer}.intermediate.dense", states)
            activated = inner * ndtr(inner)  # GELU
            states = self._add(f"{layer}.output", activated, states)
        return states

    def _attend(self, name: str, states: Array) -> Array:
        query = self._by_head(f"{name}.query", states)
        key = self._by_head(f"{name}.key", states)
        value = self._by_head(f"{name}.value", states)
        scores = query @ key.mT * query.shape[-1] ** -0.5
        attended: Array = softmax(scores, axis=-1) @ value
        return attended.swapaxes(1, 2).reshape(states.shape)

    def _by_head(self, name: str, states: Array) -> Array:
        """Project the states, as texts × heads × tokens × features."""
        n_texts, n_tokens, _ = states.shape
        n_heads = self._config["num_attention_heads"]
        projected = self._dense(name, states)
        return projected.reshape(n_texts, n_tokens, n_heads, -1).swapaxes(1, 2)

    def _add(self, name: str, inputs: Array, residual: Array) -> Array:
        return self._normalize(name, self._dense(f"{name}.dense", inputs) + residual)

    def _dense(self, name: str, inputs: Array) -> Array:
        # One product for all tokens is faster than one for each text.
        tokens = inputs.reshape(-1, inputs.shape[-1])
        outputs: Array = tokens @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:2], -1)

    def _normalize(self, name: str, states: Array) -> Array:
        states -= states.mean(axis=-1, keepdims=True)
        variance = np.square(states).mean(axis=-1, keepdims=True)
        states /= np.sqrt(variance + self._config["layer_norm_eps"])
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


def _is_plain_bert(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def _usual_name(name: str) -> str:
    """Name a tensor as a bare BERT does, without a task's prefix or TensorFlow's terms."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
