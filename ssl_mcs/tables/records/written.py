"""What an output said of its rows when it was written, and the columns that it added."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssl_mcs.arrays import Array, Ints
from ssl_mcs.tables.added_columns import ADDED, RECORD, SUFFIX, is_named_as
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import History, Origin
from ssl_mcs.tables.records.tokens import Fields, pack_chances, unpack_chances, write_tokens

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
    lineage: int | None = None
    n_learnt_from: int = 0

    @classmethod
    def of_tokens(cls, fields: Fields, is_whole: Array) -> Self:
        """Read tokens. Where outputs were joined, rows of all but the largest count as added."""
        lineage = usual(fields["lineage"], is_whole)
        is_ours = fields["lineage"] == lineage
        history = History(
            origins=fields["origin"],
            births=np.where(is_ours, fields["birth"], 0),
            rounds=np.where(is_ours, fields["round"], 0),
            chances=np.where(is_ours, unpack_chances(fields["chance"]), 0),
        )
        n_learnt_from = int(fields["n_learnt_from"].max())
        return cls(history, fields["label"], fields["row"], lineage, n_learnt_from)

    def tokens(self, target: str, own_names: list[str], added_names: dict[str, str]) -> list[str]:
        """Return a token for each row."""
        counts = [_suffix_count(added_names[role], role) for role in _NAMED_ROLES]
        lineage = self.lineage
        if lineage is None:
            lineage = int(self.rows.sum()) % 2**checksums.NAME_BITS
        fields = {
            "origin": self.history.origins,
            "n_learnt_from": self.n_learnt_from,
            "lineage": lineage,
            "target": checksums.of_name(target),
            "names": checksums.of_names(own_names),
            "suffixes": sum(n * _SUFFIX_COUNTS**place for place, n in enumerate(counts)),
            "birth": self.history.births,
            "round": self.history.rounds,
            "chance": pack_chances(self.history.chances),
            "label": self.labels,
            "row": self.rows,
        }
        return write_tokens(fields, len(self.labels))

    def complete_with(self, other: "Written") -> None:
        """Take the origins that only the other columns tell, of rows that have lost their token."""
        is_unknown = self.history.is_of(Origin.NEW)
        self.history.origins[is_unknown] = other.history.origins[is_unknown]
        self.labels[is_unknown] = other.labels[is_unknown]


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
