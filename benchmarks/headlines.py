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
    widest = table_of("fidelity")["Median gap in end error"].max()
    best_peer = numeric.loc["mean"].drop("auto").astype(float).min()
    rows = {
        "Didaci & Roli": (
            f"Unlabelled rows lower the error in {seed['Cells that gain']} cells. The median gap "
            f"to the paper is {seed['Median gap in end error']} points in the final error and "
            f"{seed['Median gap in Δend']} in the gain, and {seed['Figures that agree']} figures "
            f"agree. That is at seed 0; over three seeds the first gap reaches {widest}"
        ),
        "Chen, Pan & Chen": f"{(chen['verdict'] == 'agrees').sum()} of {len(chen)} figures agree",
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
