"""Chen, Pan and Chen's co-training SVM."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners import DagSVC, GeneticSVC
from ssl_mcs.learners.genetic_svm import Range
from ssl_mcs.learners.parameters import Count, Folds, Jobs, Positive, Rounds, Seed
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training, Views
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.docstrings import documented
from ssl_mcs.numerics.folds import held_out_sets, stratified_sample

_TRIAL_ROWS = 1500


@documented
class CoTrainingSVC(SemiSupervisedEnsemble):
    """CO-SVM: a default SVM (h1) and a genetically tuned one (h2) label the rows they agree on.

    The better of the two predicts. The paper does not say how it is judged. Here the same rounds
    also run with folds of the true labels held out, on at most 1,500 labelled and as many
    unlabelled rows, and h2 is kept only if it gets more of them right. The genetic search runs
    on the true labels alone, and again within each fold, so that neither machine has seen the rows
    on which it is judged.

    Parameters
    ----------
    C : float, default=1.0
        The penalty of h1, a `DagSVC`.
    gamma : float or "scale", default="scale"
        The kernel parameter of h1. The paper's is 1.
    C_range : pair of floats, default=(0.1, 100)
        The limits of C in the search for h2, a `GeneticSVC`.
    gamma_range : pair of floats, default=None
        The limits of gamma in that search: by default, 0.01 to 100 times "scale".
    views : pair, default=None
        The columns of h1 and of h2. By default both see all.
    max_iter : int, default=10
        The most rounds. They also end when the two agree on no new row.
    max_unlabeled : int, default=10000
        The most unlabelled rows to use, drawn at random. An SVM's time grows with the square of
        its rows; the paper has fewer than 700.
    cv : int, default=3
        Folds, for the search and for the choice.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    held_out_hits_ : ndarray of shape (2,)
        How many held-out rows h1 and h2 got right.
    best_index_ : int
        0 if h1 predicts, and 1 if h2 does.
    {common_attributes}

    References
    ----------
    Y. Chen, T. Pan and S. Chen (2017). Development of co-training support vector machine model for
    semi-supervised classification. International Journal of Smart Engineering 1(2).

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, 0, -1, -1, 1, 1]
    >>> CoTrainingSVC(random_state=0).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    capabilities = Capabilities(views=True)

    def __init__(
        self,
        *,
        C: Positive = 1.0,
        gamma: Positive | Literal["scale"] = "scale",
        C_range: Range = (0.1, 100),
        gamma_range: Range | None = None,
        views: Views = None,
        max_iter: Rounds = 10,
        max_unlabeled: Count = 10_000,
        cv: Folds = 3,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.C_range = C_range
        self.gamma_range = gamma_range
        self.views = views
        self.max_iter = max_iter
        self.max_unlabeled = max_unlabeled
        self.cv = cv
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        return [DagSVC(self.C, self.gamma), GeneticSVC(self.C_range, self.gamma_range, cv=self.cv)]

    def _assemble(self, features: Features, codes: Ints, rng: np.random.Generator) -> Committee:
        members = self._members(features, codes, rng)
        # With the method's own seed, h2 starts as the very machine that `ga-svm` gives.
        members[1].estimator.set_params(random_state=self._seed)
        return Committee(members, features, codes, self.classes_, rng, self.n_jobs)

    def combine(self, proba: Floats) -> Floats:
        best: Floats = proba[self.best_index_]
        return best

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        labeled, unlabeled = np.flatnonzero(codes != UNLABELED), np.flatnonzero(codes == UNLABELED)
        labeled = labeled[stratified_sample(codes[labeled], _TRIAL_ROWS, rng)]
        folds = [labeled[fold] for fold in held_out_sets(codes[labeled], self.cv, rng)]
        unlabeled = rng.permutation(unlabeled)[: self.max_unlabeled]
        trials = []
        for fold in folds:
            known, rest = np.full(len(codes), UNLABELED), np.setdiff1d(labeled, fold)
            known[rest] = codes[rest]
            pair = self._assemble(committee.features, known, rng)
            trials.append(_trial(pair, known, unlabeled[:_TRIAL_ROWS], fold, codes[fold]))
        hits = np.zeros((len(trials), 2), np.intp)
        for grown in islice(label_agreed_rows(committee, codes, unlabeled), self.max_iter + 1):
            for index, trial in enumerate(trials):
                hits[index] = next(trial, hits[index])
            self.held_out_hits_ = hits.sum(axis=0)
            self.best_index_ = int(self.held_out_hits_[1] > self.held_out_hits_[0])
            yield grown
        if (grown != UNLABELED).all():
            return "all_labeled"
        return "max_iter" if self.n_iter_ > self.max_iter else "no_change"


def label_agreed_rows(committee: Committee, codes: Ints, unlabeled: Ints) -> Iterator[Ints]:
    """Fit both members, label the rows on which they agree, and repeat while there are any."""
    codes = codes.copy()
    while True:
        committee.fit(codes)
        yield codes
        first, second = committee.predict(unlabeled)
        agree = first == second
        if not agree.any():
            return
        codes[unlabeled[agree]] = first[agree]
        unlabeled = unlabeled[~agree]


def _trial(
    committee: Committee, codes: Ints, unlabeled: Ints, held_out: Ints, truth: Ints
) -> Iterator[Ints]:
    """Yield each member's hits on the held-out rows, round by round."""
    for _ in label_agreed_rows(committee, codes, unlabeled):
        yield np.sum(committee.predict(held_out) == truth, axis=1)
