"""How figures are written. Each notation has one meaning in every table."""

import math
import re
from itertools import groupby
from typing import NamedTuple

MISSING = "n/a"
_LONGEST_SLUG = 40  # keeps a file's name short


class Bold(str):
    """A cell to stress."""


class Prose(str):
    """A cell of sentences, which may run over several lines."""


class Span(NamedTuple):
    """A heading over some columns."""

    text: str
    start: int
    stop: int


def spans(over: list[list[str]]) -> list[list[Span]]:
    """Join the equal neighbours in each line of headings, within those of the lines above."""
    levels = []
    for depth in range(1, len(over) + 1):
        level: list[Span] = []
        for headings, columns in groupby(zip(*over[:depth], strict=True)):
            start = level[-1].stop if level else 0
            level.append(Span(headings[-1], start, start + len(list(columns))))
        levels.append(level)
    return levels


def number(value: float, sd: float = math.nan, decimals: int = 2) -> str:
    """Write a figure. What follows ± is always a standard deviation over the runs."""
    if math.isnan(value):
        return ""
    return f"{value:z.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def interval(value: float, margin: float) -> str:
    """Write a figure with the interval of that half-width, which is always [low, high]."""
    if math.isnan(value + margin):
        return number(value)
    return f"{number(value)} [{number(value - margin)}, {number(value + margin)}]"


def slug(name: str) -> str:
    """Write a user's name as part of a file's."""
    return re.sub("[^a-z0-9]+", "-", name.lower())[:_LONGEST_SLUG]


def p_value(p: float) -> str:
    """Write a probability, which is never rounded to zero."""
    return f"{p:.4f}" if p >= 1e-4 else f"{p:.1e}"


def with_best_bold(texts: list[str], *, lowest: bool = True) -> list[str]:
    """Stress the best of some written figures, and all that read the same. A blank is missing."""
    values = {place: float(text.split()[0]) for place, text in enumerate(texts) if text}
    best = (min if lowest else max)(values.values(), default=None) if len(values) > 1 else None
    return [
        MISSING if not text else Bold(text) if values[place] == best else text
        for place, text in enumerate(texts)
    ]


def without_repeats(rows: list[list[str]], n_labels: int) -> list[list[str]]:
    """Return the rows without the leading labels that repeat the row above."""
    shown = []
    for above, row in zip([[], *rows], rows, strict=False):
        same = 0
        while same < n_labels - 1 and above[same : same + 1] == [row[same]]:
            same += 1
        shown.append([""] * same + row[same:])
    return shown
