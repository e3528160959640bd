"""Logistic regression on standardised features."""

import warnings

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Positive
from ssl_mcs.learners.sigmoid import maximum_likelihood, one_against_rest, sigmoid_probabilities
from ssl_mcs.numerics.probabilities import softmax


class LogisticClassifier(Learner):
    """Logistic regression on standardised features.

    Parameters
    ----------
    C : float or None, default=1e4
        The inverse strength of the penalty. The default is all but maximum likelihood, yet has a
        solution where the classes are separable. None takes unpenalised Newton steps, for each
        class against the rest, until the likelihood stops moving.

    Attributes
    ----------
    slopes_, offsets_ : ndarray
        The weights of the standardised features, and the biases.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    T. Hastie, R. Tibshirani and J. Friedman (2009). The Elements of Statistical Learning, 2nd
    edition. Springer. Section 4.4.

    Examples
    --------
    >>> LogisticClassifier().fit([[0], [1], [5], [6]], list("aabb")).predict([[2]]).tolist()
    ['a']
    """

    def __init__(self, C: Positive | None = 1e4) -> None:
        self.C = C

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        if self.C is None:
            inputs = np.column_stack([self.scaling_(X), np.ones(len(X))])
            signed = (inputs * signs[:, None] for signs in one_against_rest(codes))
            weights = np.column_stack([maximum_likelihood(rows, counts) for rows in signed])
            self.slopes_, self.offsets_ = weights[:-1], weights[-1]
            return
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # Separable classes push the weights up for ever, long after the boundary has settled.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = LogisticRegression(alpha=1 / self.C)
            model.fit(self.scaling_(X), codes, sample_weight=counts)
        self.slopes_, self.offsets_ = model.coef_.T, model.intercept_

    def posterior(self, X: Floats) -> Floats:
        scores = self.scaling_(X) @ self.slopes_ + self.offsets_
        is_multinomial = self.C is not None and scores.shape[1] > 1
        return softmax(scores) if is_multinomial else sigmoid_probabilities(scores)
