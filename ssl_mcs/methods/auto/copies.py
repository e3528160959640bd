"""The folds of labelled rows that the automatic ensemble holds out."""

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.numerics.folds import assign_folds


def copy_groups(X: Floats, codes: Ints) -> Ints:
    """Number the labelled rows from 0, with one number for all copies of a row.

    Copies must stay in one fold, or each would vouch for the other. The exception is a row of
    which there are unlabelled copies too: those are to be predicted with the labelled ones' help.
    """
    hashes = np.array([hash((row + 0.0).tobytes()) for row in X])  # adding drops the sign of zero
    keys, _ = pd.factorize(hashes)
    labeled = np.flatnonzero(codes != UNLABELED)
    is_common = np.isin(keys[labeled], keys[codes == UNLABELED])
    own_keys = -1 - labeled  # negative, so that no other row has them
    groups: Ints = pd.factorize(np.where(is_common, own_keys, keys[labeled]))[0]
    return groups


def folds_of_copies(X: Floats, codes: Ints, n_folds: int, rng: np.random.Generator) -> list[Ints]:
    """Return the rows of stratified folds, without any of which every class keeps a label."""
    labeled = np.flatnonzero(codes != UNLABELED)
    groups = copy_groups(X, codes)
    _, leaders = np.unique(groups, return_index=True)
    numbers = assign_folds(codes[labeled[leaders]], n_folds, rng)[groups]
    class_sizes = np.bincount(codes[labeled])
    folds = []
    for number in range(n_folds):
        fold = labeled[numbers == number]
        n_held_out = np.bincount(codes[fold], minlength=len(class_sizes))
        keeps_a_label = n_held_out < class_sizes
        folds.append(fold[keeps_a_label[codes[fold]]])
    return [fold for fold in folds if len(fold)]
