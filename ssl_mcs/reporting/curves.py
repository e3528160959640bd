"""Plots of error against the round, and of accuracy against the labelled share."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ssl_mcs.reporting.plotting import Plot, legend, line_style, panels
from ssl_mcs.reporting.summaries import label

_MOST_PANELS, _MOST_IN_A_COLUMN, _MOST_BANDS = 24, 4, 3


def error_curves(title: str, mean_curves: pd.DataFrame) -> Plot:
    """Plot the mean test error in each round, with a band of one standard deviation."""
    rule_counts = mean_curves.groupby(["ensemble", "method"])["rule"].nunique()
    # Lines are the rules if every method has several, and otherwise the methods.
    by_rule = rule_counts.min() > 1
    series = ["rule"] if by_rule else ["method", "rule"]
    facets = ["dataset", "labelled", "ensemble", *(["method"] if by_rule else [])]
    groups = list(mean_curves.groupby(facets, sort=False))
    if by_rule:
        order = {
            key: place for place, key in enumerate(dict.fromkeys(key[:3] for key, _ in groups))
        }
        groups.sort(key=lambda group: order[group[0][:3]])
    names = list(dict.fromkeys(map(label, mean_curves[series].itertuples(index=False))))
    has_bands = len(names) <= _MOST_BANDS

    def draw(figure: Figure) -> None:
        shown, handles = groups[:_MOST_PANELS], {}
        first_of: dict[object, object] = {}
        per_row = 2 if by_rule and len(shown) in (2, 4, 6, 8) else 3
        if len(shown) <= _MOST_IN_A_COLUMN and not by_rule:
            per_row = 1
        for axes, (key, rows) in zip(panels(figure, len(shown), per_row), shown, strict=True):
            if first_of.setdefault(key[:3], axes) is not axes:
                axes.sharey(first_of[key[:3]])
            last = max(rows["iteration"].max(), 1)
            for name, curve in rows.groupby(series, sort=False):
                index = names.index(label(name))
                # Many lines need markers to tell them apart, and have no room for bands.
                marks = {"marker": None} if has_bands else {"markevery": (index % 8 / 32, 0.25)}
                style = line_style(index) | marks
                # A shorter run holds its last value.
                x = np.linspace(0, last, 1 + last * (1 if has_bands else -(-100 // last)))
                y, spread = (
                    np.interp(x, curve["iteration"], curve[n]) for n in ("error", "error_sd")
                )
                (handles[label(name)],) = axes.plot(x, y, **style)
                if has_bands:
                    low, high = (y - spread).clip(0), y + spread
                    axes.fill_between(x, low, high, color=style["color"], alpha=0.12, lw=0)
            heading = (
                f"{key[0]}, {key[1]:,} labelled\n{fill(label(key[2:]), 32 if per_row == 3 else 44)}"
            )
            axes.set(
                title=heading.strip(), xlabel="Iteration", ylabel="Test error (%)", xlim=(0, last)
            )
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.autoscale(axis="y")
        legend(figure, {f"{name} rule" if by_rule else name: h for name, h in handles.items()})

    bands = ", and bands one standard deviation" * has_bands
    note = f"Lines are means over the runs{bands}. Iteration 0 is supervised."
    if len(groups) > _MOST_PANELS:
        note += (
            f" These are the first {_MOST_PANELS} of {len(groups)} panels; mean_curves.csv has all."
        )
    return Plot(title, note, draw)


def learning_curves(
    title: str, summary: pd.DataFrame, published: pd.DataFrame | None = None
) -> Plot:
    """Plot one data set's final accuracy by labelled share, beside any published accuracy."""

    def draw(figure: Figure) -> None:
        groups = summary.groupby(["ensemble", "method", "rule"], sort=False)
        (axes,), handles = panels(figure, 1, 1), {}
        for index, (name, rows) in enumerate(groups):
            rows, style = rows.sort_values("labelled"), line_style(index)
            # A slight shift keeps the bars apart.
            shift = (
                (index - (len(groups) - 1) / 2)
                / len(groups)
                * 2.5
                * summary["labelled_share"].max()
            )
            x, y = 100 * rows["labelled_share"] + shift, 100 - rows["end"]
            handles[label(name)] = axes.errorbar(
                x, y, rows["end_sd"].fillna(0), elinewidth=0.7, **style
            )
            theirs = [] if published is None else published[published["method"] == name[1]]
            if len(theirs):
                hollow = style | {"linestyle": "", "markerfacecolor": "white", "markersize": 7}
                x, y = 100 * theirs["labelled_share"], theirs["accuracy"]  # type: ignore[call-overload]
                (handles[f"{label(name)}, published"],) = axes.plot(x, y, **hollow)
        if summary["all_labels_error"].notna().any():
            ceiling = 100 - summary["all_labels_error"].min()
            handles["best with all labels"] = axes.axhline(ceiling, color="#555", linestyle=":")
        axes.set_xticks((100 * summary["labelled_share"].unique()).round(1))
        axes.set(xlabel="Labelled share of the training rows (%)", ylabel="Test accuracy (%)")
        axes.set_title(summary["dataset"].iloc[0])
        legend(figure, handles)

    return Plot(title, "Points are means over the runs, and bars one standard deviation.", draw)
