"""The classes in a table's target column."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np

from ssl_mcs import limits
from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.cells import fold
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.options import Source

DROPPED = -2
"""The code of a row whose class is left out."""

_SHEET_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"]
_ASK = ". To be told which rows, use label with --ask 40."
_BETWEEN_LABELS = re.compile(r" ?[,;|] ?")
# A first sample may have one label for each of a few dozen classes. With more than that, and
# hardly a label that recurs, the column is more likely a quantity or a key.
_MOST_LONE_CLASSES = 30
_MOST_CLASSES_FOR_A_LABEL = 0.8


def read_classes(
    column: Column, source: Source, *, needs_two: bool = True, may_be_quantity: bool = True
) -> tuple[list[str], Ints]:
    """Return the sorted classes, and each row's position in them, `UNLABELED` or `DROPPED`.

    Unless the options give the column the kind categorical, two spellings of what may be one class
    are refused. So are too many lone classes, in a column that `may_be_quantity`.
    """
    texts = [text for text in column.texts if text]
    merged = {old: new for new, olds in source.merge_classes.items() for old in olds}
    for name in [*source.drop_classes, *merged]:
        if name not in texts:
            raise InputError(unknown("class", name, sorted(texts)))
    classes = sorted({merged.get(text, text) for text in texts if text not in source.drop_classes})
    if needs_two:
        _refuse_too_few(column, classes)
    limits.enforce(len(classes), limits.CLASSES, f"classes in column {column.name!r}")

    code_of = {name: code for code, name in enumerate(classes)}
    code_of |= {old: code_of.get(new, DROPPED) for old, new in merged.items()}
    code_of |= dict.fromkeys(source.drop_classes, DROPPED)
    code_of[""] = UNLABELED
    codes = np.array([code_of[text] for text in column.texts])[column.which]

    if not source.has_exact_classes(column.name):
        _refuse_sheet_errors(column, texts)
        _refuse_twins(column, [name for name in classes if name in texts])
        if may_be_quantity:
            _refuse_quantities(column, len(classes), int(np.sum(codes >= 0)))
    return classes, codes


def joined_labels(column: Column) -> list[str]:
    """Return the classes that look like several labels: a part of each is in another class too."""
    parts = {text: _labels_in(text) for text in column.texts}
    n_uses = Counter(label for labels in parts.values() for label in labels)
    return [
        text
        for text, labels in parts.items()
        if len(labels) > 1 and any(n_uses[label] > 1 for label in labels)
    ]


def _labels_in(text: str) -> frozenset[str]:
    if not any(map(str.isalpha, text)):  # 1,5 is a number
        return frozenset([text])
    return frozenset(label.strip("[]'\"") for label in _BETWEEN_LABELS.split(text))


def _refuse_too_few(column: Column, classes: list[str]) -> None:
    if not classes:
        raise InputError(
            f"column {column.name!r} has no labels. Label a few rows of each class{_ASK}"
        )
    if len(classes) == 1:
        raise InputError(
            f"column {column.name!r} has only one class, {classes[0]!r}. "
            f"Label rows of at least two classes{_ASK}"
        )


def _refuse_sheet_errors(column: Column, labels: list[str]) -> None:
    errors = [label for label in labels if label in _SHEET_ERRORS]
    if errors:
        raise InputError(
            f"{column.cite(column.texts == errors[0])}, a spreadsheet's error. Mend it, or name it "
            "with the blank option."
        )


def _refuse_twins(column: Column, classes: list[str]) -> None:
    if twins := _twins(classes, fold):
        cause = "which differs only in case, spacing or the form of a number. Spell them alike"
    elif twins := _twins(classes, _labels_in):
        cause = (
            "which has the same parts: several labels in one cell. A row can have only one class, "
            "so spell each combination in one way"
        )
    else:
        return
    raise InputError(
        f"{column.cite(column.texts == twins[1])}, and also {twins[0]!r}, {cause} or, if they are "
        "different classes, give the column the kind categorical."
    )


def _twins(classes: list[str], key: Callable[[str], Hashable]) -> tuple[str, str] | None:
    """Return the first two classes that have the same key."""
    seen: dict[Hashable, str] = {}
    for name in classes:
        twin = seen.setdefault(key(name), name)
        if twin != name:
            return twin, name
    return None


def _refuse_quantities(column: Column, n_classes: int, n_labels: int) -> None:
    if n_classes > max(_MOST_LONE_CLASSES, _MOST_CLASSES_FOR_A_LABEL * n_labels):
        raise InputError(
            f"column {column.name!r} has {n_classes} values in {n_labels} labelled rows, like a "
            "quantity or an identifier. If they are classes, give it the kind categorical."
        )
