"""The plots of one experiment."""

from collections.abc import Iterator

import pandas as pd

from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.reporting.curves import error_curves, learning_curves, sweep_curves
from ssl_mcs.reporting.notation import slug
from ssl_mcs.reporting.plotting import Plot


def plots(experiment: Experiment) -> dict[str, Plot]:
    """Return the plots by the stems of their file names."""
    found: dict[str, Plot] = {}
    for dataset in experiment.summary["dataset"].unique():
        found |= plots_of(experiment, dataset)
    return found


def plots_of(experiment: Experiment, dataset: str) -> dict[str, Plot]:
    """Return those of one data set."""
    datasets = experiment.summary["dataset"].unique().tolist()
    suffix = f"-{datasets.index(dataset) + 1}-{slug(dataset)}" if len(datasets) > 1 else ""
    own = experiment.where("dataset", dataset)
    controls = [experiment.manifest["control"]]
    title = f"{dataset}: test error by"
    found = {"curves": error_curves(f"{title} iteration", own.mean_curves, controls)}
    if own.summary["labelled"].nunique() > 1:
        found["learning-curve"] = learning_curves(f"{title} labelled share", own.summary, controls)
    for parameter, cells in _swept_cells(own):
        stem = f"sweep-{slug(parameter)}"
        while stem in found:  # names may differ only in case, as C and c do
            stem += "-"
        found[stem] = sweep_curves(f"{title} {parameter}", parameter, cells)
    return {stem + suffix: plot for stem, plot in found.items()}


def _swept_cells(experiment: Experiment) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each parameter that has several values, and its cells as `sweep_curves` takes them."""
    sweeps = experiment.manifest["sweeps"]
    for parameter in dict.fromkeys(name for sweep in sweeps.values() for name in sweep["values"]):
        methods = [method for method, sweep in sweeps.items() if parameter in sweep["values"]]
        cells = experiment.summary[experiment.summary["method"].isin(methods)]
        own = [sweeps[method] for method in cells["method"]]
        values = pd.Series([sweep["values"][parameter] for sweep in own], cells.index, object)
        others = [
            ", ".join(
                f"{key}={value}" for key, value in sweep["values"].items() if key != parameter
            )
            for sweep in own
        ]
        if values.nunique() > 1:
            entries = [sweep["entry"] for sweep in own]
            yield parameter, cells.assign(entry=entries, value=values, others=others)
