"""A start from no labels: the first rows that `label` asks about, beside as many random ones.

    python -m benchmarks starting[:CLINC.csv,developed,aside]

CLINC.csv has the columns `month`, `text` and `intent`, for thirty intents of CLINC150 (Larson and
others 2019, CC BY 3.0). Its January is labelled with MiniLM.
"""

import numpy as np
import pandas as pd

from benchmarks import development
from benchmarks.development import MOST_ROWS, TARGET
from ssl_mcs import Labeller

KEY = ["table", "seed"]
N_ASKED = 40
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
JANUARY = "january"


def error_after(labeller, rows, truth):
    labeller.answer({row: truth[row] for row in rows})
    frame = labeller.result().frame
    return np.mean((frame[TARGET] != truth)[frame["label_source"] != "given"])


def trials(name, frame, **options):
    truth = frame[TARGET]
    for seed in range(3):
        labeller = Labeller(frame.assign(**{TARGET: None}), TARGET, seed=seed, **options)
        at_random = np.random.default_rng(seed).permutation(len(frame))[:N_ASKED].tolist()
        errors = {"random": error_after(labeller, at_random, truth)}
        labeller.answer(dict.fromkeys(at_random))
        errors["asked"] = error_after(labeller, labeller.ask(N_ASKED), truth)
        if name == JANUARY:
            errors["asked_twice"] = error_after(labeller, labeller.ask(N_ASKED), truth)
        yield {"table": name, "seed": seed} | errors


def frames(arguments, most_rows):
    """Yield the name, the rows and the options of each table that a suite's arguments name."""
    for name in development.halves(arguments):
        frame = development.table(name)
        yield name, frame.sample(min(len(frame), most_rows), random_state=0, ignore_index=True), {}
    for path in (argument for argument in arguments if argument.endswith(".csv")):
        months = pd.read_csv(path).rename(columns={"intent": TARGET})
        january = months[months.pop("month") == JANUARY].reset_index(drop=True)
        yield JANUARY, january, {"text_model": MINILM}


def title_of(name):
    return "Thirty intents, with MiniLM" if name == JANUARY else development.half_of(name)


def measure(*arguments):
    for name, frame, options in frames(arguments, MOST_ROWS):
        yield from trials(name, frame, **options)


def tables(figures):
    errors = 100 * figures.groupby("table")[["random", "asked"]].mean()
    rows = []
    for title, own in errors.groupby(title_of):
        ratios = own["asked"] / own["random"]
        means = [f"{mean:.1f}" for mean in own.mean()]
        ratio = f"{np.exp(np.log(ratios).mean()):.2f}"
        rows.append([title, *means, ratio, f"{(ratios < 1).sum()} of {len(own)}"])
    columns = ["Tables", "Error, random", "Error, asked", "Geometric mean of the ratio", "Lower on"]
    return {"starting": pd.DataFrame(rows, columns=columns)}
