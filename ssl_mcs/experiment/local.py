"""Tasks on local processes. A worker that dies takes only its own task with it."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.experiment.executor import Failure, Outcome, attempt
from ssl_mcs.experiment.tasks import Task


class LocalExecutor:
    """Up to `n_jobs` workers, started when there is work. A dead worker's task is tried again."""

    def __init__(self, n_jobs: int) -> None:
        self._n_jobs = n_jobs
        self._workers: dict[Connection, multiprocessing.process.BaseProcess] = {}

    def run(
        self, tasks: Mapping[str, Task], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[str, Outcome]]:
        waiting, retried = deque(tasks), set()
        busy: dict[Connection, str] = {}
        finished: list[tuple[str, Outcome]] = []
        while waiting or busy or finished:
            while len(self._workers) < min(self._n_jobs, len(waiting) + len(busy)):
                self._start_worker()
            for pipe in [pipe for pipe in self._workers if pipe not in busy][: len(waiting)]:
                key = busy[pipe] = waiting.popleft()
                with suppress(OSError):  # the worker's death shows when its pipe is read
                    pipe.send((tasks[key], datasets[tasks[key].data]))
            # Only now, with every worker busy again, does the caller store results.
            yield from finished
            finished = []
            ready = wait(list(busy)) if busy else []
            for pipe in [pipe for pipe in busy if pipe in ready]:
                key = busy.pop(pipe)
                try:
                    finished.append((key, pipe.recv()))
                except (EOFError, OSError):
                    cause = f"its worker died twice (exit code {self._stop_worker(pipe)})"
                    if key in retried:
                        finished.append((key, Failure(cause)))
                    else:
                        retried.add(key)
                        waiting.append(key)

    def close(self) -> None:
        for pipe in list(self._workers):
            self._stop_worker(pipe)

    def _start_worker(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(theirs,), daemon=True)
        # The worker inherits deafness to Ctrl-C, which is this process's to handle.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            worker.start()
            self._workers[ours] = worker
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()

    def _stop_worker(self, pipe: Connection) -> int | None:
        worker = self._workers.pop(pipe)
        worker.kill()
        worker.join()
        pipe.close()
        return worker.exitcode


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(attempt(*pipe.recv()))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
