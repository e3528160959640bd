"""Linear and quadratic Gaussian classifiers."""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Positive
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax


class GaussianClassifier(Learner):
    """Bayes' rule on normal class densities, for classes of any size.

    Parameters
    ----------
    covariance : {"pooled", "per-class"}, default="pooled"
        One covariance gives linear boundaries; one for each class gives quadratic ones. Both are
        maximum-likelihood estimates.
    ridge : float, default=1e-6
        The share of each feature's overall variance that is added to the diagonal. It keeps a
        class with fewer rows than features usable, at any scale of the data.

    Attributes
    ----------
    means_ : ndarray of shape (n_classes, n_features)
        The class means of the standardised features.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    T. Hastie, R. Tibshirani and J. Friedman (2009). The Elements of Statistical Learning, 2nd
    edition. Springer. Section 4.3.

    Examples
    --------
    >>> GaussianClassifier().fit([[0], [2], [4], [6]], list("aabb")).predict_proba([[3]])
    array([[0.5, 0.5]])
    """

    def __init__(
        self, covariance: Literal["pooled", "per-class"] = "pooled", ridge: Positive = 1e-6
    ) -> None:
        self.covariance = covariance
        self.ridge = ridge

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        X = self.scaling_(X)
        sizes = np.bincount(codes, counts)
        self.means_ = class_means(X, codes, counts)
        residuals = (X - self.means_[codes]) * np.sqrt(counts)[:, None]
        self.offsets_ = np.log(sizes / sizes.sum())
        if self.covariance == "pooled":
            covariance = self._covariance(residuals, sizes.sum())
            self.slopes_ = np.linalg.solve(covariance, self.means_.T)
            self.offsets_ -= 0.5 * np.einsum("ij,ji->i", self.means_, self.slopes_)
        else:
            roots = np.linalg.cholesky(
                [self._covariance(residuals[codes == code], n) for code, n in enumerate(sizes)]
            )
            self.whiteners_ = np.linalg.inv(roots)
            self.offsets_ -= np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)

    def posterior(self, X: Floats) -> Floats:
        X = self.scaling_(X)
        if self.covariance == "pooled":
            return softmax(X @ self.slopes_ + self.offsets_)
        # Classes × rows, because NumPy reduces faster across long rows than along short ones.
        columns, squares = np.ascontiguousarray(X.T), np.empty((len(self.means_), len(X)))
        for code, (mean, whitener) in enumerate(zip(self.means_, self.whiteners_, strict=True)):
            white = whitener @ (columns - mean[:, None])
            squares[code] = np.einsum("ij,ij->j", white, white)
        return softmax((self.offsets_[:, None] - 0.5 * squares).T)

    def _covariance(self, residuals: Floats, size: float) -> Floats:
        covariance = residuals.T @ residuals / size
        covariance.flat[:: len(covariance) + 1] += self.ridge
        return covariance
