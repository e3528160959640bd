"""What the automatic ensemble's members learn from. Each part is worked out once, if needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from threading import RLock

import numpy as np
from sklearn.preprocessing import normalize as unit_length

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.kernel_ridge import KernelRidge, choose_ridge
from ssl_mcs.methods.auto.metrics import learn_metric, main_axes, unit_spread, whitening
from ssl_mcs.methods.auto.prototypes import borne_out
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.methods.auto.spreading import Graph
from ssl_mcs.numerics.folds import stratified_sample
from ssl_mcs.numerics.probabilities import normalize

_TUNING_ROWS = 600  # bounds the kernel matrix on which the ridge is chosen
_MOST_PLAIN_AXES = 300  # bounds the cost of a distance in a wide table
_MOST_AXES = 128  # bounds the cost of learning a metric
_LABELS_FOR_ALL_MEMBERS = 20  # fewer held-out rows cannot judge the members that need the most


def _once[T](work: Callable[[Shared], T]) -> cached_property[T]:
    """Do as `cached_property`, but let other threads wait for the first."""

    def work_once(shared: Shared) -> T:
        with shared.lock:
            if work.__name__ not in vars(shared):
                vars(shared)[work.__name__] = work(shared)
            result: T = vars(shared)[work.__name__]
            return result

    return cached_property(work_once)


class Shared:
    """What the ensemble and its folds have in common. `X` is the rows that take part, squashed."""

    def __init__(
        self,
        X: Array,
        codes: Ints,
        squash: Squash,
        prototypes: Floats | None,
        rng: np.random.Generator,
    ) -> None:
        self.lock = RLock()
        self.X = X
        self.squash = squash
        self.prototypes = prototypes
        labeled = np.flatnonzero(codes != UNLABELED)
        self.n_labels = len(labeled)
        self.has_enough_labels = self.n_labels >= _LABELS_FOR_ALL_MEMBERS
        self.plain_metric = unit_spread(X, main_axes(X, _MOST_PLAIN_AXES))
        few = labeled[stratified_sample(codes[labeled], _TUNING_ROWS, rng)]
        self.ridge = choose_ridge(X[few] @ self.plain_metric, codes[few])

    @_once
    def standard_axes(self) -> Array:
        return main_axes(self.X, _MOST_PLAIN_AXES, self.squash.standard_factors(self.X))

    @_once
    def center(self) -> Array:
        return np.asarray(self.X.mean(axis=0, dtype=float), np.float32)

    @_once
    def white_axes(self) -> Array:
        """Those along which the rows have unit covariance. The widest come last."""
        return whitening(self.X, self.standard_axes)

    @_once
    def plain_graph(self) -> Graph:
        return Graph(self.X, self.plain_metric, _MOST_AXES)

    @_once
    def diffused(self) -> Array:
        """Each row's direction from the centre, once it has diffused over the plain graph."""
        points = (self.X - self.center) @ self.plain_graph.metric
        return np.asarray(unit_length(self.plain_graph.diffuse(points)))


@dataclass(eq=False)
class Labels:
    """One set of true labels: all that are given, or all but a fold's."""

    shared: Shared
    codes: Ints
    n_trees: int
    seed: int

    def teach[L: Learner](self, learner: L) -> L:
        """Fit a learner to the labelled rows."""
        return _taught(learner, *self._rows)

    @cached_property
    def is_given(self) -> Array:
        return np.asarray(self.codes != UNLABELED)

    @cached_property
    def forest(self) -> Forest:
        return self.teach(Forest(self.n_trees, random_state=self.seed))

    @cached_property
    def greedy_forest(self) -> Forest:
        return self.teach(Forest(self.n_trees // 3, greedy=True, random_state=self.seed + 1))

    @property
    def importances(self) -> Floats:
        """Each column's share of the decrease in impurity, less what chance would give."""
        forest = self._forests[-1]
        return _shares(forest.sure_gains_ + 0.01 * forest.gains_)

    @cached_property
    def relevance(self) -> Array:
        """A factor for each column: near zero if the trees found no use for it."""
        usefulness = np.mean([_shares(forest.gains_) for forest in self._forests], axis=0)
        return self.shared.squash.relevance(usefulness)

    @cached_property
    def relevant_axes(self) -> Array:
        return main_axes(self.shared.X, _MOST_AXES, self.relevance)

    @cached_property
    def metric(self) -> Array:
        return learn_metric(*self._rows, self.relevant_axes)

    @cached_property
    def plain_shares(self) -> Array:
        """Each row's class shares, once the labels have spread over the plain graph."""
        return self.shared.plain_graph.spread(self.codes.clip(min=0), self.is_given)

    @cached_property
    def diffused_shares(self) -> Array:
        """Each row's class shares by kernel ridge on the diffused rows.

        A prototype that the labels bear out counts as one more label, among the rows nearest to it.
        """
        shared = self.shared
        points, codes = shared.diffused[self.is_given], self.codes[self.is_given]
        if shared.prototypes is not None:
            classes = borne_out(shared.prototypes, *self._rows)
            filled = np.where(np.isnan(shared.prototypes), shared.center, shared.prototypes)
            links = shared.plain_graph.links(filled.astype(np.float32))
            points = np.vstack([points, unit_length(links @ shared.diffused)[classes]])
            codes = np.append(codes, classes)
        metric = unit_spread(shared.diffused, np.eye(points.shape[1]))
        kernel = _taught(KernelRidge(metric, random_state=self.seed), points, codes)
        return kernel.posterior(shared.diffused)

    @cached_property
    def _rows(self) -> tuple[Array, Ints]:
        return self.shared.X[self.is_given], self.codes[self.is_given]

    @property
    def _forests(self) -> list[Forest]:
        return [self.forest, self.greedy_forest] if self.shared.has_enough_labels else [self.forest]


@dataclass(eq=False)
class Guesses:
    """A label for every row: the true one, or else the ensemble's."""

    labels: Labels
    codes: Ints
    confidences: Floats

    @property
    def shared(self) -> Shared:
        return self.labels.shared

    def teach[L: Learner](self, learner: L) -> L:
        """Fit a learner to all rows."""
        return _taught(learner, self.shared.X, self.codes)

    @cached_property
    def metric(self) -> Array:
        return learn_metric(self.shared.X, self.codes, self.labels.relevant_axes)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.shared.X, self.metric)


def _taught[L: Learner](learner: L, X: Array, codes: Ints) -> L:
    learner.learn(X, codes, np.ones(len(X), np.intp))
    return learner


def _shares(gains: Floats) -> Floats:
    return normalize(gains + 1e-12)
