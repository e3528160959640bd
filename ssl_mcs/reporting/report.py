"""The report: every view of a folder of experiments, as files and as one page."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2

from ssl_mcs.errors import InputError
from ssl_mcs.experiment.folders import Notify, OwnedFiles, locked
from ssl_mcs.experiment.results import Experiment, read_experiments, to_csv
from ssl_mcs.files import REPORT, bundled_papers
from ssl_mcs.reporting import experiment_views
from ssl_mcs.reporting.comparison import comparisons
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.replication import findings, paper_views
from ssl_mcs.reporting.replication.papers import load_paper, verdicts
from ssl_mcs.reporting.tables import Bold, Table

Files = dict[str, bytes | str]


def write_report(root: Path, notify: Notify) -> list[str]:
    """Write report.html and the folder beside it. Return the conclusions, as lines."""
    experiments = read_experiments(root, notify)
    if not experiments:
        raise InputError(
            f"{root} holds no results. Make some with: ssl-mcs run CONFIG --out {root}"
        )
    files: Files = {}
    papers = [
        _paper(paper_views.Replication(load_paper(name), own), files)
        for name in reversed(bundled_papers())
        if (own := [e for e in experiments if e.paper == name and len(e.summary)])
    ]
    compared = [
        {
            "title": comparison.title,
            "conclusion": comparison.conclusion(),
            **_views(comparison.tables(), comparison.plots(), files, f"comparison-{place}"),
        }
        for place, comparison in enumerate(comparisons(experiments), 1)
    ]
    sections = [_experiment(experiment) for experiment in experiments]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ssl_mcs.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    files[f"{REPORT}.html"] = environment.get_template("report.html.jinja").render(
        papers=papers, comparisons=compared, experiments=sections, claim_note=findings.CLAIM_NOTE
    )
    with locked(root, notify):
        OwnedFiles(root, "report").replace(files)
    return _conclusions(papers, compared, sections)


def _paper(replication: paper_views.Replication, files: Files) -> dict[str, Any]:
    paper = replication.paper
    files[f"{REPORT}/{paper.name}-verdicts.csv"] = to_csv(verdicts(paper, replication.cells))
    return {
        "title": paper.title,
        "citation": paper.facts["citation"],
        "headline": findings.headline(replication),
        "claims": findings.claims(replication),
        "shortfalls": findings.shortfalls(replication),
        **_views(
            paper_views.tables(replication), paper_views.plots(replication), files, paper.name
        ),
    }


def _experiment(experiment: Experiment) -> dict[str, Any]:
    return {
        "title": experiment.name,
        "manifest": experiment.manifest,
        "has_paper": experiment.paper is not None,
        "conclusions": experiment_views.conclusions(experiment),
        "tables": [
            experiment_views.results_table(experiment),
            experiment_views.skew_table(experiment),
        ],
        "plots": [
            _embedded(p, p.render("svg")) for p in experiment_views.plots(experiment).values()
        ],
    }


def _views(
    tables: dict[str, Table], plots: dict[str, Plot], files: Files, prefix: str
) -> dict[str, Any]:
    """Add tables and plots to the files, and return them as the page shows them."""
    shown = []
    for stem, table in tables.items():
        files |= table.files(f"{REPORT}/{prefix}-{stem}")
    for stem, plot in plots.items():
        images = plot.render("png", "pdf", "svg")
        files |= {f"{REPORT}/{prefix}-{stem}.{kind}": images[kind] for kind in ("png", "pdf")}
        shown.append(_embedded(plot, images))
    return {"tables": list(tables.values()), "plots": shown}


def _embedded(plot: Plot, images: dict[str, bytes]) -> dict[str, str]:
    source = "data:image/svg+xml;base64," + b64encode(images["svg"]).decode()
    return {"title": plot.title, "note": plot.note, "source": source}


def _conclusions(
    papers: list[dict[str, Any]], compared: list[dict[str, Any]], sections: list[dict[str, Any]]
) -> list[str]:
    lines = []
    for paper in papers:
        lines.append(f"{paper['title']}: {paper['headline']}")
        lines += [f"  {c.text}: {c.verdict}. {c.evidence}" for c in paper["claims"]]
        lines += [f"  {shortfall}" for shortfall in paper["shortfalls"]]
    for section in sections:
        if incomplete := section["manifest"]["incomplete"]:
            lines.append(f"{section['title']} is incomplete: {len(incomplete)} cells failed.")
        if not section["has_paper"]:
            lines += [f"{section['title']}: {line}" for line in section["conclusions"]]
    return lines + [comparison["conclusion"] for comparison in compared]
