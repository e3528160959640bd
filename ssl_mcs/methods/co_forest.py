"""Co-forest."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ssl_mcs.arrays import UNLABELED, Array, Floats, Ints
from ssl_mcs.ensemble import rules
from ssl_mcs.ensemble.bootstrap import stratified_replicas
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.learners import TreeClassifier
from ssl_mcs.learners.parameters import Count, Jobs, Seed, Share
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.docstrings import documented


@documented
class CoForestClassifier(SemiSupervisedEnsemble):
    """Co-forest: each random tree learns from the rows on which the other trees are confident.

    A tree takes those rows, weighted by that confidence, only while the others' out-of-bag error
    falls, and only so much weight that the expected weight of wrong labels falls too.

    Departures from the paper: the first replicas are stratified; the weight to beat in the first
    round is a tenth of the unlabelled rows, at most 100; and the mean probability breaks ties.

    Parameters
    ----------
    estimator : classifier, default=None
        By default Weka's random tree, which splits by entropy among log2 + 1 of the features.
    n_estimators : int, default=6
        The number of trees.
    threshold : float, default=0.75
        The share of the other trees that must be exceeded by those that agree on a row.
    regrow_on : {"all", "replica"}, default="all"
        Whether a tree is grown again on all the labelled rows, as in the paper, or on its first
        replica of them, which is faster but has more errors on the paper's data sets.
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    M. Li and Z.-H. Zhou (2007). Improve computer-aided diagnosis with machine learning techniques
    using undiagnosed samples. IEEE Transactions on Systems, Man, and Cybernetics A 37(6),
    1088-1098. doi:10.1109/TSMCA.2007.904745

    Examples
    --------
    >>> model = CoForestClassifier(random_state=0)
    >>> model.fit([[0], [2], [7], [9]], [0, -1, -1, 1]).transduction_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: Annotated[Count, Field(ge=2)] = 6,
        threshold: Share = 0.75,
        regrow_on: Literal["all", "replica"] = "all",
        n_jobs: Jobs = None,
        unlabeled: Marker = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.threshold = threshold
        self.regrow_on = regrow_on
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        tree = self.estimator
        if tree is None:
            tree = TreeClassifier(criterion="entropy", max_features="log2+1")
        return [tree] * self.n_estimators

    def combine(self, proba: Floats) -> Floats:
        return rules.vote(proba)

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        n_trees, n_classes = committee.n_members, committee.n_classes
        labeled, unlabeled = np.flatnonzero(codes != UNLABELED), np.flatnonzero(codes == UNLABELED)
        held, counts = np.tile(codes, (n_trees, 1)), stratified_replicas(codes, n_trees, rng)
        counts[:, unlabeled] = 1
        weights, is_out_of_bag = np.ones(held.shape), counts[:, labeled] == 0
        errors, totals = np.full(n_trees, 0.5), np.full(n_trees, min(len(unlabeled) / 10, 100))
        has_changed = True
        while has_changed:
            committee.fit(held, counts, weights)
            yield held
            votes, has_changed = committee.predict(np.arange(len(codes))), False
            for tree in range(n_trees):
                others, may_vote = np.delete(votes, tree, 0), np.delete(is_out_of_bag, tree, 0)
                error = out_of_bag_error(others[:, labeled], may_vote, codes[labeled])
                if error >= errors[tree]:
                    continue
                budget = errors[tree] * totals[tree] / error if error else np.inf
                # No row weighs less than one vote, so the budget runs out within this many.
                rows = rng.permutation(unlabeled)[: int(min(budget * n_trees, len(unlabeled)))]
                labels, shares = majority(others[:, rows], n_classes)
                is_taken = (shares.cumsum() < budget) & (shares > self.threshold)
                if is_taken.any():
                    held[tree] = codes
                    held[tree, rows[is_taken]] = labels[is_taken]
                    weights[tree, rows] = shares
                    if self.regrow_on == "all":
                        counts[tree] = 1
                    errors[tree], totals[tree], has_changed = error, shares[is_taken].sum(), True
        return "no_change"


def majority(votes: Ints, n_classes: int) -> tuple[Ints, Floats]:
    """Return each row's most voted class, and its share of the votes."""
    tally = rules.tally(votes, n_classes)
    return tally.argmax(axis=1), tally.max(axis=1) / len(votes)


def out_of_bag_error(votes: Ints, may_vote: Array, truth: Ints) -> float:
    """Return the error of the majority among the trees that did not train on each row."""
    is_voted_on = may_vote.any(axis=0)
    verdicts = rules.tally(votes, int(truth.max()) + 1, may_vote).argmax(axis=1)
    return float(np.mean((verdicts != truth)[is_voted_on])) if is_voted_on.any() else 1.0
