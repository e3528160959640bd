"""The report: every view of a folder of experiments, as files and as one page."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2

from ssl_mcs.errors import InputError, listing
from ssl_mcs.experiment.storage.folders import Notify, OwnedFiles, locked
from ssl_mcs.experiment.storage.results import Experiment, read_experiments
from ssl_mcs.files import REPORT
from ssl_mcs.reporting import experiment_views
from ssl_mcs.reporting.comparison import Comparison
from ssl_mcs.reporting.grouping import group
from ssl_mcs.reporting.notation import Bold
from ssl_mcs.reporting.page import Files, add_views, embedded
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.replication.sections import paper_conclusions, paper_sections


def write_report(root: Path, out: Path, notify: Notify) -> list[str]:
    """Write report.html and its folder into `out`. Return the conclusions, as lines."""
    experiments = read_experiments(root, notify)
    if not experiments:
        raise InputError(
            f"{root} holds no results. Make some with: ssl-mcs run CONFIG --out {root}"
        )
    files: Files = {}
    papers = paper_sections(experiments, files)
    groups, remarks = group(experiments)
    compared = [
        {
            "title": f"Comparison {place}: {comparison.title}",
            "conclusions": comparison.conclusions(),
            **add_views(comparison.tables(), comparison.plots(), files, f"comparison-{place}"),
        }
        for place, comparison in enumerate(map(Comparison, groups), 1)
    ]
    sections = [_experiment(experiment) for experiment in experiments]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ssl_mcs", "reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    files[f"{REPORT}.html"] = environment.get_template("report.html.jinja").render(
        papers=papers, comparisons=compared, remarks=remarks, experiments=sections
    )
    with locked(out, notify):
        OwnedFiles(out, "report").replace(files)
    return _conclusions(papers, compared, sections) + remarks


def _experiment(experiment: Experiment) -> dict[str, Any]:
    return {
        "title": experiment.title,
        "manifest": experiment.manifest,
        "failed": _failed(experiment.manifest["incomplete"]),
        "has_paper": experiment.paper is not None,
        "conclusions": experiment_views.conclusions(experiment),
        "tables": [
            experiment_views.results_table(experiment),
            experiment_views.measures_table(experiment),
        ],
        "plots": [
            embedded(plot, _drawing(plot, experiment.folder / f"{stem}.svg"))
            for stem, plot in experiment_views.plots(experiment).items()
        ],
    }


def _failed(cells: list[dict[str, Any]]) -> str:
    datasets = defaultdict(list)
    for cell in cells:
        datasets[cell["method"]].append(cell["dataset"])
    return (
        listing((f"{m} failed on {listing(dict.fromkeys(d))}" for m, d in datasets.items()), "; ")
        if cells
        else ""
    )


def _drawing(plot: Plot, stored: Path) -> bytes:
    """Return the SVG that the run drew, if it drew one."""
    return stored.read_bytes() if stored.exists() else plot.render("svg")["svg"]


def _conclusions(
    papers: list[dict[str, Any]], compared: list[dict[str, Any]], sections: list[dict[str, Any]]
) -> list[str]:
    lines = paper_conclusions(papers)
    for section in sections:
        if section["failed"]:
            lines.append(f"{section['title']} is incomplete: {section['failed']}.")
        if not section["has_paper"]:
            lines += [f"{section['title']}: {line}" for line in section["conclusions"]]
    for comparison in compared:
        lines += [comparison["title"], *(f"  {line}" for line in comparison["conclusions"])]
    return lines
