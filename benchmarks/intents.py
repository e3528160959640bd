"""`label` with MiniLM on the published few-shot splits of BANKING77.

    python -m benchmarks intents:BANKING77.csv

The file has the columns `text`, `intent` and `part`, and marks the labelled rows in `five` and
`ten`. The texts are from Casanueva and others (2020, CC BY 4.0), and the splits from Zhang's
Few-Shot-Intent-Detection.
"""

import numpy as np
import pandas as pd

import ssl_mcs
from benchmarks.starting import MINILM

KEY = ["labels", "classes"]
BEST_PUBLISHED = {"five": 84.0, "ten": 89.8}  # ICDA, on that collection's leaderboard


def measure(path):
    frame = pd.read_csv(path)
    is_test = frame["part"] == "test"
    numbers = np.random.default_rng(0).permutation(900) + 100
    codes = [f"K{numbers[place]}" for place in pd.factorize(frame["intent"])[0]]
    for labels in BEST_PUBLISHED:
        for classes, truth in {"names": frame["intent"], "codes": pd.Series(codes)}.items():
            table = frame[["text"]].assign(intent=truth.where(frame[labels] == 1))
            options = {"text_model": MINILM, "columns": {"intent": "categorical"}}
            is_right = ssl_mcs.label(table, "intent", **options).frame["intent"] == truth
            yield {"labels": labels, "classes": classes, "accuracy": 100 * is_right[is_test].mean()}


def tables(figures):
    table = figures.pivot_table("accuracy", "labels", "classes")[["names", "codes"]]
    table = table.assign(published=pd.Series(BEST_PUBLISHED)).map("{:.1f}".format).reset_index()
    columns = ["Labels a class", "Ours", "Ours, with codes for names", "The best published"]
    return {"intents": table.set_axis(columns, axis="columns")}
