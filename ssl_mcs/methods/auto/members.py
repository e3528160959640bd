"""The automatic ensemble's named members, and how each learns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble.base import Ensemble
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.discriminant import ShrunkenDiscriminant
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.kernel_ridge import MOST_CENTERS, KernelRidge
from ssl_mcs.methods.auto.metrics import Squash, learn_metric
from ssl_mcs.methods.auto.spreading import Graph, Spreader

_GUESS_WEIGHT = 0.1


class Tuning(NamedTuple):
    """What is chosen once, and shared by the ensemble and its cross-validation folds."""

    squash: Squash
    plain_metric: Floats
    ridge: float


class AutoMembers(Ensemble):
    """Members that know only `rows` of the squashed `X`: all that take part, or all but a fold."""

    def __init__(
        self, X: Floats, codes: Ints, rows: Ints, classes: Array, tuning: Tuning, forest: Forest
    ) -> None:
        self.X, self.rows, self.tuning = X, rows, tuning
        self.n_classes, self._classes, self._forest = len(classes), classes, forest
        self._truth = codes[rows]
        self._is_labeled = self._truth != UNLABELED
        self.named: dict[str, Learner] = {}
        self._own_proba: dict[str, Floats] = {}
        self._plain_graph: Graph | None = None

    def learn_from_labels(self) -> None:
        """Fit the supervised members."""
        X, codes = self._labeled()
        self._fit("forest", self._forest, X, codes)
        self._fit("linear", ShrunkenDiscriminant(), X, codes)
        self._fit("plain_kernel", self._kernel(self.tuning.plain_metric), X, codes)
        # The learned metric starts from the columns that the trees found useful.
        metric = learn_metric(X, codes, self._forest.relevance_)
        self._fit("kernel", self._kernel(metric), X, codes)

    def learn_from_guesses(self, rule: Callable[[Floats], Floats]) -> None:
        """Label all rows, and fit the members that learn from such labels."""
        X, (guesses, confidences) = self.X[self.rows], self.guess(rule)
        metric = learn_metric(X, guesses, self._forest.relevance_)
        self._fit("linear", ShrunkenDiscriminant(), X, guesses)
        if self._is_labeled.sum() <= MOST_CENTERS:  # with more, a refit is slow and gains little
            self._fit("kernel", self._kernel(metric), *self._labeled())
        self._plain_graph = self._plain_graph or Graph(X, self.tuning.plain_metric)
        graph, given = Graph(X, metric), self._is_labeled
        for name, member, nodes, weights in (
            ("plain_spread", Spreader(balance=True), self._plain_graph, given),
            ("spread", Spreader(balance=True), graph, given),
            ("smooth", Spreader(), graph, given + _GUESS_WEIGHT * confidences),
        ):
            member.spread(nodes, guesses, weights)
            self._add(name, member)
            # A node has its links already, and they leave out the node itself.
            self._own_proba[name] = member.follow(nodes.own_links)

    def guess(self, rule: Callable[[Floats], Floats]) -> tuple[Ints, Floats]:
        """Return each row's true label or the ensemble's, and the ensemble's confidence."""
        for name in self.named.keys() - self._own_proba.keys():
            self._own_proba[name] = self.named[name].posterior(self.X[self.rows])
        proba = rule(np.stack([self._own_proba[name] for name in self.named]))
        return np.where(self._is_labeled, self._truth, proba.argmax(axis=1)), proba.max(axis=1)

    def predict_proba(self, rows: Ints) -> Floats:
        return self._posteriors(self.X[rows])

    def watch(self, features: Features, *, every_round: bool = True) -> Callable[[], Floats]:
        X = self.tuning.squash(features.numeric())
        return lambda: self._posteriors(X)

    def estimators(self) -> list[Any]:
        return list(self.named.values())

    def release(self) -> None:
        del self.X, self._own_proba

    def _posteriors(self, X: Floats) -> Floats:
        links: dict[Graph, Any] = {}
        proba = []
        for member in self.named.values():
            if isinstance(member, Spreader):
                if member.graph_ not in links:
                    links[member.graph_] = member.graph_.links(X)
                proba.append(member.follow(links[member.graph_]))
            else:
                proba.append(member.posterior(X))
        return np.stack(proba)

    def _labeled(self) -> tuple[Floats, Ints]:
        return self.X[self.rows[self._is_labeled]], self._truth[self._is_labeled]

    def _kernel(self, metric: Floats) -> KernelRidge:
        return KernelRidge(metric, self.tuning.ridge, self._forest.random_state)

    def _fit(self, name: str, member: Learner, X: Floats, codes: Ints) -> None:
        member.tune(X, codes)
        member.learn(X, codes, np.ones(len(X), np.intp))
        self._add(name, member)

    def _add(self, name: str, member: Learner) -> None:
        member.classes_ = self._classes
        self.named[name] = member
        self.n_members = len(self.named)
        self._own_proba.pop(name, None)
