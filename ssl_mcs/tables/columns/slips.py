"""The two shares by which cells are judged: most of them, and so few as to be slips."""

from collections.abc import Sequence

import numpy as np

from ssl_mcs.arrays import Array

# Of five grades such as 1, 2, 3, 4 and "5+", each is a category. Anything rarer is a slip.
_CELLS_FOR_EACH_SLIP = 5


def most(is_so: Array | Sequence[bool]) -> bool:
    """Tell whether more than half are so."""
    return bool(2 * np.count_nonzero(is_so) > len(is_so))


def are_slips(n_odd: int | np.integer, n_cells: int | np.integer) -> bool:
    """Tell whether so many odd cells are only slips. A single one among others always is."""
    if n_odd == 1:
        return bool(n_cells - n_odd > 1)
    return bool(n_odd * _CELLS_FOR_EACH_SLIP < n_cells)
