"""The README's headlines, from the other suites' raw figures."""

import pandas as pd

from benchmarks import figures
from benchmarks.harness import times_faster


def table_of(suite, name=None):
    table = figures.suite(suite).tables(figures.load(suite))[name or suite]
    return table.set_index(table.columns[0])


def headlines():
    seed, chen = table_of("fidelity").iloc[0], table_of("fidelity", "chen")
    numeric, mixed = table_of("auto"), table_of("mixed")
    loop = figures.load("loop").eval("peer_seconds / our_seconds")
    gaps = table_of("fidelity")["Median gap in end error"].str.extract(r"(.*) \((.*)\)")
    gap, perfect = gaps.iloc[0]
    widest = gaps[0].max()
    verdicts = chen["verdict"].value_counts()
    best_peer = numeric.loc["mean"].drop("auto").astype(float).min()
    rows = {
        "Didaci & Roli": (
            f"Unlabelled rows lower the error in {seed['Cells that gain']} cells. The median gap "
            f"to the paper's final errors is {gap} points, where a perfect replication would have "
            f"about {perfect}. Over three seeds the gap reaches {widest}. Of its figures, "
            f"{seed['Agrees']} agree, {seed['Differs']} differ, and of {seed['Cannot tell']} we "
            "cannot tell"
        ),
        "Chen, Pan & Chen": (
            f"Of its {len(chen)} figures, {verdicts['agrees']} agrees, "
            f"{verdicts['differs']} differ, and of {verdicts['cannot tell']} we cannot tell"
        ),
        "`auto` on numeric tables": (
            f"Its mean error is {numeric['auto']['mean']}%, against {best_peer:.2f}% for the best "
            "of four peers"
        ),
        "`auto` on text and categories": (
            f"Its mean rank beside four scripts is {mixed['auto']['mean rank']}"
        ),
        "Speed": (
            f"A scored Letter run is {times_faster(loop.min())} to {times_faster(loop.max())} "
            "times faster than refitting scikit-learn every round"
        ),
    }
    return pd.DataFrame(rows.items(), columns=["What", "Measured"])
