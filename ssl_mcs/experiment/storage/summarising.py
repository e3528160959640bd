"""From the records of a plan to its tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Floats
from ssl_mcs.experiment.config.plan import Cell, Plan
from ssl_mcs.experiment.config.variants import is_supervised, label
from ssl_mcs.experiment.storage.replacing import dataset_facts
from ssl_mcs.experiment.storage.results import ERRORS, KEYS, SINCE_FORMAT_2, Experiment
from ssl_mcs.experiment.tasks import Result, digest

_BY_STAGE = ("balanced_error", "macro_f1")
_FIGURES = [*ERRORS, *(f"{measure}_{stage}" for measure in _BY_STAGE for stage in ("start", "end"))]
_FIGURES += ["pseudo_label_error", "all_labels_error", "agreement"]


def summarise(
    plan: Plan, results: dict[str, Result], folder: Path
) -> tuple[Experiment, pd.DataFrame]:
    """Return the experiment and every curve. A cell that lacks any of its tasks is left out."""
    runs, sizes, mean_curves, curves, incomplete = [], [], [], [], []
    for cell, (share, tasks, ceilings) in plan.cells.items():
        own, with_all = ([results.get(t.key, {}) for t in part] for part in (tasks, ceilings))
        if not all([*own, *with_all]):
            incomplete.append(cell._asdict())
            continue
        errors = [result["scores"][cell.rule]["error"] for result in own]
        held = _hold_last(errors)
        for task, figures, curve in zip(
            tasks, _figures(cell, held, own, with_all), errors, strict=True
        ):
            runs.append((*cell, task.repeat, *figures, task.fold))
            curves += [(*cell, task.repeat, *point, task.fold) for point in enumerate(curve)]
        sizes.append((*cell, plan.config.repeats, share, plan.facts[cell.dataset]["folds"]))
        spread = held.std(axis=0, ddof=1) if len(held) > 1 else np.zeros(held.shape[1])
        mean_curves += [
            (*cell, i, *pair) for i, pair in enumerate(zip(held.mean(axis=0), spread, strict=True))
        ]
    by_run = pd.DataFrame(runs, columns=[*KEYS, "repeat", *_FIGURES, *SINCE_FORMAT_2, "fold"])
    experiment = Experiment(
        _manifest(plan, folder) | {"incomplete": incomplete},
        _summary(
            by_run, pd.DataFrame(sizes, columns=[*KEYS, "repeats", "labelled_share", "folds"])
        ),
        by_run,
        pd.DataFrame(mean_curves, columns=[*KEYS, "iteration", "error", "error_sd"]),
        folder,
    )
    return experiment, pd.DataFrame(curves, columns=[*KEYS, "repeat", "iteration", "error", "fold"])


def _summary(runs: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's means and standard deviations. Later columns follow those of format 1."""
    figures = (
        runs[[*_FIGURES, *SINCE_FORMAT_2]]
        .astype(float)
        .groupby([runs[key] for key in KEYS], sort=False)
    )
    means, spreads = figures.mean().reset_index(drop=True), figures.std().reset_index(drop=True)
    parts = [
        cells[[*KEYS, "repeats"]],
        means[_FIGURES],
        spreads[ERRORS].add_suffix("_sd"),
        cells["labelled_share"],
    ]
    parts += [means[SINCE_FORMAT_2], spreads[SINCE_FORMAT_2].add_suffix("_sd"), cells["folds"]]
    return pd.concat(parts, axis=1)


def _manifest(plan: Plan, folder: Path) -> dict[str, Any]:
    tasks = {(c.method, c.ensemble, c.rule): runs.tasks[0] for c, runs in plan.cells.items()}
    return {
        "config": plan.config.model_dump(),
        "seed": plan.config.seed,
        "datasets": dataset_facts(plan, folder),
        "versions": plan.versions,
        "settings": {label(name): digest([t.spec, t.versions])[:12] for name, t in tasks.items()},
        "supervised": sorted({name[0] for name, task in tasks.items() if is_supervised(task.spec)}),
        "control": plan.control,
    }


def _hold_last(curves: list[list[float]]) -> Floats:
    """Stack curves as runs × rounds. A shorter run holds its last value."""
    longest = max(map(len, curves))
    return np.array([curve + curve[-1:] * (longest - len(curve)) for curve in curves])


def _figures(cell: Cell, held: Floats, own: list[Result], with_all: list[Result]) -> Floats:
    """Return each run's figures. Δbest is taken where the mean curve is lowest."""
    start, best, end = held[:, 0], held[:, held.mean(axis=0).argmin()], held[:, -1]
    columns: list[Any] = [start, start - best, start - end, end]
    for measure in _BY_STAGE:
        columns += [[result["scores"][cell.rule][measure][i] for result in own] for i in (0, -1)]
    unknown = [np.nan] * len(own)
    columns.append([result.get("pseudo_label_error", np.nan) for result in own])
    columns.append([result["scores"][cell.rule]["error"][0] for result in with_all] or unknown)
    columns.append([result.get("agreement", np.nan) for result in with_all] or unknown)
    columns.append([r.get("transductive_error", {}).get(cell.rule, np.nan) for r in own])
    columns.append([result["scores"][cell.rule]["kappa"][-1] for result in own])
    return np.column_stack(columns)
