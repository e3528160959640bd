"""An experiment's results as long tables: made from records, written, and read again."""

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ssl_mcs.errors import InputError
from ssl_mcs.experiment.config.published import NAMES, SUMMARY_DECIMALS, Paper, load_paper
from ssl_mcs.experiment.storage.folders import Notify
from ssl_mcs.experiment.storage.manifests import FORMAT, MANIFEST, damaged, read_manifest
from ssl_mcs.experiment.tasks import digest
from ssl_mcs.tables.cells import defuse, restore

KEYS = [*NAMES, "labelled"]  # the columns that tell one cell from another
ERRORS = ["start", "delta_best", "delta_end", "end"]  # what sums up a curve of test errors
SPREADS = [f"{name}_sd" for name in ERRORS]  # their standard deviations over a cell's runs
SINCE_FORMAT_2 = ["transductive_error", "kappa"]  # the figures that format 1 lacks
RECORDS = "records"  # the folder with each task's result
FAILURES = "failures.log"  # which is there only if tasks of the last run failed
_RUN_DECIMALS = 12  # in the runs, from which every shown figure is rounded once
_TIE_DECIMALS = 9  # means that agree to these are equal, whatever the order of their sums
_COUNTS = ("labelled", "repeats", "folds", "repeat", "iteration")
# What a summary holds of its cells, beside their keys and errors.
_FACTS = ["repeats", "labelled_share", "all_labels_error", "agreement", "pseudo_label_error"]
_FACTS += [
    f"{name}_{stage}" for name in ("balanced_error", "macro_f1") for stage in ("start", "end")
]
_FACTS_SINCE_FORMAT_2 = ["folds", *SINCE_FORMAT_2, *(f"{name}_sd" for name in SINCE_FORMAT_2)]
_HASH_DIGITS = 12  # enough to tell apart the few things that a manifest compares


@dataclass
class Experiment:
    """Only complete cells appear. `runs` has a row for each repeat and fold of each."""

    manifest: dict[str, Any]
    summary: pd.DataFrame
    runs: pd.DataFrame
    mean_curves: pd.DataFrame
    folder: Path
    format: int = FORMAT
    """That of its files. In memory, all have the current one."""

    @property
    def name(self) -> str:
        return str(self.manifest["config"]["name"])

    @property
    def title(self) -> str:
        """The name of its folder, which tells a copy from the original."""
        return self.folder.resolve().name

    @cached_property
    def paper(self) -> Paper | None:
        """The paper that it replicates: the one that it holds, or else a bundled one."""
        if self.manifest["published"]:
            return Paper.from_stored(self.manifest["published"])
        name = self.manifest["config"]["paper"]
        return load_paper(name) if name else None

    def where(self, key: str, value: object) -> Self:
        """Return the cells that have one value of a key."""
        tables = {"summary": self.summary, "runs": self.runs, "mean_curves": self.mean_curves}
        return replace(self, **{name: rows[rows[key] == value] for name, rows in tables.items()})

    def as_stored(self) -> Self:
        """Return the very figures that will be read from its files."""
        runs = self.runs.round(_RUN_DECIMALS)
        summary = _with_all_digits(self.summary.round(SUMMARY_DECIMALS), runs)
        return replace(self, summary=summary, runs=runs)

    def files(self) -> dict[str, bytes | str]:
        """Return the content of its files, with the manifest last."""
        manifest = json.dumps({"format": FORMAT, **self.manifest}, indent=1, ensure_ascii=False)
        return {
            "summary.csv": to_csv(self.summary),
            "runs.csv": to_csv(self.runs, _RUN_DECIMALS),
            "mean_curves.csv": to_csv(self.mean_curves),
            MANIFEST: manifest + "\n",
        }


def short_digest(content: Any) -> str:
    """Hash plain data for a manifest."""
    return digest(content)[:_HASH_DIGITS]


def to_csv(table: pd.DataFrame, decimals: int = SUMMARY_DECIMALS, *, header: bool = True) -> str:
    """Write a table so that it is the same on every run, and its names stay text."""
    table = table.copy()
    for name, column in table.items():
        if column.dtype == float:
            table[name] = column.round(decimals) + 0.0  # which drops the sign of zero
        elif column.dtype.kind not in "iubf":
            defused = {text: defuse(str(text)) for text in column.dropna().unique()}
            table[name] = column.map(defused)
    return str(table.to_csv(header=header, index=False, lineterminator="\n"))


def read_csv(path: Path, needed: list[str]) -> pd.DataFrame:
    """Read a table that `to_csv` wrote, and that has the keys and these numbers."""
    kinds: dict[str, type] = dict.fromkeys(NAMES, str)
    kinds |= {name: int if name in _COUNTS else float for name in ["labelled", *needed]}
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
    manifest, version = read_manifest(folder)
    is_first_format = version == 1
    facts = _FACTS if is_first_format else [*_FACTS, *_FACTS_SINCE_FORMAT_2]
    summary = read_csv(folder / "summary.csv", [*ERRORS, *SPREADS, *facts])
    runs = read_csv(folder / "runs.csv", [*ERRORS, "repeat"])
    mean_curves = read_csv(folder / "mean_curves.csv", ["iteration", "error", "error_sd"])
    # A run may have replaced the files meanwhile.
    if (folder / MANIFEST).stat().st_mtime_ns != written:
        return read_experiment(folder)
    if not set(summary["dataset"]) <= set(manifest["datasets"]):
        raise damaged(folder, "it lacks a data set of the summary")

    if is_first_format:
        summary = summary.assign(**dict.fromkeys(_FACTS_SINCE_FORMAT_2, math.nan) | {"folds": 1})
        runs = runs.assign(**dict.fromkeys(SINCE_FORMAT_2, math.nan), fold=0)
    if version < 3:
        _find_blank_rows(manifest["datasets"], summary)
    else:
        summary = _with_all_digits(summary, runs)
    return Experiment(manifest, summary, runs, mean_curves, folder, version)


def _with_all_digits(summary: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Give a rounded summary its other digits back, so that no figure is rounded twice."""
    by_cell = runs.drop(columns=KEYS).astype(float).groupby([runs[key] for key in KEYS])
    exact = by_cell.mean().join(by_cell.std().add_suffix("_sd")).round(_TIE_DECIMALS)
    exact = exact.reindex(pd.MultiIndex.from_frame(summary[KEYS])).set_axis(summary.index)
    summary = summary.copy()
    for name in exact.columns.intersection(summary.columns):
        is_its_rounding = (exact[name] - summary[name]).abs() < 10**-SUMMARY_DECIMALS
        summary[name] = summary[name].mask(is_its_rounding, exact[name])
    return summary


def _find_blank_rows(datasets: dict[str, Any], summary: pd.DataFrame) -> None:
    """Before format 3, a share was of the training rows with a label, which shows their number."""
    for name, cells in summary.groupby("dataset"):
        facts = datasets[name]
        most = cells.loc[cells["labelled"].idxmax()]
        shortfall = most["labelled_share"] * facts["train"] - most["labelled"]
        by_rounding = 1 + facts["train"] * 10**-SUMMARY_DECIMALS
        if most["labelled"] not in facts["counts"] and shortfall >= by_rounding:
            facts["blank"] = facts["train"] - round(most["labelled"] / most["labelled_share"])
            summary.loc[cells.index, "labelled_share"] = cells["labelled"] / facts["train"]
