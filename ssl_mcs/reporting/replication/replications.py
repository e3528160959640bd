"""Which experiments replicate a paper together, and under which reading of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import pandas as pd

from ssl_mcs.experiment.config.published import SIZES, SUMMARY_DECIMALS, Paper
from ssl_mcs.experiment.config.settings import Config, read_config
from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.experiment.tasks import digest
from ssl_mcs.files import CONFIGS, bundled_configs
from ssl_mcs.reporting.replication.papers import match, with_spreads

# The keys of a config that say how a paper is read. Seeds and repeats may differ.
_PROTOCOL = {"paper", "dataset", "split", "standardise", "ensembles", "methods", "rules"}


@dataclass
class Replication:
    """Experiments that name a paper, and of which no two ran the same cell.

    `reading` is that of the bundled configs that they equal, or None for a user's own settings.
    `name` tells it from the paper's other replications, and is empty where that needs no saying.
    """

    paper: Paper
    experiments: list[Experiment]
    reading: str | None = None
    name: str = ""
    has_headline: bool = False

    @property
    def title(self) -> str:
        return f"{self.paper.title} ({self.name})" if self.name else self.paper.title

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.concat(map(with_spreads, self.experiments), ignore_index=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return match(self.paper, self.summary)


def papers_of(experiments: list[Experiment]) -> list[Paper]:
    """Return each paper that the experiments replicate, the one with most figures first."""
    papers = {_identity(e.paper): e.paper for e in experiments if e.paper}
    return sorted(papers.values(), key=lambda paper: -paper.cells[paper.measures].count().sum())


def _identity(paper: Paper) -> str:
    """Two versions of one file are two papers."""
    return digest(paper.to_store())


def replications(paper: Paper, experiments: list[Experiment]) -> list[Replication]:
    """Sort a paper's experiments so that each cell of each is shown, and none hides another.

    The first has the headline if it follows a bundled reading, and the default one comes first.
    """
    readings = list(paper.facts.readings)
    found: dict[tuple[int, str], Replication] = {}
    identity = _identity(paper)
    own = [e for e in experiments if e.paper and _identity(e.paper) == identity and len(e.summary)]
    # A copy of a folder comes after the original.
    for experiment in sorted(own, key=lambda e: e.title != e.name):
        reading = _reading_of(experiment)
        rank = readings.index(reading) if reading else len(readings)
        for name, part in _parts(paper, experiment):
            # The experiments of one reading go together, unless they share a cell.
            shared = found.get((rank, ""))
            is_apart = bool(readings and not reading) or _overlap(shared, part)
            key = (rank, name if is_apart else "")
            usual_name = f"{reading} reading" if reading else name
            if key not in found:
                found[key] = Replication(paper, [], reading, key[1] or usual_name)
            found[key].experiments.append(part)
    ordered = [found[key] for key in sorted(found)]
    if ordered and (ordered[0].reading or not readings):
        ordered[0].has_headline = True
        if ordered[0].reading or len(ordered) == 1:
            ordered[0].name = ""
    return ordered


def _overlap(replication: Replication | None, experiment: Experiment) -> bool:
    """Tell whether a replication has one of the published cells of an experiment already."""
    if replication is None:
        return False
    keys = replication.paper.keys
    cells = (
        e.summary[keys].round(SUMMARY_DECIMALS) for e in [*replication.experiments, experiment]
    )
    return bool(pd.concat(part.drop_duplicates() for part in cells).duplicated().any())


def _parts(paper: Paper, experiment: Experiment) -> Iterator[tuple[str, Experiment]]:
    """Split an experiment by its labelled rows, where it has several sizes and the paper one."""
    sizes = experiment.summary.groupby("dataset")["labelled"].nunique()
    if set(SIZES) & set(paper.keys) or sizes.max() == 1:
        yield experiment.title, experiment
        return
    for size in experiment.summary["labelled"].unique():
        yield f"{experiment.title}, {size} labelled", experiment.where("labelled", size)


def _reading_of(experiment: Experiment) -> str | None:
    """Return the reading of the bundled config that an experiment follows, if there is one."""
    if experiment.manifest["published"]:
        return None
    stored = experiment.manifest["config"]
    known = {key: value for key, value in stored.items() if key in _PROTOCOL}
    config = Config.model_validate({"name": "any", **known})
    return _bundled_readings().get(_protocol(config))


def _protocol(config: Config) -> str:
    return repr(config.model_dump(include=_PROTOCOL, exclude_defaults=True))


@cache
def _bundled_readings() -> dict[str, str]:
    configs = (read_config(CONFIGS / f"{name}.yaml")[0] for name in bundled_configs())
    return {_protocol(c): c.reading for c in configs if c.paper and c.reading}
