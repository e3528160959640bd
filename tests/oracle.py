"""Plain classifiers with no shared work. A committee refits them from scratch every round."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone


class Plain(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.X_ = np.asarray(X, float)
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        return self

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def by_class(self, reduce, values):
        columns = [
            reduce(values[:, self.codes_ == code], axis=1) for code in range(len(self.classes_))
        ]
        return np.column_stack(columns)


class PlainNeighbors(Plain):
    def __init__(self, k=1, weighting="laplace"):
        self.k = k
        self.weighting = weighting

    def predict_proba(self, X):
        distances = np.sqrt(cdist(X, self.X_, "sqeuclidean") + 1e-300)
        if (self.k, self.weighting) == (1, "laplace"):
            scores = 1 / self.by_class(np.min, distances)
        elif self.weighting == "share":
            squares = self.by_class(np.min, distances) ** 2
            scores = 1 - squares / squares.sum(axis=1, keepdims=True)
        else:
            is_near = distances.argsort(axis=1, kind="stable").argsort(axis=1) < self.k
            weights = is_near / (distances if self.weighting == "distance" else 1)
            scores = self.by_class(np.sum, weights) + (self.weighting == "laplace")
        return scores / scores.sum(axis=1, keepdims=True)


class PlainParzen(Plain):
    def __init__(self, bandwidth=1.0):
        self.bandwidth = bandwidth

    def predict_proba(self, X):
        exponents = -cdist(X, self.X_, "sqeuclidean") / (2 * self.bandwidth**2)
        return softmax(self.by_class(logsumexp, exponents), axis=1)


class Opaque(Plain):
    """Hides a built-in learner, so that a committee fits it anew to a replica's copies."""

    def __init__(self, learner=None):
        self.learner = learner

    def fit(self, X, y):
        self.fitted_ = clone(self.learner).fit(X, y)
        return super().fit(X, y)

    def predict_proba(self, X):
        return self.fitted_.predict_proba(X)


class Scripted(ClassifierMixin, BaseEstimator):
    """Reads its probability for class 1 from a column, whatever it was fitted to."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_, self.rows_, self.labels_ = np.unique(y), np.asarray(X), np.asarray(y)
        return self

    def predict_proba(self, X):
        second = np.asarray(X)[:, self.column]
        return np.column_stack([1 - second, second])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
