"""Self-training with editing."""

from typing import Any

import numpy as np
from scipy.special import ndtr

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners.parameters import Count, Rounds, Seed, Share
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool_loop import BatchMethod
from ssl_mcs.numerics.neighbors.shortlists import nearest

_CANDIDATES = 20
_VALUES_PER_BLOCK = 2**20


@documented
class SetredClassifier(BatchMethod):
    """SETRED: self-training that keeps a pseudo-label only if its neighbours bear it out.

    A picked row is kept if, in the relative neighbourhood graph of the labelled and picked rows,
    significantly less of its edges' weight leads to other classes than chance would give.

    Departures from the paper: a row's edges are sought among its 20 nearest rows; distances are in
    units of the typical edge, so that the features' scale does not matter; and a rejected row goes
    back to the unlabelled rows.

    Parameters
    ----------
    estimator : classifier, default=None
        By default 1-NN, with graded confidence. The features must be numbers.
    significance : float, default=0.1
        The level of the one-sided test.
    {batch_parameters}
    max_iter : int, default=40
        The most rounds. They also end when one finds no row of a class that is due.
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    M. Li and Z.-H. Zhou (2005). SETRED: self-training with editing. Advances in Knowledge Discovery
    and Data Mining (PAKDD 2005), LNCS 3518, 611-621. doi:10.1007/11430919_71

    Examples
    --------
    >>> SetredClassifier().fit([[0], [1], [2], [7], [8], [9]], [0, -1, 0, 1, -1, 1]).labeled_iter_
    array([0, 1, 0, 0, 1, 0])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        significance: Share = 0.1,
        batch_size: Count | None = None,
        pool_size: Count | None = None,
        max_iter: Rounds = 40,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.significance = significance
        self.batch_size = batch_size
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _accept(self, committee: Committee, codes: Ints, rows: Ints, labels: Ints) -> Array:
        labeled = np.flatnonzero(codes != UNLABELED)
        points = committee.features.numeric()[np.concatenate([rows, labeled])]
        neighbors, distances, is_edge = relative_neighbors(points, len(rows))
        unit = np.median(distances[is_edge]) or 1.0
        is_cut = np.concatenate([labels, codes[labeled]])[neighbors] != labels[:, None]
        priors = np.bincount(codes[labeled]) / len(labeled)
        p_values = cut_edge_p_values(is_edge / (1 + distances / unit), is_cut, priors[labels])
        return p_values < self.significance


def relative_neighbors(points: Floats, n_queries: int) -> tuple[Array, Floats, Array]:
    """Return the first points' nearest others, their distances, and which are joined by an edge.

    Two points are joined unless a third is nearer to both than they are to each other.
    """
    distances, neighbors = nearest(points[:n_queries], points, _CANDIDATES + 1)
    is_edge = neighbors != np.arange(n_queries)[:, None]
    for part in blocks(n_queries, _VALUES_PER_BLOCK // (_CANDIDATES * max(points.shape[1], 20))):
        offsets = points[neighbors[part]] - points[part, None]
        products = offsets @ offsets.transpose(0, 2, 1)
        squares = np.einsum("ijj->ij", products)
        between = squares[:, :, None] + squares[:, None, :] - 2 * products
        detours = np.maximum(between, squares[:, None, :]).min(axis=2)
        # Equal distances keep their edge, however they were rounded.
        is_edge[part] &= detours >= squares * (1 - 1e-6)
    return neighbors, distances, is_edge


def cut_edge_p_values(weights: Floats, is_cut: Array, priors: Floats) -> Floats:
    """Return the chance of so little cut weight, were the neighbours' labels drawn at random."""
    expected = (1 - priors) * weights.sum(axis=1)
    variance = priors * (1 - priors) * (weights**2).sum(axis=1)
    p_values: Floats = ndtr(((weights * is_cut).sum(axis=1) - expected) / np.sqrt(variance))
    return p_values
