"""Tri-training."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.bootstrap import stratified_replicas
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners import TreeClassifier
from ssl_mcs.learners.parameters import Jobs, Seed
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented

_TEACHERS = ((1, 2), (0, 2), (0, 1))


@documented
class TriTrainingClassifier(SemiSupervisedEnsemble):
    """Tri-training: each of three members learns from the rows on which the other two agree.

    A member takes those rows only while its teachers' joint error on the labelled rows falls, and
    only so many that the expected number of wrong labels falls too. Prediction is by majority vote.

    Departures from the paper: the first replicas are stratified; the size that a member must
    exceed is worked out afresh until its first update; and the mean probability breaks a tie.

    Parameters
    ----------
    estimator : classifier, default=None
        By default a decision tree.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    Z.-H. Zhou and M. Li (2005). Tri-training: exploiting unlabeled data using three classifiers.
    IEEE Transactions on Knowledge and Data Engineering 17(11), 1529-1541. doi:10.1109/TKDE.2005.186

    Examples
    --------
    >>> model = TriTrainingClassifier(random_state=0)
    >>> model.fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        return [TreeClassifier() if self.estimator is None else self.estimator] * 3

    def combine(self, proba: Floats) -> Floats:
        return rules.vote(proba)

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        return tri_train(committee, codes, rng)


def tri_train(
    committee: Committee,
    codes: Ints,
    rng: np.random.Generator,
    edit: Callable[[Ints, Ints], Ints] | None = None,
) -> Training:
    """Run tri-training's rounds. `edit` takes a member's codes and new rows, and relabels those."""
    labeled, unlabeled = np.flatnonzero(codes != UNLABELED), np.flatnonzero(codes == UNLABELED)
    on_labeled = committee.watch(Features(committee.features.take(labeled)))
    held, counts = np.tile(codes, (3, 1)), stratified_replicas(codes, 3, rng)
    errors, sizes = [Fraction(1, 2)] * 3, [0] * 3
    has_changed = True
    while has_changed:
        committee.fit(held, counts)
        yield held
        known = on_labeled().argmax(axis=2)
        new_errors = [joint_error(known[i], known[j], codes[labeled]) for i, j in _TEACHERS]
        if not any(map(operator.lt, new_errors, errors, strict=True)):
            break
        votes, has_changed = committee.predict(unlabeled), False
        for member, ((first, second), error) in enumerate(zip(_TEACHERS, new_errors, strict=True)):
            offered = np.flatnonzero(votes[first] == votes[second])
            if size := rows_to_take(len(offered), error, errors[member], sizes[member]):
                taken = rng.choice(offered, size, replace=False)
                held[member], counts[member] = codes, 1
                held[member, unlabeled[taken]] = votes[first, taken]
                if edit:
                    held[member, unlabeled[taken]] = edit(held[member], unlabeled[taken])
                errors[member], sizes[member], has_changed = error, size, True
    return "no_change"


def joint_error(first: Ints, second: Ints, truth: Ints) -> Fraction:
    """Return the share of wrong votes among the rows on which two members agree."""
    is_wrong = (first != truth)[first == second]
    return Fraction(int(is_wrong.sum()), len(is_wrong)) if len(is_wrong) else Fraction(1)


def rows_to_take(n_offered: int, error: Fraction, last_error: Fraction, last_size: int) -> int:
    """Return the most rows, more than last time, that hold fewer expected errors; or else 0."""
    if error >= last_error:
        return 0
    last_size = last_size or math.floor(error / (last_error - error) + 1)
    size = min(n_offered, math.ceil(last_error * last_size / error - 1)) if error else n_offered
    return size if size > last_size else 0
