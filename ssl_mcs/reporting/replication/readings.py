"""The measured effect of each choice in reading a paper, which `make readings` stores."""

import pandas as pd

from ssl_mcs.experiment.config.published import Paper
from ssl_mcs.files import DATA
from ssl_mcs.reporting.text_tables import Table

_NOTE = (
    "Each entry gives the median gap to the paper in end error, then that in Δend, both in points, "
    "and in brackets the cells that gain. The first line is the default reading and the second the "
    "plain one. Each later line changes one choice of the default reading, and is blank where that "
    "choice changes nothing. These figures ship with ssl-mcs: seed 0, 10 repeats, by make readings."
)


def measured_readings(paper: Paper) -> pd.DataFrame | None:
    """Return each reading's cells with their gaps to the paper, if they were measured."""
    path = DATA / "readings" / f"{paper.name}.csv"
    if not paper.facts.readings or not path.exists():
        return None
    cells = pd.read_csv(path).merge(paper.cells, on=paper.keys, suffixes=("", "_published"))
    cells["gain"] = cells["start"] - cells["end"]
    cells["end_gap"] = (cells["end"] - cells["start_published"] + cells["delta_end"]).abs()
    cells["gain_gap"] = (cells["gain"] - cells["delta_end"]).abs()
    return cells


def readings_table(paper: Paper) -> Table | None:
    """Return the gaps and gains under each reading, by data set."""
    cells = measured_readings(paper)
    if cells is None:
        return None
    names, rows = list(cells["dataset"].unique()), []
    for reading, own in cells.groupby("reading", sort=False):
        rows.append([reading, _entry(own), *(_entry(own[own["dataset"] == n]) for n in names)])
    for row in rows[1:]:
        row[2:] = ["" if new == old else new for new, old in zip(row[2:], rows[0][2:], strict=True)]
    return Table("Which choice explains which cells", ["reading", "all", *names], rows, 1, _NOTE)


def _entry(cells: pd.DataFrame) -> str:
    gains = f"{(cells['gain'] > 0).sum()}/{len(cells)}"
    return f"{cells['end_gap'].median():.2f}, {cells['gain_gap'].median():.2f} ({gains})"
