"""Run what is missing of a plan, and store each result as it comes."""

import sys
from pathlib import Path

from tqdm import tqdm

from ssl_mcs.experiment.executor import Executor, Failure
from ssl_mcs.experiment.folders import Notify, remove_unfinished
from ssl_mcs.experiment.plan import Cell, Plan
from ssl_mcs.experiment.records import DamagedRecordError, key_of, read_record, write_record
from ssl_mcs.experiment.results import RECORDS
from ssl_mcs.experiment.tasks import Result, Task
from ssl_mcs.experiment.variants import NONE


def run_plan(
    plan: Plan, folder: Path, executor: Executor, notify: Notify, *, fresh: bool
) -> tuple[dict[str, Result], list[str]]:
    """Return the results by their keys, and a line for each task that failed."""
    records = folder / RECORDS
    records.mkdir(exist_ok=True)
    remove_unfinished(folder)
    remove_unfinished(records)
    tasks: dict[str, Task] = {}
    cells: dict[str, Cell] = {}
    for cell, runs in plan.cells.items():
        for task in [*runs.tasks, *runs.all_labels]:
            key = key_of(task)
            tasks[key], cells[key] = task, cells.get(key, cell)
    results: dict[str, Result] = {}
    for key in [] if fresh else tasks:
        try:
            if (result := read_record(records, key)) is not None:
                results[key] = result
        except DamagedRecordError as error:
            notify(str(error))
    missing = {key: task for key, task in tasks.items() if key not in results}
    notify(f"{plan.config.name}: {len(missing)} tasks to run, {len(results)} already stored.")
    failures = {}
    # A log gets a line now and then, and a terminal a moving bar.
    pace = 0.2 if sys.stderr.isatty() else 15
    with tqdm(
        desc=plan.config.name,
        total=len(missing),
        unit="task",
        mininterval=pace,
        disable=not missing,
    ) as bar:
        for key, outcome in executor.run(missing, plan.datasets):
            if isinstance(outcome, Failure):
                failures[key] = f"{_describe(cells[key], tasks[key])}: {outcome.cause}"
            else:
                write_record(records, key, tasks[key], outcome)
                results[key] = outcome
            bar.update()
    return results, [failures[key] for key in tasks if key in failures]


def _describe(cell: Cell, task: Task) -> str:
    names = [cell.dataset, cell.ensemble, cell.method, "/".join(task.rules)]
    labelled = "all" if task.all_labels else cell.labelled
    return f"{', '.join(n for n in names if n != NONE)}, {labelled} labelled, repeat {task.repeat}"
