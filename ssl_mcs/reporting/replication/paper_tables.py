"""A paper's tables, in its layout, with our figures beside its own."""

from typing import Any

import pandas as pd

from ssl_mcs.experiment.config.published import MEASURES, SIZES, Paper
from ssl_mcs.reporting.notation import Bold, Prose, number, slug
from ssl_mcs.reporting.replication.agreement import KEY_TO_MARKS, NOT_RUN, marked
from ssl_mcs.reporting.replication.claims import RULE, judge_claims
from ssl_mcs.reporting.replication.differences import differences_table
from ssl_mcs.reporting.replication.papers import select, verdicts
from ssl_mcs.reporting.replication.readings import readings_table
from ssl_mcs.reporting.replication.replications import Replication
from ssl_mcs.reporting.summaries import has_rebound
from ssl_mcs.reporting.text_tables import Table

_ROSE = "an error that fell, and then rose by more than one point"
_ABSENT = "–"


def tables(replication: Replication) -> dict[str, Table]:
    """Return the paper's tables by the stems of their file names."""
    paper = replication.paper
    found = {}
    if paper.facts.claims:
        found["claims"] = _claims_table(replication)
    found["margins"] = margins_table(replication)
    if paper.facts.datasets:
        found["table-1"] = _datasets_table(replication)
    if paper.facts.ensembles:
        found["table-2"] = _ensembles_table(replication)
    for name, stem in result_stems(paper).items():
        title = ". ".join(filter(None, [f"Table {name}", paper.facts.tables.get(name)]))
        cells = select(replication.cells, {"table": [name]})
        found[stem] = _results_table(
            title if name else "The paper's figures and ours", paper, cells
        )
    if differences := differences_table(replication):
        found["differences"] = differences
    if not replication.name and (readings := readings_table(paper)):
        found["readings"] = readings
    return found


def result_stems(paper: Paper) -> dict[str, str]:
    """Return the stem for each of the paper's tables of results, by its name in the paper."""
    stems: dict[str, str] = {}
    for name in paper.cells["table"].unique():
        stem = f"table-{slug(name)}" if name else "table"
        stems[name] = f"{stem}-{len(stems)}" if stem in stems.values() else stem
    return stems


def _telling_keys(paper: Paper, cells: pd.DataFrame) -> list[str]:
    """Return the paper's keys, but for a number of labels that all these cells share."""
    return [key for key in paper.keys if key not in SIZES or cells[key].nunique() > 1]


def _shown(key: str, value: Any) -> str:
    return f"{100 * value:g}%" if key == "labelled_share" else str(value)


def margins_table(replication: Replication) -> Table:
    """Return each figure that was run, with its margin and verdict."""
    paper = replication.paper
    keys = _telling_keys(paper, paper.cells)
    rows = []
    for figure in verdicts(paper, replication.cells).dropna(subset="ours").to_dict("records"):
        numbers = [number(figure[name]) for name in ("published", "ours", "margin")]
        names = [*(_shown(key, figure[key]) for key in keys), MEASURES[figure["measure"]]]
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
    published = replication.paper.facts.datasets
    ours = {k: v for e in replication.experiments for k, v in e.manifest["datasets"].items()}
    labelled = replication.summary.groupby("dataset")["labelled"].first()
    columns, rows = list(next(iter(published.values()))), []
    for name, facts in published.items():
        own = ours[name] | {"labelled": labelled[name]} if name in labelled else {}
        rows.append([name, "paper", *(str(facts.get(column, "")) for column in columns)])
        rows.append([name, "ours", *(str(own.get(column, NOT_RUN)) for column in columns)])
    note = replication.paper.facts.datasets_note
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
        for name, ensembles in replication.paper.facts.ensembles.items()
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
    telling = _telling_keys(paper, cells)
    groups = [key for key in (*SIZES, "rule") if key in telling]
    keys = [key for key in ("dataset", "ensemble") if key in telling]
    columns = [
        (method, measure)
        for method, own in cells.groupby("method", sort=False)
        for measure in paper.measures
        if own[f"published_{measure}"].notna().any()
    ]
    rows = []
    # Each group's rows stand together, in the order of the paper's.
    order = cells.groupby(groups, sort=False).ngroup() if groups else cells.index.to_series()
    for _, own in cells.iloc[order.argsort(kind="stable")].groupby([*groups, *keys], sort=False):
        first = own.iloc[0]
        row = [paper.name_of(_shown(key, first[key])) for key in groups]
        row.append(paper.name_of(*first[keys]))
        by_method = own.set_index("method").to_dict("index")
        for method, measure in columns:
            row += _pair(by_method[method], measure) if method in by_method else ("", "")
        rows.append(row)
    headings = [("", "", name.removesuffix("_share")) for name in [*groups, "data set"]]
    headings += [
        (paper.name_of(method), MEASURES[measure], side)
        for method, measure in columns
        for side in ("paper", "ours")
    ]
    by_name, by_measure, header = map(list, zip(*headings, strict=True))
    over = [by_name, by_measure] if len(paper.measures) > 1 else [by_name]
    note = f"In percent. {KEY_TO_MARKS}"
    if len(paper.measures) == 1:
        note = f"The measure is {MEASURES[paper.measures[0]]}, in percent. {KEY_TO_MARKS}"
    if cells["end"].isna().any():
        note += f" {_ABSENT} was not run."
    return Table(title, header, rows, len(groups) + 1, note, _ROSE, over)


def _pair(cell: dict[str, Any], measure: str) -> tuple[str, str]:
    """Return the paper's figure and ours."""
    theirs = number(cell[f"published_{measure}"])
    ours = marked(cell[measure], cell[f"verdict_{measure}"]) or _ABSENT
    if "published_delta_best" in cell:
        if has_rebound(cell["published_delta_best"], cell["given_delta_end"]):
            theirs = Bold(theirs)
        if has_rebound(cell["delta_best"], cell["delta_end"]):
            ours = Bold(ours)
    return theirs, ours
