"""The automatic ensemble's members. To add one, add it to `MEMBERS`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ssl_mcs.learners.base import Learner
from ssl_mcs.methods.auto.city_block import CityBlockRidge
from ssl_mcs.methods.auto.discriminant import ShrunkenDiscriminant
from ssl_mcs.methods.auto.kernel_ridge import MOST_CENTERS, KernelRidge
from ssl_mcs.methods.auto.lessons import Guesses, Labels, Shared
from ssl_mcs.methods.auto.mixture import Mixture
from ssl_mcs.methods.auto.prototypes import NearestPrototype
from ssl_mcs.methods.auto.quadratic import QuadraticDiscriminant
from ssl_mcs.methods.auto.spreading import Spreader, balanced
from ssl_mcs.methods.auto.tuned_logistic import TunedLogistic

_GUESS_WEIGHT = 0.1  # against 1 for a true label
# With more labels, the members that only make up for their lack would cost more than they gain.
_FEW_LABELS = 1000
_CITY_BLOCK_LABELS = 500  # fewer still, since its distances are no matrix product
_QUADRATIC_AXES = 30  # the work for each row and class is their square


class Member(NamedTuple):
    """A member, and how it learns. In a round for which it has no way, it stays as it was."""

    name: str
    from_labels: Callable[[Labels], Learner] | None = None
    """How it learns in round 0."""
    from_guesses: Callable[[Guesses], Learner | None] | None = None
    """How it learns in each later round."""
    prior: float = 1
    """Its weight beside the others', until held-out rows say otherwise."""
    takes_part: Callable[[Shared], bool] = lambda shared: True


def _has_enough_labels(shared: Shared) -> bool:
    return shared.has_enough_labels


def _has_few_labels(shared: Shared) -> bool:
    return shared.has_enough_labels and shared.n_labels <= _FEW_LABELS


def _suits_city_block(shared: Shared) -> bool:
    return shared.has_enough_labels and shared.n_labels <= _CITY_BLOCK_LABELS


def _has_vectors(shared: Shared) -> bool:
    return bool(shared.squash.vectors)


def _has_prototypes(shared: Shared) -> bool:
    return shared.prototypes is not None


def _prototype(labels: Labels) -> Learner:
    return labels.teach(NearestPrototype(labels.shared.prototypes, labels.shared.center))


def _logistic(labels: Labels) -> Learner:
    return labels.teach(TunedLogistic(labels.shared.standard_axes))


def _quadratic(lesson: Labels | Guesses) -> Learner:
    return lesson.teach(QuadraticDiscriminant(lesson.shared.white_axes[:, -_QUADRATIC_AXES:]))


def _mixture(labels: Labels) -> Learner:
    return labels.teach(Mixture(labels.shared.center, labels.shared.white_axes))


def _mixture_again(guesses: Guesses) -> Learner:
    shared = guesses.shared
    mixture = Mixture(shared.center, shared.white_axes)
    return mixture.learn_from_all(shared.X, guesses.labels.codes, guesses.codes)


def _plain_linear(labels: Labels) -> Learner:
    return labels.teach(ShrunkenDiscriminant(labels.shared.standard_axes))


def _linear(lesson: Labels | Guesses) -> Learner:
    return lesson.teach(ShrunkenDiscriminant(lesson.shared.plain_metric))


def _plain_kernel(labels: Labels) -> Learner:
    return labels.teach(KernelRidge(labels.shared.plain_metric, labels.shared.ridge, labels.seed))


def _kernel(labels: Labels) -> Learner:
    return labels.teach(KernelRidge(labels.metric, labels.shared.ridge, labels.seed))


def _kernel_again(guesses: Guesses) -> Learner | None:
    labels = guesses.labels
    if labels.is_given.sum() > MOST_CENTERS:  # then a refit is slow and gains little
        return None
    return labels.teach(KernelRidge(guesses.metric, labels.shared.ridge, labels.seed))


def _city_block(labels: Labels) -> Learner:
    return labels.teach(CityBlockRidge(labels.relevance))


def _plain_spread(guesses: Guesses) -> Learner:
    shares = balanced(guesses.labels.plain_shares, np.bincount(guesses.codes))
    return Spreader.of(guesses.shared.plain_graph, shares)


def _diffused(guesses: Guesses) -> Learner:
    return Spreader.of(guesses.shared.plain_graph, guesses.labels.diffused_shares)


def _spread(guesses: Guesses) -> Learner:
    shares = guesses.graph.spread(guesses.codes, guesses.labels.is_given)
    return Spreader.of(guesses.graph, balanced(shares, np.bincount(guesses.codes)))


def _smooth(guesses: Guesses) -> Learner:
    weights = guesses.labels.is_given + _GUESS_WEIGHT * guesses.confidences
    return Spreader.of(guesses.graph, guesses.graph.spread(guesses.codes, weights))


MEMBERS = [
    Member("forest", lambda labels: labels.forest, prior=6),
    Member("greedy_forest", lambda labels: labels.greedy_forest, takes_part=_has_enough_labels),
    Member("city_block", _city_block, prior=2, takes_part=_suits_city_block),
    Member("logistic", _logistic, takes_part=_has_few_labels),
    Member("plain_linear", _plain_linear, takes_part=_has_enough_labels),
    Member("linear", _linear, _linear),
    Member("mixture", _mixture, _mixture_again, takes_part=_has_few_labels),
    Member("quadratic", _quadratic, _quadratic, takes_part=_has_few_labels),
    Member("plain_kernel", _plain_kernel),
    Member("kernel", _kernel, _kernel_again, prior=2),
    Member("prototype", _prototype, prior=2, takes_part=_has_prototypes),
    Member("plain_spread", from_guesses=_plain_spread),
    Member("diffused", from_guesses=_diffused, prior=2, takes_part=_has_vectors),
    Member("spread", from_guesses=_spread),
    Member("smooth", from_guesses=_smooth),
]
