"""Label spreading on a sparse neighbour graph, which predicts new rows too."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.metrics import main_axes
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.neighbors.inverted_file import CellIndex
from ssl_mcs.numerics.probabilities import normalize

_MOST_COLUMNS = 64  # unless a graph is worth more, since it serves every round
_DIFFUSION_STEPS = 8  # more would blur the classes that touch
_SOFTNESS = 0.25  # the power of a link's weight, so that diffusion averages over more rows
_NEIGHBORS, _SHARPNESS, _ONE_WAY = 12, 8, 0.1
_DAMPING, _SWEEPS, _BALANCING_STEPS = 0.98, 25, 10


class Graph:
    """Links between near rows of ``X @ metric``. A one-way link counts less than a mutual one."""

    def __init__(self, X: Array, metric: Array, most_columns: int = _MOST_COLUMNS) -> None:
        points = X @ metric
        if metric.shape[1] > most_columns:
            axes = main_axes(points, most_columns)
            metric, points = metric @ axes, points @ axes
        self.metric, self._index = metric, CellIndex(points)
        # A node's nearest node is itself.
        squares, nodes = self._index.search_own(points, _NEIGHBORS + 1)
        self.own_links = self._weigh(squares[:, 1:], nodes[:, 1:])
        walk = _walk(self.own_links, _DAMPING)
        self._walk = walk.indptr.astype(np.uint32), walk.indices.astype(np.uint32), walk.data

    def links(self, X: Array) -> Any:
        """Return the weights from rows to their nearest nodes."""
        return self._weigh(*self._index.search(X @ self.metric, _NEIGHBORS))

    def spread(self, codes: Ints, weights: Array) -> Array:
        """Return the nodes' class shares, once each has spread its label by its weight."""
        seeds = np.bincount(codes, weights).astype(np.float32)
        # A trace of every class settles the nodes that no label reaches.
        scores = np.tile(1e-6 * seeds / len(codes), (len(codes), 1))
        scores[np.arange(len(codes)), codes] += weights
        _sweep(*self._walk, scores.copy(), scores)
        return normalize(scores)

    def diffuse(self, points: Array) -> Array:
        """Move each node's point toward its neighbours', which leaves what a cluster shares."""
        walk = _walk(self.own_links.power(_SOFTNESS), 1)
        for _ in range(_DIFFUSION_STEPS):
            points = walk @ points
        return points

    def _weigh(self, squares: Array, nodes: Ints) -> Any:
        weights = np.exp(-_SHARPNESS * squares / (squares[:, -1:] + np.float32(1e-20)))
        starts = np.arange(len(nodes) + 1) * nodes.shape[1]
        return csr_array((weights.ravel(), nodes.ravel(), starts), (len(nodes), len(self._index)))


class Spreader(Learner):
    """Gives a row the weighted mean of the class shares of its nearest nodes."""

    def __init__(self, metric: Any = None) -> None:
        self.metric = metric

    @classmethod
    def of(cls, graph: Graph, shares: Array) -> Self:
        """Return the member for a graph whose nodes have their class shares already."""
        member = cls(graph.metric)
        member.graph_ = graph
        member.shares_ = shares
        return member

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.graph_ = Graph(X, self.metric)
        self.shares_ = self.graph_.spread(codes, counts)

    def posterior(self, X: Floats) -> Floats:
        return self.follow(self.graph_.links(X))

    def follow(self, links: Any) -> Floats:
        """Do as `posterior`, with links that other members may share."""
        return normalize((links @ self.shares_).astype(float))


def _walk(links: Any, total: float) -> Any:
    """Return the links in both directions, with weights that sum to `total` for each node."""
    both = links.minimum(links.T) + _ONE_WAY * (links + links.T)
    both.data *= np.repeat(total / both.sum(axis=1), np.diff(both.indptr))
    return both


def balanced(shares: Array, masses: Ints) -> Array:
    """Rescale the classes until each has about its mass, summed over the nodes."""
    factors = np.ones(len(masses), np.float32)
    for _ in range(_BALANCING_STEPS):
        factors = (masses / (1 / (shares @ factors) @ shares)).astype(np.float32)
    return normalize(shares * factors)


@compiled
def _sweep(starts: Array, neighbors: Array, weights: Array, seeds: Array, scores: Array) -> None:
    """Spread in place. As Gauss-Seidel sweeps use each new score at once, half as many will do."""
    n_classes = scores.shape[1]
    totals = np.empty(n_classes, np.float32)
    for _ in range(_SWEEPS):
        for node in range(len(scores)):
            if n_classes < 8:  # too few to be summed side by side
                for code in range(n_classes):
                    total = seeds[node, code]
                    for link in range(starts[node], starts[node + 1]):
                        total += weights[link] * scores[neighbors[link], code]
                    scores[node, code] = total
                continue
            for code in range(n_classes):
                totals[code] = seeds[node, code]
            for link in range(starts[node], starts[node + 1]):
                weight, neighbor = weights[link], neighbors[link]
                for code in range(n_classes):
                    totals[code] += weight * scores[neighbor, code]
            for code in range(n_classes):
                scores[node, code] = totals[code]
