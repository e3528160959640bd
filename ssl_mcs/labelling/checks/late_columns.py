"""Columns that people fill in with the label, such as the reason for it."""

from ssl_mcs.arrays import Array
from ssl_mcs.tables.columns.feature import Feature

# A person may note a reason in a few rows and leave their labels for later.
_MOST_SHARE = 0.05


def is_filled_with_the_label(feature: Feature, is_labelled: Array, needs_label: Array) -> bool:
    """Tell a column that is empty where a label is needed, though it is not where one is given."""
    if not needs_label.any():
        return False
    is_filled = ~feature.is_gap
    return bool(is_filled[needs_label].mean() < _MOST_SHARE * is_filled[is_labelled].mean())
