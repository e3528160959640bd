"""Near neighbours among many points, found in the cells of k-means nearest to each query."""

import math

import numpy as np

from ssl_mcs.arrays import Array, Ints, blocks
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.neighbors.sorted_lists import insert

_CELL_SIZE = 64  # on average; smaller cells fit a query better, but add centres to compare it with
_LLOYD_STEPS = 2  # the cells need only be compact, so k-means need not converge
_ENOUGH_POINTS = 1500  # a search ends after this many, which trades missed neighbours for time
_PROBES = 24  # the most cells searched: as many of average size as hold enough points
_COLUMNS_AT_ONCE = 4  # as many as `_keep_nearest` spells out
_POINTS_PER_BLOCK = 256  # bounds the memory for products with all centres


class CellIndex:
    """An inverted file. A search is exact up to 1,500 points, and then costs about the same."""

    def __init__(self, points: Array) -> None:
        points = _padded(points)
        cells, centers = _k_means(points)
        self._centers = np.ascontiguousarray(centers.T).ravel()
        self._order = np.argsort(cells, kind="stable")
        by_cell = np.split(self._order, np.bincount(cells).cumsum()[:-1])
        # Only copies of one point crowd a cell, and the first of them stand for the rest.
        by_cell = [cell[:_ENOUGH_POINTS] for cell in by_cell]
        self._listed = np.concatenate(by_cell)
        self._starts = np.cumsum([0, *map(len, by_cell)])
        # Each cell is stored column by column, so that its distances are computed side by side.
        self._points = np.concatenate([points[cell].T.ravel() for cell in by_cell])

    def __len__(self) -> int:
        return len(self._order)

    def search(self, queries: Array, k: int) -> tuple[Array, Ints]:
        """Return the squared distances to, and positions of, the `k` nearest points found."""
        shape = (len(queries), min(k, len(self)))
        squares = np.full(shape, np.inf, np.float32)
        found = np.zeros(shape, np.intp)
        _search(_padded(queries), self._centers, self._starts, self._points, squares, found)
        return squares, self._listed[found]

    def search_own(self, points: Array, k: int) -> tuple[Array, Ints]:
        """Do as `search` for the indexed points, cell by cell, for the sake of the cache."""
        squares, found = self.search(points[self._order], k)
        back = np.argsort(self._order)
        return squares[back], found[back]


def _padded(X: Array) -> Array:
    width = math.ceil(X.shape[1] / _COLUMNS_AT_ONCE) * _COLUMNS_AT_ONCE
    padded = np.zeros((len(X), width), np.float32)
    padded[:, : X.shape[1]] = X
    return padded


def _k_means(points: Array) -> tuple[Ints, Array]:
    """Return each point's cell, and the cells' centres. Few points share one cell."""
    if len(points) <= _ENOUGH_POINTS:
        return np.zeros(len(points), np.intp), points[:1]
    shuffled = np.random.default_rng(0).permutation(len(points))
    centers = points[shuffled[::_CELL_SIZE]]
    for _ in range(_LLOYD_STEPS):
        cells = _nearest_center(points, centers)
        centers = class_means(points, cells, np.ones(len(points))).astype(np.float32)
    return cells, centers


def _nearest_center(points: Array, centers: Array) -> Ints:
    """Return each point's cell, numbered without the empty ones."""
    halves = np.square(centers).sum(axis=1) / 2
    parts = [
        (points[part] @ centers.T - halves).argmax(axis=1)
        for part in blocks(len(points), _POINTS_PER_BLOCK)
    ]
    _, cells = np.unique(np.concatenate(parts), return_inverse=True)
    return cells


@compiled
def _search(
    queries: Array, centers: Array, starts: Ints, points: Array, squares: Array, found: Ints
) -> None:
    width = queries.shape[1]
    n_cells = len(starts) - 1
    scratch = np.empty(starts[-1], np.float32)
    cell_squares = np.empty(min(_PROBES, n_cells), np.float32)
    cells = np.zeros(len(cell_squares), np.intp)
    zero = starts[0]  # a literal would have the callee compiled a second time
    for row in range(len(queries)):
        query = queries[row]
        best_squares, best = squares[row], found[row]
        cell_squares[:] = np.inf
        _keep_nearest(query, centers, zero, n_cells, zero, scratch, cell_squares, cells)
        n_searched = 0
        for cell in cells:
            start = starts[cell]
            size = starts[cell + 1] - start
            _keep_nearest(query, points, start * width, size, start, scratch, best_squares, best)
            n_searched += size
            if n_searched >= _ENOUGH_POINTS:
                break


@compiled
def _keep_nearest(
    query: Array,
    columns: Array,
    offset: int,
    size: int,
    first: int,
    scratch: Array,
    squares: Array,
    found: Ints,
) -> None:
    """Merge the `size` points at `offset`, numbered from `first`, into a query's sorted list."""
    step = np.uintp(size)
    for point in range(step):
        scratch[point] = 0
    for column in range(0, len(query), _COLUMNS_AT_ONCE):
        at = np.uintp(offset + column * size)
        p, q, r, s = query[column], query[column + 1], query[column + 2], query[column + 3]
        for point in range(step):
            a = columns[at + point] - p
            b = columns[at + step + point] - q
            c = columns[at + step + step + point] - r
            d = columns[at + step + step + step + point] - s
            scratch[point] += (a * a + b * b) + (c * c + d * d)
    last = len(squares) - 1
    limit = squares[last]
    # Counting needs no branch, and most cells have no nearer point.
    n_nearer = 0
    for point in range(step):
        n_nearer += scratch[point] < limit
    if not n_nearer:
        return
    for point in range(step):
        if scratch[point] < limit:
            insert(squares, found, scratch[point], first + np.intp(point))
            limit = squares[last]
