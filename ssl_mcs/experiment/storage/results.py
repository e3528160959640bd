"""An experiment's results as long tables: made from records, written, and read again."""

import json
import math
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from ssl_mcs.errors import InputError
from ssl_mcs.experiment.storage.folders import Notify
from ssl_mcs.experiment.tasks import digest
from ssl_mcs.tables.cells import defuse, restore

NAMES = ["dataset", "ensemble", "method", "rule"]  # the keys that are text
KEYS = [*NAMES, "labelled"]  # the columns that tell one cell from another
ERRORS = ["start", "delta_best", "delta_end", "end"]  # what sums up a curve of test errors
SPREADS = [f"{name}_sd" for name in ERRORS]  # their standard deviations over a cell's runs
SINCE_FORMAT_2 = ["transductive_error", "kappa"]  # the figures that format 1 lacks
MANIFEST = "manifest.json"  # written last, so it marks a finished experiment
RECORDS = "records"  # the folder with each task's result
FORMAT = 2  # any change to the manifest needs a new number, and a migration
_READABLE_FORMATS = (1, FORMAT)  # format 1 is migrated as it is read
_HASH_DIGITS = 12  # enough to tell apart the few things that a manifest compares


@dataclass
class Experiment:
    """Only complete cells appear. `runs` has a row for each repeat and fold of each."""

    manifest: dict[str, Any]
    summary: pd.DataFrame
    runs: pd.DataFrame
    mean_curves: pd.DataFrame
    folder: Path

    @property
    def name(self) -> str:
        return str(self.manifest["config"]["name"])

    @property
    def title(self) -> str:
        """The name of its folder, which tells a copy from the original."""
        return self.folder.resolve().name

    @property
    def paper(self) -> str | None:
        return self.manifest["config"]["paper"]  # type: ignore[no-any-return]

    def files(self) -> dict[str, bytes | str]:
        """Return the content of its files, with the manifest last."""
        tables = {"summary": self.summary, "runs": self.runs, "mean_curves": self.mean_curves}
        manifest = json.dumps({"format": FORMAT, **self.manifest}, indent=1, ensure_ascii=False)
        files: dict[str, bytes | str] = {f"{n}.csv": to_csv(table) for n, table in tables.items()}
        return {**files, MANIFEST: manifest + "\n"}


def short_digest(content: Any) -> str:
    """Hash plain data for a manifest."""
    return digest(content)[:_HASH_DIGITS]


def to_csv(table: pd.DataFrame, decimals: int = 4, *, header: bool = True) -> str:
    """Write a table so that it is the same on every run, and its names stay text."""
    table = table.copy()
    for name, column in table.items():
        if column.dtype.kind == "f":
            table[name] = column.round(decimals) + 0.0  # which drops the sign of zero
        elif column.dtype.kind not in "iub":
            defused = {text: defuse(str(text)) for text in column.dropna().unique()}
            table[name] = column.map(defused)
    return str(table.to_csv(header=header, index=False, lineterminator="\n"))


def read_csv(path: Path, needed: list[str]) -> pd.DataFrame:
    """Read a table that `to_csv` wrote, and that has the keys and these numbers."""
    kinds = dict.fromkeys(NAMES, str) | {"labelled": int} | dict.fromkeys(needed, float)
    try:
        table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
        table[NAMES] = table[NAMES].map(restore)
        table[list(kinds)]  # which raises if a column is missing
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Run it again.") from None
    return table


def read_experiments(root: Path, notify: Notify) -> list[Experiment]:
    """Read every finished experiment in a folder and in those directly under it."""
    experiments = []
    for folder in [root, *sorted(root.glob("[!.]*/"))]:
        if (folder / MANIFEST).exists() and (folder / "summary.csv").exists():
            experiments.append(read_experiment(folder))
        elif (folder / RECORDS).is_dir():
            notify(f"{folder} is unfinished, and is left out. Run it again to complete it.")
    return experiments


def read_experiment(folder: Path) -> Experiment:
    """Read the stored results in a folder. It takes no lock, so the folder may be read-only."""
    written = (folder / MANIFEST).stat().st_mtime_ns
    manifest, version = _read_manifest(folder)
    experiment = Experiment(
        manifest,
        read_csv(folder / "summary.csv", [*ERRORS, *SPREADS]),
        read_csv(folder / "runs.csv", ERRORS),
        read_csv(folder / "mean_curves.csv", ["error", "error_sd"]),
        folder,
    )
    if version == 1:
        _migrate_format_1(experiment)
    # A run may have replaced the files meanwhile.
    if (folder / MANIFEST).stat().st_mtime_ns != written:
        return read_experiment(folder)
    return experiment


def _read_manifest(folder: Path) -> tuple[dict[str, Any], int]:
    """Return a folder's manifest, and the number of its format."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest.pop("format")
        if version in _READABLE_FORMATS:
            # Each of these raises if a key is missing.
            itemgetter("seed", "datasets", "versions", "supervised", "incomplete")(manifest)
            itemgetter("name", "description", "paper", "repeats")(manifest["config"])
            return manifest, version
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged. Run the experiment again.") from None
    raise InputError(f"{folder} has results of format {version}. Upgrade ssl-mcs to read them.")


def _migrate_format_1(experiment: Experiment) -> None:
    """Fill in what format 1 lacks, in memory. Its files stay as they are."""
    manifest = experiment.manifest
    config = {"control": None, "reading": None} | manifest["config"]
    manifest |= {"config": config, "control": None, "settings": {}}
    for entry, facts in zip(config["dataset"], manifest["datasets"].values(), strict=True):
        own = entry["split"] or {}
        split = config["split"] | {key: value for key, value in own.items() if value is not None}
        amounts = split["labelled"] or []
        facts.setdefault("fixed_test", split["column"] is not None)
        facts["folds"] = 1
        facts["counts"] = [amount for amount in amounts if isinstance(amount, int)]
    missing = [f"{name}{suffix}" for suffix in ("", "_sd") for name in SINCE_FORMAT_2]
    experiment.summary = experiment.summary.assign(**dict.fromkeys(missing, math.nan), folds=1)
    experiment.runs = experiment.runs.assign(**dict.fromkeys(SINCE_FORMAT_2, math.nan), fold=0)
