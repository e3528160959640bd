"""Spreading members that share one graph."""

from typing import Any

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.ensemble.engine import Engine, Reader, Sample
from ssl_mcs.ensemble.features import Features, View
from ssl_mcs.learners.spreading import Graph, Spreader


class GraphEngine(Engine):
    """Members with one view and metric, whose samples differ only in labels and weights."""

    def __init__(self, members: list[Spreader], view: View, classes: Array) -> None:
        self._members, self._view, self._classes = members, view, classes
        self._nodes = np.empty(0, np.intp)

    def fit(self, features: Features, samples: list[Sample]) -> None:
        self._X = features.numeric(self._view)
        if not np.array_equal(self._nodes, samples[0].rows):
            self._nodes = samples[0].rows
            self._graph = Graph(self._X[self._nodes], self._members[0].metric)
        for member, sample in zip(self._members, samples, strict=True):
            member.spread(self._graph, sample.codes, sample.amounts)
            member.classes_ = self._classes

    def reader(self, features: Features, *, lasting: bool) -> Reader:
        X = features.numeric(self._view)

        def read(rows: Ints) -> Floats:
            # A node has its links already, and they leave out the node itself.
            is_node = np.isin(rows, self._nodes) if X is self._X else np.zeros(len(rows), bool)
            proba = np.empty((len(self._members), len(rows), len(self._classes)))
            for which in (is_node, ~is_node):
                if which.any():
                    links = (
                        self._graph.own_links[np.searchsorted(self._nodes, rows[which])]
                        if which is is_node
                        else self._graph.links(X[rows[which]])
                    )
                    proba[:, which] = [member.follow(links) for member in self._members]
            return proba

        return read

    def estimators(self) -> list[Any]:
        return list(self._members)
