"""The style of every plot, and its bytes in each format."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers; dashes keep them so in grey.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_DASHES = ["-", "--", "-.", ":"]
_MARKERS = "os^DvPX"
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "ssl-mcs",
}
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
                figure.savefig(stream, format=kind, dpi=150, metadata=_UNDATED[kind])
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


def panels(figure: Figure, count: int, per_row: int, n_series: int = 0) -> list[Any]:
    """Size the figure for a grid of panels above a legend, and return the panels."""
    n_columns = min(count, per_row)
    n_rows = -(-count // n_columns)
    figure.set_size_inches(max(3.3 * n_columns, 6), 2.5 * n_rows + 0.7 + 0.06 * n_series)
    return [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(count)]


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Put one legend under all panels."""
    per_row = int(figure.get_figwidth() * 13 / (8 + max(map(len, handles))))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=max(per_row, 1))
