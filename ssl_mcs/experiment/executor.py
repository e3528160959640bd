"""What the runner needs of whatever runs its tasks."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.experiment.tasks import Result, Task, run_task


class Failure(NamedTuple):
    """Why a task has no result."""

    cause: str


Outcome = Result | Failure


class Executor(Protocol):
    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        """Yield each task's key and outcome, as it finishes."""

    def close(self) -> None:
        """Stop all work at once."""


def attempt(task: Task, dataset: Dataset) -> Outcome:
    """Run a task, and return any error as text, which can always be sent back."""
    try:
        return run_task(task, dataset)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")
