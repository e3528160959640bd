"""The limits on input, all far above real use. The manual lists them."""

from ssl_mcs.errors import InputError

CONFIG_BYTES = 1_000_000
CONFIG_DEPTH = 30
CONFIG_VALUES = 50_000
MEMBERS = 1_000
TASKS = 100_000
TABLE_BYTES = 1_000_000_000
TABLE_CELLS = 50_000_000
TABLE_COLUMNS = 20_000
CLASSES = 1_000


def enforce(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit. `what` names the thing counted."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} is past the limit of {limit:,}.")
