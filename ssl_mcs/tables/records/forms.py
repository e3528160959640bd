"""What the cells of each added column look like, for when its name or the record is gone."""

import numpy as np

from ssl_mcs.arrays import Floats
from ssl_mcs.tables.added_columns import MARKS, SOURCES
from ssl_mcs.tables.columns import strings
from ssl_mcs.tables.columns.amounts import read_amounts
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.slips import most


def holds_sources(column: Column) -> bool:
    """Tell a column in which most filled cells say where a label came from."""
    is_ours = strings.is_among(column.distinct.texts, SOURCES)[column.which]
    return most(is_ours[column.row_texts != ""])


def holds_marks(column: Column) -> bool:
    """Tell a column that holds nothing but marks for review."""
    marks = "|".join(MARKS)
    return bool(strings.matches(column.distinct.texts, f"(?:(?:{marks})(?:; )?)*").all())


def confidences(column: Column) -> Floats | None:
    """Return each row's number, if the column holds only chances and gaps."""
    values = read_amounts(column.distinct).values(".")
    values[strings.contains(column.distinct.texts, "%$")] /= 100
    filled = values[column.distinct.is_filled]
    if not len(filled) or not np.all((filled >= 0) & (filled <= 1)):
        return None
    return values[column.which]
