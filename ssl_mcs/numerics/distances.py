"""Squared distances as matrix products."""

from typing import cast

import numpy as np

from ssl_mcs.arrays import Floats


class Anchors:
    """Fixed points, made ready once for measuring distances to them."""

    def __init__(self, points: Floats) -> None:
        self._center = points.mean(axis=0)
        self._factors = distance_factors(points - self._center, is_query=False)

    def __len__(self) -> int:
        return len(self._factors)

    def squares(self, queries: Floats) -> Floats:
        """Return squared Euclidean distances, as queries × points, exact up to rounding."""
        squares = distance_factors(queries - self._center, is_query=True) @ self._factors.T
        return cast(Floats, np.abs(squares, out=squares))


def distance_factors(X: Floats, *, is_query: bool) -> Floats:
    """Return rows whose products, query by point, are squared distances.

    A query q becomes (-2q, 1, |q|²), and a point p becomes (p, |p|², 1).
    """
    factors = np.ones((len(X), X.shape[1] + 2))
    norms = np.einsum("ij,ij->i", X, X)
    if is_query:
        np.multiply(X, -2, out=factors[:, :-2])
        factors[:, -1] = norms
    else:
        factors[:, :-2] = X
        factors[:, -2] = norms
    return factors
