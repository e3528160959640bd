"""Label spreading on a sparse neighbour graph, which predicts new rows too."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, normalize
from ssl_mcs.learners.shortlists import nearest

_MOST_COLUMNS = 64
_NEIGHBORS, _SHARPNESS, _ONE_WAY = 12, 8, 0.1
_DAMPING, _STEPS, _BALANCING_STEPS = 0.98, 50, 10


class Graph:
    """Links between near rows of ``X @ metric``. A one-way link counts less than a mutual one."""

    def __init__(self, X: Floats, metric: Floats) -> None:
        if X.shape[1] > _MOST_COLUMNS:
            metric = metric @ np.linalg.eigh(np.cov((X @ metric).T))[1][:, -_MOST_COLUMNS:]
        self._metric, self._points = metric, X @ metric
        self.own_links = links = self.links(X, skip=1)
        both = links.minimum(links.T) + _ONE_WAY * (links + links.T)
        self.walk = (diags_array(_DAMPING / both.sum(axis=1)) @ both).tocsr().astype(np.float32)

    def links(self, X: Floats, skip: int = 0) -> Any:
        """Return the weights from rows to their nearest nodes, but for the first `skip`."""
        lists = nearest(X @ self._metric, self._points, _NEIGHBORS + skip)
        distances, nodes = (part[:, skip:] for part in lists)
        weights = np.exp(-_SHARPNESS * (distances / (distances[:, -1:] + 1e-12)) ** 2)
        starts = np.arange(len(X) + 1) * nodes.shape[1]
        return csr_array((weights.ravel(), nodes.ravel(), starts), (len(X), len(self._points)))


class Spreader(Learner):
    """Spreads each row's label by its weight. A row of weight zero only passes labels on.

    With `balance`, the classes keep the shares that they have among all the rows' labels.
    """

    def __init__(self, metric: Any = None, balance: bool = False) -> None:
        self.metric = metric
        self.balance = balance

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.spread(Graph(X, self.metric), codes, counts)

    def spread(self, graph: Graph, codes: Ints, weights: Array) -> None:
        """Fit to a graph that other members may share."""
        masses = np.bincount(codes)
        scores = seeds = np.zeros((len(codes), len(masses)), np.float32)
        seeds[np.arange(len(codes)), codes] = weights
        for _ in range(_STEPS):
            scores = graph.walk @ scores
            scores += seeds
        shares = normalize(scores.astype(float) + 1e-6 * seeds.mean(axis=0))
        for _ in range(_BALANCING_STEPS if self.balance else 0):
            shares = normalize(shares * (masses / shares.sum(axis=0)))
        self.graph_, self.shares_ = graph, shares

    def posterior(self, X: Floats) -> Floats:
        return self.follow(self.graph_.links(X))

    def follow(self, links: Any) -> Floats:
        """Return the weighted mean of each row's neighbours."""
        return normalize(links @ self.shares_)
