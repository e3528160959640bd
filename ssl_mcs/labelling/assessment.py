"""How good the labels are likely to be, by cross-validation of the whole method."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.base import clone

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.proportions import wilson_interval

_LEVEL = 0.05


class Assessment(NamedTuple):
    """For each held-out row, whether it came out right without and with the unlabelled rows."""

    is_right_at_start: Array
    is_right: Array

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        middle, margin = wilson_interval(self.is_right.sum(), len(self.is_right))
        return float(middle - margin), float(middle + margin)

    @property
    def changes(self) -> tuple[int, int]:
        """How many rows the unlabelled rows put right, and how many they put wrong."""
        changed = self.is_right[self.is_right != self.is_right_at_start]
        return int(changed.sum()), int((~changed).sum())

    @property
    def verdict(self) -> str:
        """McNemar's exact test, in a word."""
        mended, spoilt = self.changes
        if not mended + spoilt or binomtest(mended, mended + spoilt).pvalue >= _LEVEL:
            return "inconclusive"
        return "helped" if mended > spoilt else "hurt"


def assess(
    model: Any, X: Floats, codes: Ints, folds: list[Ints], tick: Callable[[], object]
) -> Assessment:
    """Blank each fold's labels and run the method afresh, so that no choice has seen them.

    The fold's rows stay in the table, as the blank rows do.
    """
    at_start, at_end = [], []
    for fold in folds:
        trial, hidden = clone(model), codes.copy()
        hidden[fold] = UNLABELED
        for iteration, _ in enumerate(trial.rounds(X, hidden)):
            if not iteration:
                at_start.append(trial.predict(X[fold]) == codes[fold])
        at_end.append(trial.predict(X[fold]) == codes[fold])
        tick()
    # Hidden, the only row of a class could never come out right.
    lone = np.zeros(np.sum(codes != UNLABELED) - sum(map(len, folds)), bool)
    return Assessment(np.concatenate([*at_start, lone]), np.concatenate([*at_end, lone]))
