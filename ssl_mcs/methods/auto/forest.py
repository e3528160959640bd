"""Extra trees of bounded size, which also say which columns matter."""

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, normalize
from ssl_mcs.learners.parameters import Count, Seed, generator
from ssl_mcs.learners.tree import single

_SCORES_PER_TREE = 100_000


class Forest(Learner):
    """scikit-learn's extra trees, checked once for all. It expects features of moderate size.

    `relevance_` is near zero for a column of noise, and much the same for all useful ones.
    """

    def __init__(self, n_trees: Count = 100, random_state: Seed = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        width, n_classes = X.shape[1], codes.max() + 1
        leaves = max(_SCORES_PER_TREE // n_classes, 4 * n_classes)
        tree = ExtraTreeClassifier(
            max_features=int(1.5 * width**0.5),
            max_leaf_nodes=leaves if len(X) > leaves else None,
            random_state=np.random.RandomState(generator(self.random_state).integers(2**31)),
        )
        X, weights = np.asfortranarray(single(X)), counts.astype(float)
        with config_context(skip_parameter_validation=True):
            self.trees_ = [
                tree.fit(X, codes, weights, check_input=False).tree_ for _ in range(self.n_trees)
            ]
        importance = np.mean([t.compute_feature_importances() for t in self.trees_], axis=0)
        importance = importance * width + 0.02
        self.relevance_ = importance / (importance + 2)

    def posterior(self, X: Floats) -> Floats:
        X = single(X)
        total = self.trees_[0].predict(X)
        for tree in self.trees_[1:]:
            total += tree.predict(X)
        return normalize(total)
