"""Didaci and Roli's Letter run, scored every round, against that loop refitting scikit-learn."""

from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import isolated, paper_split, seconds, sides, times_faster, warm_up
from benchmarks.refit import RefitGraded, RefitNeighbors, RefitParzen
from ssl_mcs import CoTrainingClassifier
from ssl_mcs.learners import NearestNeighborClassifier, ParzenClassifier

KEY = ["reading", "ensemble"]
# The settings of the method, of 1-NN and of Parzen.
READINGS = {
    "toolbox": (
        {"quota": "per-class", "beta": 5},
        {"confidence": "distance-share"},
        {"tuning": "every-fit", "priors": "labeled"},
    ),
    "plain": ({}, {}, {}),
}


def scored_run(reading, ensemble, is_ours):
    X, y, X_test, y_test = paper_split("letter")
    settings, graded, window = READINGS[reading]
    one = (NearestNeighborClassifier if is_ours else RefitGraded)(**graded)
    five = NearestNeighborClassifier(5) if is_ours else RefitNeighbors(5, algorithm="brute")
    parzen = (ParzenClassifier if is_ours else RefitParzen)(**window)
    members = [one, five, parzen] if ensemble == "mixed" else [one] * 5
    model = CoTrainingClassifier(
        members,
        bootstrap=ensemble != "mixed",
        alpha=4,
        round_share=0.667,
        random_state=0,
        **settings,
    )

    def run():
        for _, proba in model.staged_fit(X, y, X_test):
            (model.combine(proba).argmax(axis=1) != y_test).mean()

    with threadpool_limits(1):
        return {"seconds": seconds(run, budget=3), "rounds": model.n_iter_}


def measure(*only):
    warm_up()
    for reading in only or READINGS:
        for ensemble in ("5 × 1-NN", "mixed"):
            both = (
                isolated(partial(scored_run, reading, ensemble, ours)) for ours in (True, False)
            )
            yield {"reading": reading, "ensemble": ensemble} | sides(*both)


def tables(figures):
    columns = {
        "Reading": figures["reading"],
        "Ensemble": figures["ensemble"],
        "Rounds": figures["our_rounds"],
        "Ours, s": figures["our_seconds"].map("{:.2f}".format),
        "Refit, s": figures["peer_seconds"].map("{:.1f}".format),
        "Ratio": (figures["peer_seconds"] / figures["our_seconds"]).map(times_faster),
    }
    return {"loop": pd.DataFrame(columns)}
