"""Columns that people fill in with the label, such as the reason for it."""

from ssl_mcs.arrays import Array
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.columns.slips import most

# A person may note a reason in a few rows and leave their labels for later.
_MOST_SHARE = 0.25
# A column that is mostly empty anyway may be so much rarer among the blank rows by chance.
_MOST_SHARE_IF_SPARSE = 0.05


def is_filled_with_the_label(feature: Feature, is_labelled: Array, needs_label: Array) -> bool:
    """Tell a column that is empty where a label is needed, though it is not where one is given."""
    if not needs_label.any() or not is_labelled.any():
        return False
    is_filled = ~feature.is_gap
    share = _MOST_SHARE if most(is_filled[is_labelled]) else _MOST_SHARE_IF_SPARSE
    return bool(is_filled[needs_label].mean() < share * is_filled[is_labelled].mean())
