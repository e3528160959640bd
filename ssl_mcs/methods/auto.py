"""The automatic ensemble."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble.committee import Committee, Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.weighting import fit_weights, weighted_product
from ssl_mcs.learners.discriminant import ShrunkenDiscriminant
from ssl_mcs.learners.folds import held_out_sets, stratified_sample
from ssl_mcs.learners.forest import Forest
from ssl_mcs.learners.kernel_ridge import MOST_CENTERS, KernelRidge, choose_ridge
from ssl_mcs.learners.metrics import Squash, learn_metric, unit_spread
from ssl_mcs.learners.parameters import Rounds, Seed
from ssl_mcs.learners.spreading import Spreader
from ssl_mcs.methods.base import SemiSupervisedEnsemble
from ssl_mcs.methods.labels import Marker

_MOST_UNLABELED, _TUNING_ROWS = 50_000, 600
_FOLDS, _ENOUGH_HELD_OUT = 5, 800
_TREES, _TRIAL_TREES = 150, 40
_FOREST_PRIOR = 24.0  # until held-out rows say otherwise, the trees are the safe choice
_GUESS_WEIGHT = 0.1


class _Seat(IntEnum):
    FOREST = 0
    LINEAR = 1
    PLAIN_KERNEL = 2
    KERNEL = 3
    PLAIN_SPREAD = 4
    SPREAD = 5
    SMOOTH = 6


_GRAPHS = slice(_Seat.PLAIN_SPREAD, None)


class AutoEnsembleClassifier(SemiSupervisedEnsemble):
    """A semi-supervised ensemble for tables, which needs no tuning.

    Round 0 has four supervised members: extra trees, a linear discriminant, and kernel ridge in
    both the plain metric and a learned one. Each later round labels all rows by the ensemble,
    learns the metric and the discriminant again from those labels, and adds three members that
    spread labels over neighbour graphs.

    A weighted product rule combines them. The same rounds also run with folds of the true labels
    held out, and the weights are fitted to those rows. That calibrates the probabilities, and
    silences members that the unlabelled rows mislead; the trees and the plain kernel never see a
    pseudo-label. At most 50,000 unlabelled rows, drawn at random, take part.

    Parameters
    ----------
    max_iter : int, default=2
        The rounds after round 0.
    unlabeled, random_state
        See `SemiSupervisedEnsemble`, which also lists the fitted attributes. The `estimators_`
        work on rescaled features.

    Attributes
    ----------
    weights_ : dict
        Each member's weight in the product rule, by its role.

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
        kernels, graphs = [KernelRidge()] * 2, [Spreader()] * 3
        return [Forest(_TREES), ShrunkenDiscriminant(), *kernels, *graphs]

    def _members(self, features: Features, rng: np.random.Generator) -> list[Member]:
        sample = rng.permutation(len(features))[:_MOST_UNLABELED]
        self._squash = Squash(features.numeric()[sample])
        return super()._members(features, rng)

    def _prepare(self, features: Features) -> Features:
        return Features(self._squash(features.numeric()))

    def combine(self, proba: Floats) -> Floats:
        return weighted_product(proba, np.array(list(self.weights_.values())))

    def _rounds(
        self, committee: Committee, codes: Ints, rng: np.random.Generator
    ) -> Iterator[Ints]:
        X, labeled = committee.features.numeric(), np.flatnonzero(codes != UNLABELED)
        room = min(_MOST_UNLABELED, committee.rows_per_block)
        unlabeled = rng.permutation(np.flatnonzero(codes == UNLABELED))[:room]
        rows = np.union1d(labeled, unlabeled)
        plain = unit_spread(X[rows])
        few = labeled[stratified_sample(codes[labeled], _TUNING_ROWS, rng)]
        ridge = choose_ridge(X[few] @ plain, codes[few])
        committee.replace(
            {
                _Seat.PLAIN_KERNEL: KernelRidge(plain, ridge),
                _Seat.PLAIN_SPREAD: Spreader(plain, balance=True),
            }
        )
        folds = [labeled[fold] for fold in held_out_sets(codes[labeled], _FOLDS, rng)]
        folds = [fold for index, fold in enumerate(folds) if index * len(fold) < _ENOUGH_HELD_OUT]
        twins = [committee.fork() for _ in folds]
        for twin in twins:
            twin.replace({_Seat.FOREST: Forest(_TRIAL_TREES)})
        panels = [_Panel(committee, codes, rows, ridge)]
        panels += [
            _Panel(t, codes, np.setdiff1d(rows, f), ridge)
            for t, f in zip(twins, folds, strict=True)
        ]
        prior = np.ones(len(_Seat))
        prior[_Seat.FOREST], prior[_GRAPHS] = _FOREST_PRIOR, 0
        self._weigh(twins, folds, codes, prior)
        yield codes
        prior[_GRAPHS] = 1
        for _ in range(self.max_iter if len(unlabeled) else 0):
            for panel in panels:
                panel.learn_from(self.combine)
            self._weigh(twins, folds, codes, prior)
            grown = codes.copy()
            grown[rows] = panels[0].guess(self.combine)[0]
            yield grown

    def _weigh(self, twins: list[Committee], folds: list[Ints], codes: Ints, prior: Floats) -> None:
        weights = (prior > 0) / np.count_nonzero(prior)
        if folds:
            features = twins[0].features
            # Watched apart, these rows leave the twins' stored answers for their own rows in place.
            opinions = [
                t.watch(Features(features.take(f)))() for t, f in zip(twins, folds, strict=True)
            ]
            weights = fit_weights(np.hstack(opinions), codes[np.concatenate(folds)], prior)
        self.weights_ = {seat.name.lower(): float(weights[seat]) for seat in _Seat}


class _Panel:
    """A committee that may know only some rows: all that take part, or all but a fold."""

    def __init__(self, committee: Committee, codes: Ints, rows: Ints, ridge: float) -> None:
        self._committee, self._rows, self._ridge = committee, rows, ridge
        self._X, self._truth = committee.features.numeric(), codes[rows]
        self._is_labeled = self._truth != UNLABELED
        known = rows[self._is_labeled]
        self._held = np.full((len(_Seat), len(codes)), UNLABELED)
        self._held[: _Seat.KERNEL, known] = codes[known]
        committee.fit(self._held)
        # The learned metric starts from the columns that the trees found useful.
        self._relevance = committee.estimators()[_Seat.FOREST].relevance_
        metric = learn_metric(self._X[known], codes[known], self._relevance)
        committee.replace({_Seat.KERNEL: KernelRidge(metric, ridge)})
        self._held[_Seat.KERNEL, known] = codes[known]
        committee.fit(self._held)

    def guess(self, rule: Callable[[Floats], Floats]) -> tuple[Ints, Floats]:
        """Return each row's true label or the ensemble's, and the ensemble's confidence."""
        (guesses,), (confidences,) = self._committee.decide(self._rows, rule)
        return np.where(self._is_labeled, self._truth, guesses), confidences

    def learn_from(self, rule: Callable[[Floats], Floats]) -> None:
        """Label all rows, and fit the members that learn from such labels."""
        guesses, confidences = self.guess(rule)
        metric = learn_metric(self._X[self._rows], guesses, self._relevance)
        members: dict[int, Any] = {
            _Seat.SPREAD: Spreader(metric, balance=True),
            _Seat.SMOOTH: Spreader(metric),
        }
        if self._is_labeled.sum() <= MOST_CENTERS:  # with more, a refit is slow and gains little
            members[_Seat.KERNEL] = KernelRidge(metric, self._ridge)
        self._committee.replace(members)
        self._held[_Seat.LINEAR, self._rows] = self._held[_GRAPHS, self._rows] = guesses
        weights = np.ones(self._held.shape)
        weights[_GRAPHS, self._rows] = self._is_labeled
        weights[_Seat.SMOOTH, self._rows] += _GUESS_WEIGHT * confidences
        self._committee.fit(self._held, weights=weights)
