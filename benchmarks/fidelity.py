"""Didaci and Roli's cells at three seeds, and how often the verdicts accept our own "papers".

Such a paper is made in their way: one split, and ten draws of the labelled rows. On the two large
data sets it holds co-training alone, where one run serves all three rules.
"""

from dataclasses import replace

import pandas as pd

from benchmarks.didaci_roli import DATASETS, PAPER, cells, config
from benchmarks.figures import ROOT
from ssl_mcs.experiment.config.published import load_paper
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.reporting.replication.agreement import AGREES, CANNOT_TELL, DIFFERS
from ssl_mcs.reporting.replication.paper_tables import margins_table
from ssl_mcs.reporting.replication.papers import fidelity, match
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
            "Median gap in end error": f"{result.median_gap:.2f} ({result.perfect_gap:.2f})",
            "Median gap in Δend": f"{result.median_gain_gap:.2f} ({result.perfect_gain_gap:.2f})",
            "Cells that gain": f"{result.n_gains} of {result.n_cells}",
            **{verdict.capitalize(): count for verdict, count in result.counts.items()},
        }
        for seed, result in results.items()
    ]
    calibration = [
        {
            "Data": name,
            "Papers": made["seed"].nunique(),
            "Agrees, cannot tell, differs": verdict_shares(paper, made, ours.values(), 0),
            "After a shift of 3 points": verdict_shares(paper, made, ours.values(), 3),
        }
        for name, made in figures[figures["source"] == "paper"].groupby("dataset", sort=False)
    ]
    return {
        "fidelity": pd.DataFrame(by_seed),
        "calibration": pd.DataFrame(calibration),
        "yardstick": yardstick(paper, figures[figures["source"] == "paper"], ours.values()),
        "chen": chen(),
    }


def as_paper(paper, made, shift=0):
    return replace(paper, cells=made[paper.keys].assign(table="3", **made[paper.measures] + shift))


def judged(paper, summaries):
    return [fidelity(paper, match(paper, summary)) for summary in summaries]


def verdict_shares(paper, made, summaries, shift):
    """Return each verdict's share of the made papers' figures, after moving each by `shift`."""
    counts = pd.DataFrame(r.counts for r in judged(as_paper(paper, made, shift), summaries)).sum()
    return ", ".join(f"{counts[v] / counts.sum():.0%}" for v in (AGREES, CANNOT_TELL, DIFFERS))


def yardstick(paper, made, summaries):
    """Hold the predicted gap of a perfect replication against those of the made papers."""
    whole = made[made["seed"] < FIRST_PAPER + min(N_PAPERS.values())]
    papers = (as_paper(paper, own) for _, own in whole.groupby("seed"))
    results = pd.DataFrame(result for own in papers for result in judged(own, summaries))
    rows = []
    for name, measure in (("end error", "gap"), ("Δend", "gain_gap")):
        low, middle, high = results[f"median_{measure}"].quantile([0.05, 0.5, 0.95])
        predicted = results[f"perfect_{measure}"].median()
        rows.append([name, f"{predicted:.2f}", f"{middle:.2f}", f"{low:.2f} to {high:.2f}"])
    return pd.DataFrame(rows, columns=["Median gap in", "Predicted", "Measured", "Nine in ten"])


def chen():
    """Return the other paper's table, from the committed results."""
    experiments = read_experiments(ROOT / "results", print)
    replication = replications(load_paper("chen-pan-chen-2017"), experiments)[0]
    table = margins_table(replication)
    margins = pd.DataFrame(table.rows, columns=table.header).drop(columns="measure")
    ceilings = 100 - replication.cells.set_index(["dataset", "method"])["all_labels_error"]
    return margins.join(
        ceilings.map("{:.2f}".format).rename("ours, all labels"), on=["dataset", "method"]
    )
