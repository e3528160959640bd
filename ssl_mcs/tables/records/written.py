"""What an output said of its rows when it was written, and the columns that it added."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.tables.added_columns import ADDED, RECORD, SUFFIX, is_named_as
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import History, Origin, Trial
from ssl_mcs.tables.records.tokens import (
    LAST_COPY,
    WHOLE,
    Fields,
    pack_chances,
    unpack_chances,
    write_tokens,
)

# The record's own name is not stored, since its form shows it. Each of the others has two bits.
_NAMED_ROLES = [role for role in ADDED if role != RECORD]
_SUFFIX_COUNTS = 4


@dataclass
class Written:
    """An output's record. Its arrays are by row, and have zeros where nothing is known."""

    history: History
    labels: Ints
    """The checksum of the label that was written or, in a row left blank, suggested."""
    rows: Array
    """The checksum of the row's features."""
    copies: Ints
    """How many equal rows came before it."""
    lineage: int | None = None
    n_learnt_from: int = 0
    n_lost: int = 0
    """How many tested labels a person has changed or removed after the model disputed them."""

    @classmethod
    def of_tokens(cls, fields: Fields, is_whole: Array) -> Self:
        """Read tokens. Where outputs were joined, rows of all but the largest count as added."""
        lineage = usual(fields["lineage"], is_whole)
        is_ours = fields["lineage"] == lineage
        chances = unpack_chances(fields["chance"])
        history = History(
            fields["origin"],
            fields["birth"],
            fields["round"],
            chances,
            fields["trial"],
            fields["exposure"],
            fields["search_size"],
        )
        history = history.take(np.arange(len(is_whole)))
        history.forget(~is_ours)
        n_learnt_from = int(fields["n_learnt_from"].max())
        written = cls(
            history, fields["label"], fields["row"], fields["copy"], lineage, n_learnt_from
        )
        history.forget(written.originals() != np.arange(len(is_whole)))
        n_deleted = _n_deleted(
            history.trials, usual(fields["disputed"], is_whole & is_ours) / WHOLE
        )
        written.n_lost = usual(fields["n_lost"], is_whole & is_ours) + n_deleted
        return written

    def originals(self) -> Ints:
        """Return, for each row, the first that has its token. Any other was copied from that."""
        places = pd.Series(np.arange(len(self.rows)))
        firsts = places.groupby([self.rows, self.copies]).transform("first")
        is_told_apart = (self.rows != 0) & (self.copies < LAST_COPY)
        return np.asarray(np.where(is_told_apart, firsts, places))

    def tokens(self, target: str, own_names: list[str], added_names: dict[str, str]) -> list[str]:
        """Return a token for each row."""
        counts = [_suffix_count(added_names[role], role) for role in _NAMED_ROLES]
        lineage = checksums.of_table(self.rows) if self.lineage is None else self.lineage
        n_tested = np.count_nonzero(self.history.trials)
        n_disputed = np.count_nonzero(self.history.trials == Trial.DISPUTED)
        fields = {
            "origin": self.history.origins,
            "n_learnt_from": self.n_learnt_from,
            "lineage": lineage,
            "target": checksums.of_name(target),
            "names": checksums.of_names(own_names),
            "suffixes": sum(n * _SUFFIX_COUNTS**place for place, n in enumerate(counts)),
            "n_lost": self.n_lost,
            "disputed": round(WHOLE * n_disputed / max(n_tested, 1)),
            "trial": self.history.trials,
            "birth": self.history.births,
            "round": self.history.rounds,
            "chance": pack_chances(self.history.chances),
            "exposure": self.history.exposures,
            "search_size": self.history.search_sizes,
            "label": self.labels,
            "row": self.rows,
            "copy": self.copies,
        }
        return write_tokens(fields, len(self.labels))

    def complete_with(self, other: Written) -> None:
        """Take the origins that only the other columns tell, of rows that have lost their token."""
        is_unknown = self.history.is_of(Origin.NEW)
        self.history.origins[is_unknown] = other.history.origins[is_unknown]
        self.labels[is_unknown] = other.labels[is_unknown]


def _n_deleted(trials: Ints, disputed_share: float) -> int:
    """Return how many more disputed rows are gone than would be if rows were deleted blindly."""
    if disputed_share == 1:
        return 0
    n_expected = np.count_nonzero(trials == Trial.AGREED) * disputed_share / (1 - disputed_share)
    return max(round(n_expected) - int(np.count_nonzero(trials == Trial.DISPUTED)), 0)


def _suffix_count(name: str, role: str) -> int:
    """Return how often a name has the suffix. One of the user's choosing gets the most."""
    most = _SUFFIX_COUNTS - 1
    return min(name.casefold().count(SUFFIX), most) if is_named_as(name, role) else most


def usual(values: Ints, is_whole: Array) -> int:
    """Return the value that most tokens have in a field."""
    distinct, counts = np.unique(values[is_whole], return_counts=True)
    return int(distinct[counts.argmax()])


def written_names(suffixes: int) -> dict[str, str]:
    """Return the names under which the added columns were written, by their roles."""
    return {
        role: role + SUFFIX * (suffixes // _SUFFIX_COUNTS**place % _SUFFIX_COUNTS)
        for place, role in enumerate(_NAMED_ROLES)
    }
