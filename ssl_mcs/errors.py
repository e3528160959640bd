"""The error that stands for a user's mistake, and its wording."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_LISTED = 40


class InputError(ValueError):
    """A mistake in a config, table or option. Its message is all that the user needs to see."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Word the refusal of a name, with the nearest valid one and all the choices."""
    valid = list(choices)
    nearest = get_close_matches(str(name)[:100], valid, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {shorten(name)}.{hint} Valid choices: {listing(valid)}"


def listing(names: Iterable[object]) -> str:
    """Join names with commas, leaving off the end of a very long list."""
    items = [str(name) for name in names]
    rest = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return (", ".join(items[:_MAX_LISTED]) or "(none)") + rest


def shorten(value: object) -> str:
    """Quote a user's value at a length that fits a message."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
