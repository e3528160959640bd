"""Bootstrap replicas, as counts over shared rows."""

import numpy as np

from ssl_mcs.arrays import UNLABELED, Ints


def stratified_replicas(codes: Ints, n_replicas: int, rng: np.random.Generator) -> Ints:
    """Resample each class of the labelled rows. Return the counts, as replicas × rows."""
    labeled = np.flatnonzero(codes != UNLABELED)
    by_class = labeled[np.argsort(codes[labeled].astype(np.uint16), kind="stable")]
    sizes = np.bincount(codes[labeled])
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    offsets = (rng.random((n_replicas, len(labeled))) * np.repeat(sizes, sizes)).astype(np.intp)
    return np.stack(
        [np.bincount(draw, minlength=len(codes)) for draw in by_class[starts + offsets]]
    )
