"""The automatic ensemble."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from sklearn.utils import check_array

from ssl_mcs.arrays import UNLABELED, Floats, Ints, blocks
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.parameters import Count, Rounds, Seed
from ssl_mcs.methods.auto.cross_validated import CrossValidatedMembers
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.weighting import evidence, weighted_product
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.numerics.blas import one_blas_thread


@documented
class AutoEnsembleClassifier(SemiSupervisedEnsemble):
    """A semi-supervised ensemble for tables, which needs no tuning.

    Round 0 fits forests of extra trees, linear and quadratic models, and kernel ridge regression in
    several metrics to the labelled rows. Each later round labels all rows by the ensemble, learns a
    metric and the discriminants again from those labels, and adds members that spread labels over
    neighbour graphs. Which members take part depends on the number of labels.

    A weighted product rule combines them. The same rounds also run with folds of the true labels
    held out, and the weights are fitted to those rows. That calibrates the probabilities, and
    silences members that the unlabelled rows mislead; some members never see a pseudo-label. At
    most 50,000 unlabelled rows, drawn at random, take part.

    Each of the `estimators_` is a pipeline that rescales the features first. The entries of a
    vector, such as a text's from `TableEncoder` or an embedding, keep their proportions.

    Parameters
    ----------
    max_iter : int, default=2
        The rounds after round 0.
    max_held_out : int or None, default=800
        Once this many labelled rows have been held out, no more of the five folds are run. None
        runs them all, for the sake of `held_out_proba_`.
    vectors : list of (int, int), default=None
        The start and stop of each run of columns that forms a vector, as in a `TableEncoder`'s
        `vectors_`. With None, any run in which the rows have length one is taken for a vector.
    prototypes : array-like of shape (n_classes, n_features), default=None
        A row that describes each class, in the order of `classes_`, with NaN for what is unknown.
        `TableEncoder.transform_names` makes these from the classes' names. They are used only if
        the labels bear them out, and are never held out.
    n_jobs : int, default=None
        The threads that fit the folds and predict: None is one, and -1 is one for each core. The
        results are the same for any number.
    {common_parameters}

    Attributes
    ----------
    weights_ : dict
        Each member's weight in the product rule, by its name.
    held_out_proba_ : ndarray of shape (n_labeled, n_classes)
        For each labelled row, in order, its probabilities from members and weights that were fitted
        without its fold's labels. Copies of a row share a fold, unless unlabelled rows are copies
        of it too. A class's only row has NaN, as do rows past `max_held_out`.
    start_held_out_proba_ : ndarray of shape (n_labeled, n_classes)
        The same after round 0, before any pseudo-label.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of the trees' decrease in impurity, less what chance would give.
    {common_attributes}

    References
    ----------
    J. Kittler, M. Hatef, R. P. W. Duin and J. Matas (1998). On combining classifiers. IEEE
    Transactions on Pattern Analysis and Machine Intelligence 20(3), 226-239. doi:10.1109/34.667881

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", "a", None, None, "b", "b"]
    >>> AutoEnsembleClassifier(random_state=0).fit(X, y).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    capabilities = Capabilities(vectors=True)

    def __init__(
        self,
        *,
        max_iter: Rounds = 2,
        max_held_out: Count | None = 800,
        vectors: Sequence[Sequence[int]] | None = None,
        prototypes: Any = None,
        n_jobs: int | None = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.max_iter = max_iter
        self.max_held_out = max_held_out
        self.vectors = vectors
        self.prototypes = prototypes
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def embed(self, X: Any) -> Floats:
        """Return rows in the learned metric, in which rows of one class lie near each other.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            Any rows.

        Returns
        -------
        points : ndarray of shape (n_samples, n_axes)
            At most 128 coordinates. The mean squared distance between training rows is about one.
        """
        X, members = self._query(X).numeric(), cast(CrossValidatedMembers, self._ensemble)
        with one_blas_thread():
            return np.vstack([members.squash(X[p]) @ members.metric for p in blocks(len(X), 4096)])

    def combine(self, proba: Floats) -> Floats:
        return weighted_product(evidence(proba), np.array(list(self.weights_.values())))

    def _estimators(self) -> list[Any]:
        return [Forest()]

    def _assemble(
        self, features: Features, codes: Ints, rng: np.random.Generator
    ) -> CrossValidatedMembers:
        X = features.numeric()
        vectors = None if self.vectors is None else _as_slices(self.vectors, X.shape[1])
        prototypes = _checked(self.prototypes, (len(self.classes_), X.shape[1]))
        return CrossValidatedMembers(
            X, codes, self.classes_, vectors, prototypes, self.max_held_out, self.n_jobs, rng
        )

    def _rounds(
        self, members: CrossValidatedMembers, codes: Ints, rng: np.random.Generator
    ) -> Training:
        members.learn_from_labels()
        self.start_held_out_proba_ = members.held_out
        self.feature_importances_ = members.importances
        self._publish(members)
        yield codes
        if (codes != UNLABELED).all():
            return "all_labeled"
        for _ in range(self.max_iter):
            grown = codes.copy()
            grown[members.rows] = members.learn_from_guesses()
            self._publish(members)
            yield grown
        return "max_iter"

    def _publish(self, members: CrossValidatedMembers) -> None:
        self.weights_, self.held_out_proba_ = members.weights, members.held_out
        self._names = list(members.weights)


def _checked(prototypes: Any, shape: tuple[int, int]) -> Floats | None:
    """Return the prototypes as an array, or None if they say nothing."""
    if prototypes is None:
        return None
    rows: Floats = check_array(prototypes, dtype=float, ensure_all_finite="allow-nan")
    if rows.shape != shape:
        raise ValueError(
            f"prototypes needs the shape classes × features, {shape}, not {rows.shape}."
        )
    return None if np.isnan(rows).all() else rows


def _as_slices(vectors: Sequence[Sequence[int]], n_columns: int) -> list[slice]:
    for bounds in vectors:
        if len(bounds) != 2 or not 0 <= bounds[0] < bounds[1] <= n_columns:
            raise ValueError(
                f"vectors holds a start and a stop within the {n_columns} columns, not {bounds!r}."
            )
    return [slice(*bounds) for bounds in vectors]
