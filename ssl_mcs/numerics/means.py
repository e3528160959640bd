"""The centres of groups of rows."""

from typing import cast

import numpy as np
from scipy.sparse import csc_array

from ssl_mcs.arrays import Array, Floats, Ints


def class_means(X: Floats, codes: Ints, counts: Array) -> Floats:
    """Return each class's weighted mean, as classes × columns."""
    shares = counts / np.bincount(codes, counts)[codes]
    # Classes × rows, in which each row's column holds only its share of its own class.
    averaging = csc_array((shares, codes, np.arange(len(X) + 1)))
    return cast(Floats, averaging @ X)
