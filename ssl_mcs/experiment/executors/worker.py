"""The main loop of a local worker."""

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO


def serve() -> None:
    """Answer each task on standard input with its outcome, until that input closes."""
    # The pipes move aside, so that what a method reads or prints cannot get into them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    gc.set_threshold(10_000)  # collecting among the libraries' many objects slows their import

    from ssl_mcs.experiment.executors.base import Failure, Outcome, attempt
    from ssl_mcs.experiment.versions import difference

    while True:
        task, sent = pickle.loads(messages.get())
        if sent is not None:
            dataset = sent
        if changed := difference(task.versions):
            outcome: Outcome = Failure(f"the code changed during the run: its worker has {changed}")
        else:
            outcome = attempt(task, dataset)
        sys.stdout.flush()
        pickle.dump(outcome, replies)
        replies.flush()


def _listen(requests: BinaryIO, messages: SimpleQueue[bytes]) -> None:
    """End the process as soon as its parent does, even in the middle of a task."""
    try:
        while True:
            messages.put(pickle.load(requests))
    finally:
        os._exit(1)
