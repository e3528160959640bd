"""The style of every plot, and its bytes in each format."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

COLUMN_INCHES, _PAGE_INCHES = 3.2, 6.6
"""Plots are drawn at the size at which a two-column article prints them."""

FORMATS = ("png", "pdf", "svg")

# Okabe and Ito's colours, which stay apart for colour-blind readers; dashes keep them so in grey.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C8C8C"]
_DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
_MARKERS = "os^DvPX*h"
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "ssl-mcs",
}
_CHARACTERS_PER_INCH = 17
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass
class Plot:
    """A captioned drawing."""

    title: str
    note: str
    draw: Callable[[Figure], None]

    def render(self, *formats: str) -> dict[str, bytes]:
        """Return the plot in each format. The same plot gives the same bytes."""
        images = {}
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            # A name may have a glyph that the font lacks, or be too long for a tidy layout.
            warnings.simplefilter("ignore", UserWarning)
            figure = Figure(layout="constrained")
            self.draw(figure)
            for kind in formats:
                stream = io.BytesIO()
                figure.savefig(stream, format=kind, dpi=200, metadata=_UNDATED[kind])
                figure.set_layout_engine("none")
                images[kind] = stream.getvalue()
        return images


def line_style(index: int) -> dict[str, Any]:
    """Return a colour, dash and marker that differ from those of the other series."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def panels(figure: Figure, count: int, per_row: int) -> list[Any]:
    """Size the figure for a grid of panels, and return the panels."""
    n_columns = min(count, per_row)
    n_rows = -(-count // n_columns)
    figure.set_size_inches(
        COLUMN_INCHES if n_columns == 1 else _PAGE_INCHES,
        (1.6 if n_columns == 1 else 2.0) * n_rows + 0.6,
    )
    return [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(count)]


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Add one legend under all panels, and the height that it needs."""
    names = [fill(name, _CHARACTERS_PER_INCH * int(figure.get_figwidth())) for name in handles]
    n_columns = int(figure.get_figwidth() * _CHARACTERS_PER_INCH / (6 + max(map(len, names)))) or 1
    n_lines = -(-sum(1 + name.count("\n") for name in names) // n_columns)
    figure.set_figheight(figure.get_figheight() + 0.16 * n_lines)
    figure.legend(
        handles.values(), names, loc="outside lower center", ncols=n_columns, columnspacing=1
    )
