"""Democratic co-learning."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners import NaiveBayesClassifier, NearestNeighborClassifier, TreeClassifier
from ssl_mcs.learners.parameters import Jobs, Seed
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.numerics.probabilities import normalize

_TIE_BREAK = 1e-9
_Z_95 = 1.959964  # 95% of a normal distribution lies within this many standard deviations


@documented
class DemocraticCoLearningClassifier(SemiSupervisedEnsemble):
    """Democratic co-learning: a confident majority of different learners teaches the minority.

    A member accepts the rows on which it is outvoted only if the growth of its training set
    outweighs the noise that they are expected to bring.

    Where the paper leaves room: accuracy intervals are Wilson's, on the rows that the member was
    fitted to; a majority needs more votes than any other class; a row that a member holds is not
    offered to it again; a set that is half noise is worth nothing; and the
    mean probability breaks ties in prediction.

    Parameters
    ----------
    estimators : list of classifiers or (name, classifier) pairs, default=None
        By default the paper's kinds: naive Bayes, a decision tree and 3-NN.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    weights_ : ndarray of shape (n_members,)
        The middle of each member's accuracy interval on the labelled rows.
    {common_attributes}

    References
    ----------
    Y. Zhou and S. Goldman (2004). Democratic co-learning. 16th IEEE International Conference on
    Tools with Artificial Intelligence, 594-602. doi:10.1109/ICTAI.2004.48

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, 0, -1, -1, 1, 1]
    >>> model = DemocraticCoLearningClassifier(random_state=0)
    >>> model.fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        estimators: list[Any] | tuple[Any, ...] | None = None,
        *,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimators = estimators
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        if self.estimators is None:
            return [NaiveBayesClassifier(), TreeClassifier(), NearestNeighborClassifier(k=3)]
        return list(self.estimators)

    def combine(self, proba: Floats) -> Floats:
        votes, is_trusted = proba.argmax(axis=2), self.weights_[:, None] > 0.5
        sizes = rules.tally(votes, proba.shape[2], is_trusted)
        totals = rules.tally(votes, proba.shape[2], is_trusted * self.weights_[:, None])
        scores = (sizes + 0.5) / (sizes + 1) * totals / np.maximum(sizes, 1)
        return normalize(scores + _TIE_BREAK * rules.mean(proba))

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        held, noise = np.tile(codes, (committee.n_members, 1)), np.zeros(committee.n_members)
        has_changed = True
        while has_changed:
            committee.fit(held)
            votes, has_changed = committee.predict(np.arange(len(codes))), False
            self.weights_, _ = accuracy_interval(votes, codes)
            yield held
            middles, margins = accuracy_interval(votes, held)
            noise_rate = 1 - np.mean(middles - margins)
            winners, is_decided = confident_majority(votes, self.weights_, committee.n_classes)
            for member, own in enumerate(held):
                is_offered = is_decided & (own == UNLABELED) & (votes[member] != winners)
                size, n_offered = int(np.sum(own != UNLABELED)), int(is_offered.sum())
                new_noise = noise[member] + noise_rate * n_offered
                if quality(size + n_offered, new_noise) > quality(size, noise[member]):
                    own[is_offered] = winners[is_offered]
                    noise[member], has_changed = new_noise, True
        return "no_change"


def accuracy_interval(votes: Ints, codes: Ints) -> tuple[Floats, Floats]:
    """Return the middle and half-width of each member's 95% interval, on the rows with a code."""
    return wilson_interval(np.sum(votes == codes, axis=-1), np.sum(codes != UNLABELED, axis=-1))


def wilson_interval(hits: Ints, n: Ints) -> tuple[Floats, Floats]:
    """Return the middle and the half-width of Wilson's 95% interval for `hits` of `n`."""
    padded_n = n + _Z_95**2
    middle = (hits + _Z_95**2 / 2) / padded_n
    margin = _Z_95 * np.sqrt(hits * (n - hits) / n + _Z_95**2 / 4) / padded_n
    return middle, margin


def confident_majority(votes: Ints, weights: Floats, n_classes: int) -> tuple[Ints, Array]:
    """Return each row's most voted class, and whether it leads in both votes and weight."""
    heads = rules.tally(votes, n_classes)
    rows, winners = np.arange(len(heads)), heads.argmax(axis=1)
    is_decided = np.ones(len(heads), bool)
    for tally in (heads, rules.tally(votes, n_classes, weights[:, None])):
        is_decided &= np.sum(tally >= tally[rows, winners, None], axis=1) == 1
    return winners, is_decided


def quality(size: int, noise: float) -> float:
    """Return the worth of a training set with this many wrong labels, in clean rows."""
    return size * max(1 - 2 * noise / size, 0) ** 2
