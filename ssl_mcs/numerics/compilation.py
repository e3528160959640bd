"""Inner loops compiled by Numba."""

import hashlib
import math
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

_HASH_DIGITS = 8  # enough to tell apart the edits of one checkout
_LARGEST_EXPONENT = 700.0  # double precision has normal numbers for e to about ±708
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12))  # enough terms for 13 digits
_MANTISSA_BITS = 52  # in double precision, where the exponent lies above them
_EXPONENT_BIAS = 1023  # what double precision adds to an exponent to store it


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an inner loop. Sums may be reordered, but infinity and NaN keep their meaning."""
    return _compile(function, {"reassoc", "nsz"})


def _fused[Function: Callable[..., Any]](function: Function) -> Function:
    return _compile(function, {"contract"})


def _compile[Function: Callable[..., Any]](function: Function, liberties: set[str]) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": liberties}
    # Numba names its cache after the function, and watches only the function's own file.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written to, so each process compiles for itself
        return cast(Function, numba.njit(**options)(function))


@cache
def _fingerprint(module: str) -> str:
    """Hash a module's source, and that of all that it imports from its own package."""
    package = module.partition(".")[0]
    root = Path(sys.modules[package].__path__[0])
    sources: dict[Path, str] = {}
    waiting = [module.removeprefix(package)]
    while waiting:
        place = root.joinpath(*waiting.pop().split("."))
        files = place.glob("*.py") if place.is_dir() else [place.with_suffix(".py")]
        for file in set(files) - set(sources):
            sources[file] = file.read_text("utf-8")
            waiting += re.findall(rf"^from {package}(\.\S+) import", sources[file], re.MULTILINE)
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:_HASH_DIGITS]


@_fused
def _cubic(x: float, first: int) -> float:
    low = _TAYLOR[first] + x * _TAYLOR[first + 1]
    high = _TAYLOR[first + 2] + x * _TAYLOR[first + 3]
    return low + (x * x) * high


@_fused
def exp(x: float) -> float:
    """Return e to the power x, held within ±700, to 13 digits.

    Unlike the C library's, it lets a loop use vector instructions, and is several times faster.
    """
    x = min(max(x, -_LARGEST_EXPONENT), _LARGEST_EXPONENT)
    doublings = np.floor(x * (1 / math.log(2)) + 0.5)
    rest = x - doublings * math.log(2)
    # Three short chains of Taylor terms keep the processor busier than one long one.
    fourth = (rest * rest) * (rest * rest)
    series = _cubic(rest, 0) + fourth * (_cubic(rest, 4) + fourth * _cubic(rest, 8))
    # Adding 2⁵² leaves the biased exponent in the low bits, from where a shift puts it in place.
    biased = np.float64(doublings + (2.0**_MANTISSA_BITS + _EXPONENT_BIAS)).view(np.int64)
    power_of_two = np.int64(biased << _MANTISSA_BITS).view(np.float64)
    return float(series * power_of_two)
