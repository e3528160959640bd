"""Run what is missing of some plans, and store each result as it comes."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ssl_mcs import progress
from ssl_mcs.datasets.splits import Fold
from ssl_mcs.experiment.config.plan import Plan
from ssl_mcs.experiment.config.variants import label
from ssl_mcs.experiment.executors.base import Executor, Failure, Outcome
from ssl_mcs.experiment.storage.folders import Notify, remove_unfinished
from ssl_mcs.experiment.storage.records import DamagedRecordError, read_record, write_record
from ssl_mcs.experiment.storage.results import RECORDS
from ssl_mcs.experiment.tasks import Result, Task, digest


@dataclass
class Work:
    """A plan in its folder. `results` and `failures` are by the tasks' keys."""

    plan: Plan
    folder: Path
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    missing: dict[str, Task] = field(default_factory=dict)

    def resume(self, notify: Notify, *, fresh: bool) -> None:
        """Read what is stored, and find what is missing."""
        (self.folder / RECORDS).mkdir(exist_ok=True)
        remove_unfinished(self.folder / RECORDS)
        for key in [] if fresh else self.plan.tasks:
            try:
                if (result := read_record(self.folder / RECORDS, key)) is not None:
                    self.results[key] = result
            except DamagedRecordError as error:
                notify(str(error))
        # Long tasks go first, so that no worker is left alone with one at the end.
        sizes = {name: len(d.codes) * len(d.features) for name, d in self.plan.datasets.items()}
        tasks = sorted(self.plan.tasks.items(), key=lambda t: (t[1].all_labels, -sizes[t[1].data]))
        self.missing = {key: task for key, task in tasks if key not in self.results}
        counts = f"{len(self.missing)} tasks to run, {len(self.results)} already stored"
        notify(f"{self.plan.config.name}: {counts}.")

    def accept(self, key: str, outcome: Outcome) -> None:
        """Store an outcome, if it is one that this plan lacks."""
        if (task := self.missing.pop(key, None)) is None:
            return
        if isinstance(outcome, Failure):
            self.failures[key] = outcome
        else:
            write_record(self.folder / RECORDS, key, task, outcome)
            self.results[key] = outcome

    def described_failures(self) -> list[Failure]:
        """Return the failures in the plan's order, each with its task named before its cause."""
        described = {}
        for cell, runs in self.plan.cells.items() if self.failures else ():
            for task in runs.needed:
                if (key := task.key) in self.failures and key not in described:
                    parts = [cell.dataset, cell.ensemble, cell.method, "/".join(task.rules)]
                    parts += [f"{'all' if task.all_labels else cell.labelled} labelled"]
                    parts += [f"repeat {task.repeat}"]
                    parts += [f"fold {task.fold}"] if isinstance(task.test, Fold) else []
                    cause, traceback = self.failures[key]
                    described[key] = Failure(f"{label(parts)}: {cause}", traceback)
        return list(described.values())


def complete(works: list[Work], executor: Executor, *, show_progress: bool) -> Iterator[Work]:
    """Yield each work, in order, once it lacks nothing. The later ones go on meanwhile."""
    tasks = _queue(works)
    datasets = {name: data for work in works for name, data in work.plan.datasets.items()}
    outcomes = executor.run(tasks, datasets)
    is_shown = tasks and show_progress
    with progress.showing("Starting", len(tasks)) if is_shown else nullcontext():
        for work in works:
            progress.say(work.plan.config.name)
            while work.missing:
                key, outcome = next(outcomes)
                for other in works:
                    other.accept(key, outcome)
                progress.step()
            yield work


def _queue(works: list[Work]) -> dict[str, Task]:
    """Return the missing tasks in order, but with one of each later method among the first.

    Then one worker compiles a method's loops and the others load them. Otherwise all workers would
    reach the method together, and each compile them.
    """
    tasks = {key: task for work in works for key, task in work.missing.items()}
    later = {digest(t.spec): key for work in works[1:] for key, t in reversed(work.missing.items())}
    early = (later[method] for method in sorted(later))  # by hash, which parts similar methods
    return {key: tasks[key] for key in chain(*zip(tasks, early, strict=False), tasks)}
