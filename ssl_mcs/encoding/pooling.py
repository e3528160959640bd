"""The steps from the states of a text's tokens to its embedding, as in sentence-transformers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from ssl_mcs.arrays import Array

Step = Callable[[Array], Array]

_SHORTEST = 1e-12  # PyTorch's floor for a length that it divides by


def _weighted_mean(states: Array) -> Array:
    positions = np.arange(1, states.shape[1] + 1, dtype=np.float32)
    mean: Array = np.average(states, axis=1, weights=positions)
    return mean


# Each takes texts × tokens × features, without padding.
POOLINGS: dict[str, Step] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "mean": lambda states: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=1) / states.shape[1] ** 0.5,
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states: states[:, -1],
}

# By the names of their classes in torch.nn.
ACTIVATIONS: dict[str, Step] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "GELU": lambda values: values * ndtr(values),
    "Sigmoid": expit,
    "SiLU": lambda values: values * expit(values),
}


def pool(states: Array, modes: tuple[str, ...]) -> Array:
    """Pool each text's tokens in each of these ways, and join the results."""
    return np.hstack([POOLINGS[mode](states) for mode in modes])


def to_unit_length(vectors: Array) -> Array:
    """Scale each row to length one. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Array = vectors / np.maximum(lengths, _SHORTEST)
    return scaled


@dataclass(frozen=True)
class Dense:
    """A linear layer and its activation."""

    weight: Array  # outputs × inputs
    bias: Array
    activation: str

    def __call__(self, vectors: Array) -> Array:
        n_inputs = self.weight.shape[1]
        if vectors.shape[1] != n_inputs:
            raise ValueError(f"a Dense module takes {n_inputs} values and gets {vectors.shape[1]}")
        return ACTIVATIONS[self.activation](vectors @ self.weight.T + self.bias)
