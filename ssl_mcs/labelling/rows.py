"""The rows of all tables at one moment, in an order that does not depend on the tables' own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.labelling.sources import Sources
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.records import checksums
from ssl_mcs.tables.records.history import History


@dataclass(frozen=True, eq=False)
class Rows:
    """Arrays by row. The rows are in a random order, so that no tie is settled by a file's."""

    features: list[Feature]
    table_numbers: Ints
    own: Ints
    """The rows of the table to label, in that table's order."""
    history: History
    classes: list[str]
    codes: Ints
    """`UNLABELED` for a blank row, and for a misspelt label."""
    misspelt: dict[int, int]
    """The likely class of each row whose label is a slip of the keyboard."""
    n_lost: tuple[int, ...] = (0,)
    """By table, how many tested labels were changed or removed after the model disputed them."""

    @property
    def can_learn(self) -> bool:
        """Whether there are two classes to tell apart."""
        return len(self.classes) > 1

    @cached_property
    def is_own(self) -> Array:
        """Which rows are of the table to label."""
        return np.asarray(self.table_numbers == self.table_numbers[self.own[0]])

    @cached_property
    def is_labelled(self) -> Array:
        """Which rows have a label to learn from."""
        return np.asarray(self.codes != UNLABELED)

    @cached_property
    def is_blank(self) -> Array:
        """Which rows need a label."""
        is_blank: Array = self.is_own & ~self.is_labelled
        is_blank[list(self.misspelt)] = False
        return is_blank

    @cached_property
    def blank(self) -> Ints:
        """The rows that need a label."""
        return np.flatnonzero(self.is_blank)


def random_order(sources: Sources, rng: np.random.Generator) -> Ints:
    """Return the rows shuffled, in the same way however each table was sorted."""
    label_ranks = pd.factorize(sources.labels.row_texts, sort=True)[0]
    history = sources.history
    # Rows that are equal in all of these can change places without changing anything.
    keys = (history.chances, history.rounds, history.births, history.origins, label_ranks)
    by_content = np.lexsort((*keys, checksums.of_rows(sources.features), sources.table_numbers))
    return by_content[rng.permutation(len(by_content))]
