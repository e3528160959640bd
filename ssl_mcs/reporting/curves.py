"""Plots of error against the round, the labelled share and a swept parameter."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ssl_mcs.reporting.plotting import Plot, Styles, legend, panel_title, panels
from ssl_mcs.reporting.summaries import label

_MOST_PANELS = 24  # a page of them
_MOST_IN_A_COLUMN = 4
_MOST_BANDS = 3  # more would hide one another
_POINTS_FOR_MARKERS = 100  # enough for each line's markers to start at a place of their own
_SPREAD_OF_BARS = 2.5  # percent of the widest share, over which the methods' bars stand apart
_LOG_RATIO = 20  # values that span more than this are taken to be steps on a log scale
_START: dict[str, Any] = {"color": "#555", "linestyle": (0, (1, 3)), "marker": "_", "zorder": 1}
_NAME = ["method", "ensemble", "rule"]


def error_curves(title: str, mean_curves: pd.DataFrame, controls: Collection[str] = ()) -> Plot:
    """Plot the mean test error in each round, with a band of one standard deviation."""
    # Lines are the rules if every method has several, and otherwise the methods.
    is_by_rule = mean_curves.groupby(["ensemble", "method"])["rule"].nunique().min() > 1
    facets = ["dataset", "labelled", "ensemble"]
    names = mean_curves[["method", "rule"]].apply(label, axis=1)
    if is_by_rule:
        facets.append("method")
        names = mean_curves["rule"] + " rule"
    is_control = mean_curves[_NAME].apply(label, axis=1).isin(controls)
    curves = mean_curves.assign(name=names)
    styles = Styles(names, () if is_by_rule else names[is_control])
    has_bands = names.nunique() <= _MOST_BANDS
    # An ensemble's panels stand together, and share their scale.
    order = curves.groupby(facets[:3], sort=False).ngroup().argsort(kind="stable")
    groups = list(curves.iloc[order].groupby(facets, sort=False))
    shown = groups[:_MOST_PANELS]

    def draw(figure: Figure) -> None:
        per_row = 3
        if is_by_rule and len(shown) in (2, 4, 6, 8):
            per_row = 2
        elif not is_by_rule and len(shown) <= _MOST_IN_A_COLUMN:
            per_row = 1
        handles = {}
        first_of: dict[object, object] = {}
        for axes, (key, rows) in zip(panels(figure, len(shown), per_row), shown, strict=True):
            if first_of.setdefault(key[:3], axes) is not axes:
                axes.sharey(first_of[key[:3]])
            last = max(rows["iteration"].max(), 1)
            for name, curve in rows.groupby("name", sort=False):
                handles[name] = _draw_curve(axes, curve, last, styles, has_bands)
            axes.set_title(panel_title(f"{key[0]}, {key[1]:,} labelled", label(key[2:]), per_row))
            axes.set(xlabel="Iteration", ylabel="Test error (%)", xlim=(0, last))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.autoscale(axis="y")
        legend(figure, styles.named(handles))

    note = "Lines are means over the runs"
    if has_bands:
        note += ", and bands one standard deviation"
    note += ". Iteration 0 is the start, before any unlabelled row is used."
    return Plot(title, note + _left_out(len(groups), "mean_curves.csv"), draw)


def _draw_curve(axes: Any, curve: pd.DataFrame, last: int, styles: Styles, has_band: bool) -> Any:
    """A shorter run holds its last value. Lines that have no room for bands get markers."""
    name = curve["name"].iloc[0]
    steps_per_round = 1 if has_band else math.ceil(_POINTS_FOR_MARKERS / last)
    x = np.linspace(0, last, 1 + last * steps_per_round)
    y = np.interp(x, curve["iteration"], curve["error"])
    style = styles.of(name)
    if has_band:
        spread = np.interp(x, curve["iteration"], curve["error_sd"])
        low = (y - spread).clip(min=0)
        axes.fill_between(x, low, y + spread, color=style["color"], alpha=0.12, linewidth=0)
        style["marker"] = None
    else:
        style["markevery"] = (styles.share_before(name) / 4, 1 / 4)
    return axes.plot(x, y, **style)[0]


def learning_curves(
    title: str,
    summary: pd.DataFrame,
    controls: Collection[str] = (),
    published: pd.DataFrame | None = None,
) -> Plot:
    """Plot one data set's final error by labelled share, or its accuracy beside published ones."""
    cells = summary.assign(name=summary[_NAME].apply(label, axis=1))
    styles = Styles(cells["name"], controls)

    def shown(error: Any) -> Any:
        return error if published is None else 100 - error

    def draw(figure: Figure) -> None:
        [axes] = panels(figure, 1, 1)
        handles = {}
        for name, rows in cells.sort_values("labelled", kind="stable").groupby("name", sort=False):
            style = styles.of(name)
            shift = (styles.share_before(name) - 0.5) * _SPREAD_OF_BARS
            x = 100 * rows["labelled_share"] + shift * cells["labelled_share"].max()
            spreads = rows["end_sd"].fillna(0)
            handles[name] = axes.errorbar(x, shown(rows["end"]), spreads, elinewidth=0.7, **style)
            if published is not None:
                theirs = published[published["method"] == rows["method"].iloc[0]]
                hollow = style | {"linestyle": "", "markerfacecolor": "white", "markersize": 7}
                points = (100 * theirs["labelled_share"], theirs["accuracy"])
                [handles[f"{name}, published"]] = axes.plot(*points, **hollow)
        if cells["all_labels_error"].notna().any():
            best = shown(cells["all_labels_error"].min())
            handles["best with all labels"] = axes.axhline(best, color="#555", linestyle=":")
        axes.set_xticks((100 * cells["labelled_share"].unique()).round(1))
        axes.set_xlabel("Labelled share of the training rows (%)")
        axes.set_ylabel("Test error (%)" if published is None else "Test accuracy (%)")
        axes.set_title(cells["dataset"].iloc[0])
        legend(figure, styles.named(handles))

    return Plot(title, "Points are means over the runs, and bars one standard deviation.", draw)


def sweep_curves(title: str, parameter: str, cells: pd.DataFrame) -> Plot:
    """Plot one data set's final error against a parameter.

    Each cell has its config's `entry`, the parameter's `value`, and the `others` that were swept.
    """
    values = list(dict.fromkeys(cells["value"]))
    is_numeric = not any(isinstance(value, str) for value in values)
    if is_numeric:
        values.sort()
    places = {value: value if is_numeric else place for place, value in enumerate(values)}
    cells = cells.assign(x=[places[value] for value in cells["value"]])
    styles = Styles(cells["others"])
    groups = list(cells.groupby(["labelled", "entry", "ensemble", "rule"], sort=False))
    shown = groups[:_MOST_PANELS]
    per_row = {1: 1, 2: 1, 4: 2}.get(len(shown), 3)

    def draw(figure: Figure) -> None:
        handles = {}
        for axes, (key, rows) in zip(panels(figure, len(shown), per_row), shown, strict=True):
            has_one_start = (rows.groupby("x")["start"].nunique() == 1).all()
            for others, line in rows.groupby("others", sort=False):
                line = line.sort_values("x")
                [handle] = axes.plot(line["x"], line["end"], **styles.of(others))
                handles[others or "at the end"] = handle
                colour = _START["color"] if has_one_start else handle.get_color()
                axes.plot(line["x"], line["start"], **_START | {"color": colour})
            if is_numeric and 0 < _LOG_RATIO * values[0] < values[-1]:
                axes.set_xscale("log")
                axes.minorticks_off()
            axes.set_xticks(list(places.values()), list(map(str, places)))
            axes.set(xlabel=parameter, ylabel="Test error (%)")
            dataset = rows["dataset"].iloc[0]
            axes.set_title(panel_title(f"{dataset}, {key[0]:,} labelled", label(key[1:]), per_row))
        legend(figure, handles | {"at the start": Line2D([], [], **_START)})

    note = "Points are mean errors after the last round, and dotted lines those before the first."
    return Plot(title, note + _left_out(len(groups), "summary.csv"), draw)


def _left_out(n_panels: int, file: str) -> str:
    if n_panels <= _MOST_PANELS:
        return ""
    return f" These are the first {_MOST_PANELS} of {n_panels} panels; {file} has all."
