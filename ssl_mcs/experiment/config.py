"""The shape of a config, checked without loading any numerical code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationError

from ssl_mcs import limits
from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.experiment.yaml_reader import Keys, read_yaml
from ssl_mcs.files import CONFIGS, REPORT, bundled_configs
from ssl_mcs.schema import Section
from ssl_mcs.tables.options import Source


def _amount(value: Any) -> int | float:
    if not ((type(value) is int and value > 0) or (type(value) is float and 0 < value <= 1)):
        raise ValueError(f"must be a share up to 1.0, or a count of rows, not {shorten(value)}")
    return value


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*", name) or len(name.encode()) > 200:
        raise ValueError(f"{shorten(name)} cannot name a folder: no slash, colon or leading dot")
    if name.lower() in (REPORT, f"{REPORT}.html"):
        raise ValueError(f"{name!r} is where the report goes; give the experiment another name")
    return name


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _as_members(value: Any) -> Any:
    return value if isinstance(value, dict) else {"members": _as_list(value)}


def _as_methods(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    names = _as_list(value)
    return {name: {} for name in names} if all(isinstance(n, str) for n in names) else value


Amount = Annotated[int | float, PlainValidator(_amount)]
Label = Annotated[str, Field(min_length=1, max_length=200)]
Some = (BeforeValidator(_as_list), Field(min_length=1))


class SplitSettings(Section):
    """Which rows are tested on, and how many of the others keep their labels."""

    test: Amount | None = None
    column: str | None = None
    labelled: Annotated[list[Amount], *Some] | None = None
    fixed: Annotated[bool, Field(strict=True)] | None = None

    def overridden(self, own: "SplitSettings | None") -> "SplitSettings":
        """Return these settings, with those that a data set gives in their place."""
        changes = own.model_dump(exclude_none=True) if own else {}
        if changes.keys() & {"test", "column"}:
            changes = {"test": None, "column": None} | changes
        return self.model_copy(update=changes)


class DatasetEntry(Source):
    """A data set, with a split of its own if it differs from the config's."""

    split: SplitSettings | None = None


class EnsembleEntry(Section):
    """Different members, or copies of one on bootstrap replicas."""

    members: Annotated[list[Any], Field(min_length=1, max_length=limits.MEMBERS)] | None = None
    bootstrap: Any = None
    size: Annotated[int, Field(ge=1, le=limits.MEMBERS, strict=True)] = 5
    views: list[list[Any] | None] | None = None


class Config(Section):
    """One experiment. docs/configuration.md describes every key."""

    name: Annotated[str, AfterValidator(_folder_name)]
    description: str = ""
    paper: str | None = None
    reading: Label | None = None
    dataset: Annotated[list[Annotated[DatasetEntry, BeforeValidator(_named)]], *Some]
    split: SplitSettings = SplitSettings()
    repeats: Annotated[int, Field(ge=1, strict=True)] = 10
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    ensembles: dict[Label, Annotated[EnsembleEntry, BeforeValidator(_as_members)]] = {}
    methods: Annotated[
        dict[Label, dict[str, Any]], BeforeValidator(_as_methods), Field(min_length=1)
    ]
    rules: Annotated[list[str], *Some] | None = None
    all_labels: Annotated[bool, Field(strict=True)] = True


class _LocatedError(InputError):
    """An error that already names its file and key."""


@dataclass(frozen=True)
class Document:
    """A config's file, for errors that point into it."""

    path: Path
    lines: dict[Keys, int]

    def error(self, keys: Keys, cause: object) -> InputError:
        """Return an error with the file, the line, the key and the cause."""
        known: Keys = ()
        for key in keys:  # a shorthand has no line for the keys that it stands for
            known = (*known, key) if (*known, key) in self.lines else known
        shown = known or keys
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in shown)
        where = f"{self.path}:{self.lines[known]}" + (f": {name.lstrip('.')}" if name else "")
        return _LocatedError(f"{where}: {cause}")

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Lay any input error inside to this key."""
        try:
            yield
        except _LocatedError:
            raise
        except InputError as error:
            raise self.error(keys, error) from None


def read_config(name: str, **overrides: int) -> tuple[Config, Document]:
    """Read the config at a path, or the bundled one of that name."""
    path = Path(name)
    if not path.is_file():
        if name not in bundled_configs():
            raise InputError(f"no such file, and {unknown('config', name, bundled_configs())}")
        path = CONFIGS / f"{name}.yaml"
    content, lines = read_yaml(path)
    document = Document(path, lines)
    if not isinstance(content, dict):
        raise document.error((), "a config is a mapping, with keys such as dataset and methods.")
    try:
        return Config.model_validate({"name": path.stem, **content, **overrides}), document
    except ValidationError as error:
        first = error.errors()[0]
        keys, cause = first["loc"], first["msg"].removeprefix("Value error, ")
        if first["type"] == "unknown_key":
            keys = (*keys, first["ctx"]["key"])
        elif first["type"] == "missing":
            cause = "this key is required."
        elif first["type"] != "value_error":
            cause = re.sub(r"valid dictionary( or instance of \w+)?", "mapping", cause)
            cause += f", not {shorten(first['input'])}."
        raise document.error(keys, cause) from None
