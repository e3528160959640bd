"""Co-training with relevant random subspaces."""

import math
from typing import Any

import numpy as np
from scipy.special import rel_entr

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners import NearestNeighborClassifier
from ssl_mcs.learners.parameters import Count, Jobs, Rounds, Seed, Share
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training, Views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.methods.shared.pool import Quota, pick

_BINS = 10


@documented
class RelRascoClassifier(SemiSupervisedEnsemble):
    """Rel-RASCO: co-training on random views that favour the features relevant to the class.

    A feature's chance to join a view is proportional to its mutual information with the true
    labels. Each round, the members' mean probability labels the surest of all unlabelled rows.

    Departures from the paper: a view holds no feature twice; the mutual information is taken over
    ten bins of equal width; and the classes share each batch by their priors, where the paper takes
    one row of each.

    Parameters
    ----------
    estimator : classifier, default=None
        Fitted to each view: by default 1-NN. The features must be numbers.
    n_estimators : int, default=10
        The number of views, which are drawn once.
    subspace : float, default=0.5
        The share of the columns in each view.
    batch_size : int, default=None
        The rows labelled in a round, and at least the number of classes, which is the default.
    max_iter : int, default=10
        The most rounds. They also end when one finds no row of a class that is due.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    relevance_ : ndarray of shape (n_features_in_,)
        Each feature's mutual information with the class, in nats.
    {common_attributes}

    References
    ----------
    Y. Yaslan and Z. Cataltepe (2010). Co-training with relevant random subspaces. Neurocomputing
    73(10-12), 1652-1661. doi:10.1016/j.neucom.2010.01.018

    Examples
    --------
    >>> RelRascoClassifier().fit([[0, 1], [1, 0], [8, 9], [9, 8]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Count = 10,
        subspace: Share = 0.5,
        batch_size: Count | None = None,
        max_iter: Rounds = 10,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.subspace = subspace
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        member = NearestNeighborClassifier() if self.estimator is None else self.estimator
        return [member] * self.n_estimators

    def _views(self, features: Features, codes: Ints, rng: np.random.Generator) -> Views:
        width, is_given = math.ceil(self.subspace * features.n_columns), codes != UNLABELED
        self.relevance_ = mutual_information(features.numeric()[is_given], codes[is_given])
        chances = self.relevance_ + 1e-9  # irrelevant features fill up a view that needs them
        return [
            np.sort(rng.choice(len(chances), width, replace=False, p=chances / chances.sum()))
            for _ in range(self.n_estimators)
        ]

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        sizes = np.bincount(codes[codes != UNLABELED])
        quota = Quota(sizes, max(self.batch_size or 0, len(sizes)))
        rest = rng.permutation(np.flatnonzero(codes == UNLABELED))
        for iteration in range(self.max_iter + 1):
            committee.fit(codes)
            yield codes
            if not len(rest):
                return "all_labeled"
            if iteration < self.max_iter:
                positions, labels = pick(*committee.decide(rest, self.combine), quota)
                if not len(positions):
                    return "no_change"
                codes[rest[positions]], rest = labels, np.delete(rest, positions)
        return "max_iter"


def mutual_information(X: Floats, codes: Ints) -> Floats:
    """Return each column's mutual information with the class, over bins of equal width."""
    span, n_classes = np.ptp(X, axis=0), codes.max() + 1
    # The nudge keeps a value on a bin's edge in one bin, whatever its units round it to.
    places = (X - X.min(axis=0)) / np.where(span > 0, span, 1) * _BINS + 1e-6
    bins = np.minimum(places.astype(np.intp), _BINS - 1) + _BINS * np.arange(X.shape[1])
    counts = np.bincount(
        (bins * n_classes + codes[:, None]).ravel(), None, span.size * _BINS * n_classes
    )
    joint = counts.reshape(-1, _BINS, n_classes) / len(X)
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
    information: Floats = rel_entr(joint, apart).sum(axis=(1, 2)).clip(0)
    return information
