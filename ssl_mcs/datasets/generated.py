"""The correlated Gaussian data of Skurichina and Duin, whose Bayes error is 6.44%."""

import numpy as np

from ssl_mcs.arrays import Floats, Ints


def draw_gaussian(n_per_class: int = 500, seed: int = 0) -> tuple[Floats, Ints]:
    """Return 15 features, of which the first two tell the two classes apart, and the classes."""
    codes = np.repeat([0, 1], n_per_class)
    # The legacy generator's stream is frozen, so every NumPy version draws the same data set.
    X = np.random.RandomState(seed).standard_normal((len(codes), 15))
    first, second = X[:, 0] + 3 * codes, X[:, 1] * np.sqrt(40) + 3 * codes
    X[:, 0], X[:, 1] = (first - second) / np.sqrt(2), (first + second) / np.sqrt(2)
    return X, codes
