"""What the runner needs of whatever runs its tasks."""

import traceback
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.errors import describe
from ssl_mcs.experiment.tasks import Result, Task, run_task


class Failure(NamedTuple):
    """Why a task has no result."""

    cause: str
    traceback: str = ""


Outcome = Result | Failure


class Executor(Protocol):
    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        """Start the tasks in their order, and yield each one's key and outcome as it finishes."""

    def close(self) -> None:
        """Stop all work at once."""


class InProcessExecutor:
    """Runs one task after another, with no worker to start."""

    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        for key, task in tasks.items():
            yield key, attempt(task, datasets[task.data])

    def close(self) -> None:
        pass


def attempt(task: Task, dataset: Dataset) -> Outcome:
    """Run a task, and return any error as text, which can always be sent back."""
    try:
        return run_task(task, dataset)
    except Exception as error:
        return Failure(describe(error), traceback.format_exc())
