"""Whether a paper's claims hold in our results."""

from typing import Any

import pandas as pd

from ssl_mcs.reporting.page import Claim
from ssl_mcs.reporting.replication.agreement import AGREES, CANNOT_TELL, DIFFERS
from ssl_mcs.reporting.replication.papers import select
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.statistics import corrected_margin
from ssl_mcs.reporting.summaries import tally

HOLDS, HOLDS_IN_PART, NOT_SHOWN, CONTRADICTED = (
    "holds",
    "holds in part",
    "not shown",
    "contradicted",
)
RULE = (
    "A claim holds if more of its cells gain significantly than lose, and three quarters of them "
    "go its way; with fewer, it holds in part. It is contradicted if more lose significantly than "
    "gain, and otherwise not shown. A gain is significant if its paired 95% interval, corrected "
    "for overlapping splits, leaves out zero."
)
_SHARE_TO_HOLD = 0.75  # as the rule says
_SIGNS = {HOLDS: AGREES, HOLDS_IN_PART: CANNOT_TELL, NOT_SHOWN: CANNOT_TELL, CONTRADICTED: DIFFERS}


def judge_claims(replication: Replication) -> list[Claim]:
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
        verdict = _verdict(gains, margins)
        judged.append(Claim(claim["text"], verdict, _SIGNS[verdict], evidence))
    return judged


def _verdict(gains: pd.Series, margins: pd.Series) -> str:
    n_gaining = (gains > margins).sum()
    n_losing = (gains < -margins).sum()
    if n_gaining < n_losing:
        return CONTRADICTED
    if n_gaining == n_losing:
        return NOT_SHOWN
    if (gains > 0).mean() >= _SHARE_TO_HOLD:
        return HOLDS
    return HOLDS_IN_PART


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
