"""The regression check: stored results against the committed baseline, or a user's own.

``make baseline`` runs this module, with a folder and the experiments' names, to renew the baseline.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ssl_mcs.errors import InputError, naming
from ssl_mcs.experiment.config.published import (
    NAMES,
    SUMMARY_DECIMALS,
    load_paper,
    named_columns,
    read_numbers,
)
from ssl_mcs.experiment.storage.folders import Notify
from ssl_mcs.experiment.storage.results import (
    ERRORS,
    FAILURES,
    KEYS,
    SPREADS,
    Experiment,
    read_csv,
    read_experiments,
    to_csv,
)
from ssl_mcs.files import DATA, bundled_papers, write_atomically
from ssl_mcs.reporting.replication.agreement import AGREES, CANNOT_TELL, DIFFERS
from ssl_mcs.reporting.replication.papers import Fidelity, fidelity, match
from ssl_mcs.reporting.summaries import label, with_intervals
from ssl_mcs.tables.cells import restore
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.table import read_table

BASELINE = DATA / "baseline" / "summary.csv"
_ROUNDING = 10**-SUMMARY_DECIMALS
_GAP_SLACK, _COUNT_SLACK = 0.1, 0.03
_IDENTITY = ["experiment", *KEYS]
_COLUMNS = [
    *_IDENTITY,
    "paper",
    "labelled_share",
    "repeats",
    "n_train",
    "n_test",
    *ERRORS,
    *SPREADS,
]


def gather(experiments: list[Experiment]) -> pd.DataFrame:
    """Return all cells in the form of a baseline, with their folders."""
    parts = [
        with_intervals(e).assign(experiment=e.name, paper=e.paper and e.paper.name, folder=e.title)
        for e in experiments
    ]
    columns = [*_COLUMNS, "folder"]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def check(
    root: Path, notify: Notify, tolerance: float, baseline: Path | None = None
) -> tuple[list[str], list[str]]:
    """Return what was measured, and what has moved by more points than the tolerance."""
    experiments = read_experiments(root, notify)
    if baseline is None:
        expected = read_csv(BASELINE, ERRORS)
        facts, problems = compare(gather(experiments), expected, tolerance)
        checked = [e for e in experiments if e.name in set(expected["experiment"])]
        return facts, [*_failed_runs(checked), *problems]
    if any(baseline.samefile(e.folder / "summary.csv") for e in experiments):
        raise InputError(f"{baseline} would be held against itself. Keep a copy of it elsewhere.")
    expected = _read_baseline(baseline)
    cells = gather(experiments)
    is_run = expected.set_index(KEYS).index.isin(cells.set_index(KEYS).index)
    problems = list(_failed_runs([e for e in experiments if len(expected.merge(e.summary[KEYS]))]))
    problems += _drifts(cells[:0], expected[~is_run], tolerance)
    # Every experiment that has a cell is checked, so that none can hide a change in another.
    for folder, own in cells.groupby("folder", sort=False):
        shared = expected.merge(own[KEYS])
        problems += [f"{problem} (in {folder})" for problem in _drifts(own, shared, tolerance)]
    return [f"{len(expected)} cells in the baseline."], problems


def _read_baseline(path: Path) -> pd.DataFrame:
    """Read a copy of a summary, which may have been through a spreadsheet."""
    numbers = ["labelled", "repeats", *ERRORS]
    with naming(path):
        table = read_table(path, TableOptions(target="method"))
        columns = named_columns(table, [*NAMES, *numbers])
        cells = {name: list(map(restore, columns[name].row_texts)) for name in NAMES}
        for name in numbers:
            cells[name] = read_numbers(table, columns[name], is_measure=name in ERRORS)
    return pd.DataFrame(cells).astype({"labelled": int, "repeats": int})


def _failed_runs(experiments: list[Experiment]) -> Iterator[str]:
    """A run that fails keeps the earlier results, which must not pass for its own."""
    for experiment in experiments:
        if (log := experiment.folder / FAILURES).exists():
            yield f"failed: the last run of {experiment.title}; see {log}"


def compare(
    cells: pd.DataFrame, baseline: pd.DataFrame, tolerance: float
) -> tuple[list[str], list[str]]:
    """Return the fidelity of the baseline's cells, and each way in which they have regressed."""
    cells = cells[cells["experiment"].isin(baseline["experiment"])]
    facts = [f"{len(baseline)} cells in the baseline."]
    problems = []
    # Every copy of an experiment is checked, so that none can hide a regression in another.
    for name, expected in baseline.groupby("experiment", sort=False):
        copies = cells[cells["experiment"] == name]
        for folder in copies["folder"].unique() if len(copies) else [name]:
            where = "" if folder == name else f" (in {folder})"
            if where:
                facts.append(f"{folder} is also checked as {name}.")
            own = copies[copies["folder"] == folder]
            problems += [problem + where for problem in _drifts(own, expected, tolerance)]
    is_copy = cells["folder"] != cells["experiment"]
    cells = pd.concat([cells[~is_copy], cells[is_copy]]).drop_duplicates(_IDENTITY)
    for paper in map(load_paper, bundled_papers()):
        was, now = (
            fidelity(paper, match(paper, t[t["paper"] == paper.name])) for t in (baseline, cells)
        )
        if not was.n_cells:
            continue
        lines = _measured(was, now)
        facts += [f"{paper.title}:", *(f"  {line}" for line in lines)]
        problems += [
            f"less faithful: {paper.title}: {line}" for line, worse in lines.items() if worse
        ]
    return facts, problems


def _measured(was: Fidelity, now: Fidelity) -> dict[str, bool]:
    """Return each measure of fidelity in words, and whether it has regressed."""
    slack = max(1, _COUNT_SLACK * was.n_figures)
    gap = f"median gap {now.median_gap:.2f}, baseline {was.median_gap:.2f}"
    gap += f"; a perfect replication would have about {now.perfect_gap:.2f}"
    gains = f"gains in {now.n_gains} of {now.n_cells} cells, baseline {was.n_gains}"
    lines = {
        gap: not now.median_gap <= was.median_gap + _GAP_SLACK,
        gains: now.n_gains < was.n_gains - max(1, _COUNT_SLACK * was.n_cells),
    }
    worse_by = {
        AGREES: was.counts[AGREES] - now.counts[AGREES],
        CANNOT_TELL: 0,
        DIFFERS: now.counts[DIFFERS] - was.counts[DIFFERS],
    }
    for verdict, count in now.counts.items():
        line = f"{verdict}: {count} of {now.n_figures} figures, baseline {was.counts[verdict]}"
        lines[line] = worse_by[verdict] > slack
    return lines


def _drifts(cells: pd.DataFrame, baseline: pd.DataFrame, tolerance: float) -> Iterator[str]:
    current = {tuple(cell[key] for key in KEYS): cell for cell in cells.to_dict("records")}
    for expected in baseline.to_dict("records"):
        name = f"{label(expected[key] for key in KEYS)} labelled"
        cell = current.get(tuple(expected[key] for key in KEYS))
        if cell is None:
            yield f"missing: {name}"
        elif cell["repeats"] != expected["repeats"]:
            yield f"incomplete: {name}: {cell['repeats']} repeats, not {expected['repeats']}"
        elif moved := [
            e for e in ERRORS if not abs(cell[e] - expected[e]) <= tolerance + _ROUNDING
        ]:
            changes = "; ".join(f"{e} {cell[e]:.2f}, was {expected[e]:.2f}" for e in moved)
            yield f"drifted: {name}: {changes}"


if __name__ == "__main__":
    names = sys.argv[2:]
    chosen = [e for e in read_experiments(Path(sys.argv[1]), print) if e.title in names]
    if len(chosen) < len(names) or any(e.manifest["incomplete"] for e in chosen):
        sys.exit("A baseline needs complete results for every experiment.")
    write_atomically(BASELINE, to_csv(gather(chosen)[_COLUMNS]))
