"""The tables, plots and conclusions of one experiment."""

import re
from typing import Any

import pandas as pd

from ssl_mcs.errors import counted
from ssl_mcs.experiment.storage.results import KEYS, SINCE_FORMAT_2, Experiment
from ssl_mcs.experiment.tasks import NONE
from ssl_mcs.reporting.curves import error_curves, learning_curves
from ssl_mcs.reporting.notation import MISSING, interval, number, with_best_bold
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.replication.papers import MEASURES, load_paper
from ssl_mcs.reporting.summaries import label, with_intervals
from ssl_mcs.reporting.text_tables import Table

_NOTE = (
    "Test errors in percent; a positive Δ is a gain. Δbest is an oracle figure, as its round is "
    "chosen on test error. Brackets hold the 95% interval of the paired gain, corrected for "
    "overlapping splits, and ± gives the standard deviation over the runs."
)
_REBOUND = "†"
_REBOUND_NOTE = f"{_REBOUND} marks an error that fell, then rose by more than one point."
_EXTRAS = {
    "transductive_error": ("transd.", "is the final error on the unlabelled rows"),
    "kappa": ("kappa", "is Cohen's, on the test rows"),
    "all_labels_error": ("all labels", "is the error with every training label known"),
    "agreement": ("agree", "is how often all members then agree on the unlabelled rows"),
    "pseudo_label_error": ("pseudo", "is the error of the pseudo-labels"),
}


def results_table(experiment: Experiment) -> Table:
    """Return start, Δbest, Δend and the end for each cell, beside its paper's figures."""
    summary = with_intervals(experiment)
    # A paper's figures take the room of the measures that it does not report.
    shown = [n for n in _EXTRAS if not (experiment.paper and n in SINCE_FORMAT_2)]
    extras = {name: _EXTRAS[name][0] for name in shown if summary[name].notna().any()}
    notes = [_NOTE, *("'{}' {}.".format(*_EXTRAS[name]) for name in extras)]
    if experiment.paper and len(summary):
        paper = load_paper(experiment.paper)
        published = paper.cells.rename(columns={m: f"paper_{m}" for m in paper.measures})
        if "accuracy" in paper.measures:
            summary["accuracy"], extras["accuracy"] = 100 - summary["end"], "accuracy"
        summary = summary.merge(published, how="left", on=paper.keys)
        extras |= {f"paper_{m}": f"paper {MEASURES[m]}" for m in paper.measures}
    title, keys = _heading(experiment)
    rows, has_rebound = [], False
    for _, cells in summary.groupby(["dataset", "labelled"], sort=False):
        ends = with_best_bold([*map(number, cells["end"], cells["end_sd"])])
        for cell, end in zip(cells.to_dict("records"), ends, strict=True):
            fell, rose = cell["delta_best"], cell["delta_best"] - cell["delta_end"]
            is_rebound = round(fell, 2) > 0 and round(rose, 6) > 1
            has_rebound |= is_rebound
            rows.append(
                [
                    *(label([cell[key]]) for key in keys),
                    number(cell["start"]),
                    _REBOUND * is_rebound + number(cell["delta_best"]),
                    interval(cell["delta_end"], cell["gain_margin"]),
                    end,
                    *(_figure(cell, name) for name in extras),
                ]
            )
    header = [*keys, "start", "Δbest", "Δend", "end", *extras.values()]
    note = " ".join(notes + [_REBOUND_NOTE] * has_rebound)
    return Table(title, header, rows, len(keys), note, "the lowest final error on the same splits")


def measures_table(experiment: Experiment) -> Table:
    """Return the other measures, beside the error."""
    title, keys = _heading(experiment)
    columns = {"start": "error, start", "end": "error, end"} | {
        f"{measure}_{stage}": f"{name}, {stage}"
        for measure, name in (("balanced_error", "balanced error"), ("macro_f1", "macro-F1"))
        for stage in ("start", "end")
    }
    columns |= {"transductive_error": "transductive error", "kappa": "kappa"}
    rows = [
        [*(label([cell[key]]) for key in keys), *(_figure(cell, n) or MISSING for n in columns)]
        for cell in experiment.summary.to_dict("records")
    ]
    note = (
        "In percent, but for Cohen's kappa. Balanced error is the mean of the classes' own errors, "
        "and transductive error is that on the unlabelled rows. A higher macro-F1 or kappa is "
        f"better. {MISSING} was not measured."
    )
    return Table(f"{title}: other measures", [*keys, *columns.values()], rows, len(keys), note)


def plots(experiment: Experiment) -> dict[str, Plot]:
    """Return the plots by the stems of their file names."""
    found: dict[str, Plot] = {}
    datasets = experiment.summary.groupby("dataset", sort=False)
    for place, (name, summary) in enumerate(datasets, 1):
        suffix = (
            f"-{place}-{re.sub('[^a-z0-9]+', '-', name.lower())[:40]}" if len(datasets) > 1 else ""
        )
        curves = experiment.mean_curves[experiment.mean_curves["dataset"] == name]
        found[f"curves{suffix}"] = error_curves(f"{name}: test error by iteration", curves)
        if summary["labelled"].nunique() > 1:
            found[f"learning-curve{suffix}"] = learning_curves(
                f"{name}: accuracy by labelled share", summary
            )
    return found


def conclusions(experiment: Experiment) -> list[str]:
    """Say which method ends best on each data set, and where unlabelled rows made a difference."""
    summary, said = with_intervals(experiment), []
    for (dataset, labelled), cells in summary.groupby(["dataset", "labelled"], sort=False):
        best = cells[cells["end"] == cells["end"].min()]
        names = map(label, best[["method", "ensemble", "rule"]].to_numpy())
        said.append(
            f"On {dataset} with {labelled:,} labelled rows, the lowest final error is "
            f"{cells['end'].min():.2f}%, from {' and '.join(names)}."
        )
    moved = summary[~summary["method"].isin(experiment.manifest["supervised"])]
    if len(moved):
        said.append(
            "Unlabelled rows lowered the error in "
            f"{tally(moved['delta_end'], moved['gain_margin'])}."
        )
    return said


def tally(gains: pd.Series, margins: pd.Series) -> str:
    """Count the gains, and those either way whose corrected interval leaves out zero."""
    return (
        f"{(gains > 0).sum()} of {len(gains)} cells (mean gain {gains.mean():z.2f} points); "
        f"{(gains > margins).sum()} gained and {(gains < -margins).sum()} lost significantly"
    )


def _figure(cell: dict[str, Any], name: str) -> str:
    return number(cell[name], decimals=3 if name == "kappa" else 2)


def _heading(experiment: Experiment) -> tuple[str, list[str]]:
    """Return a title with what all cells share, and the keys that are left for columns."""
    summary, manifest = experiment.summary, experiment.manifest
    shared = [key for key in ("dataset", "labelled") if summary[key].nunique() == 1]
    facts = [
        f"{summary[key].iloc[0]} {'labelled' if key == 'labelled' else 'data'}" for key in shared
    ]
    facts.append(counted(manifest["config"]["repeats"], "repeat"))
    if len(folds := summary["folds"].unique()) == 1 and folds[0] > 1:
        facts[-1] += f" of {folds[0]} folds"
    title = f"{experiment.title}: {', '.join(facts)}"
    if manifest["incomplete"]:
        title += f". INCOMPLETE: {len(manifest['incomplete'])} cells failed and are left out"
    order = ["dataset", "labelled", *KEYS[1:4]]
    return title, [key for key in order if key not in shared and (summary[key] != NONE).any()]
