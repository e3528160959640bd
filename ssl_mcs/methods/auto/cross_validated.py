"""The automatic ensemble's members, trained beside copies that each lack one fold's labels."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble.base import Ensemble
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.threads import run_all
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.copies import folds_of_copies
from ssl_mcs.methods.auto.lessons import Labels, Shared
from ssl_mcs.methods.auto.panel import Panel, posteriors
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.methods.auto.weighting import fit_weights, weighted_product
from ssl_mcs.numerics.blas import one_blas_thread

_MOST_UNLABELED = 50_000  # bounds the time of a fit; the other rows are only predicted
_MOST_SCORES = 2**21  # unlabelled rows × classes, which bounds the memory for a member's evidence
_FOLDS = 5  # each costs a copy of all members, and fewer would leave a copy fewer labels
_TREES = 150  # trades time for steadier probabilities
_FOLD_TREES = 40  # fewer, since a fold's copy only predicts its held-out rows
_MOST_WEIGHING_SCORES = 2**17  # held-out rows × classes, which bounds the time to fit the weights
_LEAST_WEIGHING_ROWS = 500  # so that many classes do not leave the weights to a handful of rows
_ROWS_PER_JOB = 1024  # bounds a thread's memory in prediction
# Rows × classes in all threads. With hundreds of classes, each holds hundreds of megabytes.
_MOST_SCORES_AT_ONCE = 2**23


class CrossValidatedMembers(Ensemble):
    """After each round, `weights` has the members' weights and `held_out` the folds' predictions.

    To a fold's copy, the fold's rows are unlabelled rows like any other.
    """

    def __init__(
        self,
        X: Floats,
        codes: Ints,
        classes: Array,
        vectors: list[slice] | None,
        prototypes: Floats | None,
        max_held_out: int | None,
        n_jobs: int | None,
        rng: np.random.Generator,
    ) -> None:
        self.n_classes = len(classes)
        self._classes = classes
        self._X = X
        room = min(_MOST_UNLABELED, _MOST_SCORES // len(classes))
        blank = rng.permutation(np.flatnonzero(codes == UNLABELED))[:room]
        self.rows = np.union1d(np.flatnonzero(codes != UNLABELED), blank)
        codes = codes[self.rows]
        self._codes = codes
        most_jobs = max(2, _MOST_SCORES_AT_ONCE // (len(codes) * len(classes)))
        self._n_jobs = min(effective_n_jobs(1 if n_jobs is None else n_jobs), most_jobs)
        self.squash = Squash(X, self.rows, vectors)
        squashed = self.squash.single(X, self.rows)
        if prototypes is not None:
            prototypes = self.squash(prototypes)
        with one_blas_thread():
            shared = Shared(squashed, codes, self.squash, prototypes, rng)
        folds = folds_of_copies(shared.X, codes, _FOLDS, rng)
        self._folds = _enough_folds(folds, max_held_out)
        self._copies = [Panel(Labels(shared, codes, _TREES, _seed(rng)))]
        for fold in self._folds:
            hidden = codes.copy()
            hidden[fold] = UNLABELED
            self._copies.append(Panel(Labels(shared, hidden, _FOLD_TREES, _seed(rng))))
        self._rng = rng

    def learn_from_labels(self) -> None:
        """Run round 0."""
        self._run(lambda copy: self._copies[copy].learn_from_labels())
        self.importances: Floats = self._copies[0].labels.importances

    def learn_from_guesses(self) -> Ints:
        """Run a later round, and return the labels of the `rows` that take part."""
        self._run(lambda copy: self._copies[copy].learn_from_guesses(self._weights[copy]))
        with one_blas_thread():
            guesses, _ = self._copies[0].guess(self._weights[0])
        return guesses

    def predict_proba(self, rows: Ints) -> Floats:
        return self._posteriors(self._X[rows])

    def watch(self, features: Features) -> Callable[[], Floats]:
        X = features.numeric()
        return lambda: self._posteriors(X)

    def estimators(self) -> list[Any]:
        squash = FunctionTransformer(self.squash, validate=True)
        for member in self._members:
            member.classes_ = self._classes
        return [Pipeline([("squash", squash), ("member", member)]) for member in self._members]

    def release(self) -> None:
        del self._X, self._copies, self._rng

    def _run(self, learn: Callable[[int], None]) -> None:
        def learn_and_predict(copy: int) -> Array:
            learn(copy)
            if copy == 0:  # it has all labels, and so no fold to predict
                return np.empty(0)
            return self._copies[copy].evidence(self._folds[copy - 1])

        _, *logs = self._map(learn_and_predict, range(len(self._copies)))
        self.metric = self._copies[0].metric
        named = self._copies[0].named
        self._members: list[Learner] = list(named.values())
        self.n_members = len(named)
        with one_blas_thread():
            self._weights = self._weigh(self._copies[0].priors, logs)
        self.weights = dict(zip(named, self._weights[0].tolist(), strict=True))
        labeled = np.flatnonzero(self._codes != UNLABELED)
        self.held_out = np.full((len(labeled), self.n_classes), np.nan)
        for fold, part, weights in zip(self._folds, logs, self._weights[1:], strict=True):
            proba = weighted_product(part.astype(float), weights)
            self.held_out[labeled.searchsorted(fold)] = proba

    def _weigh(self, prior: Floats, logs: list[Array]) -> list[Floats]:
        """Return the weights that all folds give, then for each fold those that the others give."""
        if not logs:
            return [np.full(len(prior), 1 / len(prior))]
        numbers = np.repeat(np.arange(len(logs)), list(map(len, self._folds)))
        n_kept = max(_LEAST_WEIGHING_ROWS, _MOST_WEIGHING_SCORES // self.n_classes)
        kept = self._rng.permutation(len(numbers))[:n_kept]
        stack = np.hstack(logs)[:, kept]
        truth = self._codes[np.concatenate(self._folds)[kept]]
        weights = fit_weights(stack, truth, prior)
        if len(logs) == 1:  # so many rows cannot be flattered by a few weights
            return [weights, weights]
        by_fold = []
        for number in range(len(logs)):
            is_other = numbers[kept] != number
            by_fold.append(fit_weights(stack[:, is_other], truth[is_other], prior, weights))
        return [weights, *by_fold]

    def _posteriors(self, X: Floats) -> Floats:
        def predict(part: slice) -> Floats:
            return posteriors(self._members, self.squash(X[part]))

        return np.hstack(self._map(predict, blocks(len(X), _ROWS_PER_JOB)))

    def _map(self, function: Callable[[Any], Array], items: Iterable[Any]) -> list[Array]:
        with one_blas_thread():
            return run_all([partial(function, item) for item in items], self._n_jobs)


def _enough_folds(folds: list[Ints], max_held_out: int | None) -> list[Ints]:
    """Return the first folds, up to the one with which `max_held_out` rows are held out."""
    if not max_held_out:
        return folds
    n_before = np.cumsum([0, *map(len, folds)])
    return folds[: n_before.searchsorted(max_held_out)]


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
