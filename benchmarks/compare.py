"""Every method with its default members on the suite `uci`: the config `compare`.

python -m benchmarks compare[:METHOD,...]
"""

from tempfile import TemporaryDirectory

import pandas as pd

import ssl_mcs
from benchmarks.didaci_roli import JOBS
from benchmarks.didaci_roli import config as bundled_config
from ssl_mcs.reporting.statistics import critical_difference

KEY = ["dataset", "method"]


def measure(*only):
    config = bundled_config("compare")
    config["methods"] = {name: config["methods"][name] for name in only or config["methods"]}
    with TemporaryDirectory() as out:
        study = ssl_mcs.run(config, out, jobs=JOBS, plots=False)
    yield from study.summary[[*KEY, "start", "end"]].to_dict("records")


def tables(figures):
    ends, starts = (figures.pivot_table(stage, "dataset", "method") for stage in ("end", "start"))
    ranks = ends.rank(axis=1).mean().sort_values()
    gains = (starts - ends).round(4)
    is_supervised = (gains == 0).all()
    table = pd.DataFrame(
        {
            "Mean rank": ranks.map("{:.1f}".format),
            "Mean error": ends.mean().map("{:.1f}".format),
            "Lowest on": ends.eq(ends.min(axis=1), axis=0).sum().astype(str),
            "Mean gain": gains.mean().map("{:z.1f}".format).mask(is_supervised, ""),
            "Gains on": (gains > 0).sum().astype(str).mask(is_supervised, ""),
        }
    ).loc[ranks.index]
    table.loc["*Critical difference*"] = [f"{critical_difference(*ends.shape):.1f}", "", "", "", ""]
    return {"compare": table.rename_axis("Method").reset_index()}
