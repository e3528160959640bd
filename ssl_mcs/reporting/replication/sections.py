"""The papers' sections of the report."""

from typing import Any

from ssl_mcs.experiment.storage.results import Experiment, to_csv
from ssl_mcs.files import REPORT, bundled_papers
from ssl_mcs.reporting.page import Files, add_views
from ssl_mcs.reporting.replication import conclusions, paper_views
from ssl_mcs.reporting.replication.papers import load_paper, verdicts
from ssl_mcs.reporting.replication.replications import Replication, replications


def paper_sections(experiments: list[Experiment], files: Files) -> list[dict[str, Any]]:
    """Return a section for each replication, and add its tables and plots to the files."""
    return [
        _section(replication, f"{name}-other-{place}" if replication.name else name, files)
        for name in reversed(bundled_papers())
        for place, replication in enumerate(replications(load_paper(name), experiments))
    ]


def paper_conclusions(sections: list[dict[str, Any]]) -> list[str]:
    """Return what the sections conclude, as lines for a terminal."""
    lines = []
    for paper in sections:
        lines += [f"{paper['title']}: {paper['headline']}", f"  {paper['reading']}"]
        lines += [f"  {c.text}: {c.verdict}. {c.evidence}" for c in paper["claims"]]
        lines += [f"  {shortfall}" for shortfall in paper["shortfalls"]]
    return lines


def _section(replication: Replication, stem: str, files: Files) -> dict[str, Any]:
    paper = replication.paper
    files[f"{REPORT}/{stem}-verdicts.csv"] = to_csv(verdicts(paper, replication.cells))
    return {
        "title": replication.title,
        "citation": paper.facts["citation"],
        "headline": conclusions.headline(replication),
        "reading": conclusions.reading(replication),
        "claims": conclusions.claims(replication),
        "claim_note": conclusions.CLAIM_NOTE,
        "shortfalls": conclusions.shortfalls(replication),
        **add_views(paper_views.tables(replication), paper_views.plots(replication), files, stem),
    }
