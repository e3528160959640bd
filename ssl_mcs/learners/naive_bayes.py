"""Gaussian naive Bayes."""

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Positive
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax


class NaiveBayesClassifier(Learner):
    """Gaussian naive Bayes on standardised features.

    Parameters
    ----------
    ridge : float, default=0.01
        The share of each feature's overall variance that is added to its variance in each class.
        Without it, a feature that is constant in a few labelled rows vetoes their class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    T. Hastie, R. Tibshirani and J. Friedman (2009). The Elements of Statistical Learning, 2nd
    edition. Springer. Section 6.6.3.

    Examples
    --------
    >>> NaiveBayesClassifier().fit([[0], [1], [5], [6]], list("aabb")).predict([[2]]).tolist()
    ['a']
    """

    def __init__(self, ridge: Positive = 0.01) -> None:
        self.ridge = ridge

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        X = self.scaling_(X)
        means = class_means(X, codes, counts)
        variances = class_means((X - means[codes]) ** 2, codes, counts) + self.ridge
        self.curvatures_, self.slopes_ = -0.5 / variances.T, (means / variances).T
        spreads = (np.log(variances) + means**2 / variances).sum(axis=1)
        self.offsets_ = np.log(np.bincount(codes, counts)) - 0.5 * spreads

    def posterior(self, X: Floats) -> Floats:
        X = self.scaling_(X)
        return softmax((X * X) @ self.curvatures_ + X @ self.slopes_ + self.offsets_)
