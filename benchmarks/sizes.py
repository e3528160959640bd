"""The time and memory of ``ssl-mcs label`` on many texts, classes, categories or columns.

Cases can be named by their first word, to run only those: ``python -m benchmarks sizes:texts``.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import development

KEY = ["case", "size"]
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def texts(n_rows, rng):
    """Banking queries, each with three words from a long-tailed vocabulary, so that all differ."""
    frame = development.table("banking").sample(n_rows, replace=True, random_state=0)
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (50_000, 7))
    words = np.array(list(map("".join, letters)))[rng.zipf(1.1, (n_rows, 3)) % 50_000]
    return frame.assign(text=frame["text"] + [" " + " ".join(row) for row in words]), 500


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
        program = [sys.executable, "-c", "from ssl_mcs.cli import main; main()"]
        arguments = ["label", table, "--target", "class", "-o", output, *options]
        child = subprocess.Popen([*program, *arguments], stdout=subprocess.DEVNULL)
        usage = os.wait4(child.pid, 0)[2]
        filled = pd.read_csv(output, usecols=["class"], dtype=str)["class"].to_numpy()
    return {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "mb": usage.ru_maxrss // 1024,
        "error": 100 * np.mean((filled != truth)[n_labelled:]),
    }


def measure(*only):
    label(*numeric(3, np.random.default_rng(0)))  # compiles the inner loops
    for case, (make, sizes) in CASES.items():
        options = ["--text-model", MODEL] if "MiniLM" in case else []
        for size in sizes if not only or case.split()[0].strip(",") in only else []:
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
