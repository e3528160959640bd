"""Linear discriminant analysis that needs no tuning."""

import numpy as np

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.learners.base import Scaling
from ssl_mcs.learners.gaussian import GaussianClassifier
from ssl_mcs.methods.auto.metrics import shrunk


class ShrunkenDiscriminant(GaussianClassifier):
    """A Gaussian classifier whose covariance shrinks toward a sphere when rows are few."""

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling(X.mean(axis=0), np.ones(X.shape[1]))

    def _covariance(self, residuals: Floats, size: float) -> Floats:
        return shrunk(residuals.T @ residuals / size, size)
