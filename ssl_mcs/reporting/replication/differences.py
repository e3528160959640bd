"""The groups of cells that do not reproduce, and what is known of why."""

import pandas as pd

from ssl_mcs.experiment.config.published import MEASURES
from ssl_mcs.reporting.notation import Prose, number
from ssl_mcs.reporting.replication.agreement import CLOSE, DIFFERS, MARKS
from ssl_mcs.reporting.replication.papers import fidelity
from ssl_mcs.reporting.replication.readings import measured_readings
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.text_tables import Table

_NO_CAUSE = "We have found no cause."
_MUCH_NEARER = 0.75  # another reading is worth naming if it leaves at most this share of the gap


def differences_table(replication: Replication) -> Table | None:
    """Return a row for each group of cells in which a figure differs, or the gaps are wide."""
    paper = replication.paper
    keys = [key for key in ("dataset", "ensemble") if key in paper.keys]
    measures = _main_measures(replication)
    rows = []
    for names, cells in replication.cells.dropna(subset="end").groupby(keys):
        counts = fidelity(paper, cells).counts
        mean_gap = (cells["end"] - cells["given_end"]).abs().mean()
        if not counts[DIFFERS] and not mean_gap > CLOSE:
            continue
        means = [
            mean
            for measure, (published, _) in measures.items()
            for mean in cells[[published, measure]].dropna().mean()
        ]
        evidence = " ".join(filter(None, (find(replication, cells) for find in _EVIDENCE)))
        name = paper.name_of(*names)
        rows.append(
            [name, *map(str, counts.values()), *map(number, means), Prose(evidence or _NO_CAUSE)]
        )
    if not rows:
        return None
    headings = [("", "data set"), *(("figures", mark) for mark in MARKS.values())]
    headings += [(name, side) for _, name in measures.values() for side in ("paper", "ours")]
    over, header = map(list, zip(*headings, ("", "what we know"), strict=True))
    note = (
        f"A row is shown if any of its figures differs, or if its final errors are over {CLOSE} "
        "points from the paper's on average. Its percentages are means over the methods."
    )
    if replication.reading and measured_readings(paper) is not None:
        note += " A reading is one way to fill in what the paper leaves open."
    return Table("What differs", header, rows, 1, note, over=[over])


def _main_measures(replication: Replication) -> dict[str, tuple[str, str]]:
    """Return the measures to show, each with the column of the paper's figure and a heading."""
    first = replication.paper.measures[0]
    errors = {name: (f"given_{name}", f"error at the {name}") for name in ("start", "end")}
    known = {
        name: both for name, both in errors.items() if replication.cells[both[0]].notna().any()
    }
    if known and first != "accuracy":
        return known
    return {first: (f"published_{first}", MEASURES[first])}


def _beyond_ceiling(replication: Replication, cells: pd.DataFrame) -> str:
    """Point out where the paper's best result beats ours with every label known."""
    best = cells["given_end"].min()
    ceiling = cells["all_labels_error"].min()
    if not best < ceiling:
        return ""
    if "accuracy" in replication.paper.measures:
        return (
            f"The paper reaches {100 - best:.1f}, above our {100 - ceiling:.1f} with every label."
        )
    return f"The paper reaches {best:.1f}, below our {ceiling:.1f} with every label."


def _own_spread(replication: Replication, cells: pd.DataFrame) -> str:
    """Point out where the paper's methods start further apart than we are from them."""
    # Only methods that are given one ensemble must start alike.
    if "start" not in replication.paper.measures or not replication.paper.facts.ensembles:
        return ""
    starts = cells.groupby("rule")["published_start"].agg(["min", "max"])
    widest_rule = (starts["max"] - starts["min"]).idxmax()
    low, high = starts.loc[widest_rule]
    our_gap = (cells["start"] - cells["published_start"]).abs().mean()
    if high - low <= our_gap:
        return ""
    return f"The paper's two methods start at {low:.1f} and {high:.1f}, from the same ensemble."


def _nearest_reading(replication: Replication, cells: pd.DataFrame) -> str:
    """Name the measured reading that comes nearest to the paper's final errors."""
    if not replication.reading:
        return ""
    measured = measured_readings(replication.paper)
    if measured is None:
        return ""
    own = measured.merge(cells[replication.paper.keys])
    gaps = own.groupby("reading", sort=False)["end_gap"].mean()
    if replication.reading not in gaps:
        return ""
    ours = gaps[replication.reading]
    if gaps.min() > _MUCH_NEARER * ours:
        return ""
    return f"The reading '{gaps.idxmin()}' cuts the final gap from {ours:.1f} to {gaps.min():.1f}."


# Each gives a sentence about a group of cells, or nothing.
_EVIDENCE = (_beyond_ceiling, _own_spread, _nearest_reading)
