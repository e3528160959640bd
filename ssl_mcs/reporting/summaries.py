"""Experiments' summaries, with the intervals and names that every view of them shows."""

import pandas as pd

from ssl_mcs.experiment.config.variants import label
from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.reporting.statistics import corrected_margin

__all__ = ["has_rebound", "label", "tally", "with_intervals"]


def with_intervals(experiment: Experiment) -> pd.DataFrame:
    """Return the summary with `gain_margin`, the corrected half-width for the paired Δend."""
    summary = experiment.summary.copy()
    datasets = experiment.manifest["datasets"]
    # Only the rows that have a label are dealt anew in each split.
    n_train = {name: facts["train"] - facts["blank"] for name, facts in datasets.items()}
    summary["n_train"] = summary["dataset"].map(n_train)
    summary["n_test"] = summary["dataset"].map({name: f["test"] for name, f in datasets.items()})
    summary["n_runs"] = summary["repeats"] * summary["folds"]
    needed = summary[["delta_end", "delta_end_sd", "n_runs", "n_train", "n_test", "folds"]]
    summary["gain_margin"] = corrected_margin(*needed.to_numpy(float).T)
    return summary


def tally(gains: pd.Series, margins: pd.Series) -> str:
    """Count the gains, and those either way whose corrected interval leaves out zero."""
    return (
        f"{(gains > 0).sum()} of {len(gains)} cells (mean gain {gains.mean():z.2f} points); "
        f"{(gains > margins).sum()} gained and {(gains < -margins).sum()} lost significantly"
    )


def has_rebound(delta_best: float, delta_end: float) -> bool:
    """Tell an error that fell visibly and then rose by more than a point, as Didaci and Roli do."""
    return round(delta_best, 2) > 0 and round(delta_best - delta_end, 6) > 1
