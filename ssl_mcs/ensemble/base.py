"""What a method needs of its fitted members, however they are trained."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ssl_mcs.arrays import Floats, Ints, blocks
from ssl_mcs.ensemble.features import Features

_SCORES_PER_BLOCK = 2**24


class Ensemble(ABC):
    """Members that give probabilities, as members × rows × classes."""

    n_members: int
    n_classes: int

    @abstractmethod
    def predict_proba(self, rows: Ints) -> Floats:
        """Return the members' probabilities for distinct training rows."""

    @abstractmethod
    def watch(self, features: Features) -> Callable[[], Floats]:
        """Return a function that gives the members' current probabilities for other rows.

        Those rows never reach a member's training.
        """

    @abstractmethod
    def estimators(self) -> list[Any]:
        """Return the fitted members as scikit-learn classifiers."""

    @abstractmethod
    def release(self) -> None:
        """Let go of what only training needs. The members can still be watched."""

    @property
    def rows_per_block(self) -> int:
        """How many rows' probabilities may be held at once."""
        return _SCORES_PER_BLOCK // (max(self.n_members, 8) * self.n_classes)

    def decide(
        self, rows: Ints, rule: Callable[[Floats], Floats] | None = None
    ) -> tuple[Ints, Floats]:
        """Return each member's class codes and confidences, as members × rows, in bounded memory.

        With a `rule`, the combined ensemble answers as if it were the only member.
        """
        shape = (1 if rule else self.n_members, len(rows))
        codes, confidences = np.empty(shape, np.intp), np.empty(shape)
        for part in blocks(len(rows), self.rows_per_block):
            proba = self.predict_proba(rows[part])
            proba = rule(proba)[None] if rule else proba
            codes[:, part] = proba.argmax(axis=2)
            confidences[:, part] = np.take_along_axis(proba, codes[:, part, None], 2)[..., 0]
        return codes, confidences

    def predict(self, rows: Ints) -> Ints:
        """Return the members' class codes, as members × rows, for distinct training rows."""
        return self.decide(rows)[0]
