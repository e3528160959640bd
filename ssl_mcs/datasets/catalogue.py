"""The data sets that ship with the package, as `data/catalogue.toml` declares them."""

import tomllib
from functools import cache
from typing import Literal, NamedTuple

from ssl_mcs.files import DATA


class Entry(NamedTuple):
    """One data set. The catalogue's own first lines say what each field is."""

    title: str
    credit: str
    rows: int
    features: int
    classes: int
    fingerprint: str
    file: str | None = None
    generator: str | None = None
    uci: int | None = None
    suites: tuple[str, ...] = ()
    categorical: tuple[str, ...] | Literal["all"] = ()
    split: str | None = None
    standardise: bool = True
    changes: str = ""


@cache
def catalogue() -> dict[str, Entry]:
    """Return the entries by their names."""
    declared = tomllib.loads((DATA / "catalogue.toml").read_text("utf-8"))
    return {name: Entry(**fields) for name, fields in declared.items()}


def suites() -> dict[str, list[str]]:
    """Return the names of each suite's data sets."""
    members: dict[str, list[str]] = {}
    for name, entry in catalogue().items():
        for suite in entry.suites:
            members.setdefault(suite, []).append(name)
    return members
