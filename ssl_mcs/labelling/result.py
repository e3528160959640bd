"""A labelled table, and what is known of its labels."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ssl_mcs.files import write_atomically
from ssl_mcs.labelling.outcome import Outcome
from ssl_mcs.labelling.summary import check_summary_path, summarise, to_text
from ssl_mcs.labelling.wording import describe, describe_differences
from ssl_mcs.tables.destination import check_destination


class Labelling(Outcome):
    """What `label` returns. Printed, it gives the account that ``ssl-mcs label`` does.

    Attributes
    ----------
    frame : DataFrame
        The table with its blanks filled, and the columns `confidence`, `label_source`,
        `suggestion`, `review` and `label_record`.
    accuracy : float or None
        The expected share of right suggestions for the blank rows. None if it is unknown.
    interval : tuple of float or None
        Its 95% interval.
    is_audited : bool
        Whether answered audit rows are among those that the figure rests on.
    is_for_known_classes : bool
        Whether the figure holds only for rows of the labelled classes, as it does until an audit.
    audit_to_halve : int or None
        How many more audit rows would halve the interval, if under half of the blank rows would.
    recall : float or None
        Under `find`, a lower bound at 95% confidence on the share of the class that a person has
        found. It holds however often it is looked at.
    n_found : int or None
        Under `find`, how many of the table's rows a person has put in the class.
    audit_to_finish : int or None
        Under `find`, how many more audit rows would show a recall of 95%, if none is of the class.
    baseline : float or None
        What always guessing the commonest class would score.
    differences : list of str
        How the labelled rows differ from the blank ones.
    is_corrected : bool
        Whether the predictions were corrected for the blank rows' class shares.
    classes : DataFrame
        For each class, how many labels were `given` and `predicted`; how many held-out rows it was
        `tested` on; and its `recall` and `precision` on those, or NaN if they are few.
    shares : DataFrame
        Each class's `share` of all the table's rows, and its 95% interval from `low` to `high`.
        Without a known accuracy, the interval allows the blank rows any class.
    confusions : DataFrame
        For each `first` and `second` class, how many held-out `rows` of one got the other.
    counts : dict
        The number of rows with each `label_source`, and of `doubtful`, `unfamiliar` and `skipped`
        ones.
    importances : Series
        Each used column's share in what the model relies on, the greatest first.
    columns : dict
        Each column's kind, or why it is left out.
    effect : tuple of int
        How many held-out rows the unlabelled rows put right and wrong. It has a `verdict`.
    passed_over : dict
        By row number, why a row of the table is not data.
    """

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.output.edited_table().frame()

    @property
    def differences(self) -> list[str]:
        return describe_differences(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain data, with None for what is unknown."""
        return summarise(self)

    def write_json(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the figures of `to_dict`. Only an earlier such file is replaced without `force`."""
        inputs = list(filter(None, self._inputs()))
        check_summary_path(Path(path), inputs, force=force)
        write_atomically(Path(path), to_text(self.to_dict()), sources=inputs)

    def write(self, path: str | os.PathLike[str], *, force: bool = False) -> int:
        """Write the labelled table. A copy of a file keeps all else that the file holds.

        Parameters
        ----------
        path : path
            The new file. Its suffix gives the format.
        force : bool, default=False
            Replace the file if it exists. An input is never replaced.

        Returns
        -------
        n_guarded : int
            How many cells of a text file got an apostrophe, because a spreadsheet could run them.
        """
        check_destination(Path(path), self._inputs(), force=force)
        return self.output.edited_table().write(Path(path), list(filter(None, self._inputs())))

    def __repr__(self) -> str:
        return describe(self)

    def _inputs(self) -> list[Path | None]:
        """Return each table's file, that of the labelled one first."""
        return [table.path for table in reversed(self.output.sources.tables)]
