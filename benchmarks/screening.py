"""How many rows a person reads to find 95% of a rare class, beside the usual script.

    python -m benchmarks screening:ACE.csv.gz,ADHD.csv.gz

Each file has the columns `title`, `abstract` and `include`, as the reviews of Cohen, Hersh,
Peterson and Yen (2006) have in the SYNERGY collection. Each start knows one row to include and ten
others.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from ssl_mcs import Labeller

KEY = ["table", "seed"]
TARGET = "include"
GOAL = 0.95
BATCH = 20
N_STARTS = 10


def n_read(start, is_wanted, next_rows):
    """Read batch after batch, and count the rows up to the one that reaches the goal."""
    read = list(start)
    n_needed = np.ceil(GOAL * is_wanted.sum())
    while is_wanted[read].sum() < n_needed:
        read += next_rows(read)
    return int(np.argmax(is_wanted[read].cumsum() >= n_needed)) + 1


def ours(labeller, is_wanted):
    def next_rows(read):
        labeller.answer({row: "yes" if is_wanted[row] else "no" for row in read})
        return labeller.ask(BATCH)

    return next_rows


def stop_by_the_bound(labeller, is_wanted, start):
    """Audit once two batches have no find, and stop as soon as the bound reaches the goal.

    Return the rows read, and whether the bound was true at every look.
    """
    read, rows, n_barren, holds = [], start, 0, True
    while True:
        read += rows
        labeller.answer({row: "yes" if is_wanted[row] else "no" for row in rows})
        bound = labeller.result().recall
        holds &= bound <= is_wanted[read].sum() / is_wanted.sum()
        if bound >= GOAL:
            return {"read_to_stop": len(read), "bound_holds": int(holds)}
        n_barren = 0 if is_wanted[rows].any() else n_barren + 1
        is_auditing = n_barren >= 2 or len(rows) > BATCH
        rows = labeller.ask(0, len(is_wanted) // 10) if is_auditing else labeller.ask(BATCH)


def script(terms, is_wanted):
    def next_rows(read):
        model = LogisticRegression(class_weight="balanced").fit(terms[read], is_wanted[read])
        scores = model.decision_function(terms)
        scores[read] = -np.inf
        return np.argsort(-scores)[:BATCH].tolist()

    return next_rows


def measure(*paths):
    for path in map(Path, paths):
        frame = pd.read_csv(path)
        is_wanted = (frame[TARGET] == frame[TARGET].value_counts().idxmin()).to_numpy()
        texts = frame["title"].fillna("") + " " + frame["abstract"].fillna("")
        terms = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
        for seed in range(N_STARTS):
            rng = np.random.default_rng(seed)
            start = rng.choice(np.flatnonzero(is_wanted), 1).tolist()
            start += rng.choice(np.flatnonzero(~is_wanted), 10, replace=False).tolist()
            finder, stopper = (
                Labeller(frame.drop(columns=TARGET), TARGET, find="yes", seed=seed) for _ in "ab"
            )
            yield stop_by_the_bound(stopper, is_wanted, list(start)) | {
                "table": path.name.partition(".")[0],
                "seed": seed,
                "rows": len(frame),
                "wanted": is_wanted.sum(),
                "ours": n_read(start, is_wanted, ours(finder, is_wanted)),
                "script": n_read(start, is_wanted, script(terms, is_wanted)),
            }


def tables(figures):
    means = figures.groupby("table")[["rows", "wanted", "ours", "script"]].mean()
    table = means.map("{:,.0f}".format).assign(
        ratio=(means["ours"] / means["script"]).map("{:.2f}".format)
    )
    columns = ["Table", "Rows", "To find", "Read with `--find`", "Read with the script", "Ratio"]
    table = table.reset_index().set_axis(columns, axis="columns")
    by_table = figures.groupby("table")
    table["Read until the bound shows 95%"] = (
        by_table["read_to_stop"].mean().map("{:,.0f}".format).values
    )
    table["The bound held"] = [
        f"{own.sum():.0f} of {len(own)}" for _, own in by_table["bound_holds"]
    ]
    return {"screening": table}
