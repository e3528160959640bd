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

_WIDE_GAP = 2.0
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
    agreement = f"{result.n_agree} of {result.n_figures} figures agree."
    return (
        f"Over {result.n_cells} cells, {gaps}. "
        f"{agreement if result.n_figures else 'One repeat is too few to judge its figures.'}"
    )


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
    cells, judged = replication.cells.dropna(subset="end"), []
    for claim in replication.paper.facts["claims"]:
        if "gain" in claim:
            chosen = select(cells, claim["gain"])
            gains, margins = chosen["delta_end"], chosen["gain_margin"]
        else:
            gains, margins = _paired_leads(replication, claim)
        lead = (gains > margins).sum() - (gains < -margins).sum()
        holds = "holds" if (gains > 0).mean() >= 0.75 else "holds in part"
        verdict = holds if lead > 0 else "contradicted" if lead < 0 else "not shown"
        evidence = f"The error is lower in {tally(gains, margins)}." if len(gains) else "Not run."
        judged.append(Claim(claim["text"], verdict, evidence))
    return judged


def shortfalls(replication: Replication) -> list[str]:
    """Say, for each group of cells, what does not reproduce and on what evidence."""
    paper, said = replication.paper, []
    for name, cells in replication.cells.groupby("dataset", sort=False):
        if cells["end"].isna().all():
            said.append(
                f"{name}: not run, so its {len(verdicts(paper, cells))} figures are not judged."
            )
    keys = [key for key in ("dataset", "ensemble") if key in paper.keys]
    for names, cells in replication.cells.dropna(subset="end").groupby(keys):
        is_different = verdicts(paper, cells)["verdict"].str.startswith("differs")
        # On a small test set the intervals are wide, and a wide gap may still agree.
        is_far = (cells["end"] - cells["published_end"]).abs().mean() > _WIDE_GAP
        if is_different.any() or is_far:
            evidence = (find(replication, cells) for find in _EVIDENCE)
            count = f"{label(names)}: {is_different.sum()} of {len(is_different)} figures differ."
            if not is_different.any():
                count = (
                    f"{label(names)}: no figure differs by more than chance, but the gaps are wide."
                )
            said.append(" ".join([count, *filter(None, evidence)]))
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
    best, ceiling = cells["published_end"].min(), cells["all_labels_error"].min()
    if math.isnan(ceiling):
        return ""
    measure, side, is_beyond = "error", "below", best < ceiling
    if "accuracy" in replication.paper.measures:
        measure, side, best, ceiling = "accuracy", "above", 100 - best, 100 - ceiling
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
    low, high = starts.loc[(starts["max"] - starts["min"]).idxmax()]
    if high - low <= (cells["start"] - cells["published_start"]).abs().mean():
        return ""
    return (
        f"Under one rule the paper starts this ensemble at both {low:.1f} and {high:.1f}, though "
        "the method plays no part until then."
    )


def _nearest_reading(replication: Replication, cells: pd.DataFrame) -> str:
    """Name the measured reading that comes nearest to the paper's final errors."""
    measured = measured_readings(replication.paper) if replication.reading else None
    if measured is None:
        return ""
    own = measured.merge(cells[replication.paper.keys])
    gaps = own.groupby("reading", sort=False)["end_gap"].mean()
    if replication.reading not in gaps:
        return ""
    ours = gaps[replication.reading]
    if gaps.min() > 0.75 * ours:
        return (
            f"No other measured reading takes a quarter off the mean gap in end error, {ours:.1f}."
        )
    return (
        f"The mean gap in end error, {ours:.1f}, falls to {gaps.min():.1f} under '{gaps.idxmin()}'."
    )


_EVIDENCE = (_means, _beyond_ceiling, _own_spread, _nearest_reading)


def _paired_leads(replication: Replication, claim: dict[str, Any]) -> tuple[pd.Series, pd.Series]:
    """Return one method's lead over another in each published setting, and its margin."""
    keys, leads, margins = ["dataset", "labelled"], [], []
    runs = pd.concat(experiment.runs for experiment in replication.experiments)
    for cell in (
        select(replication.cells, {"method": [claim["better"]]})
        .dropna(subset="end")
        .to_dict("records")
    ):
        ends = select(runs, {key: [cell[key]] for key in keys}).pivot_table(
            "end", "repeat", "method"
        )
        if claim["than"] in ends:
            lead = ends[claim["than"]] - ends[claim["better"]]
            leads.append(lead.mean())
            margins.append(
                corrected_margin(
                    lead.mean(), lead.std(), len(lead), cell["n_train"], cell["n_test"]
                )
            )
    return pd.Series(leads, dtype=float), pd.Series(margins, dtype=float)
