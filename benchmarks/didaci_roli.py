"""Variants of the bundled configs of Didaci and Roli's four public data sets."""

import os
from pathlib import Path

import ssl_mcs
from ssl_mcs.experiment.config.yaml_reader import read_yaml
from ssl_mcs.experiment.storage.results import ERRORS, KEYS, SPREADS, read_experiment
from ssl_mcs.files import CONFIGS
from ssl_mcs.reporting.summaries import with_intervals

DATASETS = ["gaussian", "bcw", "letter", "optdigits"]
PAPER = "didaci-roli-2006"
JOBS = int(os.environ.get("BENCH_JOBS", os.cpu_count()))
_OUT = Path("build/benchmarks")


def config(name):
    return read_yaml(CONFIGS / f"{name}.yaml")[0]


def cells(settings, seed=0):
    """Run a config, and return its summary. Variants share a folder, and so their common tasks."""
    settings = settings | {"name": f"{settings['dataset']}-{seed}", "all_labels": False}
    study = ssl_mcs.run(settings, _OUT, jobs=JOBS, seed=seed, plots=False, verbose=False)
    summary = with_intervals(read_experiment(study.folder))
    return summary[[*KEYS, "repeats", "n_train", "n_test", *ERRORS, *SPREADS]]
