"""The critical-difference diagram."""

from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ssl_mcs.reporting.plotting import COLUMN_INCHES, Plot, line_style


def rank_diagram(title: str, ranks: pd.Series, gap: float | None, omnibus: str) -> Plot:
    """Plot mean ranks, and join those closer than `gap`. With none, no difference was found."""
    ranks, n_methods = ranks.sort_values(kind="stable"), len(ranks)
    names = [fill(name, 24) for name in ranks.index]

    def draw(figure: Figure) -> None:
        n_lines = 1 + max(name.count("\n") for name in names)
        figure.set_size_inches(
            COLUMN_INCHES, 0.8 + min(0.06 + 0.12 * n_lines, 60 / n_methods) * n_methods
        )
        axes, reach = figure.add_subplot(), 0
        axes.plot(ranks, range(n_methods), "o", color=line_style(0)["color"], markersize=5)
        for first, rank in enumerate(ranks):
            last = int((ranks < rank + (gap or n_methods)).sum()) - 1
            if last > max(first, reach):
                x = 0.75 - 0.04 * n_methods * len(axes.collections)
                axes.vlines(x, first - 0.2, last + 0.2, color="black", lw=2.5)
                reach = last
        if gap:
            axes.errorbar(1 + gap / 2, -1, xerr=gap / 2, color="black", capsize=2, lw=1)
        axes.set_yticks(range(-bool(gap), n_methods), ["critical difference"] * bool(gap) + names)
        ticks = MaxNLocator(8, integer=True).tick_values(1, n_methods)
        axes.set_xticks([tick for tick in ticks if 1 <= tick <= n_methods])
        axes.set(xlabel="Mean rank", ylim=(n_methods - 0.5, -0.6 - bool(gap)))

    note = (
        f"Mean rank of the final test error; lower is better. {omnibus} A thick bar joins methods "
    )
    if gap:
        note += f"that are closer than Nemenyi's critical difference, {gap:.2f} at the 5% level."
    else:
        note += "that are not shown to differ."
    return Plot(title, note, draw)
