"""Error and speed beside sslearn, on the papers' splits."""

import numpy as np

from benchmarks.harness import (
    PAPER_SPLITS,
    heading,
    isolated,
    paper_split,
    ratio,
    row,
    seconds,
    shown,
    warm_up,
)
from benchmarks.pairs import MEMBERS, pairs, seeded

REPEATS = 3


def trial(member, method, side, splits):
    times, errors = [], []
    for seed, (X, y, X_test, y_test) in enumerate(splits):
        model = seeded(pairs(member, y)[method][side], seed)
        times.append(seconds(lambda m=model, X=X, y=y: m.fit(X, y), budget=1e-9))
        errors.append(100 * np.mean(model.predict(X_test) != y_test))
    return {"fit": np.mean(times), "error": f"{np.mean(errors):.1f} ± {np.std(errors, ddof=1):.1f}"}


def main(*only):
    warm_up()
    for name in PAPER_SPLITS:
        splits = [paper_split(name, seed) for seed in range(REPEATS)]
        heading(
            f"Beside sslearn on {name}",
            "method",
            "member",
            "our error",
            "its error",
            "ours, s",
            "its, s",
            "ratio",
        )
        for method in only or pairs(None, splits[0][1]):
            for title, member in MEMBERS.items():
                ours, peer = (
                    isolated(lambda a=(member, method, side, splits): trial(*a)) for side in (0, 1)
                )
                errors = (result.get("error", "") for result in (ours, peer))
                row(
                    method,
                    title,
                    *errors,
                    shown(ours, "fit"),
                    shown(peer, "fit"),
                    ratio(ours, peer, "fit"),
                )
