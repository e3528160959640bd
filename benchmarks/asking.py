"""Later rounds of `--ask`, beside scikit-activeml's strategies on the same model.

    python -m benchmarks asking[:CLINC.csv,developed,aside,STRATEGY,...]

All start from the same 20 random rows of at most 1,000, and ask about 20 more in each of three
rounds. CLINC.csv is as for `starting`.
"""

import warnings

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import starting
from benchmarks.development import TARGET
from ssl_mcs import Labeller

KEY = ["table", "strategy", "seed"]
OURS = "`--ask`"
STRATEGIES = [OURS, "margin", "Badge", "Clue", "Falcun", "TypiClust"]
BATCH = 20
ROUNDS = 3
SEEDS = 2
MOST_ROWS = 1000


def peer_rows(strategy, analysis, seed):
    """Let a strategy choose by our model's probabilities, and in its learned space."""
    from skactiveml import pool
    from skactiveml.base import SkactivemlClassifier

    own = analysis.rows.own
    points, proba = analysis.fit.points[own].astype(float), analysis.proba[own]
    codes = np.where(analysis.rows.is_labelled, analysis.rows.codes, np.nan)[own]
    by_point = {point.tobytes(): row for row, point in enumerate(points)}

    class Fitted(SkactivemlClassifier):
        def fit(self, X, y, sample_weight=None):
            return self

        def predict_proba(self, X):
            return proba[[by_point[point.tobytes()] for point in X]]

    if strategy == "TypiClust":
        return pool.TypiClust(random_state=seed).query(points, codes, batch_size=BATCH)
    if strategy == "margin":
        chooser = pool.UncertaintySampling("margin_sampling", random_state=seed)
    else:
        chooser = getattr(pool, strategy)(random_state=seed)
    model = Fitted(classes=np.arange(proba.shape[1]))
    return chooser.query(points, codes, model, False, batch_size=BATCH)


def mean_error(strategy, frame, seed, **options):
    """Return the percentage of all rows that are wrong, as a mean over the rounds."""
    truth = frame[TARGET]
    labeller = Labeller(frame.assign(**{TARGET: None}), TARGET, seed=seed, **options)
    order = np.random.default_rng(seed).permutation(len(frame)).tolist()
    other = next(row for row in order if truth[row] != truth[order[0]])
    labeller.answer({row: truth[row] for row in [*order[: BATCH - 1], other]})
    errors = []
    for _ in range(ROUNDS):
        if strategy == OURS:
            rows = labeller.ask(BATCH, audit=0)
        else:
            rows = list(peer_rows(strategy, labeller.result().output.analysis, seed))
        labeller.answer({row: truth[row] for row in rows}, asked=True)
        errors.append(100 * np.mean(labeller.result().frame[TARGET] != truth))
    return np.mean(errors)


def measure(*arguments):
    warnings.simplefilter("ignore")
    strategies = [strategy for strategy in STRATEGIES if strategy in arguments] or STRATEGIES
    for name, frame, options in starting.frames(arguments, MOST_ROWS):
        for strategy in strategies:
            for seed in range(SEEDS):
                with threadpool_limits(1):
                    error = mean_error(strategy, frame, seed, **options)
                yield {"table": name, "strategy": strategy, "seed": seed, "error": error}


def tables(figures):
    errors = figures.pivot_table("error", "table", "strategy")[STRATEGIES]
    means = errors.groupby(starting.title_of).mean().map("{:.1f}".format)
    return {"asking": pd.DataFrame(means).rename_axis("Tables").reset_index()}
