"""A class's name as a person has typed it, checked before it is accepted."""

from collections.abc import Collection
from difflib import get_close_matches

import numpy as np

from ssl_mcs import limits
from ssl_mcs.errors import InputError, shorten
from ssl_mcs.labelling.checks.spelling import is_a_slip
from ssl_mcs.tables.answers import match_answers
from ssl_mcs.tables.cells import restore, tidy
from ssl_mcs.tables.classes import read_classes
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.formats.text_files import encode
from ssl_mcs.tables.options import Source

_NEAR = 0.8  # as alike as two names of five letters that differ in one
_LONGEST = 200  # characters; anything longer was pasted by mistake


class NearMissError(InputError):
    """A new name that may be a slip for that of the class `meant`."""

    def __init__(self, typed: str, meant: str) -> None:
        super().__init__(f"{shorten(typed)} is new. Did you mean {shorten(meant)}?")
        self.meant = meant


def as_class(
    typed: str, classes: Collection[str], options: Source, encoding: str, *, is_sure: bool
) -> str:
    """Return the class that a text names. A new one must be one that the labeller would take."""
    name = tidy(typed)
    if not options.has_exact_classes(options.target):
        name = match_answers([name], classes).get(name, name)
    if name in classes:
        return name
    if not name or name in ["[]", *map(tidy, options.blank)]:
        raise InputError(f"{shorten(name)} stands for a blank, and so cannot name a class.")
    if len(name) > _LONGEST or not name.isprintable():
        raise InputError(f"A class's name is at most {_LONGEST} printable characters.")
    if restore(name) != name:
        raise InputError(f"{shorten(name)} would be read back without its apostrophe.")
    encode(name, encoding)  # which refuses a name that the output could not hold
    limits.enforce(len(classes) + 1, limits.CLASSES, "classes")
    names = [*classes, name]
    try:
        column = Column(options.target, as_cells(names), np.arange(len(names)))
        read_classes(column, options, needs_two=False, may_be_quantity=False)
    except InputError:
        message = "would be taken for another class, or for a spreadsheet's error"
        raise InputError(f"{shorten(name)} {message}. Choose another name.") from None
    if not is_sure and (meant := _near_miss(name, classes)):
        raise NearMissError(name, meant)
    return name


def _near_miss(name: str, classes: Collection[str]) -> str | None:
    by_folded = {other.casefold(): other for other in classes}
    near = get_close_matches(name.casefold(), by_folded, cutoff=_NEAR)
    near += [other for other in by_folded if is_a_slip(name.casefold(), other)]
    return by_folded[near[0]] if near else None
