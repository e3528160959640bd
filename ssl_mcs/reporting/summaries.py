"""Experiments' summaries, with the intervals and names that every view of them shows."""

import pandas as pd

from ssl_mcs.experiment.config.variants import label
from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.reporting.statistics import corrected_margin

__all__ = ["label", "with_intervals"]


def with_intervals(experiment: Experiment) -> pd.DataFrame:
    """Return the summary with `gain_margin`, the corrected half-width for the paired Δend."""
    summary = experiment.summary.copy()
    datasets = experiment.manifest["datasets"]
    for part in ("train", "test"):
        sizes = {name: facts[part] for name, facts in datasets.items()}
        summary[f"n_{part}"] = summary["dataset"].map(sizes)
    summary["n_runs"] = summary["repeats"] * summary["folds"]
    needed = summary[["delta_end", "delta_end_sd", "n_runs", "n_train", "n_test", "folds"]]
    summary["gain_margin"] = corrected_margin(*needed.to_numpy(float).T)
    return summary
