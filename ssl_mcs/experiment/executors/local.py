"""Tasks on local processes. A worker that dies takes only its own task with it.

`multiprocessing` would run the user's script again in each worker, and lose all tasks with one.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.experiment.executors.base import Failure, Outcome
from ssl_mcs.experiment.tasks import Task

# A worker takes our import path as its arguments, so that it finds the same code.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from ssl_mcs.experiment.executors.worker import serve; serve()"
)
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # the workers fill the cores
_ATTEMPTS = 2  # one death may be chance, but a second points to the task


class LocalExecutor:
    """Up to `n_jobs` workers, started when there is work. A dead worker's task is tried again.

    A thread feeds each worker, so none waits while the caller stores results or draws them.
    """

    def __init__(self, n_jobs: int) -> None:
        self._threads = ThreadPoolExecutor(n_jobs)
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        keys = {
            self._threads.submit(self._attempt, task, datasets[task.data]): key
            for key, task in tasks.items()
        }
        return ((keys.pop(future), future.result()) for future in as_completed(keys))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.stop()

    def _attempt(self, task: Task, dataset: Dataset) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._is_closed:
                    return Failure("the run was stopped")
                if thread not in self._workers:
                    self._workers[thread] = _Worker()
                worker = self._workers[thread]
            try:
                return worker.attempt(task, dataset)
            except EOFError, OSError, pickle.UnpicklingError:
                with self._lock:
                    code = self._workers.pop(thread).stop()
        return Failure(f"its worker died twice (exit code {code})")


class _Worker(subprocess.Popen[bytes]):
    """A process that reads tasks from its standard input, and keeps the last data set."""

    def __init__(self) -> None:
        super().__init__(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            # Ctrl-C is this process's to handle. Each system ignores the other's way to say so.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._held: str | None = None

    def attempt(self, task: Task, dataset: Dataset) -> Outcome:
        assert self.stdin and self.stdout
        unsent = None if task.data == self._held else dataset
        # Pickled twice, so that the worker's listening thread reads bytes and imports nothing.
        message = pickle.dumps((task, unsent))
        pickle.dump(message, self.stdin)
        self.stdin.flush()
        self._held = task.data
        outcome: Outcome = pickle.load(self.stdout)
        return outcome

    def stop(self) -> int:
        with suppress(OSError), self:  # which closes the pipes, broken or not, and waits
            self.kill()
        return self.returncode
