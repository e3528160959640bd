"""A paper's tables and figures, in its layout, with ours beside them."""

from itertools import chain
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssl_mcs.reporting.curves import error_curves, learning_curves
from ssl_mcs.reporting.plotting import Plot, legend, line_style, panels
from ssl_mcs.reporting.replication.papers import (
    AGREES,
    MEASURES,
    NOT_RUN,
    Paper,
    select,
    verdicts,
)
from ssl_mcs.reporting.replication.readings import readings_table
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.text_tables import Bold, Table, number

_VERDICT_NOTE = (
    "In percent. A published figure agrees if it lies within the margin of ours, which allows for "
    "the chance variation of both at the 95% level."
)
_ROSE = "an error that fell, and then rose by more than one point, as in the paper"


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
    if not replication.name and (readings := readings_table(replication.paper)):
        found["readings"] = readings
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
    """Give each cell a row, with each of our figures beside the paper's."""
    keys = [key for key in ("rule", "dataset", "ensemble", "method") if key in paper.keys]
    has_gains, rows = "delta_end" in paper.measures, []
    for cell in cells.to_dict("records"):
        theirs = [number(cell[f"published_{name}"]) for name in paper.measures]
        ours = [number(cell[name]) for name in paper.measures]
        margins = [number(cell[f"margin_{name}"]) for name in paper.measures]
        if has_gains:
            theirs = stress(theirs, cell["published_delta_best"], cell["published_delta_end"])
            ours = stress(ours, cell["delta_best"], cell["delta_end"])
        ceiling = [] if has_gains else [number(100 - cell["all_labels_error"])]
        figures = chain.from_iterable(zip(theirs, ours, margins, strict=True))
        rows.append([*(cell[key] for key in keys), *figures, *ceiling, _verdict(paper, cell)])
    header = [
        f"{MEASURES[m]}, {side}" for m in paper.measures for side in ("paper", "ours", "margin")
    ]
    header += ["verdict"] if has_gains else ["ours, all labels", "verdict"]
    note = (
        _VERDICT_NOTE + " Δbest is an oracle figure: its round is chosen on test error." * has_gains
    )
    return Table(title, [*keys, *header], rows, len(keys), note, bold=_ROSE)


def stress(texts: list[str], delta_best: float, delta_end: float) -> list[str]:
    """Apply Didaci and Roli's bold rule to a cell's figures."""
    fell_and_rose = delta_best > 0 and round(delta_best - delta_end, 6) > 1
    return [Bold(text) for text in texts] if fell_and_rose else texts


def _verdict(paper: Paper, cell: dict[str, Any]) -> str:
    own = {MEASURES[name]: cell[f"verdict_{name}"] for name in paper.measures}
    differing = [name for name, verdict in own.items() if verdict.startswith("differs")]
    if not differing or len(own) == 1:
        return str(next(iter(own.values())))
    return "differs in all" if len(differing) == len(own) else f"differs in {', '.join(differing)}"


def _scatter(paper: Paper, figures: pd.DataFrame) -> Plot:
    figures = figures.dropna(subset="ours")
    datasets = list(figures["dataset"].unique())

    def draw(figure: Figure) -> None:
        handles = {}
        for axes, measure in zip(
            panels(figure, len(paper.measures), 3), paper.measures, strict=True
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

    note = "Bars are the margins. A filled point agrees with the paper, and a hollow one does not."
    return Plot("Published against reproduced figures", note, draw)
