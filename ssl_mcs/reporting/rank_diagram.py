"""Demšar's (2006) critical-difference diagram."""

import math
from collections.abc import Collection
from textwrap import wrap
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ssl_mcs.reporting.plotting import COLUMN_INCHES, PAGE_INCHES, Plot, series_name

# Sizes are in inches, for text of 8 points.
_LETTER, _LINE = 0.067, 0.125
_BAR_STEP = 0.07
_MARGIN = 0.06
_LEAST_TICK_STEP = 0.18  # room for two digits
# How many letters a name has on a line, beside an axis that is a column or a page wide.
_COLUMN_LETTERS, _PAGE_LETTERS = 13, 30
_MOST_IN_A_COLUMN = 12
_TALLEST = 60  # keeps the picture of a huge sweep within what can be drawn


def rank_diagram(
    title: str, ranks: pd.Series, gap: float | None, controls: Collection[str] = ()
) -> Plot:
    """Plot mean ranks, and join those closer than `gap`. With none, no difference was found."""
    ranks = ranks.sort_values(kind="stable")
    note = "Each method's mean rank by final test error, with the best on the right. "
    if gap:
        note += (
            "A thick bar joins methods that are not shown to differ: they are closer than the "
            f"critical difference (CD) of Nemenyi's test, {gap:.2f} at the 5% level."
        )
    elif gap is None:
        note += "The thick bar joins them all, since they are not shown to differ."
    return Plot(title, note.strip(), lambda figure: _Diagram(figure, ranks, controls).draw(gap))


def cliques(ranks: pd.Series, gap: float) -> list[tuple[float, float]]:
    """Return the ends of each widest run of ascending ranks that are closer than the gap."""
    found = []
    reach = 0
    for first, rank in enumerate(ranks):
        last = int((ranks < rank + gap).sum()) - 1
        if last > max(first, reach):
            found.append((rank, ranks.iloc[last]))
            reach = last
    return found


class _Diagram:
    """Drawn in inches, downwards from the axis of ranks."""

    def __init__(self, figure: Figure, ranks: pd.Series, controls: Collection[str]) -> None:
        self._figure = figure
        self._ranks = ranks
        self._controls = controls
        names = [series_name(name, controls) for name in ranks.index]
        self._names = [wrap(name, _COLUMN_LETTERS) or [""] for name in names]
        self._width = COLUMN_INCHES
        n_lines = (len(wrap(name, _COLUMN_LETTERS)) for name in ranks.index)
        if len(names) > _MOST_IN_A_COLUMN or max(n_lines) > 2:
            self._names = [wrap(name, _PAGE_LETTERS) or [""] for name in names]
            self._width = PAGE_INCHES
        longest = max(len(line) for lines in self._names for line in lines)
        self._left = longest * _LETTER + 3 * _MARGIN
        self._right = self._width - self._left
        self._axes: Any = figure.add_axes((0, 0, 1, 1))

    def draw(self, gap: float | None) -> None:
        self._draw_axis()
        bars = cliques(self._ranks, math.inf if gap is None else gap)
        for place, (low, high) in enumerate(bars, 1):
            ends = [self._x(low) + _MARGIN / 2, self._x(high) - _MARGIN / 2]
            self._line(ends, [place * _BAR_STEP + _MARGIN / 2] * 2, linewidth=2.5, zorder=3)
        bottom = self._draw_names(len(bars) * _BAR_STEP + _LINE) + _MARGIN
        top = -2 * _LINE
        if gap:
            self._draw_critical_difference(gap, top)
            top -= _LINE + 2 * _MARGIN
        self._figure.set_layout_engine("none")
        self._figure.set_size_inches(self._width, min(bottom - top, _TALLEST))
        self._axes.set(xlim=(0, self._width), ylim=(bottom, top))
        self._axes.set_axis_off()

    def _x(self, rank: float) -> float:
        return self._right - (rank - 1) * self._unit()

    def _unit(self) -> float:
        return (self._right - self._left) / (len(self._ranks) - 1)

    def _line(self, x: list[float], y: list[float], **style: Any) -> None:
        self._axes.plot(x, y, **{"color": "black", "linewidth": 0.7} | style)

    def _draw_axis(self) -> None:
        self._line([self._left, self._right], [0, 0])
        step = math.ceil(_LEAST_TICK_STEP / self._unit())
        for rank in range(1, len(self._ranks) + 1):
            self._line([self._x(rank)] * 2, [0, -_MARGIN])
            if (rank - 1) % step == 0:
                self._axes.text(self._x(rank), -_MARGIN, str(rank), ha="center", va="bottom")

    def _draw_names(self, start: float) -> float:
        """Hang the better half on the right, and the rest on the left. Return where they end."""
        places = list(range(len(self._ranks)))
        n_better = math.ceil(len(places) / 2)
        sides = [
            (places[:n_better], self._right + _MARGIN, "left", _MARGIN / 2),
            (places[n_better:][::-1], self._left - _MARGIN, "right", -_MARGIN / 2),
        ]
        ends = []
        for chosen, edge, alignment, indent in sides:
            y = start
            for place in chosen:
                lines = self._names[place]
                middle = y + len(lines) * _LINE / 2
                is_control = self._ranks.index[place] in self._controls
                x = self._x(self._ranks.iloc[place])
                self._line([x, x, edge], [0, middle, middle], linewidth=1.4 if is_control else 0.7)
                weight = "bold" if is_control else "normal"
                text = "\n".join(lines)
                self._axes.text(
                    edge + indent, middle, text, ha=alignment, va="center", weight=weight
                )
                y += len(lines) * _LINE + _MARGIN
            ends.append(y)
        return max(ends)

    def _draw_critical_difference(self, gap: float, y: float) -> None:
        ends = [self._left, self._left + gap * self._unit()]
        self._line(ends, [y - _MARGIN] * 2, marker="|")
        self._axes.text(sum(ends) / 2, y - 1.3 * _MARGIN, "CD", ha="center", va="bottom")
