"""Actions, applied to a labeller whose table may hold some of them already, or later edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ssl_mcs.errors import counted
from ssl_mcs.labelling.labeller import Labeller
from ssl_mcs.web.messages import Action, Kind


def apply(labeller: Labeller, kind: Kind, labels: Mapping[int, str]) -> None:
    """Give rows the labels of an action."""
    if kind == "renamed":
        now = labeller.labels
        labeller.rename({row: name for row, name in labels.items() if now[row]})
    else:
        labeller.answer({row: name or None for row, name in labels.items()}, asked=kind == "asked")


@dataclass
class _Course:
    """What the actions have done to one row."""

    labels: list[str]
    """From before the first action to after the last."""
    kind: Kind = "picked"
    """Of the last action."""
    filling_kind: Kind = "picked"
    """Of the last that gave the row a label where it had none."""


def replay(labeller: Labeller, actions: Sequence[Action], places: Mapping[str, int]) -> list[str]:
    """Give rows their last labels where the table is behind the actions, and say what was done.

    A label that a person has edited in the table stands.
    """
    now = labeller.labels
    edits = labeller.sources.table.edits
    behind: dict[Kind, dict[int, str]] = defaultdict(dict)
    n_gone = n_kept = 0
    for key, course in _courses(actions).items():
        row = places.get(key)
        if row is None:
            n_gone += 1
        elif now[row] == course.labels[-1]:
            continue
        elif (edits and edits.is_edited[row]) or now[row] not in course.labels:
            n_kept += 1
        else:
            kind = course.kind if now[row] else course.filling_kind
            behind[kind][row] = course.labels[-1]
    for kind, labels in behind.items():
        apply(labeller, kind, labels)

    notices = []
    if n_restored := sum(map(len, behind.values())):
        notices.append(f"Restored {counted(n_restored, 'answer')} that the file did not hold.")
    if n_kept:
        notices.append(f"Kept the file's label on {counted(n_kept, 'row')} answered here too.")
    if n_gone:
        notices.append(f"The file no longer has {counted(n_gone, 'row')} that you answered here.")
    return notices


def _courses(actions: Sequence[Action]) -> dict[str, _Course]:
    courses: dict[str, _Course] = {}
    for action in actions:
        for key, (before, after) in action.changes.items():
            course = courses.setdefault(key, _Course([before]))
            course.labels.append(after)
            course.kind = action.kind
            if not before:
                course.filling_kind = action.kind
    return courses
