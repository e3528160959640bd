"""Confidence intervals for a proportion."""

from typing import Any

import numpy as np

_Z_95 = 1.959964


def wilson_interval(hits: Any, n: Any) -> tuple[Any, Any]:
    """Return the middle and the half-width of Wilson's 95% interval for `hits` of `n`."""
    margin = _Z_95 * np.sqrt(hits * (n - hits) / n + _Z_95**2 / 4)
    return (hits + _Z_95**2 / 2) / (n + _Z_95**2), margin / (n + _Z_95**2)
