"""What a replication shows, in words that are computed from its results."""

import math
from collections import Counter
from collections.abc import Iterator

from ssl_mcs.errors import counted, listing
from ssl_mcs.experiment.config.published import MEASURES
from ssl_mcs.reporting.page import Claim
from ssl_mcs.reporting.replication.agreement import AGREES
from ssl_mcs.reporting.replication.claims import CONTRADICTED, HOLDS, HOLDS_IN_PART, NOT_SHOWN
from ssl_mcs.reporting.replication.papers import Fidelity, verdicts
from ssl_mcs.reporting.replication.replications import Replication

# What is said of one claim, and of several.
_VERBS = {
    HOLDS: ("holds", "hold"),
    HOLDS_IN_PART: ("holds in part", "hold in part"),
    NOT_SHOWN: ("is not shown", "are not shown"),
    CONTRADICTED: ("is contradicted", "are contradicted"),
}


def headline(claims: list[Claim], result: Fidelity) -> str:
    """Say whether the paper's claims hold or, if none is known, how many of its figures agree."""
    if not claims:
        return (
            f"{result.counts[AGREES]} of its {counted(result.n_figures, 'figure')} agree with ours."
        )
    counts = Counter(claim.verdict for claim in claims)
    if set(counts) == {NOT_SHOWN}:
        return "Our results do not show that its claims hold."
    if len(counts) == 1:
        one, several = _VERBS[claims[0].verdict]
        return f"Its claim {one}." if len(claims) == 1 else f"Its claims {several}."
    parts = [f"{n} {_VERBS[verdict][n > 1]}" for verdict, n in counts.most_common()]
    return f"Of its {len(claims)} claims, {' and '.join(parts)}."


def gaps(result: Fidelity) -> str:
    """Say how near our figures are, beside how near those of a perfect replication would be."""
    if not result.n_cells:
        return "None of its cells was run."
    if math.isnan(result.median_gap):
        return "The figures that it gives were not measured."
    figures = (
        "final errors" if result.measure == "end" else f"figures for {MEASURES[result.measure]}"
    )
    ours = f"The median gap to its {figures} is {result.median_gap:.2f} points"
    perfect = f"{result.perfect_gap:.2f}"
    if not math.isnan(result.median_gain_gap):
        ours += f", and to its gains {result.median_gain_gap:.2f}"
        perfect += f" and {result.perfect_gain_gap:.2f}"
    if math.isnan(result.perfect_gap):
        return f"{ours}. One repeat cannot show how much of that is chance."
    return f"{ours}. By chance alone, a perfect replication would be about {perfect} off."


def reading(replication: Replication) -> Iterator[str]:
    """Say which reading of the paper ran, if it has any."""
    other = "These are not the bundled settings, so they are no part of the headline."
    if readings := replication.paper.facts.readings:
        yield readings.get(replication.reading or "", other)


def not_run(replication: Replication) -> Iterator[str]:
    """Name the data sets and other rows whose figures are not judged."""
    paper, cells = replication.paper, replication.cells
    missing = cells[cells["end"].isna()]
    is_whole = ~missing["dataset"].isin(cells.dropna(subset="end")["dataset"])
    names = [paper.name_of(name) for name in missing["dataset"][is_whole].unique()]
    names += [paper.name_of(*map(str, row)) for row in missing[paper.keys][~is_whole].to_numpy()]
    if names:
        n_figures = counted(len(verdicts(paper, missing)), "figure")
        yield f"Not run: {listing(names, ', ' if is_whole.all() else '; ')} ({n_figures})."
    figures = verdicts(paper, cells.dropna(subset="end"))
    unmeasured = figures["measure"][figures["ours"].isna()]
    if len(unmeasured):
        measures = listing(MEASURES[name] for name in unmeasured.unique())
        yield f"Not measured: {measures} ({counted(len(unmeasured), 'figure')})."


def provenance(replication: Replication) -> str:
    """Say which folders and seeds the results are from."""
    folders = listing(dict.fromkeys(e.title for e in replication.experiments))
    seeds = listing(dict.fromkeys(e.manifest["seed"] for e in replication.experiments))
    return f"Our results are those in {folders}, with seed {seeds}."
