"""The papers' sections of the report."""

from typing import Any

from ssl_mcs.experiment.results import Experiment, to_csv
from ssl_mcs.files import REPORT, bundled_papers
from ssl_mcs.reporting.page import Files, add_views
from ssl_mcs.reporting.replication import findings, paper_views
from ssl_mcs.reporting.replication.papers import load_paper, verdicts


def paper_sections(experiments: list[Experiment], files: Files) -> list[dict[str, Any]]:
    """Return a section for each paper that was run, and add its tables and plots to the files."""
    return [
        _section(paper_views.Replication(load_paper(name), own), files)
        for name in reversed(bundled_papers())
        if (own := [e for e in experiments if e.paper == name and len(e.summary)])
    ]


def paper_conclusions(sections: list[dict[str, Any]]) -> list[str]:
    """Return what the sections conclude, as lines for a terminal."""
    lines = []
    for paper in sections:
        lines.append(f"{paper['title']}: {paper['headline']}")
        lines += [f"  {c.text}: {c.verdict}. {c.evidence}" for c in paper["claims"]]
        lines += [f"  {shortfall}" for shortfall in paper["shortfalls"]]
    return lines


def _section(replication: paper_views.Replication, files: Files) -> dict[str, Any]:
    paper = replication.paper
    files[f"{REPORT}/{paper.name}-verdicts.csv"] = to_csv(verdicts(paper, replication.cells))
    return {
        "title": paper.title,
        "citation": paper.facts["citation"],
        "headline": findings.headline(replication),
        "claims": findings.claims(replication),
        "claim_note": findings.CLAIM_NOTE,
        "shortfalls": findings.shortfalls(replication),
        **add_views(
            paper_views.tables(replication), paper_views.plots(replication), files, paper.name
        ),
    }
