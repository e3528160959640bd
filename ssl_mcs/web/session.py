"""What the server knows: the labels as they are now, and the last fit's view of the rows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from ssl_mcs.arrays import Array
from ssl_mcs.errors import InputError, counted, shorten
from ssl_mcs.labelling.labeller import table_options
from ssl_mcs.tables.answers import match_answers
from ssl_mcs.tables.cells import tidy
from ssl_mcs.web.class_names import as_class
from ssl_mcs.web.journal import Journal
from ssl_mcs.web.messages import (
    Action,
    Failure,
    Job,
    Kind,
    Message,
    Opening,
    Saving,
    Snapshot,
    Work,
)


class StaleError(InputError):
    """The page has acted on a row that is no longer as it showed it."""


class Session:
    """One table's labelling, for all tabs. It is not safe for threads by itself."""

    opening: Opening
    snapshot: Snapshot
    labels: Array

    def __init__(self, job: Job, journal: Journal, tell: Callable[[Work], None]) -> None:
        self.job = job
        self.saving = Saving(-1, "")
        self.failure: Failure | None = None
        self.progress: dict[str, Any] = {}
        self.curve: dict[int, dict[str, Any]] = {}
        self.n_fits = 0
        self._options = table_options(job.target, job.options)
        self._journal = journal
        self._tell = tell
        self._next_opening: Opening | None = None
        self._skipped: set[str] = set()
        self._done: list[Action | str] = []  # a row's key stands for a skip
        self._brought_back: list[str] = []
        self._is_ending = False

    @property
    def n_actions(self) -> int:
        """How many actions have been accepted."""
        return len(self._journal.actions)

    @property
    def is_saved(self) -> bool:
        """Whether the output holds every action."""
        return self.saving.n_actions == self.n_actions and not self.saving.problem

    @property
    def can_undo(self) -> bool:
        """Whether anything has been done since the start."""
        return bool(self._done)

    def hear(self, message: Message) -> None:
        """Take in what the learning process has sent."""
        match message:
            case Opening():
                self._next_opening = message  # its rows are of no use before their fit
            case Snapshot():
                if self._next_opening:
                    self._open(self._next_opening)
                self.snapshot = message
                self.n_fits += 1
                self._note_progress()
            case Saving():
                self.saving = message
            case Failure():
                self.failure = message

    def place_of(self, key: str) -> int:
        """Return the position of a row."""
        if key not in self._places:
            raise StaleError("That row is no longer in the table.")
        return self._places[key]

    def classes(self) -> dict[str, int]:
        """Return every class in order, with its number of labels in this table."""
        names = {*+self._sizes, *self.opening.other_classes} - {""}
        if self.job.find:
            sought = tidy(self.job.find)
            names.add(match_answers([sought], names).get(sought, sought))
        return {name: self._sizes[name] for name in sorted(names, key=str.casefold)}

    def later_answers(self) -> dict[int, str]:
        """Return the labels that the last fit has not seen."""
        actions = self._journal.actions[self.snapshot.n_actions :]
        keys = (key for action in actions if action.kind != "renamed" for key in action.changes)
        rows = [self._places[key] for key in keys if key in self._places]
        return {row: self.labels[row] for row in rows if self.labels[row]}

    def is_open(self, row: int) -> bool:
        """Tell whether a row is blank, and has not been skipped."""
        return not self.labels[row] and self.opening.keys[row] not in self._skipped

    def is_still_asked(self, key: str) -> bool:
        """Tell whether a row that a tab shows is still open."""
        return key in self._places and self.is_open(self._places[key])

    def next_row(self) -> int | None:
        """Return the row to ask about."""
        back = [self._places[key] for key in self._brought_back[::-1] if key in self._places]
        return next(filter(self.is_open, [*back, *self.snapshot.questions]), None)

    def answer(self, key: str, typed: str, *, is_sure: bool) -> str:
        """Label the row that was asked about. Each action returns what it did, in words."""
        row = self.place_of(key)
        if self.labels[row]:
            raise StaleError(f"That row has been labelled {shorten(self.labels[row])} meanwhile.")
        name = self._as_class(typed, self.classes(), is_sure)
        self._do("asked", [row], name)
        return f"Row {self.opening.lines[row]} is {name}."

    def label(self, keys: Iterable[str], typed: str | None, *, is_sure: bool) -> str:
        """Label rows that a person has picked, or with None take their labels away."""
        rows = list(map(self.place_of, keys))
        if typed is None:
            return f"Removed {counted(self._do('picked', rows, ''), 'label')}."
        name = self._as_class(typed, self.classes(), is_sure)
        # An audit's rows must be read, or they would measure the search that found them.
        others = [row for row in rows if self.labels[row] or not self.snapshot.is_drawn[row]]
        self._do("picked", others, name)
        said = f"Labelled {counted(len(others), 'row')} as {name}."
        if n_left := len(rows) - len(others):
            said += f" Left {counted(n_left, 'audit row')} to be answered one by one."
        return said

    def rename(self, old: str, typed: str, *, is_sure: bool) -> str:
        """Give a class another name. That of another class merges the two."""
        others = self.classes().keys() - {old}
        if old in self.opening.other_classes:
            raise InputError(f"{shorten(old)} is in a table that is learnt from. Rename it there.")
        if old == self.snapshot.progress["find"]:
            raise InputError(f"{shorten(old)} is the class to find, and must keep its name.")
        if not old or not self._sizes[old]:
            raise StaleError(f"No row has the class {shorten(old)} any more.")
        name = self._as_class(typed, others, is_sure)
        self._do("renamed", np.flatnonzero(self.labels == old).tolist(), name)
        return f"Merged {old} into {name}." if name in others else f"Renamed {old} to {name}."

    def skip(self, key: str) -> str:
        """Ask about a row no more, until the command is run again."""
        row = self.place_of(key)
        if self.is_open(row):
            self._skipped.add(key)
            self._done.append(key)
            self._report([])
        return f"Skipped row {self.opening.lines[row]}."

    def undo(self) -> str:
        """Take back the last action or skip, from whichever tab."""
        if not self._done:
            raise InputError("There is nothing to undo.")
        last = self._done[-1]
        if isinstance(last, str):
            self._skipped.remove(last)
            self._report([])
            self._brought_back.append(last)
            said = "Undid the skip."
        else:
            self._accept(last.undone())
            self._brought_back += last.changes if last.kind == "asked" else []
            what = "the renaming" if last.kind == "renamed" else counted(len(last.changes), "label")
            said = f"Undid {what}."
        self._done.pop()
        return said

    def audit(self) -> str:
        """Have random rows asked about next."""
        self._report([], wants_audit=True)
        return "Random rows will be asked about next."

    def end(self) -> None:
        """Take no more actions, and have the output saved once more."""
        self._is_ending = True
        self._tell(Work([], self._skipped, is_last=True))

    def _as_class(self, typed: str, classes: Collection[str], is_sure: bool) -> str:
        return as_class(typed, classes, self._options, self.opening.encoding, is_sure=is_sure)

    def _do(self, kind: Kind, rows: list[int], name: str) -> int:
        keys = self.opening.keys
        changes = {keys[row]: (self.labels[row], name) for row in rows if self.labels[row] != name}
        if changes:
            self._accept(Action(kind, changes))
            self._done.append(Action(kind, changes))
        return len(changes)

    def _accept(self, action: Action) -> None:
        if self._is_ending:
            raise InputError("The command is ending, so that was not taken.")
        self._journal.append(action)
        self._relabel(action)
        self._report([action])

    def _relabel(self, action: Action) -> None:
        for key, (_, name) in action.changes.items():
            if (row := self._places.get(key)) is not None:
                self._sizes[self.labels[row]] -= 1
                self._sizes[name] += 1
                self.labels[row] = name

    def _report(self, actions: list[Action], *, wants_audit: bool = False) -> None:
        self._tell(Work(actions, set(self._skipped), wants_audit))

    def _open(self, opening: Opening) -> None:
        self.opening = opening
        self.labels = opening.labels.copy()
        self._next_opening = None
        self._places = {key: place for place, key in enumerate(opening.keys)}
        self._sizes = Counter(self.labels.tolist())
        self._done = []  # undoing could take back what the other program did
        for action in self._journal.actions[opening.n_actions :]:
            self._relabel(action)
        self._adopt_edits()

    def _adopt_edits(self) -> None:
        """Note the file's labels that have overruled answers, so that those never come back."""
        actions = self._journal.actions
        last = {key: new for action in actions for key, (_, new) in action.changes.items()}
        now = {key: self.labels[self._places[key]] for key in last.keys() & self._places.keys()}
        changes = {key: (last[key], label) for key, label in now.items() if label != last[key]}
        if changes:
            with suppress(OSError, InputError):  # the file has those labels in any case
                self._accept(Action("picked", changes))

    def _note_progress(self) -> None:
        """Keep the fit's figures, unless an audit is half done: its open rows count as skipped."""
        snapshot = self.snapshot
        is_auditing = any(snapshot.is_drawn[row] for row in snapshot.questions)
        if is_auditing and self.progress:
            return
        self.progress = progress = snapshot.progress
        self.curve = {n: point for n, point in self.curve.items() if n < progress["nLabels"]}
        if progress["accuracy"] is not None or progress["recall"] is not None:
            figures = ("nLabels", "accuracy", "interval", "recall")
            self.curve[progress["nLabels"]] = {name: progress[name] for name in figures}
