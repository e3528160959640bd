"""What the server and the learning process tell each other."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from ssl_mcs.arrays import Array
from ssl_mcs.labelling.guide import Guide

type Kind = Literal["asked", "picked", "renamed"]


class Job(NamedTuple):
    """What the command was given."""

    table: Path
    output: Path
    learn_from: tuple[Path, ...]
    target: str
    find: str | None
    seed: int
    options: dict[str, Any]


class Action(NamedTuple):
    """Something that a person did to the labels."""

    kind: Kind
    """Whether the rows were asked about or picked, or their class was renamed."""
    changes: dict[str, tuple[str, str]]
    """Each row's label before and after, by the row's key."""

    def undone(self) -> Action:
        """Return the action that takes this one back."""
        return Action(self.kind, {key: (new, old) for key, (old, new) in self.changes.items()})


class Work(NamedTuple):
    """What has happened on the page since the learning process last heard."""

    actions: list[Action]
    skipped: set[str]
    wants_audit: bool = False
    is_last: bool = False


class Opening(NamedTuple):
    """The table, as it was read at the start or after another program changed the output."""

    keys: list[str]
    """By row, a name that follows from its contents, and so survives sorting."""
    lines: Array
    cells: pd.DataFrame
    text_columns: list[str]
    labels: Array
    other_classes: set[str]
    """Those of the tables that are learnt from."""
    encoding: str
    """That of the output."""
    n_actions: int
    """How many actions those labels take in."""
    notices: list[str]


class Snapshot(NamedTuple):
    """What a fit has shown. Rows are known by their positions."""

    n_actions: int
    guide: Guide
    questions: list[int]
    """The rows to ask about, in order. A reserve follows those that the labeller chose."""
    is_drawn: Array
    """Which rows belong to an audit."""
    marks: dict[str, Array]
    importances: dict[str, float]
    progress: dict[str, Any]


class Saving(NamedTuple):
    """How many actions the output holds, and why it holds no more."""

    n_actions: int
    problem: str
    is_last: bool = False
    """Whether this follows the last work."""


class Failure(NamedTuple):
    """Why the learning process has ended."""

    message: str
    is_mistake: bool


type Message = Opening | Snapshot | Saving | Failure
