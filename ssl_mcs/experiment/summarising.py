"""From the records of a plan to its tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Floats
from ssl_mcs.experiment.plan import Cell, Plan
from ssl_mcs.experiment.records import key_of
from ssl_mcs.experiment.results import ERRORS, KEYS, SPREADS, Experiment
from ssl_mcs.experiment.tasks import MEASURES, Result
from ssl_mcs.experiment.variants import is_supervised
from ssl_mcs.experiment.versions import versions_for

_OTHERS = [f"{measure}_{stage}" for measure in MEASURES[1:] for stage in ("start", "end")]
_OTHERS += ["pseudo_label_error", "all_labels_error", "agreement"]


def summarise(
    plan: Plan, results: dict[str, Result], folder: Path
) -> tuple[Experiment, pd.DataFrame]:
    """Return the experiment and every curve. A cell that lacks any of its tasks is left out."""
    runs, summary, mean_curves, curves, incomplete = [], [], [], [], []
    versions: dict[str, str] = {}
    for cell, (share, tasks, ceilings) in plan.cells.items():
        versions |= versions_for(tasks[0].spec)
        keys = [key_of(task) for task in (*tasks, *ceilings)]
        if not all(key in results for key in keys):
            incomplete.append(cell._asdict())
            continue
        own, with_all = (
            [results[k] for k in keys[: len(tasks)]],
            [results[k] for k in keys[len(tasks) :]],
        )
        errors = [result["scores"][cell.rule]["error"] for result in own]
        held = _hold_last(errors)
        figures = _figures(cell, held, own, with_all)
        runs += [(*cell, repeat, *row) for repeat, row in enumerate(figures)]
        means = pd.DataFrame(figures).mean()
        spreads = pd.DataFrame(figures[:, : len(ERRORS)]).std()
        summary.append((*cell, len(own), *means, *spreads, share))
        spread = held.std(axis=0, ddof=1) if len(held) > 1 else np.zeros(held.shape[1])
        mean_curves += [
            (*cell, i, *pair) for i, pair in enumerate(zip(held.mean(axis=0), spread, strict=True))
        ]
        curves += [(*cell, r, i, e) for r, curve in enumerate(errors) for i, e in enumerate(curve)]
    manifest: dict[str, Any] = {
        "config": plan.config.model_dump(),
        "seed": plan.config.seed,
        "datasets": plan.facts,
        "versions": versions,
        "supervised": sorted(
            {c.method for c, r in plan.cells.items() if is_supervised(r.tasks[0].spec)}
        ),
        "incomplete": incomplete,
    }
    experiment = Experiment(
        manifest,
        pd.DataFrame(
            summary, columns=[*KEYS, "repeats", *ERRORS, *_OTHERS, *SPREADS, "labelled_share"]
        ),
        pd.DataFrame(runs, columns=[*KEYS, "repeat", *ERRORS, *_OTHERS]),
        pd.DataFrame(mean_curves, columns=[*KEYS, "iteration", "error", "error_sd"]),
        folder,
    )
    return experiment, pd.DataFrame(curves, columns=[*KEYS, "repeat", "iteration", "error"])


def _hold_last(curves: list[list[float]]) -> Floats:
    """Stack curves as repeats × rounds. A shorter run holds its last value."""
    longest = max(map(len, curves))
    return np.array([curve + curve[-1:] * (longest - len(curve)) for curve in curves])


def _figures(cell: Cell, held: Floats, own: list[Result], with_all: list[Result]) -> Floats:
    """Return each repeat's figures. Δbest is taken where the mean curve is lowest."""
    start, best, end = held[:, 0], held[:, held.mean(axis=0).argmin()], held[:, -1]
    columns: list[Any] = [start, start - best, start - end, end]
    for measure in MEASURES[1:]:
        columns += [[result["scores"][cell.rule][measure][i] for result in own] for i in (0, -1)]
    unknown = [np.nan] * len(own)
    columns.append([result.get("pseudo_label_error", np.nan) for result in own])
    columns.append([result["scores"][cell.rule]["error"][0] for result in with_all] or unknown)
    columns.append([result.get("agreement", np.nan) for result in with_all] or unknown)
    return np.column_stack(columns)
