"""What all built-in learners share."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.parameters import check_parameters

_PREDICTION_BLOCK = 4096


class Learner(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier with a second, unchecked interface for committees.

    A committee validates its rows once, then calls `tune` once and `learn` and `posterior` every
    round. It passes class codes from 0, and every class has at least one row.
    """

    def tune(self, X: Floats, codes: Ints) -> None:
        """Start afresh, and settle what must be chosen on true labels and then held."""

    @abstractmethod
    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        """Fit to rows that each occur `counts` times."""

    @abstractmethod
    def posterior(self, X: Floats) -> Floats:
        """Return class probabilities, as rows × classes."""

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows of `X`, labelled by `y`."""
        check_parameters(self)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class; a classifier needs at least two.")
        X = dense(X)
        self.tune(X, codes)
        self.learn(X, codes, np.ones(len(X), dtype=np.intp))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return class probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        parts = blocks(X.shape[0], _PREDICTION_BLOCK)
        return np.concatenate([self.posterior(dense(X[part])) for part in parts])

    def predict(self, X: Any) -> Array:
        """Return the most probable class; a tie goes to the first in `classes_`."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Scaling(NamedTuple):
    """Standardisation that sends a constant column to zero, whatever a later row holds there."""

    center: Floats
    factor: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        # Measured from a real row, a constant column's spread is exactly zero.
        offsets = X - X[0]
        spread = offsets.std(axis=0)
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        return cls(X[0] + offsets.mean(axis=0), factor)

    @classmethod
    def common(cls, X: Floats) -> Self:
        """Centre the columns, and scale them all alike to a mean variance of one."""
        center, factor = cls.of(X)
        spread = float(np.sqrt((X - center).var(axis=0).mean())) or 1.0
        return cls(center, (factor > 0) / spread)

    @classmethod
    def range(cls, X: Floats, counts: Array) -> Self:
        """Centre the columns, and divide each by half its range."""
        span = np.ptp(X, axis=0)
        factor = np.divide(2, span, out=np.zeros_like(span), where=span > 0)
        return cls(counts @ X / counts.sum(), factor)

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.center
        scaled *= self.factor
        return scaled


def dense(X: Any) -> Floats:
    """Return validated rows as the one array type that compiled loops are built for."""
    return np.require(X.toarray() if issparse(X) else X, np.float64, ["C", "W"])
