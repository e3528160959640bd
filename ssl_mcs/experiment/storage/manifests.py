"""What a manifest holds, and how those of earlier formats are read."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ssl_mcs.errors import InputError
from ssl_mcs.experiment.config.variants import sweeps_of

MANIFEST = "manifest.json"  # written last, so it marks a finished experiment
FORMAT = 3  # any change to the manifest or the tables needs a new number, and a migration


class _Config(BaseModel):
    name: str
    description: str
    paper: str | dict[str, Any] | None
    reading: str | None
    dataset: list[dict[str, Any]]
    split: dict[str, Any]
    repeats: int
    seed: int
    ensembles: dict[str, Any]
    methods: dict[str, Any]
    rules: list[str] | None


class _Dataset(BaseModel):
    sha256: str
    rows: int
    features: int
    classes: int
    blank: int
    train: int
    test: int
    fixed_test: bool
    folds: int
    counts: list[int]
    noise: float


class _Sweep(BaseModel):
    entry: str
    values: dict[str, Any]


class _Published(BaseModel):
    name: str
    facts: dict[str, Any]
    cells: dict[str, list[Any]]


class _FailedCell(BaseModel):
    dataset: str
    method: str


class _Manifest(BaseModel):
    """All that a reader may count on."""

    config: _Config
    seed: int
    datasets: dict[str, _Dataset]
    versions: dict[str, str]
    settings: dict[str, str]
    supervised: list[str]
    control: str | None
    sweeps: dict[str, _Sweep]
    published: _Published | None
    incomplete: list[_FailedCell]


def read_manifest(folder: Path) -> tuple[dict[str, Any], int]:
    """Return a folder's manifest in the current format, and the number of its own."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest.pop("format")
        if version == 1:
            _add_format_2(manifest)
        if version in (1, 2):
            _add_format_3(manifest)
        if version in (1, 2, FORMAT):
            _Manifest.model_validate(manifest, strict=True)
            return manifest, version
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(folder, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except KeyError as error:
        raise damaged(folder, f"it lacks {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise damaged(folder, str(error)) from None
    raise InputError(f"{folder} has results of format {version}. Upgrade ssl-mcs to read them.")


def damaged(folder: Path, cause: str) -> InputError:
    """Return the error for a manifest that cannot be used."""
    return InputError(f"{folder / MANIFEST} is damaged ({cause}). Run the experiment again.")


def _add_format_2(manifest: dict[str, Any]) -> None:
    config = {"control": None, "reading": None} | manifest["config"]
    manifest |= {"config": config, "control": None, "settings": {}}
    for entry, facts in zip(config["dataset"], manifest["datasets"].values(), strict=True):
        own = entry["split"] or {}
        split = config["split"] | {key: value for key, value in own.items() if value is not None}
        amounts = split["labelled"] or []
        facts.setdefault("fixed_test", split["column"] is not None)
        facts["folds"] = 1
        facts["counts"] = [amount for amount in amounts if isinstance(amount, int)]


def _add_format_3(manifest: dict[str, Any]) -> None:
    manifest |= {"sweeps": sweeps_of(manifest["config"]["methods"]), "published": None}
    for facts in manifest["datasets"].values():
        facts["blank"] = 0  # unless the summary shows otherwise
        facts["noise"] = 0.0
