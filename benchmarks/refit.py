"""Members that share nothing: scikit-learn fits them anew to each replica's distinct rows."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from ssl_mcs.learners import NearestNeighborClassifier, ParzenClassifier


class RefitNeighbors(KNeighborsClassifier):
    """A subclass, which a committee does not recognise."""


class RefitGraded(NearestNeighborClassifier):
    """1-NN with the paper's graded confidence, which needs the nearest row of every class."""

    def learn(self, X, codes, counts):
        search = {"n_neighbors": 1, "algorithm": "brute"}
        self.searches_ = [NearestNeighbors(**search).fit(X[codes == c]) for c in np.unique(codes)]

    def posterior(self, X):
        return self.grade(np.hstack([search.kneighbors(X)[0] for search in self.searches_]) ** 2)


class RefitParzen(ParzenClassifier):
    """Our bandwidth, and scikit-learn's dense kernel, which is far faster than `KernelDensity`."""

    def posterior(self, X):
        weights = np.eye(self.codes_.max() + 1)[self.codes_] * self.weights_[:, None]
        parts = np.array_split(X, len(X) // 256 + 1)
        sums = (
            np.vstack([rbf_kernel(p, self.points_, -self.rate) @ weights for p in parts]) + 1e-300
        )
        return sums / sums.sum(axis=1, keepdims=True)
