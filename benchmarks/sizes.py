"""The time and memory of ``ssl-mcs label`` on many texts, classes, categories or columns.

To run only some cases, name a word of theirs: ``python -m benchmarks sizes:texts``.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.commands import COMMAND, clock

KEY = ["case", "size"]
VOCABULARY = 50_000
MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX copy


def texts(n_rows, rng):
    """Twelve words each from a long-tailed vocabulary. A third of them depend on the class."""
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (VOCABULARY, 8))
    words = np.array(["".join(row[: rng.integers(3, 9)]) for row in letters])
    codes, picks = rng.integers(10, size=n_rows), rng.zipf(1.2, (n_rows, 12))
    picks[:, :4] += 1000 * (1 + codes[:, None])
    rows = words[rng.permuted(picks, axis=1) % VOCABULARY]
    return pd.DataFrame({"text": map(" ".join, rows), "class": codes}), 500


def classes(n_classes, rng):
    codes = np.arange(4 * n_classes) % n_classes
    X = rng.normal(size=(n_classes, 5))[codes] + 0.1 * rng.normal(size=(len(codes), 5))
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(**{"class": codes}), 3 * n_classes


def categorical(n_columns, rng):
    codes = rng.integers(50, size=(20_000, n_columns))
    frame = pd.DataFrame(np.array([f"v{code}" for code in range(50)])[codes]).add_prefix("x")
    return frame.assign(**{"class": codes[:, 0] % 3}), 1000


def numeric(n_columns, rng):
    X = rng.normal(size=(1000, n_columns)).round(2)
    return pd.DataFrame(X).add_prefix("x").assign(**{"class": 1 * (X[:, 0] > X[:, 1])}), 200


CASES = {
    "texts": (texts, [10_000, 100_000]),
    "texts, with MiniLM": (texts, [10_000]),
    "classes, with four rows each": (classes, [1000]),
    "categorical columns, in 20,000 rows": (categorical, [200]),
    "numeric columns, in 1,000 rows": (numeric, [125, 250, 500, 1000, 2000]),
}


def label(frame, n_labelled, *options):
    """Label all but the first rows in a process of its own. Return its cost and its error."""
    truth = frame["class"].astype(str).to_numpy()
    with TemporaryDirectory() as folder:
        table, output = Path(folder, "table.csv"), Path(folder, "labelled.csv")
        given = np.where(np.arange(len(frame)) < n_labelled, truth, "")
        frame.assign(**{"class": given}).to_csv(table, index=False)
        before = cpu_seconds()
        _, mb = clock([*COMMAND, "label", table, "--target", "class", "-o", output, *options])
        cost = {"cpu_seconds": cpu_seconds() - before, "mb": mb}
        filled = pd.read_csv(output, usecols=["class"], dtype=str)["class"].to_numpy()
    return cost | {"error": 100 * np.mean((filled != truth)[n_labelled:])}


def cpu_seconds():
    return os.times().children_user + os.times().children_system


def measure(*only):
    label(*numeric(3, np.random.default_rng(0)))  # compiles the inner loops
    for case, (make, sizes) in CASES.items():
        options = ["--text-model", MODEL] if "MiniLM" in case else []
        for size in sizes if not only or set(case.replace(",", "").split()) & set(only) else []:
            cost = label(*make(size, np.random.default_rng(0)), *options)
            yield {"case": case, "size": size} | cost


def tables(figures):
    shown = pd.DataFrame(
        {
            "table": figures["size"].map("{:,} ".format) + figures["case"],
            "CPU seconds": figures["cpu_seconds"].map("{:.1f}".format),
            "peak memory, MB": figures["mb"].map("{:,}".format),
        }
    )
    is_text = figures["case"].str.startswith("texts")
    return {"text-sizes": shown[is_text], "auto-sizes": shown[~is_text]}
