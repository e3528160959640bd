"""What a replication shows, in words that are computed from its results."""

from typing import Any, NamedTuple

import pandas as pd

from ssl_mcs.reporting.cells import label
from ssl_mcs.reporting.experiment_views import tally
from ssl_mcs.reporting.replication.paper_views import Replication
from ssl_mcs.reporting.replication.papers import MEASURES, fidelity, select, verdicts
from ssl_mcs.reporting.statistics import agreement_margin, corrected_margin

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
    agreement = f"{result.n_agree} of {result.n_figures} figures agree."
    return (
        f"{agreement if result.n_figures else 'One repeat is too few to judge its figures.'} "
        f"Over {result.n_cells} cells, the median gap to its final error is "
        f"{result.median_gap:.2f} points."
    )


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
    """Say, for each data set, what does not reproduce and on what evidence."""
    paper, said = replication.paper, []
    for name, cells in replication.cells.groupby("dataset", sort=False):
        figures = verdicts(paper, cells)
        differing = figures[figures["verdict"].str.startswith("differs")]
        if cells["end"].isna().all():
            said.append(f"{name}: not run, so its {len(figures)} figures are not judged.")
        elif len(differing):
            worst = differing.loc[(differing["ours"] - differing["published"]).abs().idxmax()]
            where = label(worst[[key for key in ("ensemble", "method", "rule") if key in worst]])
            said.append(
                f"{name}: {len(differing)} of {len(figures)} figures differ. The widest gap is in "
                f"the {MEASURES[worst['measure']]} of {where}: {worst['published']:.2f} published, "
                f"against {worst['ours']:.2f} ± "
                f"{worst['margin']:.2f}.{_beyond_ceiling(replication, cells)}"
            )
    return said


def _beyond_ceiling(replication: Replication, cells: pd.DataFrame) -> str:
    """Point out a published result that even every label would not explain."""
    best, ceiling = cells.loc[cells["published_end"].idxmin()], cells["all_labels_error"].min()
    margin = agreement_margin(best["end_sd"], best["repeats"], replication.paper.facts["repeats"])
    excess = ceiling - best["published_end"]
    if not excess > margin:
        return ""
    return (
        f" The published accuracy of {1 - best['published_end'] / 100:.3g} is "
        f"{'far ' * int(excess > 3 * margin)}above the {1 - ceiling / 100:.3f} that the best of "
        "these methods reaches with every label known."
    )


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
