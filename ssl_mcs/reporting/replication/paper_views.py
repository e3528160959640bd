"""A paper's tables and figures, in its layout, with ours beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssl_mcs.experiment.results import Experiment
from ssl_mcs.reporting.cells import with_intervals
from ssl_mcs.reporting.curves import error_curves, learning_curves
from ssl_mcs.reporting.experiment_views import BOLD_NOTE, stress
from ssl_mcs.reporting.plotting import Plot, legend, line_style, panels
from ssl_mcs.reporting.replication.papers import (
    AGREES,
    MEASURES,
    NOT_RUN,
    Paper,
    match,
    select,
    verdicts,
)
from ssl_mcs.reporting.tables import Table, number

_VERDICT_NOTE = (
    "In percent. A published figure agrees if it lies within our interval, which allows for the "
    "spread of both means at the 95% level."
)


@dataclass
class Replication:
    """A paper and the experiments that name it."""

    paper: Paper
    experiments: list[Experiment]

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.concat(map(with_intervals, self.experiments), ignore_index=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return match(self.paper, self.summary)


def tables(replication: Replication) -> dict[str, Table]:
    """Return the paper's tables by the stems of their file names."""
    facts = replication.paper.facts
    found = {"table-1": _datasets_table(replication)}
    if "ensembles" in facts:
        found["table-2"] = _ensembles_table(replication)
    for place, title in facts["tables"].items():
        cells = select(replication.cells, {"table": [int(place)]})
        found[f"table-{place}"] = _results_table(
            f"Table {place}. {title}", replication.paper, cells
        )
    return found


def plots(replication: Replication) -> dict[str, Plot]:
    """Return the paper's figures, and its numbers against ours, by their files' stems."""
    paper, found = replication.paper, {}
    if replication.cells["end"].notna().any():
        found["published-against-reproduced"] = _scatter(paper, verdicts(paper, replication.cells))
    curves = pd.concat(experiment.mean_curves for experiment in replication.experiments)
    for place, figure in paper.facts["figures"].items():
        title, wanted = f"Figure {place}. {figure['title']}", figure["cells"]
        if len(summary := select(replication.summary, wanted)):
            found[f"figure-{place}"] = (
                learning_curves(title, summary, select(paper.cells, wanted))
                if "labelled_share" in paper.keys
                else error_curves(title, select(curves, wanted))
            )
    return found


def _datasets_table(replication: Replication) -> Table:
    published = replication.paper.facts["datasets"]
    ours = {k: v for e in replication.experiments for k, v in e.manifest["datasets"].items()}
    labelled = replication.summary.groupby("dataset")["labelled"].first()
    columns, rows = list(next(iter(published.values()))), []
    for name, facts in published.items():
        own = {**ours.get(name, {}), "labelled": labelled.get(name)}
        rows.append([name, "paper", *(str(facts[column]) for column in columns)])
        rows.append(
            [name, "ours", *(str(own[c]) if name in labelled else NOT_RUN for c in columns)]
        )
    note = replication.paper.facts["datasets_note"]
    return Table("Table 1. The data sets", ["data set", "source", *columns], rows, 2, note)


def _ensembles_table(replication: Replication) -> Table:
    means = replication.summary.groupby(["dataset", "ensemble"])[
        ["all_labels_error", "agreement"]
    ].mean()
    rows = [
        [
            name,
            ensemble,
            members,
            *(
                map(number, means.loc[name, ensemble])
                if (name, ensemble) in means.index
                else [NOT_RUN] * 2
            ),
        ]
        for name, ensembles in replication.paper.facts["ensembles"].items()
        for ensemble, members in ensembles.items()
    ]
    note = (
        "The paper chose ensembles whose error is far lower with all training labels known, and "
        "whose members then agree on 90% of the unlabelled rows. Both figures are ours, in "
        "percent: the error is averaged over the rules, and agreement means that all members agree."
    )
    header = ["data set", "ensemble", "members", "all-labels error", "agreement"]
    return Table("Table 2. The ensembles", header, rows, 3, note)


def _results_table(title: str, paper: Paper, cells: pd.DataFrame) -> Table:
    """Lay methods side by side, with a line each for the paper's figures, ours and the verdicts."""
    keys = [key for key in ("rule", "dataset", "ensemble") if key in paper.keys]
    has_gains = "delta_end" in paper.measures
    rows = []
    for names, group in cells.groupby(keys, sort=False):
        lines: dict[str, list[str]] = {}
        for cell in group.to_dict("records"):
            for source, texts in _lines(cell, paper.measures):
                lines.setdefault(source, []).extend(texts)
        rows += [[*names, source, *texts] for source, texts in lines.items() if any(texts)]
    header = [
        f"{method} {MEASURES[m]}" for method in cells["method"].unique() for m in paper.measures
    ]
    note = f"{_VERDICT_NOTE} Δbest is an oracle figure. {BOLD_NOTE}" if has_gains else _VERDICT_NOTE
    return Table(title, [*keys, "source", *header], rows, len(keys) + 1, note)


def _lines(cell: dict[str, Any], measures: list[str]) -> Iterator[tuple[str, list[str]]]:
    theirs = [number(cell[f"published_{name}"]) for name in measures]
    ours = [number(cell[name], cell[f"margin_{name}"]) for name in measures]
    if "delta_end" in measures:
        theirs = stress(theirs, cell["published_delta_best"], cell["published_delta_end"])
        ours = stress(ours, cell["delta_best"], cell["delta_end"])
    yield "paper", theirs
    yield "ours", ours
    yield "verdict", [cell[f"verdict_{name}"] for name in measures]
    if "accuracy" in measures:
        yield "ours, all labels", [number(100 - cell["all_labels_error"])]


def _scatter(paper: Paper, figures: pd.DataFrame) -> Plot:
    figures = figures.dropna(subset="ours")
    datasets = list(figures["dataset"].unique())

    def draw(figure: Figure) -> None:
        handles = {}
        for axes, measure in zip(
            panels(figure, len(paper.measures), 3, 16), paper.measures, strict=True
        ):
            shown = figures[figures["measure"] == measure]
            for name, rows in shown.groupby("dataset", sort=False):
                style = line_style(datasets.index(name)) | {"linestyle": ""}
                agree, differ = rows[rows["verdict"] == AGREES], rows[rows["verdict"] != AGREES]
                axes.errorbar(
                    rows["published"],
                    rows["ours"],
                    rows["margin"].fillna(0),
                    fmt="none",
                    color=style["color"],
                    alpha=0.3,
                    lw=0.7,
                )
                axes.plot(differ["published"], differ["ours"], markerfacecolor="white", **style)
                (handles[name],) = axes.plot(agree["published"], agree["ours"], **style)
            ends = (*axes.get_xlim(), *axes.get_ylim())
            span = (min(ends), max(ends))
            axes.plot(span, span, color="#777", lw=0.8, zorder=1)
            axes.set(title=MEASURES[measure], xlabel="Published (%)", ylabel="Reproduced (%)")
            axes.set(xlim=span, ylim=span, aspect="equal")
        legend(figure, handles)

    note = (
        "Bars are our intervals. A filled point agrees with the paper, and a hollow one does not."
    )
    return Plot("Published against reproduced figures", note, draw)
