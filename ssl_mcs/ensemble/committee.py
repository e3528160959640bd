"""The committee: members that a method fits again and again to one fixed set of rows."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble.base import Ensemble
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.neighbor_engine import NeighborEngine
from ssl_mcs.ensemble.parzen_engine import ParzenEngine
from ssl_mcs.ensemble.refit_engine import ClassifierEngine, LearnerEngine, TreeEngine
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import check_parameters

ENGINES: tuple[type[Engine], ...] = (
    ParzenEngine,
    NeighborEngine,
    LearnerEngine,
    TreeEngine,
    ClassifierEngine,
)
"""A member goes to the first engine that serves it."""


class Committee(Ensemble):
    """Members that are fitted again and again to subsets of one fixed set of rows.

    The results are those of refitting each member from scratch, except that a built-in learner may
    tune itself once, on the true labels, and an MLP may go on from its last weights. Members that
    can share distances do, and nothing is computed twice for rows that stay in question.

    Parameters
    ----------
    members : sequence of Member
        They are cloned, and each random state that is None is drawn from `rng`.
    features : Features
        All training rows, labelled or not.
    codes : ndarray of shape (n_rows,)
        The true labels, as positions in `classes`, or `UNLABELED`.
    classes : ndarray
        The user's labels. Every training set must hold each of them.
    rng : Generator
    """

    def __init__(
        self,
        members: Sequence[Member],
        features: Features,
        codes: Ints,
        classes: Array,
        rng: np.random.Generator,
    ) -> None:
        if not members:
            raise ValueError("An ensemble needs at least one member.")
        self.n_members, self.n_classes = len(members), len(classes)
        self.features, self._classes = features, classes
        self._members = _tuned(members, features, codes, rng)
        self._own_reader: Reader | None
        self._start()

    def fit(self, codes: Ints, counts: Ints | None = None, weights: Floats | None = None) -> None:
        """Fit the members to the rows that have a class code.

        Each argument has one item per row, or is members × rows. `counts` says how often a row
        occurs. `weights` reaches the members that can weigh rows.
        """
        shape = (self.n_members, len(self.features))
        codes = np.broadcast_to(codes, shape)
        counts = np.broadcast_to(1 if counts is None else counts, shape)
        samples = []
        for member in range(self.n_members):
            is_usable = (codes[member] != UNLABELED) | self._members[member].is_semi_supervised
            rows = np.flatnonzero(is_usable & (counts[member] > 0))
            own = None if weights is None else np.broadcast_to(weights, shape)[member, rows]
            samples.append(Sample(rows, codes[member][rows], counts[member][rows], own))
        for group, engine in self._engines.items():
            engine.fit(self.features, [samples[index] for index in group])

    def predict_proba(self, rows: Ints) -> Floats:
        if self._own_reader is None:
            self._own_reader = self._reader(self.features, every_round=False)
        return self._own_reader(rows)

    def watch(self, features: Features, *, every_round: bool = True) -> Callable[[], Floats]:
        read, rows = self._reader(features, every_round=every_round), np.arange(len(features))
        return lambda: read(rows)

    def clone(self) -> "Committee":
        """Return an unfitted committee of the same members, tuned as these are."""
        other = copy.copy(self)
        other._start()
        return other

    def release(self) -> None:
        del self.features
        self._own_reader = None

    def estimators(self) -> list[Any]:
        fitted: dict[int, Any] = {}
        for group, engine in self._engines.items():
            fitted.update(zip(group, engine.estimators(), strict=True))
        return [fitted[index] for index in sorted(fitted)]

    def _start(self) -> None:
        """Give one engine to each group of members that can share work."""
        groups: dict[tuple[type[Engine], Hashable], list[int]] = defaultdict(list)
        for index, member in enumerate(self._members):
            kind = next(kind for kind in ENGINES if kind.serves(member, self.features))
            groups[kind, kind.shared_work(member) or index].append(index)
        self._engines = {
            tuple(group): kind([self._members[index] for index in group], self._classes)
            for (kind, _), group in groups.items()
        }
        self._own_reader = None

    def _reader(self, features: Features, *, every_round: bool) -> Reader:
        readers = {
            group: engine.reader(features, every_round=every_round)
            for group, engine in self._engines.items()
        }
        if len(readers) == 1:
            return next(iter(readers.values()))
        # A reader that held the committee would form a cycle, and keep dropped models in memory.
        n_members, n_classes = self.n_members, self.n_classes

        def read(rows: Ints) -> Floats:
            proba = np.empty((n_members, len(rows), n_classes))
            for group, reader in readers.items():
                proba[list(group)] = reader(rows)
            return proba

        return read


def _tuned(
    members: Sequence[Member], features: Features, codes: Ints, rng: np.random.Generator
) -> list[Member]:
    """Clone and seed the members, and let each built-in learner tune itself on the true labels."""
    labeled = np.flatnonzero(codes != UNLABELED)
    learners: dict[Hashable, Learner] = {}
    ready = []
    for member in members:
        estimator = _seeded(member.estimator, rng)
        if isinstance(estimator, Learner):
            check_parameters(estimator)
            # Copies of one member would all come to the same result.
            key = (id(member.estimator), getattr(estimator, "random_state", None), member.view)
            if key not in learners:
                estimator.tune(features.numeric(member.view)[labeled], codes[labeled])
            estimator = learners.setdefault(key, estimator)
        ready.append(member._replace(estimator=estimator))
    return ready


def _seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """Clone an estimator and seed whatever in it the user left unseeded."""
    if isinstance(estimator, type) or not hasattr(estimator, "predict"):
        raise TypeError(f"A member must be a classifier instance. Got {estimator!r}.")
    estimator, seed = clone(estimator), int(rng.integers(2**31))
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))
