"""What a replication shows, in words that are computed from its results."""

import math
from typing import Any, NamedTuple

import pandas as pd

from ssl_mcs.errors import listing
from ssl_mcs.reporting.experiment_views import tally
from ssl_mcs.reporting.replication.papers import fidelity, select, verdicts
from ssl_mcs.reporting.replication.readings import measured_readings
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.statistics import corrected_margin
from ssl_mcs.reporting.summaries import label

_WIDE_GAP = 2.0  # points of error; a small test set has wide intervals, so such a gap may agree
_SHARE_TO_HOLD = 0.75  # of a claim's cells, as `CLAIM_NOTE` tells the reader
_MUCH_NEARER = 0.75  # another reading is worth naming if it leaves at most this share of the gap
CLAIM_NOTE = (
    "A claim holds if more of its cells gain significantly than lose, and three quarters of them "
    "go its way; with fewer, it holds in part. It is contradicted if more lose significantly than "
    "gain, and otherwise not shown. Significance is by paired 95% intervals, corrected for "
    "overlapping splits."
)


class Claim(NamedTuple):
    """One of a paper's claims, judged."""

    text: str
    verdict: str
    evidence: str


def headline(replication: Replication) -> str:
    """Say how many figures agree, and how near the final errors are."""
    result = fidelity(replication.paper, replication.cells)
    if not result.n_cells:
        return "None of its cells was run."
    gaps = f"the median gap to its final error is {result.median_gap:.2f} points"
    if not math.isnan(result.median_gain_gap):
        gaps += f", that to its Δend is {result.median_gain_gap:.2f}, and {result.n_gains} gain"
    if result.n_figures:
        agreement = f"{result.n_agree} of {result.n_figures} figures agree."
    else:
        agreement = "One repeat is too few to judge its figures."
    return f"Over {result.n_cells} cells, {gaps}. {agreement}"


def reading(replication: Replication) -> str:
    """Say which reading of the paper ran, and from which folders and seeds."""
    folders = listing(dict.fromkeys(e.title for e in replication.experiments))
    seeds = listing(dict.fromkeys(e.manifest["seed"] for e in replication.experiments))
    about = replication.paper.facts["readings"].get(
        replication.reading,
        "These are not the bundled settings, so they are no part of the headline.",
    )
    return f"{about} Results: {folders}; seed {seeds}."


def claims(replication: Replication) -> list[Claim]:
    """Judge each claim on the published cells that were run."""
    cells = replication.cells.dropna(subset="end")
    judged = []
    for claim in replication.paper.facts["claims"]:
        if "gain" in claim:
            chosen = select(cells, claim["gain"])
            gains, margins = chosen["delta_end"], chosen["gain_margin"]
        else:
            gains, margins = _paired_leads(replication, claim)
        evidence = f"The error is lower in {tally(gains, margins)}." if len(gains) else "Not run."
        judged.append(Claim(claim["text"], _verdict(gains, margins), evidence))
    return judged


def _verdict(gains: pd.Series, margins: pd.Series) -> str:
    n_gaining = (gains > margins).sum()
    n_losing = (gains < -margins).sum()
    if n_gaining < n_losing:
        return "contradicted"
    if n_gaining == n_losing:
        return "not shown"
    if (gains > 0).mean() >= _SHARE_TO_HOLD:
        return "holds"
    return "holds in part"


def shortfalls(replication: Replication) -> list[str]:
    """Say, for each group of cells, what does not reproduce and on what evidence."""
    paper = replication.paper
    said = []
    for name, cells in replication.cells.groupby("dataset", sort=False):
        if cells["end"].isna().all():
            n_figures = len(verdicts(paper, cells))
            said.append(f"{name}: not run, so its {n_figures} figures are not judged.")
    keys = [key for key in ("dataset", "ensemble") if key in paper.keys]
    for names, cells in replication.cells.dropna(subset="end").groupby(keys):
        is_different = verdicts(paper, cells)["verdict"].str.startswith("differs")
        mean_gap = (cells["end"] - cells["published_end"]).abs().mean()
        if is_different.any():
            finding = f"{is_different.sum()} of {len(is_different)} figures differ."
        elif mean_gap > _WIDE_GAP:
            finding = "no figure differs by more than chance, but the gaps are wide."
        else:
            continue
        evidence = [find(replication, cells) for find in _EVIDENCE]
        said.append(" ".join([f"{label(names)}: {finding}", *filter(None, evidence)]))
    return said


def _means(replication: Replication, cells: pd.DataFrame) -> str:
    means = cells.mean(numeric_only=True)
    if "start" not in replication.paper.measures:
        return (
            f"Its mean accuracy is {means['published_accuracy']:.1f}%, and ours "
            f"{means['accuracy']:.1f}%."
        )
    return (
        f"On average its error goes from {means['published_start']:.1f} to "
        f"{means['published_end']:.1f}, and ours from {means['start']:.1f} to {means['end']:.1f}."
    )


def _beyond_ceiling(replication: Replication, cells: pd.DataFrame) -> str:
    """Set the paper's best result against ours with every label."""
    best = cells["published_end"].min()
    ceiling = cells["all_labels_error"].min()
    if math.isnan(ceiling):
        return ""
    is_beyond = best < ceiling
    if "accuracy" in replication.paper.measures:
        measure = "accuracy"
        side = "above"
        best = 100 - best
        ceiling = 100 - ceiling
    else:
        measure = "error"
        side = "below"
    if is_beyond:
        return (
            f"Its best {measure}, {best:.1f}, is {side} our {ceiling:.1f} with every label known."
        )
    return f"With every label known, our best {measure} is {ceiling:.1f}."


def _own_spread(replication: Replication, cells: pd.DataFrame) -> str:
    """Point out where the paper's methods start further apart than we are from them."""
    if "start" not in replication.paper.measures:
        return ""
    starts = cells.groupby("rule")["published_start"].agg(["min", "max"])
    widest_rule = (starts["max"] - starts["min"]).idxmax()
    low, high = starts.loc[widest_rule]
    our_gap = (cells["start"] - cells["published_start"]).abs().mean()
    if high - low <= our_gap:
        return ""
    return (
        f"Under one rule the paper starts this ensemble at both {low:.1f} and {high:.1f}, though "
        "the method plays no part until then."
    )


def _nearest_reading(replication: Replication, cells: pd.DataFrame) -> str:
    """Name the measured reading that comes nearest to the paper's final errors."""
    if not replication.reading:
        return ""
    measured = measured_readings(replication.paper)
    if measured is None:
        return ""
    own = measured.merge(cells[replication.paper.keys])
    gaps = own.groupby("reading", sort=False)["end_gap"].mean()
    if replication.reading not in gaps:
        return ""
    ours = gaps[replication.reading]
    if gaps.min() > _MUCH_NEARER * ours:
        return (
            f"No other measured reading takes a quarter off the mean gap in end error, {ours:.1f}."
        )
    return (
        f"The mean gap in end error, {ours:.1f}, falls to {gaps.min():.1f} under '{gaps.idxmin()}'."
    )


# Each gives a sentence about a shortfall, or nothing.
_EVIDENCE = (_means, _beyond_ceiling, _own_spread, _nearest_reading)


def _paired_leads(replication: Replication, claim: dict[str, Any]) -> tuple[pd.Series, pd.Series]:
    """Return one method's lead over another in each published setting, and its margin."""
    runs = pd.concat(experiment.runs for experiment in replication.experiments)
    cells = select(replication.cells, {"method": [claim["better"]]}).dropna(subset="end")
    leads, margins = [], []
    for cell in cells.to_dict("records"):
        own_runs = select(runs, {"dataset": [cell["dataset"]], "labelled": [cell["labelled"]]})
        ends = own_runs.pivot_table(values="end", index="repeat", columns="method")
        if claim["than"] not in ends:
            continue
        lead = ends[claim["than"]] - ends[claim["better"]]
        leads.append(lead.mean())
        margins.append(
            corrected_margin(lead.mean(), lead.std(), len(lead), cell["n_train"], cell["n_test"])
        )
    return pd.Series(leads, dtype=float), pd.Series(margins, dtype=float)
