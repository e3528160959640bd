"""Stratified choices of rows that tolerate classes of any size."""

import numpy as np

from ssl_mcs.arrays import UNLABELED, Ints

NEVER_HELD_OUT = -1  # no fold has this number


def assign_folds(codes: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Deal rows into stratified folds, numbered from 0.

    The only row of a class is in no fold, so every training set holds every class.
    """
    shuffled = rng.permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    class_sizes = np.bincount(codes)
    dealt = by_class[class_sizes[codes[by_class]] > 1]
    folds = np.full(len(codes), NEVER_HELD_OUT)
    folds[dealt] = np.arange(len(dealt)) % n_folds
    return folds


def held_out_sets(codes: Ints, n_folds: int, rng: np.random.Generator) -> list[Ints]:
    """Return the rows of each non-empty fold. Unlabelled rows are in none."""
    labeled = np.flatnonzero(codes != UNLABELED)
    folds = assign_folds(codes[labeled], n_folds, rng)
    return [labeled[folds == fold] for fold in range(folds.max() + 1)]


def stratified_sample(codes: Ints, limit: int, rng: np.random.Generator) -> Ints:
    """Return about `limit` rows, in order, keeping the priors and two rows of every class."""
    if len(codes) <= limit:
        return np.arange(len(codes))
    kept = []
    for code, size in enumerate(np.bincount(codes)):
        shuffled = rng.permutation(np.flatnonzero(codes == code))
        n_kept = max(2, size * limit // len(codes))
        kept.append(shuffled[:n_kept])
    return np.sort(np.concatenate(kept))
