"""A paper's figures beside ours, and a verdict on each."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.experiment.config.published import MEASURES, SUMMARY_DECIMALS, Paper
from ssl_mcs.experiment.storage.results import KEYS, Experiment
from ssl_mcs.reporting.replication.agreement import (
    MARKS,
    judge,
    perfect_gap,
    sampling_variance,
    standard_error,
)
from ssl_mcs.reporting.statistics import t_quantile
from ssl_mcs.reporting.summaries import with_intervals


class Fidelity(NamedTuple):
    """How near our results come to a paper's, over the cells that were run."""

    n_cells: int
    measure: str
    """That of the gap: the final error, unless the paper does not give that."""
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


def with_spreads(experiment: Experiment) -> pd.DataFrame:
    """Return the summary, with how much the mean of one repeat varies in each measure.

    That is in the columns `_spread`, and their degrees of freedom in `freedom`.
    """
    cells = with_intervals(experiment)
    runs = experiment.runs
    measures = [name for name in MEASURES if name in runs]
    spreads = runs.groupby([*KEYS, "repeat"])[measures].mean().groupby(KEYS).std()
    freedom = cells["repeats"] - 1
    if experiment.manifest["config"]["repeats"] == 1:
        # Folds also differ in their test rows, which a repeat's mean does not, so this is generous.
        by_cell = runs.groupby(KEYS)[measures]
        spreads = by_cell.std().div(np.sqrt(by_cell.size()), axis="index")
        freedom = cells["folds"] - 1
    return cells.join(spreads.add_suffix("_spread"), on=KEYS).assign(freedom=freedom)


def match(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each published cell with our summary of it, which is NaN where it was not run.

    Each measure gets the columns `published_`, `margin_` and `verdict_`.
    """
    return _judged(paper, _published(paper).merge(_ours(summary), "left", paper.keys))


def beside_paper(paper: Paper, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each of our cells with those columns, which are NaN where the paper lacks it."""
    return _judged(paper, _ours(summary).merge(_published(paper), "left", paper.keys))


def _published(paper: Paper) -> pd.DataFrame:
    """Return its cells, with the final error and the gain wherever its figures give those."""
    cells = paper.cells.rename(columns={name: f"published_{name}" for name in paper.measures})
    given = paper.cells.reindex(columns=["start", "delta_end", "end", "accuracy"])
    end = given["end"].fillna(100 - given["accuracy"]).fillna(given["start"] - given["delta_end"])
    gain = given["delta_end"].fillna(given["start"] - end)
    return cells.assign(given_end=end, given_delta_end=gain, given_start=given["start"])


def _ours(summary: pd.DataFrame) -> pd.DataFrame:
    """Return our cells in a paper's terms. Without `with_spreads`, a repeat must be one run."""
    cells = summary.copy()
    for name in MEASURES:
        cells[name] = cells.get(name, math.nan)
        cells[f"{name}_spread"] = cells.get(f"{name}_spread", cells.get(f"{name}_sd", math.nan))
    cells["freedom"] = cells.get("freedom", cells["repeats"] - 1)
    cells["labelled_share"] = cells.get("labelled_share", math.nan)
    numbers = [*MEASURES, *cells.filter(like="_spread"), "labelled_share", "freedom", "repeats"]
    cells = cells.astype(dict.fromkeys([*numbers, "n_train", "n_test"], float))
    cells[["kappa", "kappa_spread"]] *= 100
    cells["labelled_share"] = cells["labelled_share"].round(SUMMARY_DECIMALS)
    return cells.assign(accuracy=100 - cells["end"], accuracy_spread=cells["end_spread"])


def _judged(paper: Paper, cells: pd.DataFrame) -> pd.DataFrame:
    for name in paper.measures:
        margin = t_quantile(cells["freedom"] + 1) * _standard_errors(paper, cells, name)
        margin = margin.clip(lower=_rounding(paper.cells[name]))
        cells[f"margin_{name}"] = margin
        cells[f"verdict_{name}"] = judge(cells[name], cells[f"published_{name}"], margin)
    return cells


def _rounding(published: pd.Series) -> float:
    """Return half of the last digit that the figures have. No margin is narrower."""
    figures = published.dropna()
    for decimals in range(SUMMARY_DECIMALS):
        if np.allclose(figures, figures.round(decimals), rtol=0):
            return 0.5 * 10.0**-decimals
    return 0.5 * 10.0**-SUMMARY_DECIMALS


def _standard_errors(paper: Paper, cells: pd.DataFrame, measure: str) -> pd.Series:
    shared = sampling_variance(cells[measure], cells["n_train"], cells["n_test"])
    # Where the test set came with the data, the paper's is ours, and its luck cancels.
    shared = shared.where(cells["dataset"].isin(paper.facts.split_once), 0)
    published_repeats = paper.facts.repeats or cells["repeats"]
    return standard_error(cells[f"{measure}_spread"], cells["repeats"], published_repeats, shared)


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
    figures = pd.concat(parts).dropna(subset="published")
    return figures.sort_index(kind="stable").reset_index(drop=True)


def fidelity(paper: Paper, cells: pd.DataFrame) -> Fidelity:
    """Measure the gaps to the published end errors and gains, and count gains and verdicts."""
    run = cells.dropna(subset="end")

    def gaps(measure: str, published: str) -> tuple[float, float]:
        own = run.dropna(subset=[measure, published])
        median = float((own[measure] - own[published]).abs().median())
        return median, perfect_gap(_standard_errors(paper, own, measure))

    measure, published = "end", "given_end"
    if cells[published].isna().all():
        measure = paper.measures[0]
        published = f"published_{measure}"
    judged = verdicts(paper, run)["verdict"]
    counts = {verdict: int((judged == verdict).sum()) for verdict in MARKS}
    n_gains = int((run["delta_end"] > 0).sum())
    gain_gaps = gaps("delta_end", "given_delta_end")
    return Fidelity(len(run), measure, *gaps(measure, published), *gain_gaps, n_gains, counts)


def select(table: pd.DataFrame, wanted: dict[str, list[str]]) -> pd.DataFrame:
    """Return the rows that hold one of the wanted values in each named column."""
    if not wanted:
        return table
    return table[table[list(wanted)].astype(str).isin(wanted).all(axis=1)]
