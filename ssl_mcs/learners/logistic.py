"""Logistic regression on standardised features."""

import warnings

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling, softmax
from ssl_mcs.learners.parameters import Positive


class LogisticClassifier(Learner):
    """scikit-learn's logistic regression on standardised features.

    Parameters
    ----------
    C : float, default=1e4
        The inverse strength of the penalty. The default is all but maximum likelihood, yet has a
        solution where the classes are separable.

    Examples
    --------
    >>> LogisticClassifier().fit([[0], [1], [5], [6]], list("aabb")).predict([[2]]).tolist()
    ['a']
    """

    def __init__(self, C: Positive = 1e4) -> None:
        self.C = C

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # Separable classes push the weights up for ever, long after the boundary has settled.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = LogisticRegression(C=self.C).fit(self.scaling_(X), codes, sample_weight=counts)
        self.slopes_, self.offsets_ = model.coef_.T, model.intercept_

    def posterior(self, X: Floats) -> Floats:
        scores = self.scaling_(X) @ self.slopes_ + self.offsets_
        if scores.shape[1] == 1:
            scores = np.column_stack([np.zeros(len(X)), scores])
        return softmax(scores)
