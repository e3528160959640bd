"""scikit-learn members that a committee does not recognise, and so refits every round."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors


class RefitNeighbors(KNeighborsClassifier):
    pass


class RefitGraded(ClassifierMixin, BaseEstimator):
    """1-NN with the paper's graded confidence, which needs the nearest row of every class."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.searches_ = [
            NearestNeighbors(n_neighbors=1, algorithm="brute").fit(X[y == c]) for c in self.classes_
        ]
        return self

    def predict_proba(self, X):
        closeness = 1 / (np.hstack([search.kneighbors(X)[0] for search in self.searches_]) + 1e-150)
        return closeness / closeness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class RefitParzen(ClassifierMixin, BaseEstimator):
    """scikit-learn's dense kernel, which is far faster here than its `KernelDensity`."""

    def __init__(self, bandwidth=1.0):
        self.bandwidth = bandwidth

    def fit(self, X, y):
        self.classes_, self.points_ = np.unique(y), X
        self.indicators_ = (y[:, None] == self.classes_).astype(float)
        return self

    def predict_proba(self, X):
        parts = np.array_split(X, len(X) // 256 + 1)
        gamma = 0.5 / self.bandwidth**2
        sums = (
            np.vstack([rbf_kernel(p, self.points_, gamma) @ self.indicators_ for p in parts])
            + 1e-300
        )
        return sums / sums.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
