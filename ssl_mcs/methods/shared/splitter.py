"""Cross-validation for partly labelled data."""

import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, StratifiedGroupKFold
from sklearn.utils import check_consistent_length

from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.learners.parameters import Folds, Seed, check_parameters, draw_seed, generator
from ssl_mcs.methods.labels import Marker, training_labels
from ssl_mcs.numerics.folds import held_out_sets


class LabeledKFold(BaseCrossValidator):
    """Shuffled, stratified folds of the labelled rows. Unlabelled rows always stay in training.

    So does the only labelled row of a class. With this splitter any scorer is safe.

    With `groups`, no group is on both sides: the unlabelled rows of a fold's groups are left out of
    its training rows, and a group that holds all the labels of a class is never tested on.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    unlabeled : "auto", None or a label, default="auto"
        As for the estimators.
    random_state : int, RandomState or None, default=0
        Seeds the shuffle.

    Examples
    --------
    >>> y = ["a", "a", "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(range(5), y)]
    [(3, 2), (3, 2)]
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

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
        if groups is None:
            owners = np.arange(len(codes))
            folds = held_out_sets(codes, self.n_splits, generator(self.random_state))
        else:
            check_consistent_length(codes, groups)
            owners = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
            folds = self._group_folds(codes, owners)
        if len(folds) < self.n_splits:
            kind = "rows" if groups is None else "groups"
            raise ValueError(f"Too few {kind} can be held out for n_splits={self.n_splits}.")
        for fold in folds:
            train = np.flatnonzero(~np.isin(owners, owners[fold]))
            yield train, fold

    def _group_folds(self, codes: Ints, groups: Ints) -> list[Ints]:
        groups_by_class = [np.unique(groups[codes == code]) for code in range(codes.max() + 1)]
        never_tested = [own[0] for own in groups_by_class if len(own) == 1]
        rows = np.flatnonzero((codes != UNLABELED) & ~np.isin(groups, never_tested))
        if len(np.unique(groups[rows])) < self.n_splits:
            return []
        seed = draw_seed(self.random_state)
        splitter = StratifiedGroupKFold(self.n_splits, shuffle=True, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small classes
            folds = [rows[test] for _, test in splitter.split(rows, codes[rows], groups[rows])]
        return [fold for fold in folds if len(fold)]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits
