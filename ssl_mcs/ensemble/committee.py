"""The committee: what every method fits and asks."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.ensemble.engine import Engine, Reader, Sample
from ssl_mcs.ensemble.features import Features, View
from ssl_mcs.ensemble.graph_engine import GraphEngine
from ssl_mcs.ensemble.neighbor_engine import NeighborEngine, needs_class_lists, voting_of
from ssl_mcs.ensemble.parzen_engine import ParzenEngine
from ssl_mcs.ensemble.refit_engine import ClassifierEngine, LearnerEngine, TreeEngine
from ssl_mcs.learners.base import Learner
from ssl_mcs.learners.parameters import check_parameters
from ssl_mcs.learners.parzen import ParzenClassifier
from ssl_mcs.learners.spreading import Spreader

_SCORES_PER_BLOCK = 2**24


class Member(NamedTuple):
    """An unfitted classifier and the columns that it sees.

    A semi-supervised member also gets the unlabelled rows, and class codes in place of labels.
    """

    estimator: Any
    view: View = None
    is_semi_supervised: bool = False


class Committee:
    """Members that are fitted again and again to subsets of one fixed set of rows.

    The results are those of refitting each member from scratch, except that a built-in learner
    tunes itself once, on the true labels, and an MLP goes on from its last weights. Members that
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
        self.rows_per_block = _SCORES_PER_BLOCK // (max(len(members), 8) * len(classes))
        self.features, self._classes = features, classes
        self._codes, self._rng = codes.copy(), rng
        self._members = list(members)
        self._engines: dict[tuple[int, ...], Engine] = {}
        self._own_reader: Reader | None = None
        self.replace({index: member.estimator for index, member in enumerate(members)})

    def replace(self, estimators: dict[int, Any]) -> None:
        """Put new, unfitted members in these places. Members that share work leave together."""
        labeled = np.flatnonzero(self._codes != UNLABELED)
        tuned: dict[Hashable, Learner] = {}
        for index, template in estimators.items():
            member, estimator = self._members[index], _seeded(template, self._rng)
            if isinstance(estimator, Learner):
                check_parameters(estimator)
                # Copies of one member would all come to the same result.
                key = (id(template), getattr(estimator, "random_state", None), member.view)
                if key not in tuned:
                    estimator.tune(
                        self.features.numeric(member.view)[labeled], self._codes[labeled]
                    )
                estimator = tuned.setdefault(key, estimator)
            self._members[index] = member._replace(estimator=estimator)
        for group in [group for group in self._engines if estimators.keys() & group]:
            del self._engines[group]

    def fit(self, codes: Ints, counts: Ints | None = None, weights: Floats | None = None) -> None:
        """Fit the members to the rows that have a class code.

        Each argument has one item per row, or is members × rows. `counts` says how often a row
        occurs. `weights` reaches the members that can weigh rows. A member that has never had a
        row abstains, by giving all classes the same probability.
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
        self._seat([index for index, sample in enumerate(samples) if len(sample.rows)])
        for group, engine in self._engines.items():
            engine.fit(self.features, [samples[index] for index in group])

    def predict_proba(self, rows: Ints) -> Floats:
        """Return members × rows × classes for distinct training rows."""
        if self._own_reader is None:
            self._own_reader = self._reader(self.features, lasting=False)
        return self._own_reader(rows)

    def decide(
        self, rows: Ints, rule: Callable[[Floats], Floats] | None = None
    ) -> tuple[Ints, Floats]:
        """Return each member's class codes and confidences, as members × rows, in bounded memory.

        With a `rule`, the combined ensemble answers as if it were the only member.
        """
        shape = (1 if rule else self.n_members, len(rows))
        codes, confidences = np.empty(shape, np.intp), np.empty(shape)
        for part in blocks(len(rows), self.rows_per_block):
            proba = self.predict_proba(rows[part])
            proba = rule(proba)[None] if rule else proba
            codes[:, part] = proba.argmax(axis=2)
            confidences[:, part] = np.take_along_axis(proba, codes[:, part, None], 2)[..., 0]
        return codes, confidences

    def predict(self, rows: Ints) -> Ints:
        """Return the members' class codes, as members × rows, for distinct training rows."""
        return self.decide(rows)[0]

    def watch(self, features: Features, *, lasting: bool = True) -> Callable[[], Floats]:
        """Return a function that gives the current probabilities for other rows.

        Those rows never reach a member's training.
        """
        read, rows = self._reader(features, lasting=lasting), np.arange(len(features))
        return lambda: read(rows)

    def fork(self) -> "Committee":
        """Return an unfitted committee of the same members, tuned as these are."""
        twin = copy.copy(self)
        twin._members, twin._engines, twin._own_reader = list(self._members), {}, None
        return twin

    def release(self) -> None:
        """Let go of the training rows. The members can still be watched."""
        del self.features
        self._own_reader = None

    def estimators(self) -> list[Any]:
        """Return the fitted members as scikit-learn classifiers."""
        fitted: dict[int, Any] = {}
        for group, engine in self._engines.items():
            fitted.update(zip(group, engine.estimators(), strict=True))
        return [fitted[index] for index in sorted(fitted)]

    def _seat(self, indices: list[int]) -> None:
        """Give an engine to each group of these members that has none and can share work."""
        groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for index in sorted(set(indices).difference(*self._engines)):
            groups[self._kinship(self._members[index]) or ("alone", index)].append(index)
        for (kind, *_), group in groups.items():
            self._engines[tuple(group)] = self._engine(kind, group)

    def _kinship(self, member: Member) -> tuple[Any, ...] | None:
        estimator, view, is_semi_supervised = member
        if is_semi_supervised:
            return None
        if type(estimator) is ParzenClassifier:
            return "parzen", view, estimator.bandwidth_
        if type(estimator) is Spreader:
            return "graph", view, estimator.metric.tobytes()
        # scikit-learn's own search keeps sparse rows sparse.
        if voting_of(estimator) and (
            isinstance(estimator, Learner) or not issparse(self.features.data)
        ):
            return "neighbors", view, needs_class_lists(estimator)
        return None

    def _engine(self, kind: str, group: list[int]) -> Engine:
        estimator, view, is_semi_supervised = self._members[group[0]]
        if kind == "parzen":
            return ParzenEngine(len(group), view, self._classes, estimator.bandwidth_)
        estimators = [self._members[index].estimator for index in group]
        if kind == "neighbors":
            return NeighborEngine(estimators, view, self._classes)
        if kind == "graph":
            return GraphEngine(list(map(copy.copy, estimators)), view, self._classes)
        if isinstance(estimator, Learner):
            return LearnerEngine(copy.deepcopy(estimator), view, self._classes)
        labels = np.arange(self.n_classes) if is_semi_supervised else self._classes
        is_tree = type(estimator) is DecisionTreeClassifier
        return (TreeEngine if is_tree else ClassifierEngine)(estimator, view, labels)

    def _reader(self, features: Features, *, lasting: bool) -> Reader:
        readers: dict[Engine, Reader] = {}
        # A reader that held the committee would form a cycle, and keep dropped models in memory.
        engines, n_members, n_classes = self._engines, self.n_members, self.n_classes

        def read(rows: Ints) -> Floats:
            nonlocal readers
            readers = {
                e: readers.get(e) or e.reader(features, lasting=lasting) for e in engines.values()
            }
            if whole := engines.get(tuple(range(n_members))):
                return readers[whole](rows)
            proba = np.empty((n_members, len(rows), n_classes))
            proba[list(set(range(n_members)).difference(*engines))] = 1 / n_classes
            for group, engine in engines.items():
                proba[list(group)] = readers[engine](rows)
            return proba

        return read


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
