"""Classifiers from elsewhere, run as methods so that they can be compared with ours."""

import warnings
from typing import Any

import numpy as np

from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.ensemble.committee import Committee
from ssl_mcs.ensemble.engine import Member
from ssl_mcs.ensemble.features import Features
from ssl_mcs.learners.parameters import Seed
from ssl_mcs.methods.base import SemiSupervisedEnsemble, Training
from ssl_mcs.methods.labels import Marker
from ssl_mcs.methods.shared.capabilities import Capabilities


class SupervisedBaseline(SemiSupervisedEnsemble):
    """Any classifier, fitted once to the labelled rows."""

    capabilities = Capabilities(semi_supervised=False)

    def __init__(
        self, estimator: Any, *, unlabeled: Marker = "auto", random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _estimators(self) -> list[Any]:
        return [self.estimator]

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        with warnings.catch_warnings():
            # Self-training warns of a supervised start, which is what we ask for.
            warnings.filterwarnings("ignore", "y contains no unlabeled samples")
            committee.fit(codes, (codes != UNLABELED).astype(np.intp))
        yield codes
        return "finished"


class SemiSupervisedBaseline(SupervisedBaseline):
    """A classifier that takes -1 as unlabelled. Round 0 has the labelled rows; round 1 has all."""

    capabilities = Capabilities()

    def _members(self, features: Features, codes: Ints, rng: np.random.Generator) -> list[Member]:
        return [Member(self.estimator, is_semi_supervised=True)]

    def _rounds(self, committee: Committee, codes: Ints, rng: np.random.Generator) -> Training:
        yield from super()._rounds(committee, codes, rng)
        committee.fit(codes)
        yield codes
        return "finished"


def as_method(classifier: Any, seed: int) -> SemiSupervisedEnsemble:
    """Seed a method, or make a supervised baseline of a plain classifier."""
    if "random_state" in classifier.get_params(deep=False):
        classifier.set_params(random_state=seed)
    if isinstance(classifier, SemiSupervisedEnsemble):
        return classifier
    return SupervisedBaseline(classifier, random_state=seed)
