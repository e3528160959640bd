"""Tasks on an existing Dask cluster, which shares no files with us."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.errors import InputError
from ssl_mcs.experiment.executor import Failure, Outcome, attempt
from ssl_mcs.experiment.folders import Notify
from ssl_mcs.experiment.tasks import Task
from ssl_mcs.experiment.versions import core_versions, versions_for

_CONNECT_SECONDS = 4


class DaskExecutor:
    """A client of the scheduler at `address`, whose workers must run the same code as we do."""

    def __init__(self, address: str, notify: Notify) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install ssl-mcs with its dask extra: pip install '.[dask]'"
            ) from None
        # Dask logs tracebacks for what we report in one line.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except Exception as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._check_workers(notify)
        except BaseException:
            self.close()
            raise

    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        from distributed import as_completed

        submit = self._client.submit
        # As a task's result, data outlive a worker: scattered data would die with it.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            needed = {task.data for task in tasks.values()}
            sent = {name: submit(_hold, datasets[name], pure=False) for name in needed}
        keys = {
            submit(_attempt, _Sealed(task), sent[task.data], pure=False): key
            for key, task in tasks.items()
        }
        for future in as_completed(list(keys), loop=self._client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Failure(f"{type(error).__name__}: {error}")
            yield keys.pop(future), outcome

    def close(self) -> None:
        self._client.close(timeout=_CONNECT_SECONDS)

    def _check_workers(self, notify: Notify) -> None:
        if not self._client.nthreads():
            notify("Waiting for the first Dask worker.")
            self._client.wait_for_workers(1)
        try:
            reports = self._client.run(core_versions)
        except Exception as error:
            raise InputError(f"a Dask worker lacks this version of ssl-mcs: {error}") from None
        for worker, versions in reports.items():
            if difference := _difference(core_versions(), versions):
                raise InputError(f"the Dask worker at {worker} has {difference}.")


class _Sealed:
    """Keeps Dask from searching a task's tuples and dictionaries for its own keys."""

    def __init__(self, task: Task) -> None:
        self.task, self.versions = task, versions_for(task.spec)


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _attempt(sealed: _Sealed, dataset: Dataset) -> Outcome:
    # A worker may have joined after the first check.
    if difference := _difference(sealed.versions, versions_for(sealed.task.spec)):
        return Failure(f"its worker has {difference}")
    return attempt(sealed.task, dataset)


def _difference(ours: dict[str, str], theirs: dict[str, Any]) -> str:
    return "; ".join(
        f"{name} version {theirs.get(name)}, but this is {version}"
        for name, version in ours.items()
        if theirs.get(name) != version
    )
