"""The unit of a column of amounts, and what it makes of each cell's own."""

from collections import Counter

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.tables.columns.slips import are_slips

# Marks that are no unit, but change a number: by each set's name, the factor of each mark.
_SCALES: dict[str, dict[str, float]] = {
    "CR": {"CR": 1, "": -1, "DR": -1},  # where only the credits are marked, the others are debits
    "DR/CR": {"DR": -1, "CR": 1, "": 1},
    "D/C": {"D": -1, "C": 1},
    "S/H": {"S": -1, "H": 1},  # Soll and Haben
    "K/M/B": {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9},
}


def shared_unit(units: Array, counts: Array) -> str:
    """Return the unit that all but slips have, or the scale that all belong to; or else ""."""
    if not any(units):
        return ""
    tally: Counter[str] = Counter()
    for unit, count in zip(units, counts.tolist(), strict=True):
        tally[unit] += count
    if tally.keys() == {"CR", ""}:
        return "CR"
    if tally.keys() & {"DR", "CR"}:
        return "DR/CR"
    for name, factors in _SCALES.items():
        if len(tally) > 1 and tally.keys() <= factors.keys():
            return name
    [(unit, n_with)] = tally.most_common(1)
    return unit if are_slips(tally.total() - n_with, tally.total()) else ""


def factors(units: Array, shared: str) -> Floats:
    """Return what each number is to be multiplied by, or NaN if its unit is another."""
    known = _SCALES.get(shared, {"": 1, shared: 1})
    return np.array([known.get(unit, np.nan) for unit in units], float)
