"""`annotate`, from its start to its last save."""

import logging
import secrets
import signal
import threading
import webbrowser
from collections.abc import Callable

from waitress.server import TcpWSGIServer, create_server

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
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    table_options(job.target, job.options)  # which refuses a wrong one before anything starts
    journal = Journal(job.output)
    process = LearningProcess(job, list(journal.actions))
    session = Session(job, journal, process.send)
    lock = threading.Condition()

    def listen() -> None:
        for message in process.messages():
            with lock:
                session.hear(message)
                lock.notify_all()

    def wait_until(is_over: Callable[[], object]) -> None:
        with lock:
            while not (is_over() or session.failure):
                lock.wait(_SECONDS_PER_WAIT)
        if session.failure:
            raise (InputError if session.failure.is_mistake else OSError)(session.failure.message)

    threading.Thread(target=listen, daemon=True).start()
    try:
        token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        server = _server(make_app(session, lock, token, ticket), port)
        notify(f"Reading {job.output if job.output.exists() else job.table}.")
        wait_until(lambda: session.n_fits)
        address = f"http://{HOST}:{server.getsockname()[1]}"
        show(f"{address}/{token}/")
        notify(f"Open that address to label. {job.output} is saved as you go. Ctrl-C ends.")
        if browse:
            threading.Thread(
                target=webbrowser.open, args=[f"{address}/{ticket}"], daemon=True
            ).start()
        server.run()  # which returns at Ctrl-C
        server.close()
        if not session.is_saved:
            notify("Saving.")
        n_tries = session.n_saves
        wait_until(
            lambda: session.is_saved or (session.saving.problem and session.n_saves > n_tries + 1)
        )
        if not session.is_saved:
            raise OSError(session.saving.problem.removesuffix("."))
        notify(f"Wrote {job.output}")
    finally:
        process.stop()
        with lock:
            is_needed = bool(journal.actions) and not session.is_saved
            journal.close(is_needed=is_needed)
        if is_needed:
            notify(f"Your answers are kept in {journal.path}. Run the command again to save them.")


def _server(app: Callable[..., object], port: int) -> TcpWSGIServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    try:
        server = create_server(app, host=HOST, port=port)  # type: ignore[arg-type]
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}.") from None
    assert isinstance(server, TcpWSGIServer)
    return server
