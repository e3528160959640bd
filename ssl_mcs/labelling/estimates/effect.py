"""Whether the unlabelled rows helped."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from ssl_mcs.labelling.analysis import Analysis

_LEVEL = 0.05  # the usual one


class Effect(NamedTuple):
    """How many held-out rows the unlabelled rows put right, and how many they put wrong."""

    mended: int
    spoilt: int

    @property
    def verdict(self) -> str:
        """McNemar's exact test, in a word."""
        if not sum(self) or 2 * bdtr(min(self), sum(self), 0.5) >= _LEVEL:
            return "inconclusive"
        return "helped" if self.mended > self.spoilt else "hurt"


def measure_effect(analysis: Analysis) -> Effect:
    """Count the held-out rows that changed between the supervised start and the end."""
    fit, codes = analysis.fit, analysis.rows.codes
    distinct = fit.distinct()
    was_right = fit.start[distinct] == codes[distinct]
    is_right = fit.proba[distinct].argmax(axis=1) == codes[distinct]
    return Effect(int(np.sum(is_right & ~was_right)), int(np.sum(was_right & ~is_right)))
