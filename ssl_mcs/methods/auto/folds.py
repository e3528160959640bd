"""The folds of labelled rows that the automatic ensemble holds out."""

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.learners.folds import assign_folds


def folds_of_copies(X: Floats, codes: Ints, n_folds: int, rng: np.random.Generator) -> list[Ints]:
    """Return the rows of stratified folds, without any of which every class keeps a label.

    Copies of a row stay in one fold, or each would vouch for the other. The exception is a row of
    which there are unlabelled copies too: those are to be predicted with the labelled ones' help.
    """
    keys = np.array([hash((row + 0.0).tobytes()) for row in X])
    labeled = np.flatnonzero(codes != UNLABELED)
    _, firsts, copies = np.unique(keys[labeled], return_index=True, return_inverse=True)
    is_common = np.isin(keys[labeled], keys[codes == UNLABELED])
    leaders, groups = np.unique(
        np.where(is_common, np.arange(len(labeled)), firsts[copies]), return_inverse=True
    )
    numbers = assign_folds(codes[labeled[leaders]], n_folds, rng)[groups]
    sizes, folds = np.bincount(codes[labeled]), []
    for number in range(n_folds):
        fold = labeled[numbers == number]
        folds.append(fold[(np.bincount(codes[fold], minlength=len(sizes)) < sizes)[codes[fold]]])
    return [fold for fold in folds if len(fold)]
