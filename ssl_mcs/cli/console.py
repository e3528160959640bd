"""What a terminal needs: text that it can show, and a quick end at Ctrl-C."""

import codecs
import io
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

import click

from ssl_mcs import progress

INTERRUPTED = 130  # the exit code that a shell gives for Ctrl-C

_SECONDS_PER_WAIT = 0.1  # Windows takes no Ctrl-C during a wait
_SPELT = {
    "Δ": "d",
    "✓": "+",
    "✗": "x",
    "±": "+-",
    "×": "x",
    "−": "-",
    "–": "-",
    "…": "...",
    "·": "-",
}


def notify(message: str) -> None:
    """Print a message, apart from the results."""
    with progress.cleared():
        click.echo(message, err=True)


def show(result: object) -> None:
    """Print a result."""
    with progress.cleared():
        click.echo(result)


def keep_legible() -> None:
    """Spell out what the output's encoding lacks, as that of a pipe does on Windows."""
    codecs.register_error("spelt", _spelt)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelt")


def interruptible[Result](work: Callable[[], Result]) -> Result:
    """Do work that writes nothing, and end the process at Ctrl-C without waiting for it.

    Python heeds no signal during compiled code, so the work is done on another thread.
    """
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        while not future.done():
            wait([future], _SECONDS_PER_WAIT)
    except KeyboardInterrupt:
        notify("\nInterrupted.")
        os._exit(INTERRUPTED)
    return future.result()


def _spelt(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _SPELT.get(letter) or letter.encode(
        "ascii", "backslashreplace"
    ).decode(), error.start + 1
