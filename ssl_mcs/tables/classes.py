"""The classes in a table's target column."""

import numpy as np

from ssl_mcs import limits
from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.tables.cells import fold, tidy
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import Column

DROPPED = -2

_SHEET_ERROR = r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)"


def read_classes(column: Column, source: Source, *, is_exact: bool) -> tuple[list[str], Ints]:
    """Return the sorted classes, and each row's position in them, `UNLABELED` or `DROPPED`.

    Only an empty cell is blank, unless the options list more. Unless `is_exact`, two spellings
    of what may be one class are refused.
    """
    blanks = {"", *map(tidy, source.blank)}
    texts = [text for text in column.texts if text not in blanks]
    merged = {old: new for new, olds in source.merge_classes.items() for old in olds}
    for name in [*source.drop_classes, *merged]:
        if name not in texts:
            raise InputError(unknown("class", name, sorted(texts)))
    classes = sorted({merged.get(text, text) for text in texts if text not in source.drop_classes})
    if not classes:
        raise InputError(f"column {column.name!r} has no labels. Label a few rows of each class.")
    if len(classes) == 1:
        raise InputError(
            f"column {column.name!r} has only one class, {classes[0]!r}. "
            "Label rows of at least two classes."
        )
    limits.enforce(len(classes), limits.CLASSES, f"classes in column {column.name!r}")
    if not is_exact:
        if (is_error := column.texts.str.fullmatch(_SHEET_ERROR) & column.texts.isin(texts)).any():
            raise InputError(
                f"{column.cite(is_error)}, a spreadsheet's error. Mend it, or name it with the "
                "blank option."
            )
        _refuse_near_twins(column, [name for name in classes if name in texts])
    code_of = {name: code for code, name in enumerate(classes)}
    code_of |= {old: code_of.get(new, DROPPED) for old, new in merged.items()}
    code_of |= dict.fromkeys(source.drop_classes, DROPPED) | dict.fromkeys(blanks, UNLABELED)
    codes = np.array([code_of[text] for text in column.texts])[column.which]
    if not is_exact and len(classes) > max(30, 0.8 * np.sum(codes >= 0)):
        raise InputError(
            f"column {column.name!r} has {len(classes)} values in {np.sum(codes >= 0)} labelled "
            "rows, like a quantity or an identifier. If they are classes, give it the kind "
            "categorical."
        )
    return classes, codes


def _refuse_near_twins(column: Column, classes: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in classes:
        twin = seen.setdefault(fold(name), name)
        if twin != name:
            raise InputError(
                f"{column.cite(column.texts == name)}, and also {twin!r}, which differs only in "
                "case, spacing or the form of a number. Spell them alike or, if they are different "
                "classes, give the column the kind categorical."
            )
