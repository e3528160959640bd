"""The shape of a config, checked without loading any numerical code."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from ssl_mcs import limits
from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.experiment.config.yaml_reader import Keys, read_yaml
from ssl_mcs.experiment.objects import Frozen, freeze
from ssl_mcs.files import CONFIGS, REPORT, bundled_configs
from ssl_mcs.schema import Section
from ssl_mcs.tables.options import Scaling, Source

_FOLDER_NAME = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"  # neither hidden, nor a path on any system
_MOST_NAME_BYTES = 200  # file systems commonly allow 255
_LONGEST_LABEL = 200  # bounds a name that goes into every table
_LONGEST_STUDY_SUFFIX = 40  # keeps a default folder's name short


def _amount(value: Any) -> int | float:
    if type(value) is int and value > 0:
        return value
    if type(value) is float and 0 < value <= 1:
        return value
    raise ValueError(f"must be a share up to 1.0, or a count of rows, not {shorten(value)}")


def _folder_name(name: str) -> str:
    if not re.fullmatch(_FOLDER_NAME, name) or len(name.encode()) > _MOST_NAME_BYTES:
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


def _as_settings(entry: Any) -> Any:
    if isinstance(entry, Frozen):
        return {"method": entry}
    return {} if entry is None else entry


def _as_methods(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_settings(entry) for name, entry in value.items()}
    entries = _as_list(value)
    if not all(isinstance(entry, str) for entry in entries):
        return value
    names = [entry.name if isinstance(entry, Frozen) else entry for entry in entries]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{twice[0]!r} is given twice. Use a mapping, with a name for each.")
    return {
        name: _as_settings(entry) if isinstance(entry, Frozen) else {}
        for name, entry in zip(names, entries, strict=True)
    }


Amount = Annotated[int | float, PlainValidator(_amount)]
Label = Annotated[str, Field(min_length=1, max_length=_LONGEST_LABEL)]
Some = (BeforeValidator(_as_list), Field(min_length=1))
"""A list of at least one item, for which a lone item may stand."""
TEST_KEYS = {"test", "column", "folds"}
"""The ways to say which rows are tested on."""


class SplitSettings(Section):
    """Which rows are tested on, and how many of the others keep their labels."""

    test: Amount | None = None
    column: str | None = None
    folds: Annotated[int, Field(ge=2, le=limits.TASKS, strict=True)] | None = None
    labelled: Annotated[list[Amount], *Some] | None = None
    fixed: Annotated[bool, Field(strict=True)] | None = None
    noise: Annotated[float, Field(ge=0, lt=1, strict=True)] | None = None

    def overridden(self, own: SplitSettings | None) -> SplitSettings:
        """Return these settings, with those that a data set gives in their place."""
        changes = own.model_dump(exclude_none=True) if own else {}
        if changes.keys() & TEST_KEYS:
            changes = dict.fromkeys(TEST_KEYS) | changes
        return self.model_copy(update=changes)


class DatasetEntry(Source):
    """One or more data sets, with a split of their own if it differs from the config's."""

    files: str | None = None
    partitions: str | None = None
    openml: Annotated[int, Field(ge=1, strict=True)] | None = None
    split: SplitSettings | None = None

    @model_validator(mode="after")
    def _refuse_two_sources(self) -> Self:
        sources = self.model_dump(
            include={"file", "files", "partitions", "openml"}, exclude_none=True
        )
        if len(sources) > 1:
            raise ValueError("give only one of file, files, partitions and openml.")
        if self.name and sources.keys() & {"files", "partitions"}:
            raise ValueError("these data sets are named after their files, and take no name.")
        return self


class ClaimFacts(Section):
    """A claim that some cells `gain`, or that one method is `better` `than` another."""

    text: str
    gain: dict[str, Annotated[list[str], *Some]] | None = None
    better: str | None = None
    than: str | None = None

    @model_validator(mode="after")
    def _require_one_kind(self) -> Self:
        kinds = self.model_dump(exclude={"text"}, exclude_none=True)
        if set(kinds) not in ({"gain"}, {"better", "than"}):
            raise ValueError("a claim has either gain, or both better and than.")
        return self


class FigureFacts(Section):
    """One of a paper's figures, and which of our cells it shows."""

    title: str
    cells: dict[str, Annotated[list[str], *Some]]


class PaperFacts(Section):
    """A paper's file of figures, and what else a report may say. docs/any-paper.md has the keys."""

    file: str
    title: str = ""
    citation: str = ""
    terms: str = ""
    repeats: Annotated[int, Field(ge=1, strict=True)] | None = None
    split_once: list[str] = []
    claims: list[ClaimFacts] = []
    names: dict[str, str] = {}
    tables: dict[str, str] = {}
    # A figure's number becomes part of a file's name.
    figures: dict[Annotated[str, Field(pattern=r"^\w+([.-]\w+)*$")], FigureFacts] = {}
    readings: dict[str, str] = {}
    datasets: dict[str, dict[str, int]] = {}
    datasets_note: str = ""
    ensembles: dict[str, dict[str, str]] = {}


def _paper(value: Any) -> str | PaperFacts:
    return value if isinstance(value, str) else PaperFacts.model_validate(value)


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
    paper: Annotated[str | PaperFacts, BeforeValidator(_paper)] | None = None
    reading: Label | None = None
    dataset: Annotated[list[Annotated[DatasetEntry, BeforeValidator(_named)]], *Some]
    split: SplitSettings = SplitSettings()
    standardise: Scaling | None = None
    repeats: Annotated[int, Field(ge=1, strict=True)] = 10
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    ensembles: dict[Label, Annotated[EnsembleEntry, BeforeValidator(_as_members)]] = {}
    methods: Annotated[
        dict[Label, dict[str, Any]], BeforeValidator(_as_methods), Field(min_length=1)
    ]
    rules: Annotated[list[str], *Some] | None = None
    all_labels: Annotated[bool, Field(strict=True)] = True
    control: Label | None = None

    @property
    def entries(self) -> list[DatasetEntry]:
        """Its data sets, each with the config's scaling unless it has its own."""
        scaling = {"standardise": self.standardise}
        return [e.model_copy(update=scaling) if e.standardise is None else e for e in self.dataset]

    @property
    def splits(self) -> list[SplitSettings]:
        """Each data set's split."""
        return [self.split.overridden(entry.split) for entry in self.dataset]


class _LocatedError(InputError):
    """An error that already names its file and key."""


@dataclass(frozen=True)
class Document:
    """A config's file, for errors that point into it. A dictionary has no file and no lines."""

    path: Path | None
    lines: dict[Keys, int]

    @property
    def folder(self) -> Path:
        """Where the config's relative paths start."""
        return self.path.parent if self.path else Path()

    def error(self, keys: Keys, cause: object) -> InputError:
        """Return an error with the file, the line, the key and the cause."""
        known: Keys = ()
        for key in keys:  # a shorthand has no line for the keys that it stands for
            if (*known, key) in self.lines:
                known = (*known, key)
        shown = known or keys
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in shown)
        where = f"{self.path}:{self.lines[known]}" if self.path else "config"
        if name:
            where += f": {name.lstrip('.')}"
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


def read_config(
    source: str | PathLike[str] | Mapping[str, Any], **overrides: int | None
) -> tuple[Config, Document]:
    """Read the config in a dictionary or at a path, or the bundled one of that name."""
    content, document = _from_mapping(source) if isinstance(source, Mapping) else _from_file(source)
    given = {key: value for key, value in overrides.items() if value is not None}
    try:
        config = Config.model_validate(content | given)
    except ValidationError as error:
        raise document.error(*_first_mistake(error)) from None
    pairs = zip(config.dataset, config.splits, strict=True)
    has_folds = all(entry.partitions or split.folds for entry, split in pairs)
    if has_folds and "repeats" not in config.model_fields_set:
        config = config.model_copy(update={"repeats": 1})
    return config, document


def _first_mistake(error: ValidationError) -> tuple[Keys, str]:
    """Return the keys and the cause of pydantic's first complaint, in a config's terms."""
    first = error.errors()[0]
    keys = first["loc"]
    cause = first["msg"].removeprefix("Value error, ")
    if first["type"] == "unknown_key":
        keys = (*keys, first["ctx"]["key"])
    elif first["type"] == "missing":
        cause = "this key is required."
    elif first["type"] != "value_error":
        cause = re.sub(r"valid dictionary( or instance of \w+)?", "mapping", cause)
        cause += f", not {shorten(first['input'])}."
    return keys, cause


def _from_file(source: str | PathLike[str]) -> tuple[dict[str, Any], Document]:
    path = Path(source)
    if not path.is_file():
        name = fspath(source)
        if name not in bundled_configs():
            raise InputError(f"no such file, and {unknown('config', name, bundled_configs())}")
        path = CONFIGS / f"{name}.yaml"
    content, lines = read_yaml(path)
    document = Document(path, lines)
    if not isinstance(content, dict):
        raise document.error((), "a config is a mapping, with keys such as dataset and methods.")
    return {"name": path.stem, **content}, document


def _from_mapping(source: Mapping[str, Any]) -> tuple[dict[str, Any], Document]:
    document = Document(None, {})
    content = {}
    for key, value in source.items():
        with document.at(key):
            content[key] = freeze(value, may_hold_objects=key in ("methods", "ensembles"))
    # Studies of different data must not meet in one folder.
    suffix = re.sub(r"\W+", "-", _first_name(content.get("dataset")))
    return {"name": f"study-{suffix[:_LONGEST_STUDY_SUFFIX]}", **content}, document


def _first_name(datasets: Any) -> str:
    """Return the name of the first data set, if any. Their shape has not been checked yet."""
    entries = _as_list(datasets)
    if not entries:
        return ""
    first = _named(entries[0])
    if not isinstance(first, dict):
        return ""
    for key in ("name", "files", "openml"):
        if first.get(key):
            return str(first[key])
    return Path(str(first.get("file") or first.get("partitions"))).stem
