"""What one fit can tell a person about any row, at once and without the method."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.labelling.clues import Clues, Terms
from ssl_mcs.methods.auto.metrics import main_axes

_MOST_AXES = 64  # bounds the size of a guide, and the time to search it
_MOST_COLUMNS = 8  # with clues, beside those of text
_SAMPLE = 400  # rows, whose distances show how far a label reaches
_LEAST_LABELS = 40  # however few there are, a label reaches no more than this part of the table
_MOST_LATER = 100  # bounds the time of a suggestion
_NOISE = 0.1  # of a later answer, against a kernel of one


class Guide(NamedTuple):
    """The arrays are by the table's own rows, in its order."""

    classes: list[str]
    proba: Array
    """For a labelled row, as if it had no label."""
    points: Array
    reach: float
    """The squared distance within which a row has about one label."""
    clues: dict[str, Clues]

    def suggest(self, row: int, later: Mapping[int, str]) -> list[tuple[str, float]]:
        """Return a row's classes and their chances, the likeliest first.

        Answers that came after the fit correct it near their rows, as in a Gaussian process.
        """
        answers = list(later.items())[-_MOST_LATER:]
        rows = [answered for answered, _ in answers]
        classes = list(dict.fromkeys([*self.classes, *(name for _, name in answers)]))
        proba = np.zeros((len(rows) + 1, len(classes)))
        proba[:, : len(self.classes)] = self.proba[[row, *rows]]
        chances = proba[0]
        if answers:
            truth = np.array([[name == answer for name in classes] for _, answer in answers])
            squares = cdist(self.points[[row, *rows]], self.points[rows], "sqeuclidean")
            kernel = np.exp(-squares / self.reach)
            weights = np.linalg.solve(kernel[1:] + _NOISE * np.eye(len(rows)), kernel[0])
            chances = chances + weights @ (truth - proba[1:])
        order = np.argsort(-chances, kind="stable")
        return [(classes[code], float(chances[code].clip(0, 1))) for code in order]

    def most_like(self, row: int, others: Ints, n_rows: int) -> Ints:
        """Return those of some other rows that lie nearest to a row."""
        squares = np.square(self.points[others] - self.points[row]).sum(axis=1)
        return others[np.argsort(squares, kind="stable")[:n_rows]]


def make_guide(analysis: Analysis, terms: dict[str, Terms]) -> Guide:
    """Return the guide to a fit. The columns' `terms` are kept there for the next."""
    rows = analysis.rows
    points = analysis.fit.points
    points = points @ main_axes(points, _MOST_AXES)
    squares = pdist(points[:_SAMPLE], "sqeuclidean")
    share = 1 / max(int(rows.is_labelled.sum()), _LEAST_LABELS)
    reach = float(np.quantile(squares[squares > 0], share)) if squares.any() else 1.0
    proba = analysis.proba[rows.own, : len(rows.classes)].astype(np.float32)
    clues = _clues(analysis, terms) if rows.can_learn else {}
    return Guide(rows.classes, proba, points[rows.own], reach, clues)


def _clues(analysis: Analysis, terms: dict[str, Terms]) -> dict[str, Clues]:
    """Score the terms of each text, and of the other columns on which the method relies."""
    rows, importances = analysis.rows, analysis.fit.importances
    shares = analysis.proba.copy()
    shares[rows.is_labelled] = np.eye(len(rows.classes))[rows.codes[rows.is_labelled]]
    leading = np.argsort(-importances, kind="stable")[:_MOST_COLUMNS]
    clues = {}
    for place, feature in enumerate(rows.features):
        is_relied_on = place in leading and importances[place] >= importances.mean() / 2
        if feature.kind == "text" or (is_relied_on and feature.kind != "vector"):
            if feature.name not in terms:
                terms[feature.name] = Terms(feature)
            clues[feature.name] = terms[feature.name].clues(shares, rows.own)
    return clues
