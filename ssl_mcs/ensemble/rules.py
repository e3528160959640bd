"""Kittler's fixed rules: pure functions from members × rows × classes to rows × classes.

Every rule returns probabilities whose argmax is its decision. An exact tie goes to the first class.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.probabilities import normalize, softmax

Rule = Literal["mean", "vote", "product", "min", "max", "median"]

FLOOR = 1e-100
"""A probability counts as at least this, so members that veto every class still decide."""


def mean(proba: Floats) -> Floats:
    """Average the members."""
    return proba.mean(axis=0)


def vote(proba: Floats) -> Floats:
    """Count votes. The mean probability, worth less than one vote, breaks ties."""
    return _vote(np.ascontiguousarray(proba), proba.argmax(axis=2))


@compiled
def _vote(proba: Floats, votes: Array) -> Floats:
    n_members, n_rows, n_classes = proba.shape
    scores = np.zeros((n_rows, n_classes))
    for row in range(n_rows):
        for member in range(n_members):
            for code in range(n_classes):
                scores[row, code] += proba[member, row, code]
        for code in range(n_classes):
            scores[row, code] /= n_members
        for member in range(n_members):
            scores[row, votes[member, row]] += 1
        for code in range(n_classes):
            scores[row, code] /= n_members + 1
    return scores


def weighted_vote(proba: Floats, weights: Floats) -> Floats:
    """Return each class's share of the members' weighted votes.

    Parameters
    ----------
    proba : ndarray of shape (n_members, n_rows, n_classes)
        The members' probabilities. Each votes for its likeliest class.
    weights : array-like of shape (n_members,)
        What each member's vote counts.

    Returns
    -------
    shares : ndarray of shape (n_rows, n_classes)

    Examples
    --------
    >>> weighted_vote(np.array([[[0.9, 0.1]], [[0.4, 0.6]]]), [1, 3])
    array([[0.25, 0.75]])
    """
    weights = np.asarray(weights, float)
    are_valid = (weights >= 0).all() and 0 < weights.sum() < np.inf
    if weights.shape != proba.shape[:1] or not are_valid:
        raise ValueError(f"weights needs {len(proba)} finite numbers from 0, not all 0.")
    return normalize(tally(proba.argmax(axis=2), proba.shape[2], weights[:, None]))


def product(proba: Floats, weights: Floats | None = None, floor: float = FLOOR) -> Floats:
    """Multiply the members in log space, each raised to its weight if there are any."""
    total = np.zeros(proba.shape[1:])
    for member, weight in zip(
        proba, np.ones(len(proba)) if weights is None else weights, strict=True
    ):
        logs = np.maximum(member, floor)
        np.log(logs, out=logs)
        logs *= weight
        total += logs
    return softmax(total)


def minimum(proba: Floats) -> Floats:
    """Take each class's lowest probability."""
    return _or_mean(proba.min(axis=0), proba)


def maximum(proba: Floats) -> Floats:
    """Take each class's highest probability."""
    return _or_mean(proba.max(axis=0), proba)


def median(proba: Floats) -> Floats:
    """Take each class's median probability."""
    return _or_mean(np.median(proba, axis=0), proba)


RULES: dict[str, Callable[[Floats], Floats]] = {
    "mean": mean,
    "vote": vote,
    "product": product,
    "min": minimum,
    "max": maximum,
    "median": median,
}


def tally(votes: Array, n_classes: int, weights: Array | None = None) -> Floats:
    """Sum members × rows votes into rows × classes. `weights` broadcasts against the votes."""
    n_rows = votes.shape[1]
    cells = (votes + n_classes * np.arange(n_rows)).ravel()
    amounts = np.broadcast_to(1.0 if weights is None else weights, votes.shape).ravel()
    return np.bincount(cells, amounts, n_rows * n_classes).reshape(n_rows, n_classes).astype(float)


def _or_mean(scores: Floats, proba: Floats) -> Floats:
    """Normalise scores; where they are all zero, the mean rule decides."""
    return normalize(scores + FLOOR * mean(proba))
