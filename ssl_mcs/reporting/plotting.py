"""The style of every plot, and its bytes in each format."""

import io
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

COLUMN_INCHES, PAGE_INCHES = 3.2, 6.6
"""Plots are drawn at the size at which a two-column article prints them."""

FORMATS = ("png", "pdf", "svg")

# Okabe and Ito's colours, which stay apart for colour-blind readers, and then Paul Tol's. Dashes
# and markers keep lines apart in grey. The lists' lengths differ, so that no two styles are alike.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C8C8C"]
_COLOURS += ["#332288", "#882255", "#999933", "#EE3377", "#663300"]
_DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
_MARKERS = "os^DvPX*h<>dp"
_CONTROL = {"color": "black", "linestyle": "-", "linewidth": 2, "zorder": 3}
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
_CHARACTERS_PER_INCH = 16
_CHARACTERS_OF_A_KEY = 7  # the room that a legend's line and marker take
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


class Styles:
    """A colour, dash and marker for each of some series. A control is thick and black."""

    def __init__(self, names: Iterable[str], controls: Iterable[str] = ()) -> None:
        self._places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        self._controls = set(controls)

    def of(self, name: str) -> dict[str, Any]:
        """Return a series's style."""
        place = self._places[name]
        style = {
            "color": _COLOURS[place % len(_COLOURS)],
            "linestyle": _DASHES[place % len(_DASHES)],
            "marker": _MARKERS[place % len(_MARKERS)],
        }
        return style | _CONTROL if name in self._controls else style

    def share_before(self, name: str) -> float:
        """Return where a series stands among all, from 0 to 1, to set its marks apart by."""
        return (self._places[name] + 0.5) / len(self._places)

    def named(self, handles: dict[str, Any]) -> dict[str, Any]:
        """Return the handles under the names that a legend shows."""
        return {series_name(name, self._controls): handle for name, handle in handles.items()}


def series_name(name: str, controls: Collection[str]) -> str:
    """Return a method's name, with a mark if it is a control."""
    return f"{name} (control)" if name in controls else name


def panel_title(setting: str, name: str, per_row: int) -> str:
    """Return two lines, or more if the name is too long for the panel."""
    return f"{setting}\n{fill(name, 32 if per_row == 3 else 44)}".strip()


def panels(figure: Figure, count: int, per_row: int) -> list[Any]:
    """Size the figure for a grid of panels, and return the panels."""
    n_columns = min(count, per_row)
    n_rows = -(-count // n_columns)
    figure.set_size_inches(
        COLUMN_INCHES if n_columns == 1 else PAGE_INCHES,
        (1.6 if n_columns == 1 else 2.0) * n_rows + 0.6,
    )
    return [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(count)]


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Add one legend under all panels, and the height that it needs."""
    room = int(figure.get_figwidth() * _CHARACTERS_PER_INCH)
    names = [fill(name, room - _CHARACTERS_OF_A_KEY) for name in handles]
    n_columns = max(room // (_CHARACTERS_OF_A_KEY + max(map(len, names))), 1)
    n_lines = -(-sum(1 + name.count("\n") for name in names) // n_columns)
    figure.set_figheight(figure.get_figheight() + 0.16 * n_lines)
    figure.legend(
        handles.values(), names, loc="outside lower center", ncols=n_columns, columnspacing=1
    )
