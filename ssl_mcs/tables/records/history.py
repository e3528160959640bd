"""Where each row's label came from, and which audits the row could have been drawn for."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints


class Origin(IntEnum):
    """Where a label came from, or why a row has none. Outputs store these numbers."""

    NEW = 0
    """Nothing has been written of the row yet."""
    PREDICTED = 1
    UNSURE = 2
    ASKED = 3
    AUDIT = 4
    GIVEN = 5
    """The row had its label when it first came."""
    ANSWERED = 6
    CORRECTED = 7
    CONFIRMED = 8
    VOLUNTEERED = 9
    """A person chose to fill a row that was left blank as unsure."""
    REVISED = 10
    """A person changed a tested label, after the model had disputed it."""


class Trial(IntEnum):
    """How a label fared when it was last held out to measure the accuracy. Outputs store these."""

    UNTESTED = 0
    AGREED = 1
    DISPUTED = 2


PICKED = (Origin.CORRECTED, Origin.CONFIRMED, Origin.VOLUNTEERED)
"""A person chose these rows, perhaps by whether the model was right."""

BY_A_PERSON = (Origin.GIVEN, Origin.ANSWERED, Origin.REVISED, *PICKED)


@dataclass
class History:
    """Arrays by row. A round begins whenever rows are added, drawn or picked."""

    origins: Ints
    births: Ints
    """The round in which the row came. Only audits from then on could draw it."""
    rounds: Ints
    """The round in which the row was drawn for an audit, asked in a search or picked, or 0."""
    chances: Floats
    """The chance with which it was drawn, or 0 if it never was."""
    trials: Ints
    exposures: Ints
    """The round since which each audit of a search could draw it while it was unread, or 0."""
    search_sizes: Ints
    """How many rows its audit drew, if that was one of a search, or else 0."""

    @classmethod
    def of_new_rows(cls, n_rows: int) -> Self:
        """Return the history of rows of which nothing has been written."""
        origins, births, rounds, trials, exposures, sizes = np.zeros((6, n_rows), np.intp)
        return cls(origins, births, rounds, np.zeros(n_rows), trials, exposures, sizes)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Return the rows of several histories, one after another."""
        return cls(*map(np.concatenate, zip(*(part._arrays() for part in parts), strict=True)))

    @property
    def next_round(self) -> int:
        """The number of a round that begins now."""
        return int(max(self.births.max(), self.rounds.max())) + 1

    @property
    def is_drawn(self) -> Array:
        """Which rows belong to an audit, answered or not."""
        return self.chances > 0

    @property
    def is_picked(self) -> Array:
        """Which rows a person chose to label."""
        return self.is_of(*PICKED) & ~self.is_drawn

    @property
    def is_answered(self) -> Array:
        """Which rows a person has labelled because they were asked about."""
        return self.is_of(Origin.ANSWERED)

    def take(self, rows: Array) -> Self:
        """Return a copy of some rows."""
        return type(self)(*(array[rows] for array in self._arrays()))

    def put(self, rows: Array, theirs: Self) -> None:
        """Undo `take`."""
        for array, part in zip(self._arrays(), theirs._arrays(), strict=True):
            array[rows] = part

    def is_of(self, *origins: Origin) -> Array:
        """Tell the rows that have one of these origins."""
        return np.isin(self.origins, origins)

    def admit(self, is_labelled: Array) -> None:
        """Take in the new rows, as one round."""
        is_new = self.is_of(Origin.NEW)
        self.origins[is_new] = np.where(is_labelled[is_new], Origin.GIVEN, Origin.PREDICTED)
        self.births[self.births == 0] = self.next_round

    def fill(self, rows: Array, is_as_predicted: Array) -> None:
        """Note that a person has labelled these rows. A row that had a person's label stays so."""
        before = self.origins[rows]
        was_predicted = before == Origin.PREDICTED
        self.origins[rows] = np.select(
            [
                was_predicted & is_as_predicted,
                was_predicted,
                before == Origin.UNSURE,
                np.isin(before, (Origin.ASKED, Origin.AUDIT)),
            ],
            [Origin.CONFIRMED, Origin.CORRECTED, Origin.VOLUNTEERED, Origin.ANSWERED],
            default=before,
        )
        self.rounds[self.is_picked & (self.rounds == 0)] = self.next_round

    def draw(self, rows: Array, chances: Floats, number: int) -> None:
        """Note that these rows are the audit of a round."""
        self.origins[rows] = Origin.AUDIT
        self.rounds[rows] = number
        self.chances[rows] = chances

    def expose(self, candidates: Ints, drawn: Ints, number: int) -> None:
        """Note that a search drew its audit evenly from these candidates."""
        self.exposures[candidates[self.exposures[candidates] == 0]] = number
        self.search_sizes[drawn] = len(drawn)

    def empty(self, rows: Array) -> None:
        """Note that these rows have no person's label. An audit does not forget them."""
        was_labelled = np.isin(self.origins[rows], BY_A_PERSON)
        self.exposures[rows] = np.where(was_labelled, 0, self.exposures[rows])
        self.origins[rows] = Origin.PREDICTED
        self.rounds[rows] = np.where(self.is_drawn[rows], self.rounds[rows], 0)

    def revise(self, is_changed: Array, is_emptied: Array) -> int:
        """Take the disputed labels that were changed or emptied out of their samples. Count them.

        An emptied audit row stays, as a skipped one. So does any row of a search's audit.
        """
        is_disputed = self.trials == Trial.DISPUTED
        is_revised = is_disputed & is_changed & (self.search_sizes == 0)
        n_lost = np.count_nonzero(is_revised | (is_disputed & is_emptied & ~self.is_drawn))
        self.origins[is_revised] = Origin.REVISED
        self.rounds[is_revised] = 0
        self.chances[is_revised] = 0
        self.trials[is_changed | is_emptied] = Trial.UNTESTED
        return int(n_lost)

    def forget(self, rows: Array) -> None:
        """Note that these rows have come since the last round, whatever they were copied from."""
        for array in self._arrays()[1:]:
            array[rows] = 0

    def forget_unanswered_audits(self) -> None:
        """An audit of which no row was answered is as if it had not been drawn."""
        answered = self.rounds[self.is_drawn & self.is_of(*BY_A_PERSON)]
        is_void = self.is_drawn & ~np.isin(self.rounds, answered)
        self.rounds[is_void] = 0
        self.chances[is_void] = 0
        self.search_sizes[is_void] = 0

    def _arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]
