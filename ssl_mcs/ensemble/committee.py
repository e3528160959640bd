"""The committee: members that a method fits again and again to one fixed set of rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble.base import Ensemble
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample
from ssl_mcs.ensemble.fallback_engine import WithFallback
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.neighbor_engine import NeighborEngine
from ssl_mcs.ensemble.parzen_engine import ParzenEngine
from ssl_mcs.ensemble.refit_engine import ClassifierEngine, LearnerEngine, TreeEngine
from ssl_mcs.ensemble.seeding import seeded_clone
from ssl_mcs.ensemble.threads import run_all
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import check_parameters

_ROWS_WORTH_A_THREAD = 500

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
        The user's labels.
    rng : Generator
    n_jobs : int, default=None
        Threads for the members that share no work.
    """

    def __init__(
        self,
        members: Sequence[Member],
        features: Features,
        codes: Ints,
        classes: Array,
        rng: np.random.Generator,
        n_jobs: int | None = None,
    ) -> None:
        if not members:
            raise ValueError("An ensemble needs at least one member.")
        self.n_members, self.n_classes = len(members), len(classes)
        self.features, self._n_jobs = features, n_jobs
        self._members = _tuned(members, features, codes, rng)
        self._engines = _engines(self._members, features, classes)
        self._samples: dict[int, Sample] = {}

    @property
    def X(self) -> Floats:
        """All training rows, labelled or not, as a read-only array of numbers."""
        rows = self.features.numeric().view()
        rows.flags.writeable = False
        return rows

    def fit(
        self,
        codes: Ints,
        counts: Ints | None = None,
        weights: Floats | None = None,
        *,
        only: int | None = None,
    ) -> None:
        """Fit the members to the rows that have a class code.

        Each argument has one item per row, or is members × rows. `counts` says how often a row
        occurs, and `weights` how much it counts. A member that cannot weigh rows gets each about as
        often as it counts. With `only`, the other members keep their training sets, if they have
        any yet.
        """
        shape = (self.n_members, len(self.features))
        codes = np.broadcast_to(codes, shape)
        counts = np.broadcast_to(1 if counts is None else counts, shape)
        if weights is not None:
            weights = np.broadcast_to(np.asarray(weights, float), shape)
            if not (np.isfinite(weights) & (weights >= 0)).all():
                raise ValueError("Row weights must be finite, and not negative.")
            counts = np.where(weights > 0, counts, 0)
        chosen = range(self.n_members) if only is None or not self._samples else [only]
        for member in chosen:
            is_usable = (codes[member] != UNLABELED) | self._members[member].is_semi_supervised
            rows = np.flatnonzero(is_usable & (counts[member] > 0))
            if (codes[member][rows] == UNLABELED).all():
                raise ValueError(f"Member {member} has no labelled row that counts.")
            own = None if weights is None else weights[member, rows]
            self._samples[member] = Sample(rows, codes[member][rows], counts[member][rows], own)
        fits = [
            partial(engine.fit, self.features, [self._samples[member] for member in group])
            for group, engine in self._engines.items()
            if any(member in chosen for member in group)
        ]
        run_all(fits, self._n_jobs)

    def predict_member(self, member: int, rows: Ints) -> Ints:
        """Return one member's class codes for distinct training rows."""
        group = next(group for group in self._engines if member in group)
        read, place = self._own_readers[group], group.index(member)
        parts = blocks(len(rows), self.rows_per_block)
        return np.concatenate([read(rows[part])[place].argmax(axis=1) for part in parts])

    def predict_proba(self, rows: Ints) -> Floats:
        return _gather(self._own_readers, rows, self._n_jobs)

    def watch(self, features: Features) -> Callable[[], Floats]:
        # A function that held the committee would form a cycle, and keep dropped models in memory.
        return partial(_gather, self._readers(features), np.arange(len(features)), self._n_jobs)

    def release(self) -> None:
        del self.features, self._samples
        self.__dict__.pop("_own_readers", None)

    def estimators(self) -> list[Any]:
        fitted: dict[int, Any] = {}
        for group, engine in self._engines.items():
            fitted.update(zip(group, engine.estimators(), strict=True))
        return [fitted[index] for index in sorted(fitted)]

    @cached_property
    def _own_readers(self) -> dict[tuple[int, ...], Reader]:
        return self._readers(self.features)

    def _readers(self, features: Features) -> dict[tuple[int, ...], Reader]:
        return {group: engine.reader(features) for group, engine in self._engines.items()}


def _engines(
    members: list[Member], features: Features, classes: Array
) -> dict[tuple[int, ...], WithFallback]:
    """Give one engine to each group of members that can share work."""
    groups: dict[tuple[type[Engine], Hashable], list[int]] = defaultdict(list)
    for index, member in enumerate(members):
        kind = next(kind for kind in ENGINES if kind.serves(member, features))
        groups[kind, kind.shared_work(member) or index].append(index)
    engines = {}
    for (kind, _), group in groups.items():
        own = [members[index] for index in group]
        engines[tuple(group)] = WithFallback(kind(own, classes), own, classes)
    return engines


def _gather(readers: dict[tuple[int, ...], Reader], rows: Ints, n_jobs: int | None) -> Floats:
    """Put the answers of all engines in the order of the members."""
    reads = [partial(read, rows) for read in readers.values()]
    answers = run_all(reads, n_jobs if len(rows) >= _ROWS_WORTH_A_THREAD else None)
    if len(answers) == 1:
        return answers[0]
    proba = np.empty((sum(map(len, readers)), *answers[0].shape[1:]))
    for group, answer in zip(readers, answers, strict=True):
        proba[list(group)] = answer
    return proba


def _tuned(
    members: Sequence[Member], features: Features, codes: Ints, rng: np.random.Generator
) -> list[Member]:
    """Clone and seed the members, and let each built-in learner tune itself on the true labels."""
    labeled = np.flatnonzero(codes != UNLABELED)
    learners: dict[Hashable, Learner] = {}
    ready = []
    for member in members:
        estimator = seeded_clone(member.estimator, int(rng.integers(2**31)))
        if isinstance(estimator, Learner):
            check_parameters(estimator)
            # Copies of one member would all come to the same result.
            key = (id(member.estimator), getattr(estimator, "random_state", None), member.view)
            if key not in learners:
                estimator.tune(features.numeric(member.view)[labeled], codes[labeled])
            estimator = learners.setdefault(key, estimator)
        ready.append(member._replace(estimator=estimator))
    return ready
