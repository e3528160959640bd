"""A decision tree that is indifferent to the features' units."""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Count, Seed, generator
from ssl_mcs.numerics.probabilities import normalize
from ssl_mcs.numerics.solvers.cart import Tree, grow, leaves_of


class TreeClassifier(Learner):
    """A classification tree (CART), as scikit-learn grows it but faster.

    It standardises the features, so that single precision loses none that is tiny or far from zero.

    Parameters
    ----------
    max_features : {"sqrt", "log2", "log2+1"} or None, default=None
        How many features, drawn at random, each split may choose from. None is all, and "log2+1"
        is as in Weka's random forest.
    min_samples_leaf : int, default=1
        The fewest distinct rows in a leaf.
    random_state : int, RandomState or None, default=None
        Seeds the draws, and settles ties between splits.
    max_depth : int, default=None
        The greatest depth. None is no limit.
    criterion : {"gini", "entropy"}, default="gini"
        What a split lowers most. With "entropy", that is the greatest information gain.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    T. Hastie, R. Tibshirani and J. Friedman (2009). The Elements of Statistical Learning, 2nd
    edition. Springer. Section 9.2.

    Examples
    --------
    >>> TreeClassifier().fit([[1e9], [1e9 + 1]], ["a", "b"]).predict([[1e9 + 1]]).tolist()
    ['b']
    """

    def __init__(
        self,
        max_features: Literal["sqrt", "log2", "log2+1"] | None = None,
        min_samples_leaf: Count = 1,
        random_state: Seed = None,
        *,
        max_depth: Count | None = None,
        criterion: Literal["gini", "entropy"] = "gini",
    ) -> None:
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.criterion = criterion
        self.random_state = random_state

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)
        self._seed = int(generator(self.random_state).integers(2**31))

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        width = X.shape[1]
        bits = np.log2(width)
        n_tried = {None: width, "sqrt": width**0.5, "log2": bits, "log2+1": bits + 1}[
            self.max_features
        ]
        *nodes, sizes = grow(
            np.ascontiguousarray(single(self.scaling_(X)).T),
            codes,
            counts.astype(np.float64),
            max(int(n_tried), 1),
            int(self.min_samples_leaf),
            int(self.max_depth or len(X)),
            self._seed,
            self.criterion == "entropy",
        )
        self.tree_ = Tree._make([*nodes, normalize(sizes)])

    def posterior(self, X: Floats) -> Floats:
        features, thresholds, links, shares = self.tree_
        return shares.take(leaves_of(X, *self.scaling_, features, thresholds, links), axis=0)


def single(X: Floats) -> Array:
    """Return standardised rows in the single precision that trees take."""
    rows = np.clip(X, -1e30, 1e30).astype(np.float32)
    rows += 0  # which drops the sign of zero
    return rows
