"""Fill the blank labels of a table."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ssl_mcs import registry
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.labelling.asking import choose_rows
from ssl_mcs.labelling.findings import examine
from ssl_mcs.labelling.fitting import fit_method
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.labelling.sources import Rows, read_rows
from ssl_mcs.labelling.threshold import find_threshold
from ssl_mcs.tables.added_columns import ASKED, AUDIT, GIVEN, PREDICTED, UNSURE
from ssl_mcs.tables.formats.frames import as_pandas
from ssl_mcs.tables.options import Source, TableOptions

TableLike: TypeAlias = pd.DataFrame | str | os.PathLike[str]


def label(
    frame: TableLike,
    target: str | int,
    *,
    ask: int = 0,
    precision: float | None = None,
    learn_from: TableLike | None = None,
    method: str = "auto",
    seed: int = 0,
    **options: Any,
) -> Labelling:
    """Fill the blank labels of a table, and say how far they can be trusted.

    The table may be an earlier result. Its filled and corrected labels then count as given, and
    its untouched predictions as blank.

    Parameters
    ----------
    frame : data frame or path
        The table. It is not changed, and a frame's index is no feature.
    target : str
        The column of labels. A missing value or an empty text is blank.
    ask : int, default=0
        Leave this many rows blank, to be labelled by hand: three quarters that would teach the
        most, and a quarter drawn at random as an audit of the accuracy.
    precision : float, default=None
        Fill only the rows that are sure enough for this share of them to be right.
    learn_from : data frame or path, default=None
        An earlier table, whose given labels are learnt from too. `frame` then needs none of its
        own, nor the target column.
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
    request = Request(ask, precision, method, seed)
    return label_rows(read_tables(frame, target, learn_from, **options), request)


@dataclass(frozen=True)
class Request:
    """How to label, in the arguments of `label`."""

    ask: int
    precision: float | None
    method: str
    seed: int

    def __post_init__(self) -> None:
        if self.method not in registry.METHODS:
            raise InputError(unknown("method", self.method, registry.METHODS))
        for name, value in (("ask", self.ask), ("seed", self.seed)):
            if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
                raise InputError(f"{name} is a whole number from 0, not {value!r}.")
        if self.precision is not None and not 0 < self.precision < 1:
            raise InputError(
                f"precision is a share between 0 and 1, such as 0.95, not {self.precision!r}."
            )


def read_tables(
    frame: TableLike, target: str | int, learn_from: TableLike | None, **options: Any
) -> Rows:
    """Read what `label` is given."""
    earlier = None if learn_from is None else _table(learn_from)
    return read_rows(_table(frame), earlier, _source(target, options))


def label_rows(rows: Rows, request: Request) -> Labelling:
    """Label rows that have been read."""
    precision = request.precision
    dataset, blank = rows.dataset, rows.blank
    # A child stream, so that no draw repeats the one by which a user chose rows from this seed.
    [rng] = np.random.default_rng(request.seed).spawn(1)
    encoded = dataset.encode(rng.permutation(len(dataset.codes)))
    origins = encoded.origins
    is_lasting = np.array([feature.kind != "date" for feature in dataset.features])[origins]
    fit = fit_method(request.method, encoded, dataset.codes, is_lasting, int(rng.integers(2**31)))
    findings = examine(rows, fit, rng)
    sources = np.full(len(dataset.codes), GIVEN, object)
    sources[blank] = PREDICTED
    if precision is not None:
        confidence, judged = findings.confidence, findings.judged
        is_right = findings.proba[judged].argmax(axis=1) == dataset.codes[judged]
        threshold = find_threshold(confidence[judged], is_right, confidence[blank], precision, rng)
        sources[blank[confidence[blank] < threshold]] = UNSURE
    instructive, audit = choose_rows(request.ask, findings, fit.points, blank, rng)
    sources[instructive], sources[audit] = ASKED, AUDIT
    importances = np.bincount(origins, fit.importances, len(dataset.features)).astype(float)
    return Labelling(rows, findings, sources, importances, precision)


def _table(table: TableLike) -> Path | pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    if not hasattr(table, "columns"):
        raise InputError(f"A table is a data frame or a path, not {type(table).__name__}.")
    return as_pandas(table)


def _source(target: str | int, options: dict[str, Any]) -> Source:
    try:
        return Source(**dict(TableOptions.model_validate({"target": target, **options})))
    except ValidationError as error:
        [first, *_] = error.errors()
        raise InputError(": ".join([*map(str, first["loc"][:1]), first["msg"]])) from None
