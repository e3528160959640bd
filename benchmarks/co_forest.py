"""Li and Zhou's co-forest: the config `co-forest`, and then with each of two other settings."""

from tempfile import TemporaryDirectory

import pandas as pd

import ssl_mcs
from benchmarks.didaci_roli import JOBS
from benchmarks.didaci_roli import config as bundled_config
from ssl_mcs.experiment.config.published import paper_named
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.storage.results import read_experiment
from ssl_mcs.files import CONFIGS
from ssl_mcs.reporting.replication.papers import fidelity, match, with_spreads

KEY = ["reading", "dataset", "method", "labelled_share"]
FIGURES = ["repeats", "n_train", "n_test", "start", "delta_end", "end"]
SPREADS = ["start_spread", "delta_end_spread", "end_spread"]
PAPERS_WAY = "The paper's way"
DEPARTURES = {
    PAPERS_WAY: {},
    "Trees keep their replicas": {"regrow_on": "replica"},
    "Gini, among ⌊log₂ d⌋ features": {"estimator": {"tree": {"max_features": "log2"}}},
}


def measure():
    for reading, changes in DEPARTURES.items():
        config = bundled_config("co-forest")
        del config["paper"]
        if changes:
            config["methods"] = {"co-forest": config["methods"]["co-forest"] | changes}
        with TemporaryDirectory() as out:
            cells = with_spreads(
                read_experiment(ssl_mcs.run(config, out, jobs=JOBS, plots=False).folder)
            )
        yield from cells.assign(reading=reading)[[*KEY, *FIGURES, *SPREADS]].to_dict("records")


def tables(figures):
    paper, _ = paper_named(read_config("co-forest")[0].paper, CONFIGS)
    rows = []
    for (reading, method), own in figures.groupby(["reading", "method"], sort=False):
        cells = match(paper, own).dropna(subset="end")
        result = fidelity(paper, cells)
        is_forest = method == "co-forest"
        rows.append(
            {
                "Method": reading if is_forest else "One random tree",
                "Start, paper and ours": means(cells, "start") if is_forest else "",
                "End, paper and ours": means(cells, "end"),
                "Median gap in end error": f"{result.median_gap:.2f} ({result.perfect_gap:.2f})",
                "Cells that gain": f"{result.n_gains} of {result.n_cells}" if is_forest else "",
                "Agrees, cannot tell, differs": ", ".join(map(str, result.counts.values())),
            }
        )
    cells = match(paper, figures[figures["reading"] == PAPERS_WAY]).dropna(subset="end")
    by_dataset = [
        [
            paper.name_of(name),
            means(own[own["method"] == "random-tree"], "end"),
            *(means(own[own["method"] == "co-forest"], stage) for stage in ("start", "end")),
        ]
        for name, own in cells.groupby("dataset", sort=False)
    ]
    columns = ["Data set", "One random tree", "Co-forest, start", "Co-forest, end"]
    return {
        "co-forest": pd.DataFrame(rows),
        "co-forest-data": pd.DataFrame(by_dataset, columns=columns),
    }


def means(cells, measure):
    return f"{cells[f'published_{measure}'].mean():.1f}, {cells[measure].mean():.1f}"
