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

_SUPPORTED = "bert", "gelu", "absolute"


class Bert:
    """The encoder of Devlin et al. (2019), on texts of equal length."""

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        positions = config.get("position_embedding_type", "absolute")
        if (config.get("model_type"), config.get("hidden_act"), positions) != _SUPPORTED:
            raise ValueError("it has no ONNX file, and is not a plain BERT. Export it to ONNX.")
        self._config = config
        self._weights = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): (
                values.astype(np.float32)
            )
            for name, values in load_file(weights).items()
        }

    def __call__(self, ids: Array) -> Array:
        """Return the last layer's states, as texts × tokens × features."""
        words, positions, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        states = self._normalize("embeddings", words[ids] + positions[: ids.shape[1]] + types[0])
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states)
            states = self._add(f"{layer}.attention.output", attended, states)
            inner = self._dense(f"{layer}.intermediate.dense", states)
            states = self._add(f"{layer}.output", inner * ndtr(inner), states)
        return states

    def _attend(self, name: str, states: Array) -> Array:
        by_head = *states.shape[:2], self._config["num_attention_heads"], -1
        query, key, value = (
            self._dense(f"{name}.{part}", states).reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attention = softmax(query @ key.mT * query.shape[-1] ** -0.5, axis=-1)
        attended: Array = (attention @ value).swapaxes(1, 2).reshape(states.shape)
        return attended

    def _add(self, name: str, inputs: Array, residual: Array) -> Array:
        return self._normalize(name, self._dense(f"{name}.dense", inputs) + residual)

    def _dense(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs.reshape(-1, inputs.shape[-1]) @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:2], -1)

    def _normalize(self, name: str, states: Array) -> Array:
        states -= states.mean(axis=-1, keepdims=True)
        states /= np.sqrt(
            np.square(states).mean(-1, keepdims=True) + self._config["layer_norm_eps"]
        )
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states
