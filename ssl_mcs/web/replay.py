"""Actions, applied to a labeller whose table may hold some of them already, or later edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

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


def replay(labeller: Labeller, actions: Sequence[Action], places: Mapping[str, int]) -> list[str]:
    """Apply what the table does not hold yet, and say what became of it.

    A row's label in the table stands unless it is one that an action has replaced.
    """
    now = labeller.labels
    paths: dict[str, list[str]] = {}
    for action in actions:
        for key, (before, after) in action.changes.items():
            paths.setdefault(key, [before]).append(after)
    n_gone = len(paths.keys() - places.keys())
    paths = {key: path for key, path in paths.items() if key in places}
    differing = {key: path for key, path in paths.items() if now[places[key]] != path[-1]}
    # How many of its steps each row has taken already.
    n_done = {
        key: len(path) - 1 - path[::-1].index(now[places[key]])
        for key, path in differing.items()
        if now[places[key]] in path
    }

    n_seen: dict[str, int] = defaultdict(int)
    for action in actions:
        labels = {}
        for key in action.changes.keys() & n_done.keys():
            n_seen[key] += 1
            if n_seen[key] > n_done[key]:
                labels[places[key]] = action.changes[key][1]
        if labels:
            apply(labeller, action.kind, labels)

    notices = []
    if n_done:
        notices.append(f"Restored {counted(len(n_done), 'answer')} that the file did not hold.")
    if n_edited := len(differing) - len(n_done):
        notices.append(f"Kept the file's label on {counted(n_edited, 'row')} answered here too.")
    if n_gone:
        notices.append(f"The file no longer has {counted(n_gone, 'row')} that you answered here.")
    return notices
