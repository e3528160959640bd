"""Didaci and Roli's cells under both readings, and with each choice of the second switched alone.

The figures ship with the package, because the report shows them.
"""

import pandas as pd

from benchmarks.didaci_roli import DATASETS, PAPER, cells, config
from ssl_mcs.files import DATA
from ssl_mcs.reporting.replication.papers import load_paper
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
                ensembles[name] = list(map(choose, ours, plain))
            else:
                ensembles[name] = ours | {
                    "bootstrap": choose(ours["bootstrap"], plain["bootstrap"])
                }
        return settings | {"ensembles": ensembles}

    return change


def methods_with(**changes):
    return lambda old: old | {"methods": {n: m | changes for n, m in old["methods"].items()}}


def kept_replicas(settings):
    bootstrapped = {n: e for n, e in settings["ensembles"].items() if isinstance(e, dict)}
    return methods_with(replicas="kept")(settings | {"ensembles": bootstrapped})


READINGS = {
    "toolbox": lambda settings: settings,
    "plain": lambda settings: config(f"{settings['dataset']}-plain"),
    "plain perceptron": plain_learner("perceptron"),
    "plain quadratic": plain_learner("quadratic-gaussian"),
    "plain logistic": plain_learner("logistic"),
    "plain MLP": plain_learner("mlp"),
    "plain Parzen": plain_learner("parzen"),
    "plain 1-NN": plain_learner("knn"),
    "plain quota": methods_with(quota="per-member", beta=4),
    "replicas kept": kept_replicas,
    "one split": lambda s: (
        s if "column" in s["split"] else s | {"split": s["split"] | {"fixed": True}}
    ),
    "quotas rounded up": methods_with(rounding="up"),
    "pool redrawn": methods_with(refill="redraw"),
}


def measure(*only):
    for reading in only or READINGS:
        for name in DATASETS:
            toolbox, own = cells(config(name)), cells(READINGS[reading](config(name)))
            # A cell that the change leaves out is the toolbox reading's.
            both = pd.concat([toolbox, own]).drop_duplicates(KEY[1:], keep="last")
            yield from both.assign(reading=reading)[[*KEY, "start", "end"]].to_dict("records")


def tables(figures):

    table = readings_table(load_paper(PAPER))
    return {"readings": pd.DataFrame(table.rows, columns=table.header)}
