"""The papers' figures, and a verdict on each beside ours."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from ssl_mcs.experiment.config.yaml_reader import read_yaml
from ssl_mcs.experiment.storage.results import ERRORS, KEYS, SPREADS
from ssl_mcs.files import DATA
from ssl_mcs.reporting.replication.agreement import (
    MARKS,
    judge,
    perfect_gap,
    sampling_variance,
    standard_error,
)
from ssl_mcs.reporting.statistics import t_quantile

MEASURES = {"start": "start", "delta_best": "Δbest", "delta_end": "Δend", "accuracy": "accuracy"}


@dataclass(frozen=True)
class Paper:
    """`facts` is its entry in papers.yaml. `cells` has its figures, in percent."""

    name: str
    facts: dict[str, Any]
    cells: pd.DataFrame

    @property
    def title(self) -> str:
        return str(self.facts["title"])

    @property
    def measures(self) -> list[str]:
        return [name for name in MEASURES if name in self.cells]

    @property
    def keys(self) -> list[str]:
        """The columns that say which of our cells a published one is."""
        return [name for name in (*KEYS, "labelled_share") if name in self.cells]

    def name_of(self, *names: str) -> str:
        """Return what the paper calls a data set, an ensemble, a method or a rule, or several."""
        return ", ".join(self.facts["names"].get(name, name) for name in names)


class Fidelity(NamedTuple):
    """How near our results come to a paper's, over the cells that were run."""

    n_cells: int
    median_gap: float
    perfect_gap: float
    """About what the median gap would be if our methods were the paper's very own."""
    median_gain_gap: float
    perfect_gain_gap: float
    n_gains: int
    counts: dict[str, int]
    """How many figures have each verdict."""

    @property
    def n_figures(self) -> int:
        return sum(self.counts.values())


@cache
def load_paper(name: str) -> Paper:
    """Read a bundled paper's facts and figures."""
    cells = pd.read_csv(DATA / "published" / f"{name}.csv")
    if "accuracy" in cells:
        cells["accuracy"] *= 100
    return Paper(name, read_yaml(DATA / "published" / "papers.yaml")[0][name], cells)


def match(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each published cell with our summary of it, which is NaN where it was not run.

    Each measure gets the columns `published_`, `margin_` and `verdict_`.
    """
    return _judged(paper, _published(paper).merge(_ours(paper, summary), "left", paper.keys))


def beside_paper(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each of our cells with those columns, which are NaN where the paper lacks it."""
    return _judged(paper, _ours(paper, summary).merge(_published(paper), "left", paper.keys))


def _published(paper: Paper) -> pd.DataFrame:
    cells = paper.cells.rename(columns={name: f"published_{name}" for name in paper.measures})
    if "accuracy" in paper.measures:
        return cells.assign(published_end=100 - cells["published_accuracy"])
    return cells.assign(published_end=cells["published_start"] - cells["published_delta_end"])


def _ours(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    numbers = [*ERRORS, *SPREADS, "repeats", "n_train", "n_test"]
    if "labelled_share" in paper.keys:
        numbers.append("labelled_share")
    cells = summary.astype(dict.fromkeys(numbers, float))
    return cells.assign(accuracy=100 - cells["end"], accuracy_sd=cells["end_sd"])


def _judged(paper: Paper, cells: pd.DataFrame) -> pd.DataFrame:
    for name in paper.measures:
        margin = t_quantile(cells["repeats"]) * _standard_errors(paper, cells, name)
        cells[f"margin_{name}"] = margin
        cells[f"verdict_{name}"] = judge(cells[name], cells[f"published_{name}"], margin)
    return cells


def _standard_errors(paper: Paper, cells: pd.DataFrame, measure: str) -> pd.Series:
    shared = sampling_variance(cells[measure], cells["n_train"], cells["n_test"])
    # Where the test set came with the data, the paper's is ours, and its luck cancels.
    shared = shared.where(cells["dataset"].isin(paper.facts["split_once"]), 0)
    sd = cells[f"{measure}_sd"]
    return standard_error(sd, cells["repeats"], paper.facts["repeats"], shared)


def verdicts(paper: Paper, cells: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each published figure."""
    parts = [
        cells[["table", *paper.keys]].assign(
            measure=name,
            published=cells[f"published_{name}"],
            ours=cells[name],
            margin=cells[f"margin_{name}"],
            verdict=cells[f"verdict_{name}"],
        )
        for name in paper.measures
    ]
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def fidelity(paper: Paper, cells: pd.DataFrame) -> Fidelity:
    """Measure the gaps to the published end errors and gains, and count gains and verdicts."""
    run = cells.dropna(subset="end")

    def gaps(measure: str) -> tuple[float, float]:
        if f"published_{measure}" not in run:
            return math.nan, math.nan
        median = float((run[measure] - run[f"published_{measure}"]).abs().median())
        return median, perfect_gap(_standard_errors(paper, run, measure))

    judged = verdicts(paper, run)["verdict"]
    counts = {verdict: int((judged == verdict).sum()) for verdict in MARKS}
    n_gains = int((run["delta_end"] > 0).sum())
    return Fidelity(len(run), *gaps("end"), *gaps("delta_end"), n_gains, counts)


def select(table: pd.DataFrame, wanted: dict[str, list[Any]]) -> pd.DataFrame:
    """Return the rows that hold one of the wanted values in each named column."""
    return table[table[list(wanted)].isin(wanted).all(axis=1)]
