"""Two searches for a Parzen classifier's bandwidth, by the leave-one-out posterior of each row."""

from functools import cache

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.numerics.compilation import compiled, exp
from ssl_mcs.numerics.distances import Anchors

_GRID_ROWS = 500  # the most rows left out, which bounds the time of a trial
_GRID_PAIRS = 2**22  # large tables leave out fewer, so that the distances fit 16 MB
_LEAST_GRID_ROWS = 50  # but no fewer than this, or the score would be mostly chance
_OCTAVES = range(1, -5, -1)  # widest first: of bandwidths that tie at certainty, the smoother wins
_FINER_STEPS = (0.5, 0.25, 0.125)  # in octaves, each halving the gap between those tried
_LEAST_POSTERIOR = 1e-12  # stops one mislabelled row, or a class of one, choosing for all the rest
_DECIMALS = 9  # scores that differ only by rounding are tied

_DESCENT_ROWS = 400  # the most rows left out, in a search that may run at every fit
_DESCENT_TOLERANCE = 1e-3  # a score this near to the best has stalled
_VOLUME_STEP = 0.1  # at first, a step shrinks the kernel's volume to this share
_LARGEST_FACTOR = 1 - 1e-6  # ends a search whose steps no longer move the bandwidth
_STEPS_PER_OCTAVE = 8  # a coarser lattice recurs more often, but lies further from the best

_ROWS_PER_BLOCK = 50  # bounds the distances that are held in double precision
_HAIR = 1e-12  # of the mean squared distance: rounding leaves duplicates less far apart


def search_grid(X: Floats, codes: Ints) -> float:
    """Try octaves around the typical distance to the nearest row, and then ever finer steps."""
    n_held = max(min(_GRID_ROWS, _GRID_PAIRS // len(X)), _LEAST_GRID_ROWS)
    trial = _LeaveOneOut(X, codes, np.ones(len(X), np.intp), np.ones(len(X)), n_held)
    spacing = trial.spacing()
    if not spacing:
        return 1.0

    @cache
    def log_posterior(octave: float) -> float:
        posteriors = trial.posteriors(spacing * 2**octave)
        score = np.log(posteriors + _LEAST_POSTERIOR).mean()
        return round(float(score), _DECIMALS)

    best: float = max(_OCTAVES, key=log_posterior)
    for step in _FINER_STEPS:
        best = max((best + step, best, best - step), key=log_posterior)
    return float(spacing * 2**best)


def search_downward(X: Floats, codes: Ints, copies: Ints, weights: Floats) -> float:
    """Shrink the bandwidth from the widest feature's spread, for as long as that pays.

    The score is the posteriors' geometric mean. After a worse one the search turns back with a
    smaller step, and it ends when the score is within 0.001 of the best so far.
    """
    trial = _LeaveOneOut(X, codes, copies, weights, _DESCENT_ROWS)
    bandwidth = _widest_spread(X, copies) or 1.0
    factor = _VOLUME_STEP ** (1 / X.shape[1])
    best = -np.inf
    score = 0.0
    while abs(score - best) > _DESCENT_TOLERANCE and factor < _LARGEST_FACTOR:
        best = max(best, score)
        posteriors = trial.posteriors(bandwidth)
        # A class of one has no say: left out, it cannot be right.
        score = np.exp(np.log(np.where(trial.is_alone, 1, posteriors)).mean())
        if score < best:
            factor = np.sqrt(factor)
            bandwidth *= 1 / factor
        else:
            bandwidth *= factor
    # On a lattice, a bandwidth recurs from round to round, and so do its kernel sums.
    n_steps = np.round(np.log2(bandwidth) * _STEPS_PER_OCTAVE)
    return float(2 ** (n_steps / _STEPS_PER_OCTAVE))


def _widest_spread(X: Floats, copies: Ints) -> float:
    """Return the largest of the columns' standard deviations."""
    offsets = X - copies @ X / copies.sum()
    sums_of_squares = copies @ (offsets * offsets)
    return float(np.sqrt(sums_of_squares.max() / (copies.sum() - 1)))


class _LeaveOneOut:
    """Evenly spaced rows, each left out in turn. A row's other copies stay in."""

    def __init__(self, X: Floats, codes: Ints, copies: Ints, weights: Floats, n_held: int) -> None:
        all_rows = np.repeat(np.arange(len(X)), copies)
        n_held = min(n_held, len(all_rows))
        held = all_rows[np.linspace(0, len(all_rows) - 1, n_held).astype(int)]
        order = np.argsort(codes.astype(np.uint16), kind="stable")
        # Each trial reads all distances from memory, so they are kept in single precision, in a
        # unit that suits them and rounds nothing.
        _, exponent = np.frexp(np.abs(X - X[0]).max())
        self._unit = 2.0**exponent
        points = Anchors(X.take(order, axis=0) / self._unit)
        queries = X[held] / self._unit
        self._squares = np.empty((len(held), len(X)), np.float32)
        for part in blocks(len(held), _ROWS_PER_BLOCK):
            self._squares[part] = points.squares(queries[part])
        own_columns = np.argsort(order)[held]
        self._squares[np.arange(len(held)), own_columns] = np.inf
        self._own_copies = weights[held] * (1 - 1 / copies[held])
        # Measured from the nearest row that stays in, no kernel sum underflows.
        self._nearest = np.where(self._own_copies > 0, 0.0, self._squares.min(axis=1).astype(float))
        self._starts = np.searchsorted(codes[order], np.arange(codes.max() + 2))
        self._codes = codes[held]
        self._weights = weights[order]
        self.is_alone = np.bincount(codes, copies)[self._codes] == 1

    def spacing(self) -> float:
        """Return the typical distance to the nearest different row, or zero if all are alike."""
        squares = self._squares
        # Rounding leaves duplicates a hair apart, which must not set the scale.
        hair = _HAIR * squares.mean(where=np.isfinite(squares))
        gaps = np.where(squares > hair, squares, np.inf).min(axis=1)
        gaps = gaps[np.isfinite(gaps)].astype(float)
        return float(self._unit * np.sqrt(np.median(gaps))) if len(gaps) else 0.0

    def posteriors(self, bandwidth: float) -> Floats:
        """Return each left-out row's posterior for its own class."""
        rate = -0.5 * (self._unit / bandwidth) ** 2
        sums = _class_sums(self._squares, self._nearest, rate, self._weights, self._starts)
        own: Floats = sums[np.arange(len(sums)), self._codes] + self._own_copies
        total: Floats = sums.sum(axis=1) + self._own_copies
        return own / total


@compiled
def _class_sums(
    squares: Array, nearest: Floats, rate: float, weights: Floats, starts: Ints
) -> Floats:
    """Return rows × classes sums of the kernel. The points are sorted by class."""
    sums = np.empty((len(squares), len(starts) - 1))
    values = np.empty(len(weights))
    for row in range(len(squares)):
        line = squares[row]
        least = nearest[row]
        for point in range(len(line)):
            values[point] = weights[point] * exp(rate * (line[point] - least))
        for code in range(len(starts) - 1):
            own = values[starts[code] : starts[code + 1]]
            total = 0.0
            for point in range(len(own)):
                total += own[point]
            sums[row, code] = total
    return sums
