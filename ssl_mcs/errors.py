"""The error that stands for a user's mistake, and the wording that all messages share."""

import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

_MAX_LISTED = 40  # a few lines of a terminal


class InputError(ValueError):
    """A mistake in a config, table or option. Its message is all that the user needs to see."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file or a data set before any input error inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Word the refusal of a name, with the nearest valid one and all the choices."""
    valid = list(choices)
    nearest = get_close_matches(str(name)[:100], valid, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {shorten(name)}.{hint} Valid choices: {listing(valid)}"


def describe(error: Exception) -> str:
    """Word an error with its place: the last line of the user's own code, or else of any."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = (
        *map(sysconfig.get_path, ("stdlib", "purelib")),
        str(Path(__file__).parent),
        "<frozen",
    )
    # The first frame is the one that caught the error.
    last = ([frame for frame in frames if not frame.filename.startswith(theirs)] or frames[1:])[-1:]
    place = "".join(f" ({frame.filename}:{frame.lineno}, in {frame.name})" for frame in last)
    return f"{type(error).__name__}: {error}{'' if isinstance(error, SyntaxError) else place}"


def counted(amount: int, noun: str, plural: str = "") -> str:
    """Write an amount with its noun."""
    if amount == 1:
        return f"1 {noun}"
    return f"{amount:,} {plural or noun + 's'}"


def listing(names: Iterable[object], separator: str = ", ") -> str:
    """Join names, leaving off the end of a very long list."""
    items = [str(name) for name in names]
    rest = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return (separator.join(items[:_MAX_LISTED]) or "(none)") + rest


def shorten(value: object) -> str:
    """Quote a user's value at a length that fits a message."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
