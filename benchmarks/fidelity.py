"""Didaci and Roli's cells at three seeds, and how often the verdicts accept our own "papers".

Such a paper is made in their way: one split, and ten draws of the labelled rows. On the two large
data sets it holds co-training alone, where one run serves all three rules.
"""

from benchmarks.didaci_roli import DATASETS, cells, config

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
    return {}
