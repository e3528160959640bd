"""Experiments' summaries, with the intervals and names that every view of them shows."""

from collections.abc import Iterable

import pandas as pd

from ssl_mcs.experiment.results import Experiment
from ssl_mcs.experiment.variants import NONE
from ssl_mcs.reporting.statistics import corrected_margin


def with_intervals(experiment: Experiment) -> pd.DataFrame:
    """Return the summary with `gain_margin`, the corrected half-width for the paired Δend."""
    summary, facts = experiment.summary.copy(), experiment.manifest["datasets"]
    ratios = {name: sizes["test"] / sizes["train"] for name, sizes in facts.items()}
    summary["test_per_train"] = summary["dataset"].map(ratios).astype(float)
    spread, repeats = summary["delta_end_sd"].astype(float), summary["repeats"].astype(float)
    summary["gain_margin"] = corrected_margin(spread, repeats, summary["test_per_train"])
    return summary


def label(names: Iterable[object]) -> str:
    """Join the names that say something."""
    return ", ".join(str(name) for name in names if name != NONE)
