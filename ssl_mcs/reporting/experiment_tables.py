"""The tables of one experiment."""

from typing import Any

import pandas as pd

from ssl_mcs.errors import counted
from ssl_mcs.experiment.config.published import MEASURES
from ssl_mcs.experiment.storage.results import SINCE_FORMAT_2, Experiment
from ssl_mcs.experiment.tasks import NONE
from ssl_mcs.reporting.notation import MISSING, interval, number, with_best_bold
from ssl_mcs.reporting.replication.agreement import KEY_TO_MARKS, marked
from ssl_mcs.reporting.replication.papers import beside_paper, with_spreads
from ssl_mcs.reporting.summaries import has_rebound, label, with_intervals
from ssl_mcs.reporting.text_tables import Table

STAGES = (
    "Test errors in percent. Start is the error from the labelled rows alone. Δend is the gain "
    "from there to the last round, and Δbest to the best one, which is chosen on test error."
)
_SPREADS = (
    "Brackets hold the 95% interval of the paired gain, corrected for overlapping splits, and ± "
    "gives the standard deviation over the runs."
)
_MOST_BESIDE = 3  # of a paper's measures, which is all that a terminal has room for
_REBOUND = "†"
_REBOUND_NOTE = f"{_REBOUND} marks an error that fell, then rose by more than one point."
_LOWEST = "the lowest final error on the same splits"
_EXTRAS = {
    "transductive_error": ("transd.", "is the final error on the unlabelled rows"),
    "kappa": ("kappa", "is Cohen's, on the test rows"),
    "all_labels_error": ("all labels", "is the error with every training label known"),
    "agreement": ("agree", "is how often all members then agree on the unlabelled rows"),
    "pseudo_label_error": ("pseudo", "is the error of the pseudo-labels"),
}


def errors_table(experiment: Experiment) -> Table:
    """Return start, Δbest, Δend and the end for each cell."""
    return _error_table(experiment, with_intervals(experiment), {})


def brief_table(experiment: Experiment) -> Table:
    """Return start, Δbest and Δend beside the paper's figures, or else the `errors_table`."""
    paper = experiment.paper
    if not paper or not len(experiment.summary):
        return errors_table(experiment)
    cells = beside_paper(paper, with_spreads(experiment))
    if cells["table"].isna().all():
        return errors_table(experiment)

    title, keys = _heading(experiment)
    columns = {("", key): [label([name]) for name in cells[key]] for key in keys}
    published = paper.measures[:_MOST_BESIDE]
    for measure in dict.fromkeys(["start", "delta_best", "delta_end", *published]):
        name = MEASURES[measure]
        if measure not in published:
            columns["", name] = list(map(number, cells[measure]))
            continue
        ours = map(marked, cells[measure], cells[f"verdict_{measure}"], strict=True)
        # A figure that has no mark keeps its place under those that have.
        columns[name, "ours  "] = [text if " " in text else f"{text}  " for text in ours]
        columns[name, "paper"] = list(map(number, cells[f"published_{measure}"]))
    over, header = map(list, zip(*columns, strict=True))
    rows = list(map(list, zip(*columns.values(), strict=True)))
    return Table(title, header, rows, len(keys), f"{STAGES} {KEY_TO_MARKS}", over=[over])


def results_table(experiment: Experiment) -> Table:
    """Return the errors and the main other measures of each cell, and its paper's figures."""
    cells = with_intervals(experiment)
    # A paper's figures take the room of the measures that it does not report.
    shown = [name for name in _EXTRAS if not (experiment.paper and name in SINCE_FORMAT_2)]
    extras = {name: _EXTRAS[name][0] for name in shown if cells[name].notna().any()}
    if (paper := experiment.paper) and len(cells):
        cells = beside_paper(paper, cells)
        if "accuracy" in paper.measures:
            extras["accuracy"] = "accuracy"
        extras |= {f"published_{name}": f"paper {MEASURES[name]}" for name in paper.measures}
    return _error_table(experiment, cells, extras)


def measures_table(experiment: Experiment) -> Table:
    """Return the other measures."""
    title, keys = _heading(experiment)
    columns = {
        f"{measure}_{stage}": f"{name}, {stage}"
        for measure, name in (("balanced_error", "balanced error"), ("macro_f1", "macro-F1"))
        for stage in ("start", "end")
    }
    columns |= {measure: name for measure, (name, _) in _EXTRAS.items()}
    rows = [
        [*(label([cell[key]]) for key in keys), *(_figure(cell, n) or MISSING for n in columns)]
        for cell in experiment.summary.to_dict("records")
    ]
    notes = [
        "In percent, but for kappa. Balanced error is the mean of the classes' own errors, and "
        "macro-F1 that of their F1 scores.",
        *map(_meaning, _EXTRAS),
        f"A higher macro-F1 or kappa is better. {MISSING} was not measured.",
    ]
    header = [*keys, *columns.values()]
    return Table(f"{title}: other measures", header, rows, len(keys), " ".join(notes))


def _error_table(experiment: Experiment, cells: pd.DataFrame, extras: dict[str, str]) -> Table:
    """`extras` has the headings of further columns."""
    title, keys = _heading(experiment)
    notes = [STAGES, _SPREADS, *(_meaning(name) for name in extras if name in _EXTRAS)]
    rows = []
    for _, paired in cells.groupby(["dataset", "labelled"], sort=False):
        ends = with_best_bold([*map(number, paired["end"], paired["end_sd"], strict=True)])
        for cell, end in zip(paired.to_dict("records"), ends, strict=True):
            best = number(cell["delta_best"])
            if has_rebound(cell["delta_best"], cell["delta_end"]):
                best = _REBOUND + best
                notes.append(_REBOUND_NOTE)
            names = [label([cell[key]]) for key in keys]
            gain = interval(cell["delta_end"], cell["gain_margin"])
            others = [_figure(cell, name) for name in extras]
            rows.append([*names, number(cell["start"]), best, gain, end, *others])
    header = [*keys, "start", "Δbest", "Δend", "end", *extras.values()]
    return Table(title, header, rows, len(keys), " ".join(dict.fromkeys(notes)), _LOWEST)


def _meaning(measure: str) -> str:
    heading, meaning = _EXTRAS[measure]
    return f"'{heading}' {meaning}."


def _figure(cell: dict[str, Any], name: str) -> str:
    return number(cell[name], decimals=3 if name == "kappa" else 2)


def _heading(experiment: Experiment) -> tuple[str, list[str]]:
    """Return a title with what all cells share, and the keys that are left for columns."""
    summary, manifest = experiment.summary, experiment.manifest
    words = {"dataset": "data", "labelled": "labelled"}
    shared = [key for key in words if summary[key].nunique() == 1]
    facts = [f"{summary[key].iloc[0]} {words[key]}" for key in shared]
    facts.append(counted(manifest["config"]["repeats"], "repeat"))
    if len(folds := summary["folds"].unique()) == 1 and folds[0] > 1:
        facts[-1] += f" of {folds[0]} folds"
    title = f"{experiment.title}: {', '.join(facts)}"
    if manifest["incomplete"]:
        title += f". INCOMPLETE: {len(manifest['incomplete'])} cells failed and are left out"
    order = ["dataset", "labelled", "ensemble", "method", "rule"]
    return title, [key for key in order if key not in shared and (summary[key] != NONE).any()]
