"""A paper's figures as our results draw them, and its numbers against ours."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssl_mcs.experiment.config.published import MEASURES, Paper
from ssl_mcs.reporting.curves import error_curves, learning_curves
from ssl_mcs.reporting.plotting import COLUMN_INCHES, Plot, legend, panels
from ssl_mcs.reporting.replication.agreement import AGREES, CANNOT_TELL, DIFFERS
from ssl_mcs.reporting.replication.papers import select, verdicts
from ssl_mcs.reporting.replication.replications import Replication

# Shapes tell the verdicts apart without the colours, which are those of the page.
_POINTS: dict[str, dict[str, Any]] = {
    AGREES: {"marker": "o", "color": "#0b6b43", "markersize": 3, "alpha": 0.8},
    CANNOT_TELL: {"marker": "s", "color": "#8a6500", "markerfacecolor": "none"},
    DIFFERS: {"marker": "x", "color": "#b3261e", "markeredgewidth": 1.2},
}
_TIGHT_LEGEND: dict[str, Any] = {"ncols": 3, "handletextpad": 0, "columnspacing": 1, "borderpad": 0}
_OVERVIEW_HEIGHT = 2.6  # inches, at which two of them fit the first screen


def plots(replication: Replication) -> dict[str, Plot]:
    """Return the plots by the stems of their file names."""
    paper = replication.paper
    found = {}
    figures = verdicts(paper, replication.cells).dropna(subset="ours")
    if len(figures):
        found["overview"] = _overview(figures)
        found["published-against-reproduced"] = _by_measure(paper, figures)
    curves = pd.concat(experiment.mean_curves for experiment in replication.experiments)
    for place, figure in paper.facts.figures.items():
        title = f"Figure {place}. {figure.title}"
        summary = select(replication.summary, figure.cells)
        if not len(summary):
            continue
        if "labelled_share" in paper.keys:
            published = select(paper.cells, figure.cells) if "accuracy" in paper.measures else None
            found[f"figure-{place}"] = learning_curves(title, summary, published=published)
        else:
            found[f"figure-{place}"] = error_curves(title, select(curves, figure.cells))
    return found


def _overview(figures: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        figure.set_size_inches(COLUMN_INCHES, _OVERVIEW_HEIGHT)
        axes = figure.add_subplot()
        handles = _scatter(axes, figures)
        figure.legend(handles.values(), handles, loc="outside upper center", **_TIGHT_LEGEND)

    return Plot("Each published figure against ours", "On the line, the two are equal.", draw)


def _by_measure(paper: Paper, figures: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        all_axes = panels(figure, len(paper.measures), 3)
        for axes, measure in zip(all_axes, paper.measures, strict=True):
            own = figures[figures["measure"] == measure]
            margins = own["margin"].fillna(0)
            axes.errorbar(own["published"], own["ours"], margins, fmt="none", color="#ccc", lw=0.7)
            handles = _scatter(axes, own)
            axes.set(title=MEASURES[measure], aspect="equal")
        legend(figure, handles)

    return Plot("Published against reproduced figures", "Bars are the margins of chance.", draw)


def _scatter(axes: Any, figures: pd.DataFrame) -> dict[str, Any]:
    handles = {}
    for verdict, style in _POINTS.items():
        own = figures[figures["verdict"] == verdict]
        [handles[verdict]] = axes.plot(own["published"], own["ours"], linestyle="", **style)
    ends = (*axes.get_xlim(), *axes.get_ylim())
    span = (min(ends), max(ends))
    axes.plot(span, span, color="#777", linewidth=0.8, zorder=1)
    axes.set(xlabel="The paper's (%)", ylabel="Ours (%)", xlim=span, ylim=span)
    return handles
