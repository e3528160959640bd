"""Didaci and Roli's cells at three seeds, and how often the verdicts accept our own "papers".

Such a paper is made in their way: one split, and ten draws of the labelled rows. On the two large
data sets it holds co-training alone, where one run serves all three rules.
"""

from dataclasses import replace

import pandas as pd

from benchmarks.didaci_roli import DATASETS, PAPER, cells, config
from benchmarks.figures import ROOT
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.reporting.replication import paper_views
from ssl_mcs.reporting.replication.papers import fidelity, load_paper, match
from ssl_mcs.reporting.replication.replications import replications

KEY = ["source", "seed", "dataset", "ensemble", "method", "rule"]
SEEDS, FIRST_PAPER = (0, 1, 2), 100
N_PAPERS = {"gaussian": 20, "bcw": 20, "letter": 10, "optdigits": 8}


def measure(*only):
    for seed in SEEDS if not only or "seeds" in only else ():
        for name in DATASETS:
            yield from cells(config(name), seed).assign(source="ours", seed=seed).to_dict("records")
    for name in DATASETS if not only or "papers" in only else ():
        settings = config(name)
        if "test" in settings["split"]:
            settings["split"]["fixed"] = True
        if name in ("letter", "optdigits"):
            del settings["methods"]["self-training"]
        for seed in range(FIRST_PAPER, FIRST_PAPER + N_PAPERS[name]):
            yield from cells(settings, seed).assign(source="paper", seed=seed).to_dict("records")


def tables(figures):
    paper = load_paper(PAPER)
    ours = dict(iter(figures[figures["source"] == "ours"].groupby("seed")))
    results = {seed: fidelity(paper, match(paper, summary)) for seed, summary in ours.items()}
    by_seed = [
        {
            "Seed": seed,
            "Median gap in end error": f"{result.median_gap:.2f}",
            "Median gap in Δend": f"{result.median_gain_gap:.2f}",
            "Cells that gain": f"{result.n_gains} of {result.n_cells}",
            "Figures that agree": f"{result.n_agree} of {result.n_figures}",
        }
        for seed, result in results.items()
    ]
    calibration = [
        {
            "Data": name,
            "Papers": made["seed"].nunique(),
            "Figures that agree": f"{agreeing(paper, made, ours.values(), 0):.1%}",
            "After a shift of 3 points": f"{agreeing(paper, made, ours.values(), 3):.1%}",
        }
        for name, made in figures[figures["source"] == "paper"].groupby("dataset", sort=False)
    ]
    return {
        "fidelity": pd.DataFrame(by_seed),
        "calibration": pd.DataFrame(calibration),
        "chen": chen(),
    }


def agreeing(paper, made, summaries, shift):
    """Return the share of the made papers' figures that agree, after moving each by `shift`."""
    published = made[paper.keys].assign(table=3, **made[paper.measures] + shift)
    as_paper = replace(paper, cells=published)
    results = [fidelity(as_paper, match(as_paper, summary)) for summary in summaries]
    return sum(r.n_agree for r in results) / sum(r.n_figures for r in results)


def chen():
    """Return the other paper's table, from the committed results."""
    experiments = read_experiments(ROOT / "results", print)
    replication = replications(load_paper("chen-pan-chen-2017"), experiments)[0]
    table = paper_views.tables(replication)["table-2"]
    return pd.DataFrame(table.rows, columns=table.header)
