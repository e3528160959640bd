"""One fit of a method, and each row's probabilities as if it had no label."""

from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ssl_mcs import progress, registry
from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.encoding.encoder import TableEncoder
from ssl_mcs.methods.auto.classifier import AutoEnsembleClassifier
from ssl_mcs.methods.auto.copies import copy_groups, folds_of_copies
from ssl_mcs.methods.auto.metrics import main_axes
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.methods.baselines import as_method
from ssl_mcs.numerics.blas import one_blas_thread
from ssl_mcs.numerics.folds import stratified_sample
from ssl_mcs.tables.columns.feature import Feature

_FOLDS = 5  # as many as `auto` has
# Enough trees and rows to rank the columns, for a method that does not.
_TREES = 50
_TREE_ROWS = 2000
# The learned metric hides whatever no label varies in, so distances also see the plain columns.
_PLAIN_WEIGHT = 0.7
_MOST_AXES = 128  # as many as the learned metric has at most


class Fit(NamedTuple):
    """What a method makes of every row."""

    proba: Floats
    """Class probabilities. A labelled row's were made with its label held out."""
    start: Ints
    """For a labelled row, the held-out class before any unlabelled row was used."""
    importances: Floats
    """How much each feature mattered."""
    points: Floats
    """The rows, in a space where near ones are alike."""
    is_held_out: Array
    """False for a blank row, and for one without which its class would have no label."""
    groups: Ints
    """A number that labelled copies of a row share; -1 for a blank row."""

    def distinct(self) -> Ints:
        """Return the labelled rows in order, without their copies."""
        groups, firsts = np.unique(self.groups, return_index=True)
        return np.sort(firsts[groups >= 0])


class Fitter:
    """A method, and the rows to which it is fitted. They are encoded once, when first needed."""

    def __init__(
        self, method: str, features: list[Feature], text_model: str | None, seed: int
    ) -> None:
        self._method = method
        self._features = features
        self._text_model = text_model
        self._seed = seed

    @cached_property
    def encoder(self) -> TableEncoder:
        progress.say("Encoding the columns")
        encoder = TableEncoder(standardise=True, text_model=self._text_model)
        return encoder.fit_features(self._features)

    @cached_property
    def X(self) -> Floats:
        return self.encoder.transform_features(self._features)

    @cached_property
    def plain_points(self) -> Floats:
        """The rows in a space that owes nothing to the labels. Their mean square is one."""
        X = self._lasting()
        rows = np.arange(len(X))
        vectors = [slice(*bounds) for bounds in self.encoder.vectors_]
        squashed = Squash(X, rows, vectors).single(X, rows)
        with one_blas_thread():
            return _scaled(squashed @ main_axes(squashed, _MOST_AXES))

    def fit(self, codes: Ints, classes: list[str]) -> Fit:
        """Fit the method to labels of at least two classes."""
        X, seed = self.X, self._seed
        given = np.flatnonzero(codes != UNLABELED)
        lasting = self._lasting()
        points = _scaled(_narrowed(lasting, seed))
        model = as_method(registry.load(registry.METHODS[self._method])(), seed)
        if isinstance(model, AutoEnsembleClassifier):
            model.set_params(max_held_out=None, vectors=self.encoder.vectors_, n_jobs=-1)
            model.set_params(prototypes=self.encoder.transform_names(classes))
            # Run to its end, the fit would also predict every blank row, as is done below.
            n_rounds = model.max_iter + 1
            progress.say(f"Learning, 0 of {n_rounds} rounds done")
            for n_done, _ in enumerate(islice(model.rounds(X, codes), n_rounds), 1):
                progress.say(f"Learning, {n_done} of {n_rounds} rounds done")
            held_out = np.stack([model.start_held_out_proba_, model.held_out_proba_])
            importances = model.feature_importances_
            points = np.hstack([_scaled(model.embed(lasting)), _PLAIN_WEIGHT * points])
        else:
            held_out = _cross_validate(model, X, codes, seed)[:, given]
            progress.say("Learning from all labels")
            model.fit(X, codes)
            importances = _importances(X, codes, seed)

        # Hidden, the only row of a class could never come out right.
        is_lone = np.isnan(held_out[1, :, 0])
        is_other_class = np.arange(len(classes)) != codes[given[is_lone], None]
        held_out[:, is_lone] = is_other_class / (len(classes) - 1)
        is_blank = codes == UNLABELED
        proba = np.empty((len(codes), len(classes)))
        proba[given] = held_out[1]
        if is_blank.any():
            progress.say("Predicting")
            proba[is_blank] = model.predict_proba(X[is_blank])
        start = codes.copy()
        start[given] = held_out[0].argmax(axis=1)
        is_held_out = ~is_blank
        is_held_out[given] = ~is_lone
        groups = np.full(len(codes), -1)
        groups[given] = copy_groups(X, codes)
        by_feature = np.bincount(self.encoder.origins_, importances, len(self._features))
        return Fit(proba, start, by_feature.astype(float), points, is_held_out, groups)

    def no_fit(self, codes: Ints) -> Fit:
        """Return what is known with fewer than two classes: where the rows lie, and no more."""
        n_rows = len(codes)
        groups = np.where(codes == UNLABELED, -1, np.arange(n_rows))
        no_proba = np.zeros((n_rows, 1))
        no_importances = np.zeros(len(self._features))
        is_held_out = np.zeros(n_rows, bool)
        return Fit(no_proba, codes, no_importances, self.plain_points, is_held_out, groups)

    def _lasting(self) -> Floats:
        """Return the rows with their dates made equal: every new row has a new date."""
        is_lasting = np.array([feature.kind != "date" for feature in self._features])
        if is_lasting.all():
            return self.X
        return np.where(is_lasting[self.encoder.origins_], self.X, self.X.mean(axis=0))


def _cross_validate(model: Any, X: Floats, codes: Ints, seed: int) -> Floats:
    """Return held-out probabilities at the method's start and at its end; NaN for other rows.

    Each fold's labels are blanked and the method runs afresh, so that no choice has seen them.
    """
    held_out = np.full((2, len(codes), codes.max() + 1), np.nan)
    folds = folds_of_copies(X, codes, _FOLDS, np.random.default_rng(seed))
    for number, fold in enumerate(folds, 1):
        progress.say(f"Learning without fold {number} of {len(folds)}")
        trial = clone(model)
        hidden = codes.copy()
        hidden[fold] = UNLABELED
        for iteration, _ in enumerate(trial.rounds(X, hidden)):
            if not iteration:
                held_out[0, fold] = trial.predict_proba(X[fold])
        held_out[1, fold] = trial.predict_proba(X[fold])
    return held_out


def _importances(X: Floats, codes: Ints, seed: int) -> Floats:
    from sklearn.ensemble import ExtraTreesClassifier

    given = np.flatnonzero(codes != UNLABELED)
    few = given[stratified_sample(codes[given], _TREE_ROWS, np.random.default_rng(seed))]
    trees = ExtraTreesClassifier(_TREES, random_state=seed).fit(X[few], codes[few])
    return np.asarray(trees.feature_importances_)


def _narrowed(X: Floats, seed: int) -> Floats:
    """Return the rows in few dimensions, by a random projection, which keeps distances."""
    if X.shape[1] <= _MOST_AXES:
        return X
    return np.asarray(X @ np.random.default_rng(seed).normal(size=(X.shape[1], _MOST_AXES)))


def _scaled(points: Floats) -> Array:
    centred = (points - points.mean(axis=0)).astype(np.float32)
    return np.asarray(centred / (np.sqrt(centred.var(axis=0).sum()) or 1))
