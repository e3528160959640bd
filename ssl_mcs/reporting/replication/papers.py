"""The papers' figures, and a verdict on each beside ours."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.experiment.config.yaml_reader import read_yaml
from ssl_mcs.experiment.storage.results import ERRORS, KEYS, SPREADS
from ssl_mcs.files import DATA
from ssl_mcs.reporting.replication.agreement import agreement_margin, sampling_variance

MEASURES = {"start": "start", "delta_best": "Δbest", "delta_end": "Δend", "accuracy": "accuracy"}
AGREES, NOT_RUN, UNJUDGED = "agrees", "not run", "one repeat"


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


class Fidelity(NamedTuple):
    """How near our results come to a paper's, over the cells that were run."""

    n_cells: int
    median_gap: float
    median_gain_gap: float
    n_gains: int
    n_figures: int
    n_agree: int


@cache
def load_paper(name: str) -> Paper:
    """Read a bundled paper's facts and figures."""
    cells = pd.read_csv(DATA / "published" / f"{name}.csv")
    if "accuracy" in cells:
        cells["accuracy"] *= 100
    return Paper(name, read_yaml(DATA / "published" / "papers.yaml")[0][name], cells)


def match(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each published cell with our summary of it, and `published_`, `margin_` and
    `verdict_` columns for each measure. Ours is NaN where the cell was not run."""
    published = paper.cells.rename(columns={m: f"published_{m}" for m in paper.measures})
    numbers = [*ERRORS, *SPREADS, "repeats", "n_train", "n_test"]
    ours = summary.astype(dict.fromkeys([*numbers, *{"labelled_share"} & {*paper.keys}], float))
    cells = published.merge(ours, how="left", on=paper.keys)
    cells["accuracy"], cells["accuracy_sd"] = 100 - cells["end"], cells["end_sd"]
    for name in paper.measures:
        margin = margin_of(paper, cells, name)
        own, theirs = cells[name], cells[f"published_{name}"]
        is_same_sign = np.sign(own) == np.sign(theirs)
        differs = np.where(is_same_sign, "differs, same sign", "differs, other sign")
        cells[f"margin_{name}"] = margin
        cells[f"verdict_{name}"] = np.select(
            [own.isna(), margin.isna(), (own - theirs).abs() <= margin],
            [NOT_RUN, UNJUDGED, AGREES],
            differs if name.startswith("delta") else "differs",
        )
    if "accuracy" in paper.measures:
        cells["published_end"] = 100 - cells["published_accuracy"]
    else:
        cells["published_end"] = cells["published_start"] - cells["published_delta_end"]
    return cells


def margin_of(paper: Paper, cells: pd.DataFrame, measure: str) -> pd.Series:
    """Return how far the paper's figure for each of our cells may lie from ours by chance."""
    shared = sampling_variance(cells[measure], cells["n_train"], cells["n_test"])
    # Where the test set came with the data, the paper's is ours, and its luck cancels.
    shared = shared.where(cells["dataset"].isin(paper.facts["split_once"]), 0)
    sd = cells[f"{measure}_sd"]
    return agreement_margin(sd, cells["repeats"], paper.facts["repeats"], shared)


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
    """Measure the gap to the published end errors, and count gains and agreements."""
    run = cells.dropna(subset="end")
    judged = verdicts(paper, run)["verdict"]
    gap = float((run["end"] - run["published_end"]).abs().median())
    gain_gap = math.nan
    if "delta_end" in paper.measures:
        gain_gap = float((run["delta_end"] - run["published_delta_end"]).abs().median())
    n_gains = int((run["delta_end"] > 0).sum())
    return Fidelity(
        len(run),
        gap,
        gain_gap,
        n_gains,
        int((judged != UNJUDGED).sum()),
        int((judged == AGREES).sum()),
    )


def select(table: pd.DataFrame, wanted: dict[str, list[Any]]) -> pd.DataFrame:
    """Return the rows that hold one of the wanted values in each named column."""
    return table[table[list(wanted)].isin(wanted).all(axis=1)]
