"""The tables that a run writes only on request."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.experiment.config.plan import Plan
from ssl_mcs.experiment.storage.results import KEYS
from ssl_mcs.experiment.tasks import TIMES, Result, Task, draw_rows


def timings(plan: Plan, results: dict[str, Result]) -> pd.DataFrame:
    """Return how long each run takes to fit and to predict."""
    rows = [
        (*cell, task.repeat, task.fold, *(results[task.key][name] for name in TIMES))
        for cell, runs in plan.cells.items()
        for task in runs.timed
        if task.key in results
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "repeat", "fold", *TIMES])


def splits(plan: Plan) -> pd.DataFrame:
    """Return each row's part in each split, which all methods share."""
    return pd.concat(_splits(plan), ignore_index=True)


def _splits(plan: Plan) -> Iterator[pd.DataFrame]:
    settings = {(cell.dataset, cell.labelled): runs.tasks for cell, runs in plan.cells.items()}
    for (name, labelled), tasks in settings.items():
        for task in tasks:
            keys = {"dataset": name, "labelled": labelled, "repeat": task.repeat, "fold": task.fold}
            yield pd.DataFrame(keys | _parts(task, plan.parts[name][task.data]))


def _parts(task: Task, dataset: Dataset) -> dict[str, object]:
    split, labels = draw_rows(task, dataset)
    parts = np.full(len(dataset.codes), "unlabelled")
    parts[split.labelled] = "labelled"
    parts[split.test] = "test"
    given = np.full(len(dataset.codes), UNLABELED)
    given[split.train] = labels
    names = np.array([*dataset.classes, ""], object)  # the last stands for no label
    return {"row": dataset.row_numbers, "part": parts, "given_label": names[given]}
