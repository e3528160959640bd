"""A paper's tables, in its layout, with our figures beside its own."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ssl_mcs.reporting.notation import Bold, Prose, number
from ssl_mcs.reporting.replication.agreement import KEY_TO_MARKS, NOT_RUN, marked
from ssl_mcs.reporting.replication.claims import RULE, judge_claims
from ssl_mcs.reporting.replication.differences import differences_table
from ssl_mcs.reporting.replication.papers import MEASURES, Paper, select, verdicts
from ssl_mcs.reporting.replication.readings import readings_table
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.summaries import has_rebound
from ssl_mcs.reporting.text_tables import Table

_ROSE = "an error that fell, and then rose by more than one point, as in the paper"
_ABSENT = "–"


def tables(replication: Replication) -> dict[str, Table]:
    """Return the paper's tables by the stems of their file names."""
    paper = replication.paper
    found = {"claims": _claims_table(replication), "margins": margins_table(replication)}
    found["table-1"] = _datasets_table(replication)
    if "ensembles" in paper.facts:
        found["table-2"] = _ensembles_table(replication)
    for place, title in paper.facts["tables"].items():
        cells = select(replication.cells, {"table": [int(place)]})
        found[f"table-{place}"] = _results_table(f"Table {place}. {title}", paper, cells)
    if differences := differences_table(replication):
        found["differences"] = differences
    if not replication.name and (readings := readings_table(paper)):
        found["readings"] = readings
    return found


def margins_table(replication: Replication) -> Table:
    """Return each figure that was run, with its margin and verdict."""
    paper = replication.paper
    keys = [key for key in paper.keys if key != "labelled_share"]
    rows = []
    for figure in verdicts(paper, replication.cells).dropna(subset="ours").to_dict("records"):
        numbers = [number(figure[name]) for name in ("published", "ours", "margin")]
        names = [*(str(figure[key]) for key in keys), MEASURES[figure["measure"]]]
        rows.append([*names, *numbers, figure["verdict"]])
    header = [*keys, "measure", "paper", "ours", "margin", "verdict"]
    note = (
        "In percent. The margin is how far apart the two figures could be by chance alone, at the "
        "95% level, if the paper's runs vary as ours do."
    )
    return Table("Each figure, with its margin of chance", header, rows, len(keys) + 1, note)


def _claims_table(replication: Replication) -> Table:
    claims = judge_claims(replication)
    rows = [[Prose(claim.text), claim.verdict, Prose(claim.evidence)] for claim in claims]
    return Table("The evidence on each claim", ["claim", "verdict", "evidence"], rows, 1, RULE)


def _datasets_table(replication: Replication) -> Table:
    published = replication.paper.facts["datasets"]
    ours = {k: v for e in replication.experiments for k, v in e.manifest["datasets"].items()}
    labelled = replication.summary.groupby("dataset")["labelled"].first()
    columns, rows = list(next(iter(published.values()))), []
    for name, facts in published.items():
        own = {**ours.get(name, {}), "labelled": labelled.get(name)}
        rows.append([name, "paper", *(str(facts[column]) for column in columns)])
        rows.append(
            [name, "ours", *(str(own[c]) if name in labelled else NOT_RUN for c in columns)]
        )
    note = replication.paper.facts["datasets_note"]
    return Table("Table 1. The data sets", ["data set", "source", *columns], rows, 2, note)


def _ensembles_table(replication: Replication) -> Table:
    means = replication.summary.groupby(["dataset", "ensemble"])[
        ["all_labels_error", "agreement"]
    ].mean()
    rows = [
        [
            name,
            ensemble,
            members,
            *(
                map(number, means.loc[name, ensemble])
                if (name, ensemble) in means.index
                else [NOT_RUN] * 2
            ),
        ]
        for name, ensembles in replication.paper.facts["ensembles"].items()
        for ensemble, members in ensembles.items()
    ]
    note = (
        "The paper chose ensembles whose error is far lower with all training labels known, and "
        "whose members then agree on 90% of the unlabelled rows. Both figures are ours, in "
        "percent: the error is averaged over the rules, and agreement means that all members agree."
    )
    header = ["data set", "ensemble", "members", "all-labels error", "agreement"]
    return Table("Table 2. The ensembles", header, rows, 3, note)


def _results_table(title: str, paper: Paper, cells: pd.DataFrame) -> Table:
    """Set the methods side by side, and each of our figures beside the paper's."""
    groups = [key for key in ("rule",) if key in paper.keys]
    keys = [key for key in ("dataset", "ensemble") if key in paper.keys]
    methods = cells["method"].unique()
    rows = []
    for _, own in cells.groupby([*groups, *keys], sort=False):
        first = own.iloc[0]
        row = [paper.name_of(first[key]) for key in groups]
        row.append(paper.name_of(*first[keys]))
        for cell in own.set_index("method").loc[methods].to_dict("records"):
            row += _pairs(paper, cell)
        rows.append(row)
    headings = [("", "", name) for name in [*groups, "data set"]]
    headings += [
        (paper.name_of(method), MEASURES[measure], side)
        for method in methods
        for measure in paper.measures
        for side in ("paper", "ours")
    ]
    by_method, by_measure, header = map(list, zip(*headings, strict=True))
    over = [by_method, by_measure] if len(paper.measures) > 1 else [by_method]
    note = f"In percent. {KEY_TO_MARKS}"
    if cells["end"].isna().any():
        note += f" {_ABSENT} was not run."
    return Table(title, header, rows, len(groups) + 1, note, _ROSE, over)


def _pairs(paper: Paper, cell: dict[str, Any]) -> Iterator[str]:
    """Yield the paper's figure and ours for each measure of a cell."""
    has_gains = "delta_end" in paper.measures
    theirs_rose = has_gains and has_rebound(
        cell["published_delta_best"], cell["published_delta_end"]
    )
    ours_rose = has_gains and has_rebound(cell["delta_best"], cell["delta_end"])
    for name in paper.measures:
        theirs = number(cell[f"published_{name}"])
        ours = _ABSENT if math.isnan(cell[name]) else marked(cell[name], cell[f"verdict_{name}"])
        yield Bold(theirs) if theirs_rose else theirs
        yield Bold(ours) if ours_rose else ours
