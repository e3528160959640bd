"""The main loop of a local worker."""

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

# The file descriptors of the standard streams.
_STDIN = 0
_STDOUT = 1
_STDERR = 2
_OBJECTS_PER_COLLECTION = 10_000  # collecting among the libraries' many objects slows their import


def serve() -> None:
    """Answer each task on standard input with its outcome, until that input closes."""
    # The pipes move aside, so that what a method reads or prints cannot get into them.
    requests = os.fdopen(os.dup(_STDIN), "rb")
    replies = os.fdopen(os.dup(_STDOUT), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    os.dup2(_STDERR, _STDOUT)
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)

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
