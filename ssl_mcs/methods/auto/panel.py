"""The members that have learnt from one set of labels, and their evidence about the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.lessons import Guesses, Labels
from ssl_mcs.methods.auto.members import MEMBERS
from ssl_mcs.methods.auto.spreading import Graph, Spreader
from ssl_mcs.methods.auto.weighting import evidence, weighted_product

_CELLS_PER_BLOCK = 2**18  # a megabyte of singles, which stays in the cache


class Panel:
    """After a round, `named` has the fitted members, and `metric` the metric that it learnt."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.named: dict[str, Learner] = {}
        self._members = {m.name: m for m in MEMBERS if m.takes_part(labels.shared)}
        self._n_classes = int(labels.codes.max()) + 1
        self._blank_evidence: dict[str, Array] = {}

    @property
    def priors(self) -> Floats:
        """The fitted members' weights, before any held-out row."""
        return np.array([self._members[name].prior for name in self.named], float)

    def learn_from_labels(self) -> None:
        """Run round 0."""
        for name, member in self._members.items():
            if member.from_labels:
                self.named[name] = member.from_labels(self.labels)
        self.metric = self.labels.metric

    def learn_from_guesses(self, weights: Floats) -> None:
        """Label all rows by the weighted members, and fit those that learn from such labels."""
        guesses = Guesses(self.labels, *self.guess(weights))
        for name, member in self._members.items():
            if member.from_guesses and (learner := member.from_guesses(guesses)) is not None:
                self.named[name] = learner
                self._blank_evidence.pop(name, None)
        self.metric = guesses.metric

    def guess(self, weights: Floats) -> tuple[Ints, Floats]:
        """Return each row's given label or else the weighted members', and their confidence."""
        guesses = self.labels.codes.copy()
        confidences = np.ones(len(guesses))
        blank = np.flatnonzero(~self.labels.is_given)
        for name in self.named.keys() - self._blank_evidence.keys():
            self._blank_evidence[name] = self._evidence(self.named[name], blank)
        for part in self._blocks(blank):
            logs = np.stack([self._blank_evidence[name][part] for name in self.named])
            proba = weighted_product(logs, weights)
            guesses[blank[part]] = proba.argmax(axis=1)
            confidences[blank[part]] = proba.max(axis=1)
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
                proba = member.posterior(self.labels.shared.X[rows[part]])
            logs[part] = evidence(proba.astype(np.float32, copy=False))
        return logs

    def _blocks(self, rows: Ints) -> Iterator[slice]:
        width = max(self._n_classes, self.labels.shared.X.shape[1])
        return blocks(len(rows), _CELLS_PER_BLOCK // width)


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
