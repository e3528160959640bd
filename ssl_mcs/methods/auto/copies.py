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
    keys = pd.factorize(np.array([hash((row + 0.0).tobytes()) for row in X]))[0]
    labeled = np.flatnonzero(codes != UNLABELED)
    is_common = np.isin(keys[labeled], keys[codes == UNLABELED])
    groups: Ints = pd.factorize(np.where(is_common, -1 - labeled, keys[labeled]))[0]
    return groups


def folds_of_copies(X: Floats, codes: Ints, n_folds: int, rng: np.random.Generator) -> list[Ints]:
    """Return the rows of stratified folds, without any of which every class keeps a label."""
    labeled, groups = np.flatnonzero(codes != UNLABELED), copy_groups(X, codes)
    leaders = np.unique(groups, return_index=True)[1]
    numbers = assign_folds(codes[labeled[leaders]], n_folds, rng)[groups]
    sizes, folds = np.bincount(codes[labeled]), []
    for number in range(n_folds):
        fold = labeled[numbers == number]
        folds.append(fold[(np.bincount(codes[fold], minlength=len(sizes)) < sizes)[codes[fold]]])
    return [fold for fold in folds if len(fold)]
