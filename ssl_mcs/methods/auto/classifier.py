"""The automatic ensemble."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.folds import held_out_sets, stratified_sample
from ssl_mcs.learners.parameters import Rounds, Seed
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.kernel_ridge import choose_ridge
from ssl_mcs.methods.auto.members import AutoMembers, Tuning
from ssl_mcs.methods.auto.metrics import Squash, unit_spread
from ssl_mcs.methods.auto.weighting import fit_weights, weighted_product
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.docstrings import documented
from ssl_mcs.methods.labels import Marker

_MOST_UNLABELED, _MOST_SCORES, _TUNING_ROWS = 50_000, 2**21, 600
_FOLDS, _ENOUGH_HELD_OUT = 5, 800
_TREES, _FOLD_TREES = 150, 40
_FOREST_PRIOR = 24.0  # until held-out rows say otherwise, the trees are the safe choice


@documented
class AutoEnsembleClassifier(SemiSupervisedEnsemble):
    """A semi-supervised ensemble for tables, which needs no tuning.

    Round 0 has four supervised members: extra trees, a linear discriminant, and kernel ridge in
    both the plain metric and a learned one. Each later round labels all rows by the ensemble,
    learns the metric and the discriminant again from those labels, and adds three members that
    spread labels over neighbour graphs.

    A weighted product rule combines them. The same rounds also run with folds of the true labels
    held out, and the weights are fitted to those rows. That calibrates the probabilities, and
    silences members that the unlabelled rows mislead; the trees and the plain kernel never see a
    pseudo-label. At most 50,000 unlabelled rows, drawn at random, take part. The `estimators_`
    work on rescaled features.

    Parameters
    ----------
    max_iter : int, default=2
        The rounds after round 0.
    {common_parameters}

    Attributes
    ----------
    weights_ : dict
        Each member's weight in the product rule, by its name.
    {common_attributes}

    References
    ----------
    J. Kittler, M. Hatef, R. P. W. Duin and J. Matas (1998). On combining classifiers. IEEE
    Transactions on Pattern Analysis and Machine Intelligence 20(3), 226-239.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", "a", None, None, "b", "b"]
    >>> AutoEnsembleClassifier(random_state=0).fit(X, y).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, *, max_iter: Rounds = 2, unlabeled: Marker = "auto", random_state: Seed = None
    ) -> None:
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        return [Forest(_TREES, self.random_state)]

    def _assemble(self, features: Features, codes: Ints, rng: np.random.Generator) -> AutoMembers:
        squash = Squash(features.numeric()[rng.permutation(len(features))[:_MOST_UNLABELED]])
        X, labeled = squash(features.numeric()), np.flatnonzero(codes != UNLABELED)
        room = min(_MOST_UNLABELED, _MOST_SCORES // len(self.classes_))
        rows = np.union1d(labeled, rng.permutation(np.flatnonzero(codes == UNLABELED))[:room])
        plain = unit_spread(X[rows])
        few = labeled[stratified_sample(codes[labeled], _TUNING_ROWS, rng)]
        tuning = Tuning(squash, plain, choose_ridge(X[few] @ plain, codes[few]))
        return AutoMembers(X, codes, rows, self.classes_, tuning, _forest(_TREES, rng))

    def combine(self, proba: Floats) -> Floats:
        return weighted_product(proba, np.array(list(self.weights_.values())))

    def _rounds(self, members: AutoMembers, codes: Ints, rng: np.random.Generator) -> Training:
        folds = held_out_sets(codes, _FOLDS, rng)
        folds = [fold for index, fold in enumerate(folds) if index * len(fold) < _ENOUGH_HELD_OUT]
        trials = [
            AutoMembers(
                members.X,
                codes,
                np.setdiff1d(members.rows, fold),
                self.classes_,
                members.tuning,
                _forest(_FOLD_TREES, rng),
            )
            for fold in folds
        ]
        for ensemble in (members, *trials):
            ensemble.learn_from_labels()
        self._weigh(list(members.named), trials, folds, codes)
        yield codes
        if (codes != UNLABELED).all():
            return "all_labeled"
        for _ in range(self.max_iter):
            for ensemble in (members, *trials):
                ensemble.learn_from_guesses(self.combine)
            self._weigh(list(members.named), trials, folds, codes)
            grown = codes.copy()
            grown[members.rows] = members.guess(self.combine)[0]
            yield grown
        return "max_iter"

    def _weigh(
        self, names: list[str], trials: list[AutoMembers], folds: list[Ints], codes: Ints
    ) -> None:
        weights = np.full(len(names), 1 / len(names))
        if folds:
            prior = np.array([_FOREST_PRIOR if name == "forest" else 1 for name in names])
            held_out = [trial.predict_proba(f) for trial, f in zip(trials, folds, strict=True)]
            weights = fit_weights(np.hstack(held_out), codes[np.concatenate(folds)], prior)
        self.weights_ = dict(zip(names, weights.tolist(), strict=True))
        self._names = list(names)


def _forest(n_trees: int, rng: np.random.Generator) -> Forest:
    return Forest(n_trees, int(rng.integers(2**31)))
