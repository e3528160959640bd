"""Error and speed beside sslearn, on the papers' splits."""

from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import (
    PAPER_SPLITS,
    isolated,
    paper_split,
    seconds,
    sides,
    times_faster,
    warm_up,
)
from benchmarks.pairs import MEMBERS, pairs, seeded

KEY = ["data", "method", "member", "seed"]
REPEATS, ENOUGH_SECONDS = 3, 10


def trial(model, X, y, X_test, y_test):
    with threadpool_limits(1):
        taken = seconds(lambda: model.fit(X, y), budget=0.05)
        return {"seconds": taken, "error": 100 * np.mean(model.predict(X_test) != y_test)}


def measure(*only):
    warm_up()
    for name in PAPER_SPLITS:
        splits = [paper_split(name, seed) for seed in range(REPEATS)]
        for method in only or pairs("tree", splits[0][1]):
            for member in MEMBERS:
                for seed, split in enumerate(splits):
                    models = pairs(member, split[1])[method]
                    ours, peer = (isolated(partial(trial, seeded(m, seed), *split)) for m in models)
                    yield dict(zip(KEY, (name, method, member, seed), strict=True)) | sides(
                        ours, peer
                    )
                    if peer.get("seconds", 0) > ENOUGH_SECONDS:
                        break


def tables(figures):
    def errors(values):
        return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")

    rows = {}
    for (name, method, member), runs in figures.groupby(KEY[:3], sort=False):
        rows.setdefault((method, member), {"Method": f"`{method}`", "Member": member}).update(
            {
                f"{name.title()}: our error": errors(runs["our_error"]),
                f"{name.title()}: its error": errors(runs["peer_error"]),
                f"{name.title()}: ratio": times_faster(
                    runs["peer_seconds"].sum() / runs["our_seconds"].sum()
                ),
            }
        )
    return {"peers": pd.DataFrame(rows.values()).fillna("")}
