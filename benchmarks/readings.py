"""Didaci and Roli's cells under both readings, and with each choice of the second switched alone.

The figures ship with the package, because the report shows them.
"""

import pandas as pd

from benchmarks.didaci_roli import DATASETS, PAPER, cells, config
from ssl_mcs.experiment.config.published import load_paper
from ssl_mcs.files import DATA
from ssl_mcs.reporting.replication.readings import readings_table

PATH = DATA / "readings" / f"{PAPER}.csv"
KEY = ["reading", "dataset", "ensemble", "method", "rule"]


def plain_learner(learner):
    """Return the change that gives one learner the settings of the plain reading."""

    def choose(ours, plain):
        return plain if learner in ([ours] if isinstance(ours, str) else ours) else ours

    def change(settings):
        ensembles = config(f"{settings['dataset']}-plain")["ensembles"]
        for name, ours in settings["ensembles"].items():
            plain = ensembles[name]
            if isinstance(ours, list):
                ensembles[name] = list(map(choose, ours, plain, strict=True))
            else:
                ensembles[name] = ours | {
                    "bootstrap": choose(ours["bootstrap"], plain["bootstrap"])
                }
        return settings | {"ensembles": ensembles}

    return change


def plain_quota(settings):
    return settings | {"methods": config(f"{settings['dataset']}-plain")["methods"]}


READINGS = {
    "toolbox": lambda settings: settings,
    "plain": lambda settings: config(f"{settings['dataset']}-plain"),
    "plain perceptron": plain_learner("perceptron"),
    "plain quadratic": plain_learner("quadratic-gaussian"),
    "plain logistic": plain_learner("logistic"),
    "plain MLP": plain_learner("mlp"),
    "plain Parzen": plain_learner("parzen"),
    "plain 1-NN": plain_learner("knn"),
    "plain quota": plain_quota,
}


def measure(*only):
    for reading in only or READINGS:
        for name in DATASETS:
            summary = cells(READINGS[reading](config(name))).assign(reading=reading)
            yield from summary[[*KEY, "start", "end"]].to_dict("records")


def tables(figures):

    table = readings_table(load_paper(PAPER))
    return {"readings": pd.DataFrame(table.rows, columns=table.header)}
