"""The correlated Gaussian data of Skurichina and Duin, whose Bayes error is 6.44%."""

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Floats, Ints

_N_FEATURES = 15  # all but two are noise
_SHIFT = 3  # between the classes' means, in each of those two; it sets the Bayes error
_LONG_VARIANCE = 40  # of the second, so that the two are correlated once they are rotated


def gaussian_table() -> pd.DataFrame:
    """Return the bundled data set."""
    X, codes = draw_gaussian()
    names = [f"x{column + 1}" for column in range(_N_FEATURES)]
    return pd.DataFrame(X, columns=names).assign(**{"class": (codes + 1).astype(str)})


def draw_gaussian(n_per_class: int = 500, seed: int = 0) -> tuple[Floats, Ints]:
    """Return 15 features, of which the first two tell the two classes apart, and the classes."""
    codes = np.repeat([0, 1], n_per_class)
    # The legacy generator's stream is frozen, so every NumPy version draws the same data set.
    X = np.random.RandomState(seed).standard_normal((len(codes), _N_FEATURES))
    first = X[:, 0] + _SHIFT * codes
    second = X[:, 1] * np.sqrt(_LONG_VARIANCE) + _SHIFT * codes
    # A rotation by 45°, after which neither feature tells the classes apart well alone.
    X[:, 0] = (first - second) / np.sqrt(2)
    X[:, 1] = (first + second) / np.sqrt(2)
    return X, codes
