"""Every method with its default members on every bundled data set: the config `compare`."""

from tempfile import TemporaryDirectory

import ssl_mcs
from benchmarks.didaci_roli import JOBS

KEY = ["dataset", "method"]
REPEATS = 3


def measure():
    with TemporaryDirectory() as out:
        study = ssl_mcs.run("compare", out, jobs=JOBS, repeats=REPEATS, plots=False)
    yield from study.summary[[*KEY, "start", "end"]].to_dict("records")


def tables(figures):
    errors = figures.pivot_table("end", "method", "dataset", sort=False)
    ranks = errors.rank().mean(axis=1).sort_values()
    table = errors.map("{:.1f}".format).mask(errors == errors.min(), lambda t: "**" + t + "**")
    table.insert(0, "Mean rank", ranks.map("{:.1f}".format))
    return {"compare": table.loc[ranks.index].rename_axis("Method").reset_index()}
