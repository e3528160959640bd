"""`annotate`, from its start to its last save."""

import logging
import secrets
import signal
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from waitress.server import TcpWSGIServer, create_server

from ssl_mcs import progress
from ssl_mcs.errors import InputError
from ssl_mcs.labelling.labeller import table_options
from ssl_mcs.web.app import HOST, make_app
from ssl_mcs.web.journal import Journal
from ssl_mcs.web.messages import Job
from ssl_mcs.web.process import LearningProcess
from ssl_mcs.web.session import Session

_SECONDS_PER_WAIT = 0.2  # Windows takes no Ctrl-C during a wait


def annotate(
    job: Job, port: int, show: Callable[[str], None], notify: Callable[[str], None], *, browse: bool
) -> None:
    """Serve the page until Ctrl-C. `show` is given its address."""
    # Windows sends the second at Ctrl-Break, and when the console is closed.
    for request_to_end in signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM):
        signal.signal(request_to_end, signal.default_int_handler)
    table_options(job.target, job.options)  # which refuses a wrong one before anything starts
    lock = threading.Condition()
    with _session(job, lock, notify) as session:
        token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        server = _server(make_app(session, lock, token, ticket), port)
        with progress.showing("Reading the table, and learning from it"):
            _wait(session, lock, lambda: session.n_fits > 0)
        threading.Thread(target=server.run, daemon=True).start()
        address = f"http://{HOST}:{server.getsockname()[1]}"
        try:
            show(f"{address}/{token}/")
            notify(f"Open that address to label. {job.output} is saved as you go. Ctrl-C ends.")
            if browse:  # which may wait for as long as the browser runs
                entrance = f"{address}/{ticket}"
                threading.Thread(target=webbrowser.open, args=[entrance], daemon=True).start()
            while True:
                time.sleep(_SECONDS_PER_WAIT)
        except KeyboardInterrupt:
            with lock:
                session.end()
        with progress.showing("Saving. After another Ctrl-C, the next start saves instead"):
            _wait(session, lock, lambda: session.saving.is_last)
        if not session.is_saved:
            raise OSError(session.saving.problem.removesuffix("."))
        notify(f"Wrote {job.output}")


@contextmanager
def _session(
    job: Job, lock: threading.Condition, notify: Callable[[str], None]
) -> Iterator[Session]:
    """Yield a session that hears from its learning process. Afterwards, keep what is not saved."""
    journal = Journal(job.output)
    is_saved = False
    try:
        process = LearningProcess(job, list(journal.actions))
        try:
            session = Session(job, journal, process.send)

            def listen() -> None:
                for message in process.messages():
                    with lock:
                        session.hear(message)
                        lock.notify_all()

            threading.Thread(target=listen, daemon=True).start()
            yield session
            is_saved = True
        finally:
            process.stop()
    finally:
        with lock:
            is_needed = bool(journal.actions) and not is_saved
            journal.close(is_needed=is_needed)
        if is_needed:
            notify(f"Your answers are kept in {journal.path}. Run the command again to save them.")


def _wait(session: Session, lock: threading.Condition, is_over: Callable[[], bool]) -> None:
    with lock:
        while not (is_over() or session.failure):
            lock.wait(_SECONDS_PER_WAIT)
    if session.failure:
        raise (InputError if session.failure.is_mistake else OSError)(session.failure.message)


def _server(app: Callable[..., object], port: int) -> TcpWSGIServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    try:
        server = create_server(app, host=HOST, port=port)  # type: ignore[arg-type]
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}.") from None
    assert isinstance(server, TcpWSGIServer)
    return server
