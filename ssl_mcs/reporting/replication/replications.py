"""Which experiments replicate a paper together, and under which reading of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import pandas as pd

from ssl_mcs.experiment.config.settings import Config, read_config
from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.files import CONFIGS, bundled_configs
from ssl_mcs.reporting.replication.papers import Paper, match
from ssl_mcs.reporting.summaries import with_intervals

_PROTOCOL = {"paper", "dataset", "split", "ensembles", "methods", "rules"}


@dataclass
class Replication:
    """Experiments that name a paper, and of which no two ran the same cell.

    `reading` is that of the bundled configs that they equal, or None for a user's own settings.
    `name` tells it from the paper's other replications, and is empty for the one in the headline.
    """

    paper: Paper
    experiments: list[Experiment]
    reading: str | None = None
    name: str = ""

    @property
    def title(self) -> str:
        return f"{self.paper.title} ({self.name})" if self.name else self.paper.title

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.concat(map(with_intervals, self.experiments), ignore_index=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return match(self.paper, self.summary)


def replications(paper: Paper, experiments: list[Experiment]) -> list[Replication]:
    """Sort a paper's experiments so that each cell of each is shown, and none hides another.

    The first has the headline if it follows a bundled reading, and the default one comes first.
    """
    readings = list(paper.facts["readings"])
    found: dict[tuple[int, str], Replication] = {}
    own = [e for e in experiments if e.paper == paper.name and len(e.summary)]
    # A copy of a folder comes after the original.
    for experiment in sorted(own, key=lambda e: e.title != e.name):
        reading = _bundled_readings().get(_protocol(experiment.manifest["config"]))
        rank = readings.index(reading) if reading else len(readings)
        for name, part in _parts(paper, experiment):
            key = (rank, "" if reading else name)
            if key in found and set(part.summary["dataset"]) & _datasets(found[key]):
                key = (rank, name)
            group = found.setdefault(
                key, Replication(paper, [], reading, key[1] or f"{reading} reading")
            )
            group.experiments.append(part)
    ordered = [found[key] for key in sorted(found)]
    if ordered and ordered[0].reading:
        ordered[0].name = ""
    return ordered


def _datasets(replication: Replication) -> set[str]:
    return {name for e in replication.experiments for name in e.summary["dataset"]}


def _parts(paper: Paper, experiment: Experiment) -> Iterator[tuple[str, Experiment]]:
    """Split an experiment by its labelled rows, where it has several sizes and the paper one."""
    sizes = experiment.summary.groupby("dataset")["labelled"].nunique()
    if "labelled_share" in paper.keys or sizes.max() == 1:
        yield experiment.title, experiment
        return
    for size in experiment.summary["labelled"].unique():
        tables: dict[str, Any] = {
            n: getattr(experiment, n) for n in ("summary", "runs", "mean_curves")
        }
        chosen = {name: table[table["labelled"] == size] for name, table in tables.items()}
        yield f"{experiment.title}, {size} labelled", replace(experiment, **chosen)


def _protocol(config: dict[str, Any]) -> str:
    """Return all that a config says about how a paper is read. Seeds and repeats may differ."""
    known = {key: value for key, value in config.items() if key in _PROTOCOL}
    return repr(_without_defaults(Config.model_validate({"name": "any", **known})))


def _without_defaults(config: Config) -> dict[str, Any]:
    return config.model_dump(include=_PROTOCOL, exclude_defaults=True)


@cache
def _bundled_readings() -> dict[str, str]:
    configs = (read_config(CONFIGS / f"{name}.yaml")[0] for name in bundled_configs())
    return {repr(_without_defaults(c)): c.reading for c in configs if c.paper and c.reading}
