"""Whether a paper's claims hold in our results."""

import pandas as pd

from ssl_mcs.experiment.config.settings import ClaimFacts
from ssl_mcs.experiment.storage.results import KEYS
from ssl_mcs.experiment.tasks import NONE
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
    for claim in replication.paper.facts.claims:
        if claim.gain is not None:
            chosen = select(cells, claim.gain)
            gains, margins = chosen["delta_end"], chosen["gain_margin"]
        else:
            gains, margins = _paired_leads(replication, claim)
        evidence = f"The error is lower in {tally(gains, margins)}." if len(gains) else "Not run."
        verdict = _verdict(gains, margins)
        judged.append(Claim(claim.text, verdict, _SIGNS[verdict], evidence))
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


def _paired_leads(replication: Replication, claim: ClaimFacts) -> tuple[pd.Series, pd.Series]:
    """Return one method's lead over another in each published setting, and its margin."""
    cells = replication.cells.dropna(subset="end")
    ends = pd.concat(experiment.runs for experiment in replication.experiments)
    ends = ends.set_index([*KEYS, "repeat", "fold"])["end"].sort_index()
    leads, margins = [], []
    for _, better in cells[cells["method"] == claim.better].iterrows():
        is_rival = cells["method"] == claim.than
        for key in ("dataset", "labelled", "ensemble", "rule"):
            if better[key] != NONE:
                is_rival &= cells[key].isin([better[key], NONE])
        for _, rival in cells[is_rival].iterrows():
            lead = (ends[tuple(rival[KEYS])] - ends[tuple(better[KEYS])]).dropna()
            sizes = better[["n_train", "n_test", "folds"]]
            leads.append(lead.mean())
            margins.append(corrected_margin(lead.mean(), lead.std(), len(lead), *sizes))
    return pd.Series(leads, dtype=float), pd.Series(margins, dtype=float)
