"""A paper's published figures, and what else is known of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ssl_mcs.errors import InputError, counted, listing, naming, unknown
from ssl_mcs.experiment.config.settings import PaperFacts
from ssl_mcs.experiment.config.yaml_reader import read_yaml
from ssl_mcs.experiment.tasks import NONE
from ssl_mcs.files import DATA, bundled_papers
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.table import Table, read_table

NAMES = ["dataset", "ensemble", "method", "rule"]
SIZES = ["labelled", "labelled_share"]
MEASURES = {
    "start": "start",
    "delta_best": "Δbest",
    "delta_end": "Δend",
    "end": "end",
    "accuracy": "accuracy",
    "transductive_error": "transductive error",
    "kappa": "kappa × 100",
    "balanced_error_start": "balanced error, start",
    "balanced_error_end": "balanced error, end",
    "macro_f1_start": "macro-F1, start",
    "macro_f1_end": "macro-F1, end",
    "pseudo_label_error": "pseudo-label error",
    "all_labels_error": "error with all labels",
    "agreement": "agreement",
}
"""What a paper may report, and what a table calls it. Accuracy is 100 less the end."""

SUMMARY_DECIMALS = 4
"""How many a summary has, and the other tables that people read."""

_PERCENTAGES = MEASURES.keys() - {"delta_best", "delta_end", "kappa"}
_SCORES = ("accuracy", "macro_f1_start", "macro_f1_end", "agreement")  # which are never near zero
_TABLE = "table"  # the column that says which of the paper's tables a row is in


@dataclass(frozen=True)
class Paper:
    """`cells` has its figures in percent, and its `table` for each row."""

    name: str
    facts: PaperFacts
    cells: pd.DataFrame

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        """Undo `to_store`."""
        cells = pd.DataFrame(stored["cells"])
        cells = cells.astype({name: float for name in MEASURES if name in cells})
        return cls(stored["name"], PaperFacts.model_validate(stored["facts"]), cells)

    def to_store(self) -> dict[str, Any]:
        """Return it as plain data, so that results do not depend on its file."""
        cells = self.cells.astype(object).where(self.cells.notna(), None).to_dict("list")
        facts = self.facts.model_dump(exclude_defaults=True) | {"file": f"{self.name}.csv"}
        return {"name": self.name, "facts": facts, "cells": cells}

    @property
    def title(self) -> str:
        return self.facts.title or self.name

    @property
    def measures(self) -> list[str]:
        return [name for name in MEASURES if name in self.cells]

    @property
    def keys(self) -> list[str]:
        """The columns that say which of our cells a published one is."""
        return [name for name in (*NAMES, *SIZES) if name in self.cells]

    def name_of(self, *names: str) -> str:
        """Return what the paper calls a data set, an ensemble, a method or a rule, or several."""
        return ", ".join(self.facts.names.get(name, name) for name in names if name != NONE)


@cache
def load_paper(name: str) -> Paper:
    """Read a bundled paper."""
    folder = DATA / "published"
    facts = PaperFacts.model_validate(read_yaml(folder / f"{name}.yaml")[0])
    return read_paper(facts, folder)[0]


def paper_named(given: str | PaperFacts, folder: Path) -> tuple[Paper, list[str]]:
    """Return the paper that a config names, and remarks on its file."""
    if isinstance(given, PaperFacts):
        return read_paper(given, folder)
    if given in bundled_papers():
        return load_paper(given), []
    if not Path(given).suffix:
        raise InputError(f"{unknown('paper', given, bundled_papers())}, or a file of its figures.")
    return read_paper(PaperFacts(file=given), folder)


def read_paper(facts: PaperFacts, folder: Path) -> tuple[Paper, list[str]]:
    """Read a paper's figures. Return it, and remarks on the columns that are left out."""
    path = folder / facts.file
    with naming(path):
        table = read_table(path, TableOptions(target="method"))
        known = [_TABLE, *NAMES, *SIZES, *MEASURES]
        strangers = [name for name in table.columns if _key(name) not in known]
        remarks = [f"{path.name}: left out, {unknown('measure', n, MEASURES)}" for n in strangers]
        paper = Paper(path.stem, facts, _read_cells(table))
        if not paper.measures:
            raise InputError(f"no column is a measure. Name one of: {', '.join(MEASURES)}.")
        is_repeat = paper.cells.duplicated(paper.keys).to_numpy()
        if is_repeat.any():
            row = table.labels.lines[is_repeat.argmax()] + 1
            raise InputError(f"row {row} names the same cell as an earlier row.")
        _refuse_strange_cells(paper)
    return paper, remarks


def unmatched_rows(paper: Paper, ours: pd.DataFrame) -> Iterator[str]:
    """Name the paper's rows that match none of these cells. Refuse one that matches several."""
    ours = ours.assign(labelled_share=ours["labelled_share"].round(SUMMARY_DECIMALS))
    matched = paper.cells[paper.keys].reset_index(names="row").merge(ours, on=paper.keys)
    if matched.empty:
        first = _describe(ours[paper.keys], 0)
        raise InputError(f"no row of {paper.facts.file} matches a cell, such as {first}.")
    for key in sorted(set(NAMES) - set(paper.keys)):
        n_values = matched.groupby("row")[key].nunique()
        if (n_values > 1).any():
            row = _describe(paper.cells[paper.keys], n_values.idxmax())
            raise InputError(f"{row} runs with more than one {key}. Give the paper a column {key}.")
    n_sizes = matched.groupby("row")["labelled"].nunique()
    if not set(SIZES) & set(paper.keys) and (n_sizes > 1).any():
        row = _describe(paper.cells[paper.keys], n_sizes.idxmax())
        raise InputError(
            f"{row} runs with more than one number of labels. Give the paper a column "
            "labelled or labelled_share."
        )
    rest = paper.cells[paper.keys].drop(index=matched["row"])
    if len(rest):
        rows = listing((_describe(rest, row) for row in rest.index), "; ")
        yield f"{counted(len(rest), 'row')} of the paper will match no cell: {rows}."


def _describe(cells: pd.DataFrame, row: int) -> str:
    return ", ".join(str(value) for value in cells.loc[row] if value != NONE)


def named_columns(table: Table, needed: list[str]) -> dict[str, Column]:
    """Return a table's columns by the names that a summary would give them."""
    columns: dict[str, Column] = {}
    for name, column in table.columns.items():
        if columns.setdefault(_key(name), column) is not column:
            raise InputError(f"has more than one column {_key(name)!r}.")
    if missing := [name for name in needed if name not in columns]:
        raise InputError(f"has no column {listing(missing)}.")
    return columns


def _key(name: str) -> str:
    return name.casefold().replace(" ", "_")


def _read_cells(table: Table) -> pd.DataFrame:
    columns = named_columns(table, ["dataset"])
    cells = pd.DataFrame(
        {_TABLE: columns[_TABLE].row_texts if _TABLE in columns else ""}, range(table.n_rows)
    )
    for name in (name for name in NAMES if name in columns):
        cells[name] = pd.Series(columns[name].row_texts).replace("", NONE)
    numeric = {name: columns[name] for name in (*SIZES, *MEASURES) if name in columns}
    for name, column in numeric.items():
        cells[name] = read_numbers(table, column, is_measure=name in MEASURES)
        if name in _PERCENTAGES:
            _refuse_other_than_percent(name, cells[name].dropna(), column)
    if "labelled" in cells:
        cells["labelled"] = _counts(cells["labelled"])
    if "labelled_share" in cells:
        if not cells["labelled_share"].between(0, 1).all():
            raise InputError("labelled_share is a share from 0 to 1, such as 0.1.")
        cells["labelled_share"] = cells["labelled_share"].round(SUMMARY_DECIMALS)
    if "kappa" in cells:
        if (cells["kappa"].abs() > 1).any():
            raise InputError("kappa lies between -1 and 1.")
        cells["kappa"] *= 100
    return cells.dropna(axis="columns", how="all")


def read_numbers(table: Table, column: Column, *, is_measure: bool) -> Any:
    """Return a column of figures. Only a measure may have gaps."""
    if not column.distinct.is_filled.any() and is_measure:
        return float("nan")
    options = TableOptions(columns={column.name: "numeric"})
    if is_measure:  # none reaches a thousand, so its only mark is the decimal one
        options = options.model_copy(update={"decimal": "," if _has(column, ",") else "."})
    [feature] = table.read_features([column.name], options)
    if feature.strays:
        raise InputError(f"column {column.name!r} has {feature.strays.first}, which is no number.")
    if feature.is_gap.any() and not is_measure:
        raise InputError(
            f"column {column.name!r} is empty in row {column.lines[feature.is_gap.argmax()] + 1}."
        )
    return feature.numbers


def _counts(labelled: pd.Series) -> pd.Series:
    if (labelled % 1).any():
        raise InputError("labelled is a count of rows. Give a share in a column labelled_share.")
    return labelled.astype(int)


def _has(column: Column, mark: str) -> bool:
    return any(mark in text for text in column.row_texts)


def _refuse_other_than_percent(name: str, figures: pd.Series, column: Column) -> None:
    """Refuse scores, or several errors, of which none reaches one percent."""
    if not figures.between(0, 100).all():
        raise InputError(f"{name} is a percentage, from 0 to 100.")
    least_figures = 1 if name in _SCORES else 2
    if len(figures) >= least_figures and figures.max() <= 1 and not _has(column, "%"):
        raise InputError(
            f"no {name} is above 1. Give it in percent, as summary.csv does. If it is in percent, "
            "write % after each figure."
        )


def _refuse_strange_cells(paper: Paper) -> None:
    """Refuse facts that select cells by a column or a value that the paper lacks."""
    _check_selection(paper, "split_once", {"dataset": paper.facts.split_once}, paper.keys)
    for figure in paper.facts.figures.values():
        _check_selection(paper, "a figure", figure.cells, paper.keys)
    for claim in paper.facts.claims:
        methods = [name for name in (claim.better, claim.than) if name is not None]
        wanted = claim.gain or {"method": methods}
        _check_selection(paper, "a claim", wanted, [_TABLE, *paper.keys])


def _check_selection(
    paper: Paper, owner: str, wanted: dict[str, list[str]], keys: list[str]
) -> None:
    for key, values in wanted.items():
        if key not in keys:
            raise InputError(f"{owner} has an {unknown('column', key, keys)}")
        published = paper.cells[key].astype(str).unique()
        for value in (value for value in values if value not in published):
            raise InputError(f"{owner} has an {unknown(key, value, published)}")
