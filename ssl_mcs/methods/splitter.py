"""Cross-validation for partly labelled data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from ssl_mcs.arrays import Ints
from ssl_mcs.learners.folds import held_out_sets
from ssl_mcs.learners.parameters import Folds, Seed, check_parameters, generator
from ssl_mcs.methods.labels import Marker, training_labels


class LabeledKFold(BaseCrossValidator):
    """Shuffled, stratified folds of the labelled rows. Unlabelled rows always stay in training.

    So does the only labelled row of a class. With this splitter any scorer is safe.

    Parameters
    ----------
    n_splits : int, default=5
    unlabeled : "auto", None or a label, default="auto"
        As for the estimators.
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> y = ["a", "a", "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(range(5), y)]
    [(3, 2), (3, 2)]
    """

    def __init__(
        self, n_splits: Folds = 5, *, unlabeled: Marker = "auto", random_state: Seed = 0
    ) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training and test rows of each fold."""
        check_parameters(self)
        codes = training_labels(y, self.unlabeled).codes
        folds = held_out_sets(codes, self.n_splits, generator(self.random_state))
        if len(folds) < self.n_splits:
            raise ValueError(
                f"Only {len(folds)} rows can be held out; n_splits is {self.n_splits}."
            )
        for fold in folds:
            yield np.delete(np.arange(len(codes)), fold), fold

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits
