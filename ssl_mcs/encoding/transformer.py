"""The tokenizer and the network of a sentence model."""

from pathlib import Path

from tokenizers import CompiledTokenizer, Tokenizer, Truncation, normalizers

from ssl_mcs.encoding.bert import Bert
from ssl_mcs.encoding.declaration import Declaration
from ssl_mcs.encoding.model_files import ModelFiles
from ssl_mcs.encoding.onnx_network import OnnxNetwork
from ssl_mcs.encoding.pooling import Step

_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")  # ONNX first, as it runs faster
_MOST_TOKENS = 256  # MiniLM's own limit; the cost of attention grows with its square


class Transformer:
    """Turns a text into tokens, and texts × tokens into the last layer's states."""

    def __init__(self, files: ModelFiles, declared: Declaration) -> None:
        vocabulary = files.require(declared.folder, "tokenizer.json")
        config = files.settings(declared.folder, "config.json")
        self.weights = files.require(declared.folder, *_WEIGHTS)
        self._prompt = declared.prompt
        self._tokenizer = _load_tokenizer(
            vocabulary, declared, config.get("max_position_embeddings")
        )
        self.network: Step
        if self.weights.suffix == ".safetensors":
            self.network = Bert(self.weights, config)
        else:
            self.network = OnnxNetwork(self.weights)

    def tokenize(self, text: str) -> list[int]:
        """Return the numbers of the tokens that the model reads for a text."""
        return self._tokenizer.encode(self._prompt + text).ids


def _load_tokenizer(
    path: Path, declared: Declaration, n_positions: int | None
) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(path)
    limits = (_MOST_TOKENS, declared.most_tokens, n_positions)
    # Some architectures give -1 for no limit.
    most_tokens = min(limit for limit in limits if limit is not None and limit > 0)
    tokenizer.truncation = Truncation(max_length=most_tokens, direction=declared.truncation_side)
    tokenizer.padding = None
    if declared.lowercases:
        own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])
    return tokenizer.compile()
