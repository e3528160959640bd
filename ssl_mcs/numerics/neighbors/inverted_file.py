"""Near neighbours among many points, found in the cells of k-means nearest to each query."""

import numpy as np

from ssl_mcs.arrays import Array, Ints, blocks
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.means import class_means

_CELL_SIZE, _LLOYD_STEPS = 64, 2
_PROBES, _ENOUGH_POINTS = 24, 1500
_COLUMNS_AT_ONCE = 4


class CellIndex:
    """An inverted file. A search is exact up to 1,500 points, and then costs about the same."""

    def __init__(self, points: Array) -> None:
        points = _padded(points)
        cells, centers = np.zeros(len(points), np.intp), points[:1]
        if len(points) > _ENOUGH_POINTS:
            centers = points[np.random.default_rng(0).permutation(len(points))[::_CELL_SIZE]]
            for _ in range(_LLOYD_STEPS):
                cells = _nearest_center(points, centers)
                centers = class_means(points, cells, np.ones(len(points))).astype(np.float32)
        self._centers = np.ascontiguousarray(centers.T).ravel()
        self._order = np.argsort(cells, kind="stable")
        # Only copies of one point crowd a cell, and the first of them stand for the rest.
        by_cell = np.split(self._order, np.bincount(cells).cumsum()[:-1])
        by_cell = [cell[:_ENOUGH_POINTS] for cell in by_cell]
        self._listed, self._starts = np.concatenate(by_cell), np.cumsum([0, *map(len, by_cell)])
        # Each cell is stored column by column, so that its distances are computed side by side.
        self._points = np.concatenate([points[cell].T.ravel() for cell in by_cell])

    def __len__(self) -> int:
        return len(self._order)

    def search(self, queries: Array, k: int) -> tuple[Array, Ints]:
        """Return the squared distances to, and positions of, the `k` nearest points found."""
        shape = len(queries), min(k, len(self))
        squares, found = np.full(shape, np.inf, np.float32), np.zeros(shape, np.intp)
        _search(_padded(queries), self._centers, self._starts, self._points, squares, found)
        return squares, self._listed[found]

    def search_own(self, points: Array, k: int) -> tuple[Array, Ints]:
        """Do as `search` for the indexed points, cell by cell, for the sake of the cache."""
        squares, found = self.search(points[self._order], k)
        back = np.argsort(self._order)
        return squares[back], found[back]


def _padded(X: Array) -> Array:
    padded = np.zeros((len(X), X.shape[1] + -X.shape[1] % _COLUMNS_AT_ONCE), np.float32)
    padded[:, : X.shape[1]] = X
    return padded


def _nearest_center(points: Array, centers: Array) -> Ints:
    """Return each point's cell, numbered without the empty ones."""
    halves = np.square(centers).sum(axis=1) / 2
    parts = [
        (points[part] @ centers.T - halves).argmax(axis=1) for part in blocks(len(points), 256)
    ]
    return np.unique(np.concatenate(parts), return_inverse=True)[1]


@compiled
def _search(
    queries: Array, centers: Array, starts: Ints, points: Array, squares: Array, found: Ints
) -> None:
    width, n_cells = queries.shape[1], len(starts) - 1
    scratch = np.empty(starts[-1], np.float32)
    cell_squares = np.empty(min(_PROBES, n_cells), np.float32)
    cells = np.zeros(len(cell_squares), np.intp)
    zero = starts[0]  # a literal would have the callee compiled a second time
    for row in range(len(queries)):
        query, best_squares, best, n_searched = queries[row], squares[row], found[row], 0
        cell_squares[:] = np.inf
        _keep_nearest(query, centers, zero, n_cells, zero, scratch, cell_squares, cells)
        for cell in cells:
            start, size = starts[cell], starts[cell + 1] - starts[cell]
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
    step, last = np.uintp(size), len(squares) - 1
    for point in range(step):
        scratch[point] = 0
    for column in range(0, len(query), _COLUMNS_AT_ONCE):
        at = np.uintp(offset + column * size)
        p, q, r, s = query[column], query[column + 1], query[column + 2], query[column + 3]
        for point in range(step):
            a, b = columns[at + point] - p, columns[at + step + point] - q
            c = columns[at + step + step + point] - r
            d = columns[at + step + step + step + point] - s
            scratch[point] += (a * a + b * b) + (c * c + d * d)
    limit, n_nearer = squares[last], 0
    for point in range(step):
        n_nearer += scratch[point] < limit
    if not n_nearer:
        return
    for point in range(step):
        square, place = scratch[point], last
        if square < limit:
            while place > 0 and squares[place - 1] > square:
                squares[place], found[place] = squares[place - 1], found[place - 1]
                place -= 1
            squares[place], found[place] = square, first + np.intp(point)
            limit = squares[last]
