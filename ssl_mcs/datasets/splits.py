"""Stratified splits into labelled, unlabelled and test rows."""

from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.errors import InputError

Amount = int | float
"""A whole number is a count of rows, and a fraction a share."""

_LEAST_PER_CLASS = 2
_MOST_DRAWS = 100  # of noise, until the labels still have two classes


class Split(NamedTuple):
    """Rows of a data set. `labelled` are among `train`; the rest of those are U."""

    train: Ints
    labelled: Ints
    test: Ints


class Fold(NamedTuple):
    """One test set of a stratified cross-validation, counted from 0."""

    number: int
    n_folds: int


class OwnFold(Fold):
    """A fold that came with the data, as a data set with test rows of its own."""


def draw_split(
    dataset: Dataset,
    test: Amount | Fold | None,
    labelled: Amount,
    seed: int,
    test_seed: int | None = None,
) -> Split:
    """Draw a split, with the data set's own test rows if `test` is None.

    Rows that have no label always train and are never scored. With one seed, the test rows are the
    same whatever is `labelled`. With a `test_seed`, that alone decides them. The folds of one seed
    test on each labelled row once.
    """
    rng, codes = np.random.default_rng(seed), dataset.codes
    known = rng.permutation(np.flatnonzero(codes != UNLABELED))
    order = (
        known if test_seed is None else np.random.default_rng(test_seed).permutation(np.sort(known))
    )
    if test is None or isinstance(test, OwnFold):
        assert dataset.is_test is not None
        train = known[~dataset.is_test[known]]
    elif isinstance(test, Fold):
        _count(test.n_folds, len(known), "folds")
        dealt = order[np.argsort(codes[order], kind="stable")][test.number :: test.n_folds]
        # Each fold draws its own labelled rows.
        rng = np.random.default_rng([seed, test.number + 1])
        train = rng.permutation(np.setdiff1d(known, dealt))
    elif _count(test, len(known), "test") == len(known):
        raise InputError("test takes every labelled row, and leaves none to train on.")
    else:
        train = _stratified_head(order, codes, len(known) - _count(test, len(known), "test"))
        train = train if test_seed is None else known[np.isin(known, train)]
    test_rows = np.setdiff1d(known, train)
    if not len(test_rows):
        raise InputError("no labelled row is left to test on. Label more rows or test on more.")
    if len(np.unique(codes[train])) < 2:
        raise InputError("the training rows hold fewer than two classes.")
    if dataset.is_hidden is not None:
        train = train[~dataset.is_hidden[train]]
    chosen = _stratified_head(train, codes, _count(labelled, len(train), "labelled"))
    if isinstance(labelled, int) and len(chosen) > labelled:
        raise InputError(
            f"labelled is {labelled}, but two rows of each class make {len(chosen)}. "
            "A share is written as a fraction, such as 1.0."
        )
    # A random order, so that no tie between rows is settled by how the file was sorted.
    shuffled = rng.permutation(np.setdiff1d(np.arange(len(codes)), test_rows))
    return Split(shuffled, np.sort(chosen), test_rows)


def add_noise(labels: Ints, share: float, n_classes: int, seed: int) -> Ints:
    """Return labels of which a share has been given another class, each class as likely."""
    rng = np.random.default_rng(seed)
    given = np.flatnonzero(labels != UNLABELED)
    # Rounded at random, the share is right on average even with a handful of labels.
    n_wrong = int(round(share * len(given), 9) + rng.random())
    for _ in range(_MOST_DRAWS):
        wrong = rng.choice(given, n_wrong, replace=False)
        noisy = labels.copy()
        noisy[wrong] = (labels[wrong] + rng.integers(1, n_classes, n_wrong)) % n_classes
        if np.ptp(noisy[given]):
            return noisy
    raise InputError(f"noise {share} leaves the {len(given)} labels with only one class.")


def _count(amount: Amount, available: int, name: str) -> int:
    if isinstance(amount, float):
        return int(amount * available + 1e-9)
    if amount > available:
        raise InputError(f"{name} is {amount}, but only {available} labelled rows are available.")
    return amount


def _stratified_head(rows: Ints, codes: Ints, count: int) -> Ints:
    """Return the first rows of each class, in proportion to its size, and at least two."""
    by_class = rows[np.argsort(codes[rows], kind="stable")]
    classes = codes[by_class]
    places = np.arange(len(rows)) - np.searchsorted(classes, classes)
    # Webster's apportionment: a larger count only ever adds rows.
    turns = np.where(places < _LEAST_PER_CLASS, 0, (places + 0.5) / np.bincount(classes)[classes])
    position = np.empty(len(codes), np.intp)
    position[rows] = np.arange(len(rows))
    order = np.lexsort((position[by_class], turns))
    return by_class[order[: max(count, np.count_nonzero(turns == 0))]]
