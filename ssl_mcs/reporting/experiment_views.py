"""The tables, plots and conclusions of one experiment."""

import re

import pandas as pd

from ssl_mcs.experiment.results import KEYS, Experiment
from ssl_mcs.experiment.variants import NONE
from ssl_mcs.reporting.cells import label, with_intervals
from ssl_mcs.reporting.curves import error_curves, learning_curves
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.replication.papers import MEASURES, load_paper
from ssl_mcs.reporting.tables import Bold, Table, interval, number

BOLD_NOTE = "Bold marks a Δbest more than one point above Δend: the error fell, then rose again."
_NOTE = (
    "Test errors in percent; a positive Δ is a gain. Δbest is an oracle figure, as its round is "
    "chosen on test error. Δend has a 95% interval for the paired gain, corrected for "
    f"overlapping splits. {BOLD_NOTE} 'All labels' is the error with every training label known, "
    "'agree' how often all members then agree on the unlabelled rows, and 'pseudo' the error of "
    "the pseudo-labels."
)
_EXTRAS = {"all_labels_error": "all labels", "agreement": "agree", "pseudo_label_error": "pseudo"}


def stress(texts: list[str], delta_best: float, delta_end: float) -> list[str]:
    """Apply Didaci and Roli's bold rule to a cell's figures."""
    return [Bold(text) for text in texts] if round(delta_best - delta_end, 6) > 1 else texts


def results_table(experiment: Experiment) -> Table:
    """Return start, Δbest and Δend for each cell, beside its paper's figures."""
    summary = with_intervals(experiment)
    extras = {name: title for name, title in _EXTRAS.items() if summary[name].notna().any()}
    if experiment.paper and len(summary):
        paper = load_paper(experiment.paper)
        published = paper.cells.rename(columns={m: f"paper_{m}" for m in paper.measures})
        if "accuracy" in paper.measures:
            summary["accuracy"], extras["accuracy"] = 100 - summary["end"], "accuracy"
        summary = summary.merge(published, how="left", on=paper.keys)
        extras |= {f"paper_{m}": f"paper {MEASURES[m]}" for m in paper.measures}
    title, keys = _heading(experiment)
    rows = []
    for cell in summary.to_dict("records"):
        figures = [
            number(cell["start"]),
            number(cell["delta_best"]),
            interval(cell["delta_end"], cell["gain_margin"]),
        ]
        figures = stress(figures, cell["delta_best"], cell["delta_end"])
        rows.append(
            [
                *(label([cell[key]]) for key in keys),
                *figures,
                *(number(cell[n]) for n in ("end", *extras)),
            ]
        )
    header = [*keys, "start", "Δbest", "Δend", "end", *extras.values()]
    return Table(title, header, rows, len(keys), _NOTE)


def skew_table(experiment: Experiment) -> Table:
    """Return the measures that weigh every class alike, beside the error."""
    title, keys = _heading(experiment)
    columns = {"start": "error, start", "end": "error, end"} | {
        f"{measure}_{stage}": f"{name}, {stage}"
        for measure, name in (("balanced_error", "balanced error"), ("macro_f1", "macro-F1"))
        for stage in ("start", "end")
    }
    rows = [
        [*(label([cell[key]]) for key in keys), *(number(cell[name]) for name in columns)]
        for cell in experiment.summary.to_dict("records")
    ]
    note = (
        "In percent. Balanced error is the mean of the classes' own errors; a higher macro-F1 is "
        "better."
    )
    return Table(title, [*keys, *columns.values()], rows, len(keys), note)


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
        best = cells.loc[cells["end"].idxmin()]
        said.append(
            f"On {dataset} with {labelled:,} labelled rows, the lowest final error is "
            f"{best['end']:.2f}%, from {label(best[['method', 'ensemble', 'rule']])}."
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


def _heading(experiment: Experiment) -> tuple[str, list[str]]:
    """Return a title with what all cells share, and the keys that are left for columns."""
    summary, manifest = experiment.summary, experiment.manifest
    shared = [key for key in ("dataset", "labelled") if summary[key].nunique() == 1]
    facts = [
        f"{summary[key].iloc[0]} {'labelled' if key == 'labelled' else 'data'}" for key in shared
    ]
    title = (
        f"{experiment.name}: {', '.join([*facts, str(manifest['config']['repeats']) + ' repeats'])}"
    )
    if manifest["incomplete"]:
        title += f". INCOMPLETE: {len(manifest['incomplete'])} cells failed and are left out"
    order = ["dataset", "labelled", *KEYS[1:4]]
    return title, [key for key in order if key not in shared and (summary[key] != NONE).any()]
