"""The automatic ensemble's named members, and how each learns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.discriminant import ShrunkenDiscriminant
from ssl_mcs.methods.auto.forest import Forest
from ssl_mcs.methods.auto.kernel_ridge import MOST_CENTERS, KernelRidge
from ssl_mcs.methods.auto.metrics import learn_metric, main_axes
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.methods.auto.spreading import Graph, Spreader, balanced
from ssl_mcs.methods.auto.weighting import evidence, weighted_product
from ssl_mcs.numerics.probabilities import normalize

_GUESS_WEIGHT = 0.1
_MOST_AXES = 128
_CELLS_PER_BLOCK = 2**18


class Shared(NamedTuple):
    """What the ensemble and its folds have in common. `X` is the rows that take part, squashed."""

    X: Array
    squash: Squash
    plain_metric: Array
    standard_axes: Array | None
    """None where the labels are too few for the two members that need the most."""
    ridge: float


class Members:
    """The members that learn from one set of labels: all that are given, or all but a fold's."""

    def __init__(self, shared: Shared, codes: Ints, n_trees: int, seed: int) -> None:
        self.shared, self._codes, self._n_trees, self._seed = shared, codes, n_trees, seed
        self._is_labeled, self._n_classes = codes != UNLABELED, int(codes.max()) + 1
        self.named: dict[str, Learner] = {}
        self._blank_evidence: dict[str, Array] = {}
        self._plain_shares: Array | None = None

    def learn_from_labels(self) -> None:
        """Fit the supervised members."""
        X, codes = self._labeled()
        forests = [Forest(self._n_trees, random_state=self._seed)]
        self._fit("forest", forests[0], X, codes)
        if self.shared.standard_axes is not None:
            forests.append(Forest(self._n_trees // 3, greedy=True, random_state=self._seed + 1))
            self._fit("greedy_forest", forests[1], X, codes)
            self._fit("plain_linear", ShrunkenDiscriminant(self.shared.standard_axes), X, codes)
        self.importances = _shares(forests[-1].sure_gains_ + 0.01 * forests[-1].gains_)
        self._fit("linear", ShrunkenDiscriminant(self.shared.plain_metric), X, codes)
        self._fit("plain_kernel", self._kernel(self.shared.plain_metric), X, codes)
        # The learned metric starts from the columns that the trees found useful.
        usefulness = np.mean([_shares(forest.gains_) for forest in forests], axis=0)
        relevance = self.shared.squash.relevance(usefulness)
        self._axes = main_axes(self.shared.X, _MOST_AXES, relevance)
        self.metric = learn_metric(X, codes, self._axes)
        self._fit("kernel", self._kernel(self.metric), X, codes)

    def learn_from_guesses(self, weights: Floats, plain_graph: Graph) -> None:
        """Label all rows by the weighted members, and fit those that learn from such labels."""
        X, (guesses, confidences) = self.shared.X, self.guess(weights)
        self.metric = learn_metric(X, guesses, self._axes)
        self._fit("linear", ShrunkenDiscriminant(self.shared.plain_metric), X, guesses)
        if self._is_labeled.sum() <= MOST_CENTERS:  # with more, a refit is slow and gains little
            self._fit("kernel", self._kernel(self.metric), *self._labeled())
        graph, given, masses = Graph(X, self.metric), self._is_labeled, np.bincount(guesses)
        if self._plain_shares is None:
            self._plain_shares = plain_graph.spread(guesses, given)
        for name, nodes, shares in (
            ("plain_spread", plain_graph, balanced(self._plain_shares, masses)),
            ("spread", graph, balanced(graph.spread(guesses, given), masses)),
            ("smooth", graph, graph.spread(guesses, given + _GUESS_WEIGHT * confidences)),
        ):
            self.named[name] = member = Spreader(nodes.metric)
            member.graph_, member.shares_ = nodes, shares
            self._blank_evidence.pop(name, None)

    def guess(self, weights: Floats) -> tuple[Ints, Floats]:
        """Return each row's given label or else the weighted members', and their confidence."""
        guesses, confidences = self._codes.copy(), np.ones(len(self._codes))
        blank = np.flatnonzero(~self._is_labeled)
        for name in self.named.keys() - self._blank_evidence.keys():
            self._blank_evidence[name] = self._evidence(self.named[name], blank)
        for part in self._blocks(blank):
            logs = np.stack([self._blank_evidence[name][part] for name in self.named])
            proba = weighted_product(logs, weights)
            guesses[blank[part]], confidences[blank[part]] = proba.argmax(axis=1), proba.max(axis=1)
        return guesses, confidences

    def evidence(self, rows: Ints) -> Array:
        """Return the members' evidence about rows that take part, as members × rows × classes."""
        return np.stack([self._evidence(member, rows) for member in self.named.values()])

    def _evidence(self, member: Learner, rows: Ints) -> Array:
        logs = np.empty((len(rows), self._n_classes), np.float32)
        for part in self._blocks(rows):
            if isinstance(member, Spreader):
                # A node has its links already, and they leave out the node itself.
                proba = member.follow(member.graph_.own_links[rows[part]])
            else:
                proba = member.posterior(self.shared.X[rows[part]])
            logs[part] = evidence(proba.astype(np.float32, copy=False))
        return logs

    def _blocks(self, rows: Ints) -> Iterator[slice]:
        return blocks(len(rows), _CELLS_PER_BLOCK // max(self._n_classes, self.shared.X.shape[1]))

    def _labeled(self) -> tuple[Array, Ints]:
        return self.shared.X[self._is_labeled], self._codes[self._is_labeled]

    def _kernel(self, metric: Array) -> KernelRidge:
        return KernelRidge(metric, self.shared.ridge, self._seed)

    def _fit(self, name: str, member: Learner, X: Array, codes: Ints) -> None:
        member.learn(X, codes, np.ones(len(X), np.intp))
        self.named[name] = member
        self._blank_evidence.pop(name, None)


def _shares(gains: Floats) -> Floats:
    return normalize(gains + 1e-12)


def posteriors(members: list[Learner], X: Floats) -> Floats:
    """Return the members' probabilities for squashed rows, with one search of each graph."""
    links: dict[Graph, Any] = {}
    proba = []
    for member in members:
        if isinstance(member, Spreader):
            if member.graph_ not in links:
                links[member.graph_] = member.graph_.links(X)
            proba.append(member.follow(links[member.graph_]))
        else:
            proba.append(member.posterior(X))
    return np.stack(proba)
