"""Tables and plots as files beside the report, and as its page shows them."""

from base64 import b64encode
from typing import Any

from ssl_mcs.files import REPORT
from ssl_mcs.reporting.plotting import FORMATS, Plot
from ssl_mcs.reporting.text_tables import Table

Files = dict[str, bytes | str]


def add_views(
    tables: dict[str, Table], plots: dict[str, Plot], files: Files, prefix: str
) -> dict[str, Any]:
    """Add tables and plots to the files, and return them as the page shows them."""
    shown = []
    for stem, table in tables.items():
        files |= table.files(f"{REPORT}/{prefix}-{stem}")
    for stem, plot in plots.items():
        images = plot.render(*FORMATS)
        files |= {f"{REPORT}/{prefix}-{stem}.{kind}": images[kind] for kind in ("png", "pdf")}
        shown.append(embedded(plot, images["svg"]))
    return {"tables": list(tables.values()), "plots": shown}


def embedded(plot: Plot, svg: bytes) -> dict[str, str]:
    """Return a plot as the page shows it."""
    source = "data:image/svg+xml;base64," + b64encode(svg).decode()
    return {"title": plot.title, "note": plot.note, "source": source}
