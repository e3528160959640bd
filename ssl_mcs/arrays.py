"""Array types, and the splitting of work into blocks that bounds memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

UNLABELED = -1
"""The class code of a row without a label."""


def blocks(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    """Cover ``range(start, stop)`` with slices of at most `size` items, and at least one."""
    size = max(size, 1)
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))
