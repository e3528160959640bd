"""A line on the terminal that shows long work to be going on."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_UNSEEN = 1.5  # shorter work needs no sign of life
_SECONDS_PER_TICK = 0.25
_SECONDS_PER_LOGGED_LINE = 15

_shown: list[Any] = []


@contextmanager
def showing(what: str, n_tasks: int | None = None) -> Iterator[None]:
    """Keep a clock running, even while one step takes long.

    Tasks also get a bar, and a line now and then in a log.
    """
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    if _shown or not (is_terminal or (n_tasks and sys.stderr)):
        yield
        return
    from tqdm import tqdm

    pace = _SECONDS_PER_TICK if is_terminal else _SECONDS_PER_LOGGED_LINE
    bar = tqdm(
        desc=what,
        total=n_tasks,
        unit="task",
        bar_format=None if n_tasks else "{desc} [{elapsed}]",
        delay=max(pace, _SECONDS_UNSEEN),
        mininterval=pace,
        miniters=0,
        smoothing=0,
        leave=False,
    )
    is_over = threading.Event()

    def tick() -> None:
        while not is_over.wait(pace):
            step(0)

    ticker = threading.Thread(target=tick, daemon=True)
    _shown.append(bar)
    ticker.start()
    try:
        yield
    finally:
        is_over.set()
        ticker.join()
        _shown.pop().close()


def say(what: str) -> None:
    """Name the step that begins, if anything is shown."""
    for bar in _shown:
        bar.set_description_str(what, refresh=False)


def step(n_tasks: int = 1) -> None:
    """Count finished tasks."""
    for bar in _shown:
        with bar.get_lock():
            bar.update(n_tasks)


@contextmanager
def cleared() -> Iterator[None]:
    """Take the line away, so that something else can be printed."""
    if not _shown:
        yield
        return
    with _shown[0].get_lock():
        _shown[0].clear(nolock=True)
        yield
