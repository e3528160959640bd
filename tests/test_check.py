"""The regression check can pass, and can fail."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssl_mcs.experiment.storage.results import ERRORS, SPREADS, read_csv
from ssl_mcs.methods.shared import pool_loop
from ssl_mcs.methods.shared.pool import pick
from ssl_mcs.reporting.replication.check import BASELINE, compare
from tests.helpers import ROOT, cli


@pytest.fixture(autouse=True)
def committed_results(executor, monkeypatch):
    shutil.copytree(
        ROOT / "results", "results", ignore=shutil.ignore_patterns("records", "curves.csv")
    )
    monkeypatch.setattr("ssl_mcs.study.plots", lambda _: {})


def edit(change):
    path = Path("results/letter/summary.csv")
    change(pd.read_csv(path)).to_csv(path, index=False)


def test_committed_and_recomputed_results_pass():
    cli("run", "gaussian")
    assert "Passed" in cli("check").stdout


@pytest.mark.parametrize(
    "fault",
    [
        lambda codes, confidences, quota: pick(codes, -confidences, quota),
        lambda *_: (np.empty(0, int), np.empty(0, int)),
    ],
    ids=["least confident rows", "adds nothing"],
)
def test_a_broken_loop_fails(monkeypatch, fault):
    monkeypatch.setattr(pool_loop, "pick", fault)
    cli("run", "gaussian")
    said = cli("check", status=1).stdout
    assert "drifted: gaussian, bootstrap-linear-gaussian, co-training, mean, 35 labelled" in said
    assert "less faithful: Didaci & Roli 2006" in said


def test_a_missing_cell_or_experiment_fails():
    edit(lambda cells: cells[1:])
    shutil.rmtree("results/iris")
    said = cli("check", status=1).stdout
    assert "missing: letter, bootstrap-knn, co-training, mean, 2100 labelled" in said
    assert "missing: iris, svm, 7 labelled" in said


@pytest.mark.parametrize(("change", "status"), [(0.1, 0), (0.4, 1), (-0.4, 1), (np.nan, 1)])
def test_drift_either_way_fails_beyond_rounding(change, status):
    edit(lambda cells: cells.assign(end=cells["end"] + change))
    assert ("drifted: letter" in cli("check", status=status).stdout) == bool(status)


@pytest.mark.parametrize("copy", ["a-letter", "letter.bak"])
def test_a_copy_hides_no_regression(copy):
    shutil.copytree("results/letter", f"results/{copy}")
    assert f"{copy} is also checked as letter" in cli("check").stdout
    edit(lambda cells: cells.assign(end=cells["end"] + 1))
    assert "drifted: letter" in cli("check", status=1).stdout


def test_fewer_repeats_fail():
    edit(lambda cells: cells.assign(repeats=2))
    assert "2 repeats, not 10" in cli("check", status=1).stdout


def test_fewer_agreeing_figures_fail_even_without_drift():
    baseline = read_csv(BASELINE, ERRORS)
    certain = baseline.assign(**dict.fromkeys(SPREADS, 0.0), folder=baseline["experiment"])
    _, problems = compare(certain, baseline, 0.3)
    assert problems
    assert all(" figures, baseline" in problem for problem in problems)
