"""Two searches for a Parzen classifier's bandwidth, by the leave-one-out posterior of each row."""

from functools import cache

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.numerics.compilation import compiled, exp
from ssl_mcs.numerics.distances import Anchors

_GRID_ROWS, _GRID_PAIRS = 500, 2**22
_DESCENT_ROWS, _DESCENT_TOLERANCE = 400, 1e-3
_STEPS_PER_OCTAVE, _ROWS_PER_BLOCK = 8, 50


def search_grid(X: Floats, codes: Ints) -> float:
    """Try octaves around the typical distance to the nearest row, and then ever finer steps."""
    n_held = max(min(_GRID_ROWS, _GRID_PAIRS // len(X)), 50)
    trial = _LeaveOneOut(X, codes, np.ones(len(X), np.intp), np.ones(len(X)), n_held)
    spacing = trial.spacing()
    if not spacing:
        return 1.0

    @cache
    def log_posterior(octave: float) -> float:
        # The floor stops one mislabelled row, or a class of one, from choosing for all the rest.
        return round(float(np.log(trial.posteriors(spacing * 2**octave) + 1e-12).mean()), 9)

    # Widest first: where separated classes tie at certainty, the smoother estimate wins.
    best: float = max(range(1, -5, -1), key=log_posterior)
    for step in (0.5, 0.25, 0.125):
        best = max((best + step, best, best - step), key=log_posterior)
    return float(spacing * 2**best)


def search_downward(X: Floats, codes: Ints, copies: Ints, weights: Floats) -> float:
    """Shrink the bandwidth from the widest feature's spread, for as long as that pays.

    The score is the posteriors' geometric mean. After a worse one the search turns back with a
    smaller step, and it ends when the score is within 0.001 of the best so far.
    """
    trial = _LeaveOneOut(X, codes, copies, weights, _DESCENT_ROWS)
    offsets = X - copies @ X / copies.sum()
    bandwidth = float(np.sqrt((copies @ (offsets * offsets)).max() / (copies.sum() - 1))) or 1.0
    factor, best, score = 0.1 ** (1 / X.shape[1]), -np.inf, 0.0
    while abs(score - best) > _DESCENT_TOLERANCE and factor < 1 - 1e-6:
        best, posteriors = max(best, score), trial.posteriors(bandwidth)
        # A class of one has no say: left out, it cannot be right.
        score = np.exp(np.log(np.where(trial.is_alone, 1, posteriors)).mean())
        factor = np.sqrt(factor) if score < best else factor
        bandwidth *= 1 / factor if score < best else factor
    # On a lattice, a bandwidth recurs from round to round, and so do its kernel sums.
    return float(2 ** (np.round(np.log2(bandwidth) * _STEPS_PER_OCTAVE) / _STEPS_PER_OCTAVE))


class _LeaveOneOut:
    """Evenly spaced rows, each left out in turn. A row's other copies stay in."""

    def __init__(self, X: Floats, codes: Ints, copies: Ints, weights: Floats, n_held: int) -> None:
        all_rows = np.repeat(np.arange(len(X)), copies)
        held = all_rows[np.linspace(0, len(all_rows) - 1, min(n_held, len(all_rows))).astype(int)]
        order = np.argsort(codes.astype(np.uint16), kind="stable")
        # Each trial reads all distances from memory, so they are kept in single precision, in a
        # unit that suits them and rounds nothing.
        self._unit = 2.0 ** np.frexp(np.abs(X - X[0]).max())[1]
        points, queries = Anchors(X.take(order, axis=0) / self._unit), X[held] / self._unit
        self._squares = np.empty((len(held), len(X)), np.float32)
        for part in blocks(len(held), _ROWS_PER_BLOCK):
            self._squares[part] = points.squares(queries[part])
        self._squares[np.arange(len(held)), np.argsort(order)[held]] = np.inf
        self._own_copies = weights[held] * (1 - 1 / copies[held])
        # Measured from the nearest row that stays in, no kernel sum underflows.
        self._nearest = np.where(self._own_copies > 0, 0.0, self._squares.min(axis=1).astype(float))
        self._starts = np.searchsorted(codes[order], np.arange(codes.max() + 2))
        self._codes, self._weights = codes[held], weights[order]
        self.is_alone = np.bincount(codes, copies)[self._codes] == 1

    def spacing(self) -> float:
        """Return the typical distance to the nearest different row, or zero if all are alike."""
        squares = self._squares
        # Rounding leaves duplicates a hair apart, which must not set the scale.
        hair = 1e-12 * squares.mean(where=np.isfinite(squares))
        gaps = np.where(squares > hair, squares, np.inf).min(axis=1)
        gaps = gaps[np.isfinite(gaps)].astype(float)
        return float(self._unit * np.sqrt(np.median(gaps))) if len(gaps) else 0.0

    def posteriors(self, bandwidth: float) -> Floats:
        """Return each left-out row's posterior for its own class."""
        sums = _class_sums(
            self._squares,
            self._nearest,
            -0.5 * (self._unit / bandwidth) ** 2,
            self._weights,
            self._starts,
        )
        own: Floats = sums[np.arange(len(sums)), self._codes] + self._own_copies
        return own / (sums.sum(axis=1) + self._own_copies)  # type: ignore[no-any-return]


@compiled
def _class_sums(
    squares: Array, nearest: Floats, rate: float, weights: Floats, starts: Ints
) -> Floats:
    """Return rows × classes sums of the kernel. The points are sorted by class."""
    sums, values = np.empty((len(squares), len(starts) - 1)), np.empty(len(weights))
    for row in range(len(squares)):
        line, least = squares[row], nearest[row]
        for point in range(len(line)):
            values[point] = weights[point] * exp(rate * (line[point] - least))
        for code in range(len(starts) - 1):
            own, total = values[starts[code] : starts[code + 1]], 0.0
            for point in range(len(own)):
                total += own[point]
            sums[row, code] = total
    return sums
