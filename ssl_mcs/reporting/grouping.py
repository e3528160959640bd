"""Which cells of a folder's experiments can be compared, and why the others cannot.

A data set is known by its content. Cells are paired in a *setting*: one data set, with the same
splits and labelled rows. A comparison takes one setting of each data set, at one labelled share.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ssl_mcs.errors import InputError, counted, listing, unknown
from ssl_mcs.experiment.storage.results import KEYS, Experiment
from ssl_mcs.reporting.summaries import label, with_intervals

_ENOUGH_TO_TEST = 6  # data sets, with which Wilcoxon's test can reach 5%
_NAME = ("method", "ensemble", "rule")


@dataclass
class Group:
    """A cell for each of some methods on each of some data sets.

    In `cells`, `name` tells the methods apart and `dataset` the data sets, and `ends` has each
    run's final error. `remarks` name what is left out, or is taken to be the same.
    """

    share: str
    cells: pd.DataFrame
    remarks: list[str]
    named: tuple[str, ...] = ()
    """The methods that the user asked to compare, if any."""


def group(
    experiments: list[Experiment], methods: Sequence[str] = ()
) -> tuple[list[Group], list[str]]:
    """Return the groups to compare, and remarks on the cells that are in none.

    If any `methods` are named, the others are set aside first.
    """
    rows = [row for experiment in experiments for row in _cells(experiment)]
    if not rows:
        return [], []
    cells = pd.DataFrame(rows)
    if methods:
        # Whoever names a paper's methods wants them compared.
        cells = _chosen(cells, methods).assign(is_published=False)
    cells["setting"] = cells.groupby(["data", "splits", "labelled"], sort=False).ngroup()
    cells["share"] = cells.groupby("setting")["share"].transform("first")
    remarks = _name_datasets(cells) + _mark_copies(cells)
    cells = cells[~cells["is_copy"]].copy()
    remarks += _name_methods(cells)
    groups = [
        Group(share, chosen, [*_left_out(chosen, at_share), *_merged(chosen)], tuple(methods))
        for share, at_share in cells.sort_values("labelled_share", kind="stable").groupby(
            "share", sort=False
        )
        for chosen in _complete_blocks(at_share.sort_index())
        # A paper's own tables compare its methods on each data set, and a few prove no more.
        if chosen["data"].nunique() >= _ENOUGH_TO_TEST or not chosen["is_published"].all()
    ]
    alone = cells.drop(index={place for found in groups for place in found.cells.index})
    alone = alone[~alone["is_published"]] if cells["name"].nunique() > 1 else alone[:0]
    remarks += [
        f"In no comparison: {name} of {experiment}, on {listing(own['dataset'].unique())}. No "
        f"other method ran on the same data with {listing(own['share'].unique())} and the same "
        f"splits ({own['splits'].iloc[0]})."
        for (experiment, name), own in alone.groupby(["experiment", "name"], sort=False)
    ]
    return groups, remarks


def _chosen(cells: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Return the cells of some methods, each named as in its config or as a table shows it."""
    names = cells[["entry", "method", "full_name", "name"]]
    for method in methods:
        if not (names == method).any(axis=None):
            raise InputError(f"--method: {unknown('method', method, cells['entry'].unique())}")
    chosen = cells[names.isin(methods).any(axis=1)]
    if chosen["name"].nunique() < 2:
        raise InputError("a comparison needs two methods or more. Give --method once for each.")
    return chosen


def _share(cell: dict[str, Any], facts: dict[str, Any]) -> str:
    if cell["labelled"] in facts["counts"]:
        share = f"{cell['labelled']:,} labelled rows"
    elif facts["blank"]:
        # Tables that were made with one share have it in all rows, but not in their training rows.
        kept = cell["labelled"] / cell["n_train"]
        percent = 100 * kept * (1 - facts["blank"] / facts["rows"])
        share = f"{round(percent) or float(f'{percent:.1g}'):g}% labelled in the file"
    else:
        share = f"{100 * cell['labelled_share']:g}% labelled"
    if facts["noise"]:
        share += f", {100 * facts['noise']:g}% of them wrongly"
    return share


def _cells(experiment: Experiment) -> Iterator[dict[str, Any]]:
    manifest = experiment.manifest
    published, reading = set(), manifest["config"]["reading"]
    if paper := experiment.paper:
        published = set(paper.cells["method"])
        reading = None if [reading] == list(paper.facts.readings) else reading
    ends = experiment.runs.groupby(KEYS)["end"].agg(tuple).to_dict()
    for cell in with_intervals(experiment).to_dict("records"):
        facts, name = manifest["datasets"][cell["dataset"]], label(cell[k] for k in _NAME)
        tested = f"{facts['folds']} folds" if facts["folds"] > 1 else f"{facts['test']:,} test rows"
        if facts["fixed_test"]:
            tested += " that are fixed"
        splits = f"seed {manifest['seed']}, {counted(cell['repeats'], 'repeat')}, {tested}"
        if facts["noise"]:
            splits += f", noise {facts['noise']:g}"
        yield cell | {
            "experiment": experiment.title,
            "is_published": cell["method"] in published,
            "data": facts["sha256"],
            "splits": splits,
            "protocol": (
                manifest["seed"],
                cell["repeats"],
                facts["folds"],
                facts["fixed_test"],
                round(facts["test"] / facts["rows"], 1),
            ),
            "share": _share(cell, facts),
            "entry": manifest["sweeps"].get(cell["method"], {}).get("entry", cell["method"]),
            "full_name": name,
            "name": f"{name} ({reading})" if reading else name,
            "settings": manifest["settings"].get(name, ""),
            "is_control": name == manifest["control"],
            "ends": ends.get(tuple(cell[key] for key in KEYS), ()),
        }


def _name_datasets(cells: pd.DataFrame) -> list[str]:
    """Give each content one name, and each name one content."""
    remarks = [
        f"{' and '.join(names)} hold the same data, which count once, as {names[0]}."
        for names in cells.groupby("data", sort=False)["dataset"].unique()
        if len(names) > 1
    ]
    first = cells.groupby("data")[["dataset", "experiment"]].transform("first")
    is_shared = cells["data"].groupby(first["dataset"]).transform("nunique") > 1
    cells["dataset"] = first["dataset"].mask(
        is_shared, first["dataset"] + " (" + first["experiment"] + ")"
    )
    return remarks + [
        f"Different data are called {name}, so each is shown with its experiment."
        for name in first["dataset"][is_shared].unique()
    ]


def _mark_copies(cells: pd.DataFrame) -> list[str]:
    same = cells.groupby(["setting", "name", "settings", "ends", "end"], dropna=False, sort=False)
    cells["is_control"], original = (
        same["is_control"].transform("any"),
        same["experiment"].transform("first"),
    )
    cells["is_copy"] = same.cumcount() > 0
    copies = cells.assign(original=original)[cells["is_copy"]]
    return [
        f"{copy} repeats {counted(len(own), 'cell')} of {first} exactly. Each counts once."
        for (copy, first), own in copies.groupby(["experiment", "original"], sort=False)
    ]


def _name_methods(cells: pd.DataFrame) -> list[str]:
    """Keep apart the methods of one name that have different results in one setting."""
    has_rival = cells.duplicated(["setting", "name"], keep=False)
    rivals = cells[has_rival].groupby("name", sort=False)["experiment"].unique().map(tuple)
    is_renamed = has_rival.groupby([cells["experiment"], cells["name"]]).transform("any")
    cells.loc[is_renamed, "name"] += " (" + cells["experiment"][is_renamed] + ")"
    return [
        f"{' and '.join(experiments)} ran different versions of {_names(names.index)} on the same "
        "splits, so each is shown with its experiment."
        for experiments, names in rivals.groupby(rivals, sort=False)
    ]


def _complete_blocks(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield each set of methods that ran together, on all the data sets that have them all."""
    cells = cells[cells.duplicated("setting", keep=False)]
    settings = cells.drop_duplicates("setting")
    # Two settings of one data set are not independent. The commonest protocols go together.
    rarity = -settings.groupby("protocol")["data"].transform("size")
    settings = settings.assign(rarity=rarity).sort_values(["rarity", "protocol"], kind="stable")
    methods = cells.groupby("setting")["name"].agg(frozenset)
    for _, layer in settings["setting"].groupby(settings.groupby("data").cumcount()):
        sets = methods[sorted(layer)]
        for names in sorted(
            dict.fromkeys([*sets, frozenset.intersection(*sets)]), key=len, reverse=True
        ):
            if len(names) > 1:
                complete = sets.index[sets.map(names.issubset)]
                yield cells[cells["setting"].isin(complete) & cells["name"].isin(names)]


def _left_out(chosen: pd.DataFrame, at_share: pd.DataFrame) -> Iterator[str]:
    rest, names, datasets = (
        at_share.drop(index=chosen.index),
        chosen["name"].unique(),
        chosen["dataset"].unique(),
    )
    is_paired, is_same_data = (rest[key].isin(chosen[key]) for key in ("setting", "data"))
    reasons: dict[str, list[str]] = defaultdict(list)
    for name, own in rest[is_paired].groupby("name", sort=False):
        lacking = [dataset for dataset in datasets if dataset not in set(own["dataset"])]
        reasons[f"for lack of results on {listing(lacking)}"].append(name)
    for (dataset, splits), own in rest[is_same_data & ~is_paired].groupby(
        ["dataset", "splits"], sort=False
    ):
        reasons[f"as run on other splits of {dataset} ({splits})"] += own["name"].tolist()
    for (dataset, _), own in rest[~is_same_data].groupby(["dataset", "setting"], sort=False):
        if own["name"].isin(names).any():
            lacking = [name for name in names if name not in set(own["name"])]
            reason = (
                f"for lack of results of {_names(lacking)}" if lacking else "as its splits differ"
            )
            reasons[reason].append(dataset)
    for reason, left in reasons.items():
        yield f"Left out, {reason}: {_names(left)}."


def _merged(chosen: pd.DataFrame) -> Iterator[str]:
    versions = chosen.groupby("name", sort=False)["settings"].nunique()
    if len(varied := versions.index[versions > 1]):
        yield f"Ranked by name, though settings or code differ by data set: {_names(varied)}."


def _names(names: Iterable[str]) -> str:
    """Join names that may hold commas."""
    return listing(dict.fromkeys(names), "; ")
