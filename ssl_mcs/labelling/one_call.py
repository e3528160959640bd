"""Fill the blank labels of a table in one call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ssl_mcs import progress
from ssl_mcs.labelling.labeller import Labeller, PathLike, TableLike, check_request
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.labelling.summary import check_summary_path


@progress.showing("Starting")
def label(
    frame: TableLike,
    target: str | int,
    *,
    ask: int = 0,
    audit: int | None = None,
    precision: float | None = None,
    find: Any = None,
    learn_from: TableLike | Sequence[TableLike] | None = None,
    json: PathLike | None = None,
    method: str = "auto",
    seed: int = 0,
    **options: Any,
) -> Labelling:
    """Fill the blank labels of a table, and say how far they can be trusted.

    The table may be an earlier result. The labels that a person has filled, corrected or confirmed
    in it then count as given, and its other predictions as blank.

    Parameters
    ----------
    frame : data frame or path
        The table. It is not changed, and a frame's index is no feature.
    target : str
        The column of labels. A missing value or an empty text is blank.
    ask : int, default=0
        Leave this many rows blank, to be labelled by hand: those that would teach the most. Unless
        `audit` is given, a quarter of them are an audit instead. The table then needs no labels,
        nor the target column. With fewer than two classes, all are typical rows.
    audit : int, default=None
        Also leave this many random rows blank. Their answers measure the accuracy.
    precision : float, default=None
        Fill only the rows that are sure enough for this share of them to be right.
    find : class, default=None
        Screen for this class. `ask` then takes its likeliest rows, and the result has a lower bound
        on the `recall` in place of an accuracy.
    learn_from : data frame, path or a list of these, default=None
        Earlier tables, whose given labels are learnt from too. `frame` then needs none of its
        own, nor the target column.
    json : path, default=None
        Write the figures to this file, as `Labelling.to_dict` gives them.
    method : str, default="auto"
        A method's name, as ``ssl-mcs list`` shows it.
    seed : int, default=0
        The seed of every random choice.
    **options
        How to read the table, as in a config's ``dataset``: `ignore`, `columns`, `blank`,
        `decimal` and `text_model`; for a file, `encoding`, `delimiter`, `header` and `sheet` too.

    Returns
    -------
    result : Labelling
        The labelled table as `frame`, and what is known of it. Printed, it gives the account that
        ``ssl-mcs label`` does.

    Raises
    ------
    ValueError
        If the table or an option is wrong or ambiguous. The message names the cause.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"size": [1.0, 1.2, 1.1, 8.0, 8.3, 8.1]})
    >>> table["kind"] = ["ash", "ash", None, "oak", "oak", None]
    >>> label(table, target="kind").frame["kind"].tolist()
    ['ash', 'ash', 'ash', 'oak', 'oak', 'oak']
    """
    check_request(ask, audit, precision)
    labeller = Labeller(
        frame,
        target,
        find=find,
        learn_from=learn_from,
        method=method,
        seed=seed,
        may_start=bool(ask or audit),
        **options,
    )
    if json is not None:
        check_summary_path(Path(json), labeller.inputs, force=False)
    labeller.ask(ask, audit)
    result = labeller.result(precision)
    if json is not None:
        result.write_json(json)
    return result
