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
from ssl_mcs.tables.cells import defuse, restore

KEYS = ["dataset", "ensemble", "method", "rule", "labelled"]
NAMES = KEYS[:-1]
ERRORS = ["start", "delta_best", "delta_end", "end"]
SPREADS = [f"{name}_sd" for name in ERRORS]
SINCE_FORMAT_2 = ["transductive_error", "kappa"]
MANIFEST = "manifest.json"
RECORDS = "records"
FORMAT = 2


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


def to_csv(table: pd.DataFrame, decimals: int = 4, *, header: bool = True) -> str:
    """Write a table so that it is the same on every run, and its names stay text."""
    table = table.copy()
    for name, column in table.items():
        if column.dtype.kind == "f":
            table[name] = column.round(decimals) + 0.0  # which drops the sign of zero
        elif column.dtype.kind not in "iub":
            table[name] = column.map({text: defuse(str(text)) for text in column.dropna().unique()})
    return str(table.to_csv(header=header, index=False, lineterminator="\n"))


def read_csv(path: Path, needed: list[str]) -> pd.DataFrame:
    """Read a table that `to_csv` wrote, and that has the keys and these numbers."""
    kinds = dict.fromkeys(NAMES, str) | {"labelled": int} | dict.fromkeys(needed, float)
    try:
        table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
        table[NAMES] = table[NAMES].map(restore)
        table[list(kinds)]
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
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest.pop("format")
        if version in (1, FORMAT):
            itemgetter("seed", "datasets", "versions", "supervised", "incomplete")(manifest)
            itemgetter("name", "description", "paper", "repeats")(manifest["config"])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged. Run the experiment again.") from None
    if version not in (1, FORMAT):
        raise InputError(f"{folder} has results of format {version}. Upgrade ssl-mcs to read them.")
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
    is_current = (folder / MANIFEST).stat().st_mtime_ns == written
    return experiment if is_current else read_experiment(folder)


def _migrate_format_1(experiment: Experiment) -> None:
    """Fill in what format 1 lacks, in memory. Its files stay as they are."""
    manifest = experiment.manifest
    config = manifest["config"] = {"control": None, "reading": None} | manifest["config"]
    manifest |= {"control": None, "settings": {}}
    for entry, facts in zip(config["dataset"], manifest["datasets"].values(), strict=True):
        split = config["split"] | {k: v for k, v in (entry["split"] or {}).items() if v is not None}
        facts.setdefault("fixed_test", split["column"] is not None)
        facts |= {"folds": 1, "counts": [n for n in split["labelled"] or [] if isinstance(n, int)]}
    missing = [f"{name}{suffix}" for suffix in ("", "_sd") for name in SINCE_FORMAT_2]
    experiment.summary = experiment.summary.assign(**dict.fromkeys(missing, math.nan), folds=1)
    experiment.runs = experiment.runs.assign(**dict.fromkeys(SINCE_FORMAT_2, math.nan), fold=0)
