"""ASSEMBLE: boosting with pseudo-labels."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners import TreeClassifier
from ssl_mcs.learners.parameters import Count, Positive, Seed, Share
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.numerics.neighbors.shortlists import nearest
from ssl_mcs.numerics.probabilities import softmax


@documented
class AssembleClassifier(SemiSupervisedEnsemble):
    """ASSEMBLE: AdaBoost in which each unlabelled row bears the ensemble's current label.

    The first pseudo-labels are those of the nearest labelled row, so features must be numbers on
    one scale. Each later member learns from as many rows as are labelled, drawn from all rows with
    a preference for those whose margin is small or negative.

    Round 0 is the same boosting on the labelled rows alone, and round 1 is the whole of ASSEMBLE.
    The difference between them is thus the effect of the unlabelled rows, and not of boosting.

    Departures from the paper: with more than two classes, a member's weight and the test that ends
    the boosting are SAMME's, and a margin is the lead over the next class; a drawn row is not
    weighted a second time; a draw that lacks a class gets one labelled row of it; and an error of
    zero counts as half a row.

    Parameters
    ----------
    estimator : classifier, default=None
        By default a decision tree of depth 4, as in the paper. Many classes need a stronger one.
    n_estimators : int, default=25
        The most members.
    beta : float, default=0.9
        The labelled rows' share of the weight when the first member is fitted.
    alpha : float, default=1.0
        The weight of an unlabelled row after that, relative to a labelled one.
    {common_parameters}

    Attributes
    ----------
    weights_ : ndarray of shape (n_estimators,)
        Each member's vote. It is zero for those after the boosting ended.
    {common_attributes}

    References
    ----------
    K. P. Bennett, A. Demiriz and R. Maclin (2002). Exploiting unlabeled data in ensemble methods.
    8th ACM SIGKDD International Conference on Knowledge Discovery and Data Mining, 289-296.

    Examples
    --------
    >>> AssembleClassifier(random_state=0).fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Count = 25,
        beta: Share = 0.9,
        alpha: Positive = 1.0,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.beta = beta
        self.alpha = alpha
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        member = TreeClassifier(max_depth=4) if self.estimator is None else self.estimator
        return [member] * self.n_estimators

    def combine(self, proba: Floats) -> Floats:
        """Return each class's share of the weighted votes."""
        return rules.weighted_vote(proba, self.weights_)

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        is_given, X = codes != UNLABELED, committee.features.numeric()
        yield self._boost(committee, codes, is_given, is_given / is_given.sum(), rng)
        if is_given.all():
            return "all_labeled"
        codes[~is_given] = codes[is_given][nearest(X[~is_given], X[is_given], 1)[1][:, 0]]
        first = np.where(is_given, self.beta / is_given.sum(), (1 - self.beta) / np.sum(~is_given))
        yield self._boost(committee, codes, is_given, first, rng)
        return "max_iter" if self.weights_[-1] else "no_change"

    def _boost(
        self,
        committee: Committee,
        codes: Ints,
        is_given: Any,
        distribution: Floats,
        rng: np.random.Generator,
    ) -> Ints:
        """Fit the members in turn to the rows that have a code, and return the last labels."""
        codes, rows, n_classes = (
            codes.copy(),
            np.flatnonzero(codes != UNLABELED),
            committee.n_classes,
        )
        chances, is_given = distribution[rows], is_given[rows]
        counts, weights = np.ones(len(codes), np.intp), distribution * is_given.sum()
        self.weights_, scores = np.zeros(self.n_estimators), np.zeros((len(rows), n_classes))
        for member in range(self.n_estimators):
            committee.fit(codes, counts, None if member else weights, only=member)
            votes = committee.predict_member(member, rows)
            error = max(chances[votes != codes[rows]].sum(), 0.5 / len(rows))
            weight = np.log((n_classes - 1) * max(1 - error, 1e-9) / error) / 2
            if weight <= 0 and member:
                break
            self.weights_[member] = max(weight, 1e-9)
            scores[np.arange(len(rows)), votes] += self.weights_[member]
            codes[rows[~is_given]] = scores[~is_given].argmax(axis=1)
            chances = softmax(
                np.log(np.where(is_given, 1, self.alpha)) - margins(scores, codes[rows])
            )
            counts[rows] = rng.multinomial(is_given.sum(), chances)
            for lacking in np.flatnonzero(np.bincount(codes[rows], counts[rows]) == 0):
                counts[rng.choice(rows[is_given & (codes[rows] == lacking)])] = 1
        return codes


def margins(scores: Floats, codes: Ints) -> Floats:
    """Return the lead of each row's own class over the best other."""
    is_own = codes[:, None] == np.arange(scores.shape[1])
    leads: Floats = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
    return leads
