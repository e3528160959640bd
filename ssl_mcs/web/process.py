"""The server's end of the learning process."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from ssl_mcs.web.learning import learn
from ssl_mcs.web.messages import Action, Failure, Job, Message, Work


class LearningProcess:
    """A process of its own, so that no fit holds up an answer."""

    def __init__(self, job: Job, actions: list[Action]) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=learn, args=(job, actions, theirs))
        self._process.start()
        theirs.close()
        # A pipe blocks once it is full, and the other end does not read during a fit.
        self._outbox: SimpleQueue[Work] = SimpleQueue()
        self.send: Callable[[Work], None] = self._outbox.put
        threading.Thread(target=self._forward, daemon=True).start()

    def messages(self) -> Iterator[Message]:
        """Yield what it sends. The last is a `Failure`."""
        while True:
            try:
                message: Message = self._connection.recv()
            except EOFError, OSError:
                message = Failure("the learning process has ended", is_mistake=False)
            yield message
            if isinstance(message, Failure):
                return

    def stop(self) -> None:
        """End it, whatever it is doing. The output is only ever replaced whole."""
        self._process.kill()
        self._process.join()

    def _forward(self) -> None:
        try:
            while True:
                self._connection.send(self._outbox.get())
        except OSError:
            pass  # `messages` tells of the end
