"""From the records of a plan to its tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Floats
from ssl_mcs.experiment.config.plan import Cell, Plan
from ssl_mcs.experiment.config.variants import is_supervised, label
from ssl_mcs.experiment.storage.replacing import dataset_facts
from ssl_mcs.experiment.storage.results import (
    ERRORS,
    KEYS,
    SINCE_FORMAT_2,
    Experiment,
    short_digest,
)
from ssl_mcs.experiment.tasks import Result

_BY_STAGE = ("balanced_error", "macro_f1")  # the measures that are given at the start and the end
# A run's figures in format 1, in the order of their columns.
_FIGURES = [
    *ERRORS,
    *(f"{measure}_{stage}" for measure in _BY_STAGE for stage in ("start", "end")),
    "pseudo_label_error",
    "all_labels_error",
    "agreement",
]


def summarise(
    plan: Plan, results: dict[str, Result], folder: Path
) -> tuple[Experiment, pd.DataFrame]:
    """Return the experiment and every curve. A cell that lacks any of its tasks is left out."""
    runs, sizes, mean_curves, curves, incomplete = [], [], [], [], []
    for cell, (share, tasks, ceilings, _) in plan.cells.items():
        own = [results.get(task.key, {}) for task in tasks]
        with_all = [results.get(task.key, {}) for task in ceilings]
        if not all([*own, *with_all]):
            incomplete.append(cell._asdict())
            continue
        errors = [result["scores"][cell.rule]["error"] for result in own]
        held = _hold_last(errors)
        figures_by_run = _figures(cell, held, own, with_all)
        for task, figures, curve in zip(tasks, figures_by_run, errors, strict=True):
            runs.append((*cell, task.repeat, *figures, task.fold))
            for iteration, error in enumerate(curve):
                curves.append((*cell, task.repeat, iteration, error, task.fold))
        sizes.append((*cell, plan.config.repeats, share, plan.facts[cell.dataset]["folds"]))
        mean_curves += [(*cell, *point) for point in _mean_curve(held)]
    by_run = pd.DataFrame(runs, columns=[*KEYS, "repeat", *_FIGURES, *SINCE_FORMAT_2, "fold"])
    by_cell = pd.DataFrame(sizes, columns=[*KEYS, "repeats", "labelled_share", "folds"])
    experiment = Experiment(
        _manifest(plan, folder) | {"incomplete": incomplete},
        _with_swept_values(_summary(by_run, by_cell), plan),
        by_run,
        pd.DataFrame(mean_curves, columns=[*KEYS, "iteration", "error", "error_sd"]),
        folder,
    )
    return experiment, pd.DataFrame(curves, columns=[*KEYS, "repeat", "iteration", "error", "fold"])


def _summary(runs: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's means and standard deviations. Later columns follow those of format 1."""
    figures = runs[[*_FIGURES, *SINCE_FORMAT_2]].astype(float)
    by_cell = figures.groupby([runs[key] for key in KEYS], sort=False)
    means = by_cell.mean().reset_index(drop=True)
    spreads = by_cell.std().reset_index(drop=True)
    parts = [
        cells[[*KEYS, "repeats"]],
        means[_FIGURES],
        spreads[ERRORS].add_suffix("_sd"),
        cells["labelled_share"],
        means[SINCE_FORMAT_2],
        spreads[SINCE_FORMAT_2].add_suffix("_sd"),
        cells["folds"],
    ]
    return pd.concat(parts, axis=1)


def _with_swept_values(summary: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Add a column for each swept parameter, which is empty for the other methods."""
    values = [plan.sweeps.get(method, {}).get("values", {}) for method in summary["method"]]
    names = dict.fromkeys(name for own in values for name in own)
    columns = {name: pd.array([own.get(name) for own in values]) for name in names}
    swept = pd.DataFrame(columns, summary.index)
    taken = {name: f"param_{name}" for name in swept if name in summary}
    return summary.join(swept.rename(columns=taken))


def _manifest(plan: Plan, folder: Path) -> dict[str, Any]:
    tasks = {(c.method, c.ensemble, c.rule): runs.tasks[0] for c, runs in plan.cells.items()}
    settings = {}
    supervised = set()
    for (method, ensemble, rule), task in tasks.items():
        settings[label([method, ensemble, rule])] = short_digest([task.spec, task.versions])
        if is_supervised(task.spec):
            supervised.add(method)
    return {
        "config": plan.config.model_dump(),
        "seed": plan.config.seed,
        "datasets": dataset_facts(plan, folder),
        "versions": plan.versions,
        "settings": settings,
        "supervised": sorted(supervised),
        "control": plan.control,
        "sweeps": plan.sweeps,
        "published": plan.paper.to_store() if plan.paper else None,
    }


def _hold_last(curves: list[list[float]]) -> Floats:
    """Stack curves as runs × rounds. A shorter run holds its last value."""
    longest = max(map(len, curves))
    return np.array([curve + curve[-1:] * (longest - len(curve)) for curve in curves])


def _mean_curve(held: Floats) -> Iterable[tuple[int, float, float]]:
    """Return each round's number, with the mean and the standard deviation of its errors."""
    n_runs, n_rounds = held.shape
    spreads = held.std(axis=0, ddof=1) if n_runs > 1 else np.zeros(n_rounds)
    return zip(range(n_rounds), held.mean(axis=0), spreads, strict=True)


def _figures(cell: Cell, held: Floats, own: list[Result], with_all: list[Result]) -> Floats:
    """Return each run's figures. Δbest is taken where the mean curve is lowest."""
    start = held[:, 0]
    best = held[:, held.mean(axis=0).argmin()]
    end = held[:, -1]
    scores = [result["scores"][cell.rule] for result in own]
    columns: list[Any] = [start, start - best, start - end, end]
    for measure in _BY_STAGE:
        columns.append([score[measure][0] for score in scores])
        columns.append([score[measure][-1] for score in scores])
    columns.append([result.get("pseudo_label_error", np.nan) for result in own])
    if with_all:
        columns.append([result["scores"][cell.rule]["error"][0] for result in with_all])
        columns.append([result.get("agreement", np.nan) for result in with_all])
    else:
        unknown = [np.nan] * len(own)
        columns += [unknown, unknown]
    columns.append([result.get("transductive_error", {}).get(cell.rule, np.nan) for result in own])
    columns.append([score["kappa"][-1] for score in scores])
    return np.column_stack(columns)
