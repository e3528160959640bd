"""Plain refits, for the rounds in which a member's training set lacks a class."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.ensemble.engine import Engine, Member, Reader, Sample
from ssl_mcs.ensemble.features import Features
from ssl_mcs.ensemble.refit_engine import ClassifierEngine


class WithFallback:
    """An engine, which may count on every class, and plain refits for when that does not hold.

    A class that a member has no row of gets no probability from it.
    """

    def __init__(self, engine: Engine, members: list[Member], classes: Array) -> None:
        self._engine = engine
        self._members = members
        self._classes = classes
        self._refits: list[Engine] = []

    def fit(self, features: Features, samples: list[Sample]) -> None:
        """Fit each member to its sample of the rows."""
        if not self._engine.weighs_rows:
            samples = [sample.resampled() for sample in samples]
        present = [sample.classes() for sample in samples]
        self._refits = []
        if all(len(codes) == len(self._classes) for codes in present):
            self._engine.fit(features, samples)
            return
        for member, sample, codes in zip(self._members, samples, present, strict=True):
            if len(codes) == 1:  # which most classifiers refuse
                member = Member(DummyClassifier(), member.view)
                sample = sample.take(sample.codes == codes[0])
            refit = ClassifierEngine([member], self._classes)
            refit.fit(features, [sample if refit.weighs_rows else sample.resampled()])
            self._refits.append(refit)

    def reader(self, features: Features) -> Reader:
        """Return a reader of these rows."""
        usual_reader = self._engine.reader(features)

        def read(rows: Ints) -> Floats:
            if not self._refits:
                return usual_reader(rows)
            return np.concatenate([refit.reader(features)(rows) for refit in self._refits])

        return read

    def estimators(self) -> list[Any]:
        """Return the members as fitted scikit-learn classifiers."""
        engines = self._refits or [self._engine]
        return [member for engine in engines for member in engine.estimators()]
