"""Tasks on an existing Dask cluster, which shares no files with us."""

import logging
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.errors import InputError
from ssl_mcs.experiment.executors.base import Failure, Outcome, attempt
from ssl_mcs.experiment.storage.folders import Notify
from ssl_mcs.experiment.tasks import Task
from ssl_mcs.experiment.versions import Versions, difference

_CONNECT_SECONDS = 4  # short, so that a wrong address fails promptly
_PATIENCE_SECONDS = 30  # time for a scheduler to start, or for a dead worker to be replaced
_POLL_SECONDS = 0.5  # how soon we notice that a worker has come or gone
_MOST_DEATHS = 3  # a task that loses this many workers is taken to be what kills them
_FIT = ""  # what `difference` says of a worker that has our code


class DaskExecutor:
    """A client of a scheduler, by its address or its scheduler file.

    Dask would give a task to any worker. Here each worker's code is checked when it joins, and
    each task is sent to one that passed.
    """

    def __init__(self, scheduler: str, notify: Notify) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install ssl-mcs with its dask extra: pip install '.[dask]'"
            ) from None
        self._scheduler = scheduler
        self._notify = notify
        # Dask logs tracebacks for what we report in one line, and gives each of these a level.
        for logger in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings(action="ignore"):
                self._client = distributed.Client(
                    **_whereabouts(scheduler), timeout=_CONNECT_SECONDS, set_as_default=False
                )
        except Exception as error:
            raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
        try:
            self._client.run_on_scheduler(_hold, None)
        except Exception as error:
            self.close()
            raise InputError(
                f"the Dask scheduler at {scheduler} lacks this version of ssl-mcs ({error}). "
                "Install it there, as on the workers."
            ) from None
        self._faults: dict[str, str] = {}
        """How each present worker's code differs from ours; empty for one that is fit."""

    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        try:
            yield from self._run(tasks, datasets)
        except InputError:
            raise
        except Exception:
            if self._is_reachable():
                raise
            raise ConnectionError(f"lost the Dask scheduler at {self._scheduler}") from None

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=_CONNECT_SECONDS)

    def _run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        wanted = {name: v for task in tasks.values() for name, v in task.versions.items()}
        waiting = deque(tasks)
        deaths = Counter[str]()
        any_done = threading.Event()
        running: dict[Any, tuple[str, str]] = {}  # each future's key and worker
        sent: dict[tuple[str, str], Any] = {}  # the future of each data set on each worker
        while waiting or running:
            threads = self._fit_workers(wanted)
            for future, (key, worker) in list(running.items()):
                if worker not in threads:
                    del running[future]
                    future.cancel()
                    deaths[key] += 1
                    if deaths[key] < _MOST_DEATHS:
                        waiting.append(key)
                    else:
                        yield key, Failure(f"its worker died {_MOST_DEATHS} times")
            if waiting and not threads:
                threads = self._await_workers(wanted, has_started=bool(sent))
            busy = Counter(worker for _, worker in running.values())
            idle = Counter(threads) - busy
            for worker in list(idle.elements())[: len(waiting)]:
                key = waiting.popleft()
                task = tasks[key]
                if (worker, task.data) not in sent:
                    sent[worker, task.data] = self._submit(worker, _hold, datasets[task.data])
                future = self._submit(worker, _attempt, _Sealed(task), sent[worker, task.data])
                running[future] = key, worker
                future.add_done_callback(lambda _: any_done.set())
            any_done.wait(_POLL_SECONDS)
            any_done.clear()
            for future in [future for future in running if future.done()]:
                outcome = self._outcome(future)
                if outcome is not None:
                    key, _ = running.pop(future)
                    yield key, outcome

    def _submit(self, worker: str, *call: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about large data
            return self._client.submit(*call, workers=[worker], pure=False)

    def _outcome(self, future: Any) -> Outcome | None:
        """Return None if the worker died between finishing and handing over."""
        try:
            outcome: Outcome = future.result(_CONNECT_SECONDS)
        except TimeoutError:
            return None
        except Exception as error:
            self._client.nthreads()  # which raises if the scheduler is to blame
            return Failure(f"{type(error).__name__}: {error}")
        return outcome

    def _fit_workers(self, wanted: Versions) -> dict[str, int]:
        """Return the threads of each worker that has the wanted code, and name any new other."""
        threads: dict[str, int] = self._client.nthreads()
        self._faults = {worker: f for worker, f in self._faults.items() if worker in threads}
        if new := [worker for worker in threads if worker not in self._faults]:
            self._examine(new, wanted)
        return {worker: n for worker, n in threads.items() if self._faults.get(worker) == _FIT}

    def _examine(self, workers: list[str], wanted: Versions) -> None:
        answers = self._client.run(difference, wanted, workers=workers, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, str):
                self._faults[worker] = answer
            elif not isinstance(answer, OSError):  # or else it is starting or dying
                self._faults[worker] = f"no matching ssl-mcs ({answer})"
        if _FIT not in self._faults.values():  # the error will say why
            return
        for worker in workers:
            if self._faults.get(worker):
                self._notify(f"{self._fault_of(worker)} It gets no tasks.")

    def _await_workers(self, wanted: Versions, *, has_started: bool) -> dict[str, int]:
        """Wait for the first worker for as long as it takes, and for a replacement briefly."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        if has_started:
            self._notify(f"No Dask worker is left. Waiting {_PATIENCE_SECONDS} s for another.")
        elif not self._faults:
            self._notify("Waiting for the first Dask worker.")
        while not (threads := self._fit_workers(wanted)):
            if self._faults and not has_started:
                raise InputError(
                    f"no worker can run this. {self._fault_of(min(self._faults))} Give the workers "
                    "the same packages and PYTHONPATH, and restart them after any change."
                )
            if has_started and time.monotonic() > deadline:
                raise ConnectionError("the last Dask worker died, and none took its place")
            time.sleep(_POLL_SECONDS)
        return threads

    def _fault_of(self, worker: str) -> str:
        return f"The Dask worker at {worker} has {self._faults[worker]}."

    def _is_reachable(self) -> bool:
        with suppress(Exception):
            self._client.nthreads()
            return True
        return False


def _whereabouts(scheduler: str) -> dict[str, str]:
    if not scheduler.endswith(".json") and not Path(scheduler).is_file():
        return {"address": scheduler}
    # A batch script starts us along with the scheduler, and Dask would wait for ever.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not Path(scheduler).exists():
        if time.monotonic() > deadline:
            raise FileNotFoundError("no such scheduler file")
        time.sleep(_POLL_SECONDS)
    return {"scheduler_file": scheduler}


class _Sealed:
    """Keeps Dask from searching a task's tuples and dictionaries for its own keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _attempt(sealed: _Sealed, dataset: Dataset) -> Outcome:
    return attempt(sealed.task, dataset)
