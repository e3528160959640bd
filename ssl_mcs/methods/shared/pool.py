"""The pool U′, the class quotas, and the choice of rows from the one within the other."""

import numpy as np

from ssl_mcs.arrays import Floats, Ints

# Confidences that differ only by rounding are tied, so no machine picks differently.
_DECIMALS = 10


class Pool:
    """A random sample of the unlabelled rows, refilled from the reserve of all the others."""

    def __init__(self, unlabeled: Ints, size: int, rng: np.random.Generator) -> None:
        self.rows, self.reserve = np.split(rng.permutation(unlabeled), [size])
        self._size = size
        self._rng = rng

    def take(self, positions: Ints, returned: Ints) -> None:
        """Take rows out of the pool and refill it. The `returned` rows go to the reserve's end."""
        queue = np.concatenate([np.delete(self.rows, positions), self.reserve, returned])
        self.rows, self.reserve = np.split(queue, [self._size])

    def redraw(self) -> None:
        """Put the pool's rows back, and draw a new pool."""
        rows = self._rng.permutation(np.concatenate([self.rows, self.reserve]))
        self.rows, self.reserve = np.split(rows, [self._size])


class Quota:
    """Shares batches among the classes so that running totals follow the priors."""

    def __init__(self, class_sizes: Ints, batch: int) -> None:
        # Counted in whole parts of a row, the shares never drift by rounding.
        self._parts_per_row = class_sizes.sum()
        self._step = class_sizes * batch
        self._remainders = np.zeros_like(class_sizes)

    def draw(self) -> Ints:
        """Return how many rows of each class the next batch holds."""
        shares: Ints
        shares, self._remainders = np.divmod(self._remainders + self._step, self._parts_per_row)
        return shares


def pick(codes: Ints, confidences: Floats, quota: Quota) -> tuple[Ints, Ints]:
    """Let each teacher in turn take its most confident free rows of each class.

    `codes` and `confidences` are teachers × pool rows. Of equally confident rows, the one that
    joined the pool first is taken. Return the positions in the pool, and their class codes.
    """
    free = np.arange(codes.shape[1])
    positions, labels = [], []
    for own_codes, own_confidences in zip(codes, confidences.round(_DECIMALS), strict=True):
        ranked = np.lexsort((-own_confidences[free], own_codes[free]))  # by class, the surest first
        classes = own_codes[free[ranked]]
        place_in_class = np.arange(len(ranked)) - np.searchsorted(classes, classes)
        taken = ranked[place_in_class < quota.draw()[classes]]
        positions.append(free[taken])
        labels.append(own_codes[free[taken]])
        free = np.delete(free, taken)
    return np.concatenate(positions), np.concatenate(labels)
