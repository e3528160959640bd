"""What a model's files, in the format of sentence-transformers, say about its embedding.

Whatever they declare is either read into a `Declaration` or refused, so that a model never gives
other vectors than its makers' in silence.
"""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from ssl_mcs.encoding.model_files import ModelFiles, read_json
from ssl_mcs.encoding.pooling import ACTIVATIONS, POOLINGS, Dense, Step, to_unit_length
from ssl_mcs.errors import listing, shorten

# Before version 5.4 each mode had a switch, and the modes were joined in this order.
_POOLING_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# Early versions named the Transformer's settings after its architecture.
_TRANSFORMER_FILES = [
    f"sentence_{architecture}_config.json"
    for architecture in (
        "bert",
        "roberta",
        "distilbert",
        "camembert",
        "albert",
        "xlm-roberta",
        "xlnet",
    )
]
# The values with which a Transformer module gives the last layer's states of a plain text.
_PLAIN_TRANSFORMER = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}
# The values with which a module after the pooling works on the pooled vector.
_ON_THE_EMBEDDING = {
    "module_input_name": "sentence_embedding",
    "module_output_name": "sentence_embedding",
}


class UnsupportedError(ValueError):
    """A model declares something that is not implemented here."""


@dataclass(frozen=True)
class Declaration:
    """How a model embeds a text. The defaults are those of a plain mean-pooled model."""

    folder: str = ""  # of the transformer and its tokenizer, within the model
    prompt: str = ""
    lowercases: bool = False
    most_tokens: int | None = None
    truncation_side: Literal["left", "right"] = "right"
    pooling: tuple[str, ...] = ("mean",)
    steps: tuple[Step, ...] = ()
    most_features: int | None = None

    def digest(self, weights: Path) -> str:
        """Identify the model with these weights. A plain one is known by its weights alone."""
        with weights.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256")
        if self._facts() != Declaration()._facts():
            digest.update(json.dumps(self._facts()).encode())
        return digest.hexdigest()

    def _facts(self) -> list[object]:
        reading = [self.prompt, self.lowercases, self.truncation_side]
        steps = [_identify(step) for step in self.steps]
        return [reading, self.pooling, steps, self.most_features]


class _Module(NamedTuple):
    kind: str
    folder: str


def read_declaration(files: ModelFiles) -> Declaration:
    """Read a model's modules.json, and the settings of the modules that it lists."""
    index = files.find("", "modules.json")
    if index is None:
        return Declaration(
            most_tokens=files.settings("", "sentence_bert_config.json").get("max_seq_length"),
            pooling=_pooling_modes(files.settings("1_Pooling", "config.json")),
        )
    transformer, pooler, *later = _read_modules(index)

    overall = files.settings("", "config_sentence_transformers.json")
    if overall.get("model_type", "SentenceTransformer") != "SentenceTransformer":
        raise UnsupportedError(f"the model type {shorten(overall['model_type'])}")
    prompt = _default_prompt(overall)

    reading = files.settings(transformer.folder, *_TRANSFORMER_FILES)
    understood = ("max_seq_length", "do_lower_case", "unpad_inputs")
    _refuse_others(transformer.kind, reading, understood, _PLAIN_TRANSFORMER)
    tokenizing = files.settings(transformer.folder, "tokenizer_config.json")

    pooling = read_json(files.require(pooler.folder, "config.json"), dict)
    if prompt and not pooling.get("include_prompt", True):
        raise UnsupportedError("a default prompt that the pooling leaves out (include_prompt)")

    return Declaration(
        folder=transformer.folder,
        prompt=prompt,
        lowercases=bool(reading.get("do_lower_case")),
        most_tokens=reading.get("max_seq_length") or tokenizing.get("model_max_length"),
        truncation_side=tokenizing.get("truncation_side", "right"),
        pooling=_pooling_modes(pooling),
        steps=_read_steps(files, later),
        most_features=overall.get("truncate_dim"),
    )


def _read_modules(index: Path) -> list[_Module]:
    """Return the modules in the order in which they run, and refuse any that cannot run."""
    modules = [_read_module(entry) for entry in read_json(index, list)]
    kinds = [module.kind for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or {"Transformer", "Pooling"} & set(kinds[2:]):
        raise UnsupportedError(f"modules in the order {listing(kinds)}")
    return modules


def _read_module(entry: Any) -> _Module:
    match entry:
        case {"type": str(class_path), "path": str(folder)}:
            kind = _class_name(class_path, "sentence_transformers")
        case _:
            raise ValueError(f"modules.json gives no type and path in {shorten(entry)}")
    if kind not in ("Transformer", "Pooling", "Dense", "Normalize", "Dropout"):
        raise UnsupportedError(f"the module {class_path}")
    path = PureWindowsPath(folder)  # which knows the separators of every system
    if path.anchor or ".." in path.parts:
        raise UnsupportedError(f"a module outside the model, at {shorten(folder)}")
    return _Module(kind, folder)


def _class_name(class_path: str, package: str) -> str:
    """Shorten the path of a class to its name if it is this package's, where classes have moved."""
    if not class_path.startswith(f"{package}."):
        return class_path
    return class_path.rpartition(".")[2]


def _default_prompt(settings: dict[str, Any]) -> str:
    name = settings.get("default_prompt_name")
    if name is None:
        return ""
    prompts = settings.get("prompts", {})
    if name not in prompts:
        raise ValueError(f"its default prompt {shorten(name)} is not among its prompts")
    return prompts[name] or ""


def _pooling_modes(settings: dict[str, Any]) -> tuple[str, ...]:
    sizes = ("embedding_dimension", "word_embedding_dimension")
    understood = ("pooling_mode", "include_prompt", *sizes, *_POOLING_SWITCHES)
    _refuse_others("Pooling", settings, understood, {})
    switched_on = [mode for switch, mode in _POOLING_SWITCHES.items() if settings.get(switch)]
    modes = settings.get("pooling_mode") or switched_on or ["mean"]
    if isinstance(modes, str):
        modes = [modes]
    for mode in modes:
        if mode not in POOLINGS:
            raise UnsupportedError(f"the pooling mode {shorten(mode)}")
    return tuple(modes)


def _read_steps(files: ModelFiles, modules: list[_Module]) -> tuple[Step, ...]:
    """Return the steps of the modules that follow the pooling."""
    # Dropout acts in training alone, and every embedding is normalised in the end.
    modules = [module for module in modules if module.kind != "Dropout"]
    while modules and modules[-1].kind == "Normalize":
        modules.pop()
    steps: list[Step] = []
    for kind, folder in modules:
        if kind == "Dense":
            steps.append(_read_dense(files, folder))
        else:
            _refuse_others(kind, files.settings(folder, "config.json"), (), _ON_THE_EMBEDDING)
            steps.append(to_unit_length)
    return tuple(steps)


def _read_dense(files: ModelFiles, folder: str) -> Dense:
    settings = read_json(files.require(folder, "config.json"), dict)
    understood = ("in_features", "out_features", "bias", "activation_function")
    _refuse_others("Dense", settings, understood, _ON_THE_EMBEDDING)
    class_path = settings.get("activation_function", "torch.nn.Tanh")
    activation = _class_name(class_path, "torch.nn")
    if activation not in ACTIVATIONS:
        raise UnsupportedError(f"the activation {class_path}")
    path = files.find(folder, "model.safetensors")
    if path is None:
        raise UnsupportedError(f"a Dense module without {folder}/model.safetensors")
    tensors = load_file(path)
    weight = tensors["linear.weight"].astype(np.float32)
    bias = tensors["linear.bias"] if settings.get("bias", True) else np.zeros(len(weight))
    return Dense(weight, bias.astype(np.float32), activation)


def _refuse_others(
    kind: str, settings: dict[str, Any], understood: Collection[str], plain: dict[str, Any]
) -> None:
    """Refuse a module's setting that is in use, unless it is understood or has its plain value."""
    for key, value in settings.items():
        if value and key not in understood and value != plain.get(key):
            raise UnsupportedError(f"the {kind} setting {key}: {shorten(value)}")


def _identify(step: Step) -> object:
    if isinstance(step, Dense):
        values = np.column_stack([step.weight, step.bias]).astype("<f4")
        return [step.activation, values.shape, hashlib.sha256(values.tobytes()).hexdigest()]
    return "Normalize"
