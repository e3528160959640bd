"""The labelled points that members share."""

from typing import Any

import numpy as np
from sklearn.base import clone

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.ensemble.engine import Sample


class TrainingSet:
    """Every (row, class) pair that any member has trained on, in order of arrival.

    Entries are only ever appended, so what was computed from them stays valid. A member's training
    set, such as a bootstrap replica, is its row of `counts`.
    """

    def __init__(self, classes: Array) -> None:
        self.classes = classes
        self.rows = self.codes = np.empty(0, np.intp)
        self.counts = np.empty((0, 0), np.intp)
        self.points = np.empty((0, 0))
        self._numbers: Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getstate__(self) -> dict[str, Any]:
        # The index is large and only fitting needs it.
        return {**vars(self), "_numbers": None}

    def record(self, X: Floats, samples: list[Sample]) -> None:
        """Enter the members' current training sets."""
        if self._numbers is None:
            # Entry numbers from 1, so that the untouched pages of zeros cost no memory.
            self._numbers = np.zeros(len(X) * len(self.classes), np.int32)
            self.points = np.empty((0, X.shape[1]))
        keys = [sample.codes * len(X) + sample.rows for sample in samples]
        new = np.unique(np.concatenate([key[self._numbers[key] == 0] for key in keys]))
        self._numbers[new] = len(self) + 1 + np.arange(len(new))
        codes, rows = np.divmod(new, len(X))
        self.rows = np.concatenate([self.rows, rows])
        self.codes = np.concatenate([self.codes, codes])
        self.points = np.concatenate([self.points, X[rows]])
        is_weighted = any(sample.weights is not None for sample in samples)
        self.counts = np.zeros((len(samples), len(self)), float if is_weighted else np.intp)
        for counts, key, sample in zip(self.counts, keys, samples, strict=True):
            counts[self._numbers[key] - 1] = sample.amounts

    def refit(self, estimator: Any, member: int) -> Any:
        """Fit a copy of `estimator` to a member's training set in the ordinary way."""
        order = np.argsort(self.rows, kind="stable")
        entries = np.repeat(order, self.counts[member, order])
        return clone(estimator).fit(self.points[entries], self.classes[self.codes[entries]])
