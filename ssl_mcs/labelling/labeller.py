"""A table that is labelled round by round."""

import os
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ssl_mcs import progress, registry
from ssl_mcs.arrays import UNLABELED, Array, Ints
from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.labelling.analysis import Analysis, analyse
from ssl_mcs.labelling.asking import Round, open_rows
from ssl_mcs.labelling.checks.spelling import find_misspelt
from ssl_mcs.labelling.estimates.precision import find_sure_rows
from ssl_mcs.labelling.fitting import Fitter
from ssl_mcs.labelling.output import Output, check_room
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.labelling.rows import Rows, random_order
from ssl_mcs.labelling.sources import LIKE_A_NAME, Sources, read_sources
from ssl_mcs.tables.answers import match_answers
from ssl_mcs.tables.cells import tidy
from ssl_mcs.tables.classes import read_classes
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.formats.frames import as_pandas, python_cells
from ssl_mcs.tables.options import Source, TableOptions
from ssl_mcs.tables.records.history import History, Origin, Trial

type PathLike = str | os.PathLike[str]
type TableLike = pd.DataFrame | PathLike

# Each use of chance has a stream of its own, so that none depends on which others ran. Nor does any
# repeat the draw by which a user chose rows from the same seed.
_ORDER, _FIT, _CHECKS, _PRECISION, _AUDIT, _TYPICAL = range(1, 7)


class _Before(NamedTuple):
    """What an answer has replaced."""

    rows: Ints
    texts: Array
    history: History
    n_lost: int


class Labeller:
    """A table that is read and encoded once, and then takes answers, refits and asks.

    Rows are known by their position among the table's rows of data, from 0.

    Parameters
    ----------
    frame, target, find, learn_from, method, seed, **options
        As for `label`.
    may_start : bool, default=True
        Take a table that has fewer than two classes, or lacks the target column.
    may_lack_find : bool, default=False
        Take any name for `find`, even one that looks like a slip.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"size": [1.0, 1.2, 4.4, 8.0, 8.3, 8.1]})
    >>> table["kind"] = ["ash", "ash", None, "oak", "oak", None]
    >>> labeller = Labeller(table, target="kind")
    >>> labeller.ask(1)
    [2]
    >>> labeller.answer({2: "elm"})
    >>> labeller.result().frame["kind"].tolist()
    ['ash', 'ash', 'elm', 'oak', 'oak', 'oak']
    """

    def __init__(
        self,
        frame: TableLike,
        target: str | int,
        *,
        find: Any = None,
        learn_from: TableLike | Sequence[TableLike] | None = None,
        method: str = "auto",
        seed: int = 0,
        may_start: bool = True,
        may_lack_find: bool = False,
        **options: Any,
    ) -> None:
        if method not in registry.METHODS:
            raise InputError(unknown("method", method, registry.METHODS))
        _check_count("seed", seed)
        self._seed = seed
        self._options = table_options(target, options)
        progress.say("Reading the table")
        sources = self.sources = read_tables(frame, learn_from, self._options, may_start=may_start)

        order = random_order(sources, self._rng(_ORDER))
        self._features = [feature.take(order) for feature in sources.features]
        fit_seed = int(self._rng(_FIT).integers(2**31))
        self._fitter = Fitter(method, self._features, self._options.text_model, fit_seed)
        self._table_numbers = sources.table_numbers[order]
        self._own = np.argsort(order)[-sources.table.n_rows :]
        self._lines = sources.labels.lines[order]
        self._texts = sources.labels.row_texts[order]
        self._history = sources.history.take(order)
        self._n_lost = [table.earlier.n_lost if table.earlier else 0 for table in sources.tables]
        self._spellings = sources.spellings()
        self._rewritten = set(sources.table.respelt.tolist())
        self._find = None if find is None else tidy(find)
        self._befores: list[_Before] = []
        self._analysis: Analysis | None = None
        self._last_analysis: Analysis | None = None
        if not may_lack_find and (sought := self._sought()) is not None:
            self._refuse_unknown(sought)

    @property
    def labels(self) -> Array:
        """Each row's label by a person, as text. It is empty for a row that has none."""
        return np.asarray(self._texts[self._own])

    @property
    def inputs(self) -> list[Path]:
        """The files that were read."""
        return [table.path for table in self.sources.tables if table.path]

    def check_room(self, path: PathLike) -> None:
        """Refuse, before any fit, a format or a workbook that has no room for the result."""
        check_room(self.sources, list(self._spellings.values()), Path(path))

    def answer(self, answers: Mapping[int, Any], *, asked: bool = False) -> None:
        """Take a person's labels. The next question or result is from a new fit.

        Parameters
        ----------
        answers : dict
            A label for each of some rows. It may be a new class, and None takes a label back.
        asked : bool, default=False
            Whether a program chose these rows by their columns alone, as `ask` does. Otherwise,
            rows that `ask` did not return count as picked by the person, which widens the interval.
        """
        rows, texts = self._take(answers)
        is_new = texts != self._texts
        self._n_lost[-1] += self._history.revise(is_new & (texts != ""), is_new & (texts == ""))
        filled = rows[texts[rows] != ""]
        if asked:
            self._history.origins[filled[self._texts[filled] == ""]] = Origin.ASKED
        self._history.fill(filled, self._suggested(filled) == texts[filled])
        self._history.empty(rows[texts[rows] == ""])
        self._texts = texts

    def rename(self, names: Mapping[int, Any]) -> None:
        """Give labelled rows another name for their class. Unlike an answer, that corrects nothing.

        Parameters
        ----------
        names : dict
            The new name for each of some rows. That of another class merges the two.
        """
        if not all(map(tidy, names.values())) or not self.labels[self._positions(names)].all():
            raise InputError("only a label can be renamed, and only to another.")
        _, self._texts = self._take(names, is_as_spelt=True)

    def undo(self) -> None:
        """Take back the last `answer` or `rename`, as if it had never been given."""
        if not self._befores:
            raise InputError("there is nothing to undo.")
        before = self._befores.pop()
        was_drawn = before.history.is_drawn
        if (self._history.is_drawn[before.rows] & ~was_drawn).any():
            # An audit has drawn some of the rows since, and must keep them.
            positions = pd.Index(self._own).get_indexer(before.rows)
            self.answer(dict(zip(positions.tolist(), before.texts, strict=True)))
            self._befores.pop()
            return
        before.history.exposures[:] = 0  # a search may have drawn an audit without these rows
        self._history.put(before.rows, before.history)
        self._texts = self._texts.copy()
        self._texts[before.rows] = before.texts
        self._n_lost[-1] = before.n_lost
        self._analysis = None

    def refit(self) -> None:
        """Learn from the labels as they are now, unless that has been done."""
        self._analyse()

    def ask(self, n_rows: int, audit: int | None = None) -> list[int]:
        """Choose blank rows for a person to label. They stay blank until they are answered.

        Parameters
        ----------
        n_rows, audit : int
            As `ask` and `audit` are for `label`.

        Returns
        -------
        rows : list of int
            The rows that would teach the most, and then those of the audit.
        """
        check_request(n_rows, audit, None)
        if not n_rows and not audit:
            return []
        analysis = self._analyse()
        number = self._history.take(self._own).next_round
        rngs = self._rng(_AUDIT, number), self._rng(_TYPICAL, number)
        this_round = Round(analysis, self._history, self._fitter, number, *rngs)
        if (sought := self._sought()) is None:
            asked, drawn = this_round.ask_to_learn(n_rows, audit)
        else:
            asked, drawn = this_round.ask_to_find(sought, n_rows, audit)
        positions = np.zeros(len(self._texts), np.intp)
        positions[self._own] = np.arange(len(self._own))
        return [*positions[asked].tolist(), *np.sort(positions[drawn]).tolist()]

    def result(self, precision: float | None = None, *, fill_asked: bool = False) -> Labelling:
        """Return the table as it stands, and what is known of it.

        Parameters
        ----------
        precision : float, default=None
            As for `label`.
        fill_asked : bool, default=False
            Predict the rows that were asked about and not answered, as if they had not been.

        Returns
        -------
        result : Labelling
            Later answers do not change it.
        """
        check_request(0, None, precision)
        analysis = self._analyse()
        history = self._history.take(np.arange(len(self._texts)))
        if fill_asked:
            history.empty(np.flatnonzero(history.is_of(Origin.ASKED, Origin.AUDIT)))
            history.forget_unanswered_audits()
        sure = None
        if not analysis.rows.can_learn:
            history.origins[open_rows(analysis, history)] = Origin.UNSURE
        elif precision is not None:
            sure = find_sure_rows(analysis, precision, self._rng(_PRECISION))
            is_unsure = open_rows(analysis, history)
            is_unsure[sure.rows] = False
            history.origins[is_unsure] = Origin.UNSURE
        rewritten = sorted(self._rewritten)
        output = Output(self.sources, analysis, history, self._texts, self._spellings, rewritten)
        return Labelling(output, precision, sure, self._sought())

    def _positions(self, positions: Iterable[int]) -> list[int]:
        for position in positions:
            if not isinstance(position, int | np.integer) or not 0 <= position < len(self._own):
                raise InputError(f"the table has no row {shorten(position)}. Rows count from 0.")
        return list(map(int, positions))

    def _take(self, labels: Mapping[int, Any], *, is_as_spelt: bool = False) -> tuple[Ints, Array]:
        """Note some new labels' cells, and return their rows and every row's label."""
        labels = dict(labels)
        positions = self._positions(labels)
        rows = self._own[positions]
        cells = python_cells(as_cells(list(labels.values())))
        blank_marks = set(map(tidy, self._options.blank))
        typed = ["" if text in blank_marks else text for text in map(tidy, cells)]
        if not is_as_spelt and not self._options.has_exact_classes(self.sources.table.target):
            matches = match_answers(typed, set(self._texts) - {""})
            typed = [matches.get(text, text) for text in typed]
        texts = self._texts.copy()
        texts[rows] = typed
        self._read_labels(texts)  # which refuses what cannot be learnt from, and changes nothing

        self._befores.append(
            _Before(rows, self._texts[rows], self._history.take(rows), self._n_lost[-1])
        )
        self._spellings = dict(zip(typed, cells, strict=True)) | self._spellings
        self._rewritten.update(positions)
        self._analysis = None
        return rows, texts

    def _sought(self) -> str | None:
        """Return the class to find, as the labels spell it. Early on, it may have no row yet."""
        if self._find is None:
            return None
        return match_answers([self._find], set(self._texts) - {""}).get(self._find, self._find)

    def _refuse_unknown(self, sought: str) -> None:
        """Refuse a class to find that is none of the labels', unless it may be still to come."""
        rows = self._read_labels(self._texts)
        # An opposite, such as irrelevant, is like a slip too.
        others = [name for name in rows.classes if not name.endswith(sought)]
        is_slip = get_close_matches(sought, others, cutoff=LIKE_A_NAME)
        are_all_known = rows.can_learn and not self._history.is_answered.any()
        if sought not in rows.classes and (are_all_known or is_slip or not sought):
            raise InputError(f"find names an {unknown('class', sought, rows.classes)}")

    def _analyse(self) -> Analysis:
        if self._analysis is None:
            rows = self._read_labels(self._texts)
            self._analysis = analyse(rows, self._fitter, self._rng(_CHECKS))
            self._last_analysis = self._analysis
            is_tested = rows.is_labelled & (self._analysis.evidence.weights > 0)
            trials = np.where(self._analysis.is_right, Trial.AGREED, Trial.DISPUTED)
            self._history.trials = np.where(is_tested, trials, Trial.UNTESTED)
        return self._analysis

    def _read_labels(self, texts: Array) -> Rows:
        """Return the rows with these labels. One that is misspelt is not learnt from."""
        target = self.sources.table.target
        column = Column(target, as_cells(texts), self._lines)
        classes, codes = read_classes(column, self._options, needs_two=False, may_be_quantity=False)
        likely = {}
        if not self._options.has_exact_classes(target):
            likely = find_misspelt(classes, np.bincount(codes[codes != UNLABELED]))
        if len(classes) - len(likely) < 2:
            likely = {}
        kept = [code for code in range(len(classes)) if code not in likely]
        renumbered = np.full(len(classes) + 1, UNLABELED)  # the last stands for a blank
        renumbered[kept] = np.arange(len(kept))
        slips = np.flatnonzero(np.isin(codes, list(likely))).tolist()
        return Rows(
            self._features,
            self._table_numbers,
            self._own,
            self._history.take(np.arange(len(codes))),
            [classes[code] for code in kept],
            renumbered[codes],
            misspelt={row: int(renumbered[likely[codes[row]]]) for row in slips},
            n_lost=tuple(self._n_lost),
        )

    def _suggested(self, rows: Array) -> Array:
        """Return what the last fit suggested for some rows, if there has been one."""
        if self._last_analysis is None or not self._last_analysis.rows.can_learn:
            return np.full(len(rows), "")
        return np.array(self._last_analysis.rows.classes)[self._last_analysis.suggestions[rows]]

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=purpose))


def check_request(ask: int, audit: int | None, precision: float | None) -> None:
    """Refuse wrong numbers of rows to ask about, or a wrong precision."""
    _check_count("ask", ask)
    _check_count("audit", 0 if audit is None else audit)
    if precision is not None and not 0 < precision < 1:
        raise InputError(f"precision is a share between 0 and 1, such as 0.95, not {precision!r}.")


def read_tables(
    frame: TableLike,
    learn_from: TableLike | Sequence[TableLike] | None,
    options: Source,
    *,
    may_start: bool = False,
) -> Sources:
    """Read what `label` is given."""
    if not isinstance(learn_from, list | tuple):
        learn_from = [] if learn_from is None else [learn_from]
    table, *earlier = map(_table, [frame, *learn_from])
    files = [path.resolve() for path in (table, *earlier) if isinstance(path, Path)]
    for path in files:
        if files.count(path) > 1:
            raise InputError(f"{path} is given twice, so its labels would vouch for themselves.")
    return read_sources(table, earlier, options, may_start=may_start)


def _check_count(name: str, value: int) -> None:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
        raise InputError(f"{name} is a whole number from 0, not {value!r}.")


def _table(table: TableLike) -> Path | pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    if not hasattr(table, "columns"):
        raise InputError(f"A table is a data frame or a path, not {type(table).__name__}.")
    return as_pandas(table)


def table_options(target: str | int, options: dict[str, Any]) -> Source:
    """Check the options that `label` is given."""
    try:
        return Source(**dict(TableOptions.model_validate({"target": target, **options})))
    except ValidationError as error:
        [first, *_] = error.errors()
        raise InputError(": ".join([*map(str, first["loc"][:1]), first["msg"]])) from None
