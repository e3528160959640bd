"""A transformer's forward pass from an ONNX file."""

from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from ssl_mcs.arrays import Array


class OnnxNetwork:
    """An exported transformer, on the CPU and on texts of equal length."""

    def __init__(self, weights: Path) -> None:
        options = SessionOptions()
        # Idle threads would otherwise keep the cores busy between batches.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._input_names = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, ids: Array) -> Array:
        """Return the last layer's states, as texts × tokens × features."""
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {name: offered[name] for name in self._input_names if name in offered}
        states: Array = self._session.run(None, inputs)[0]
        if states.ndim != 3:
            raise ValueError("the first output of its ONNX file is not a vector for each token")
        return states
