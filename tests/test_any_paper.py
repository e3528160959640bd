"""A paper and a study of the user's own, through `run`, `report` and `check`."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

from tests.helpers import ROOT, cli, said_by, tables_in, typeset

pytestmark = pytest.mark.usefixtures("executor")
STUDY = """
dataset: [iris, wine]
split: {folds: 3, labelled: [0.2, 0.5]}
repeats: 3
all_labels: false
methods:
  near: {supervised: knn}
  ours: {method: single-self-training, max_iter: 2}
"""
KEYS = ["dataset", "method", "labelled_share"]


def run(paper="", study=STUDY, status=0):
    Path("a.yaml").write_text(study + (paper and f"paper: {paper}\n"))
    return cli("run", "a.yaml", status=status)


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("ssl_mcs.study.plots", lambda _: {})


def test_a_made_up_paper_goes_through_run_report_and_check():
    run()
    made_up = pd.read_csv("results/a/summary.csv")[[*KEYS, "end", "kappa"]].assign(ned=1)
    made_up.loc[0, "end"] += 40
    made_up.loc[1, "kappa"] = None
    made_up.loc[8] = ["iris", "theirs", 0.2, 5.0, None, 1]
    made_up.to_csv("made-up.csv", index=False)
    claims = "[{text: Ours gains, gain: {method: ours}}, {text: It wins, better: ours, than: near}]"
    done = run(f"{{file: made-up.csv, title: <Made up>, claims: {claims}}}")
    assert "unknown measure 'ned'. Did you mean 'end'" in done.stderr
    assert "1 row of the paper will match no cell: iris, theirs, 0.2" in done.stderr
    assert done.stdout.count("✗") == 2  # one figure, and the key to the marks
    assert max(map(len, done.stdout.splitlines())) <= 100

    Path("made-up.csv").unlink()  # the results hold what they need
    said = said_by("report")
    assert "Of 15 published figures: agrees 14, cannot tell 0, differs 1." in said
    assert "Not run: iris, theirs, 0.2 (1 figure)" in said
    assert "It wins: not shown. The error is lower in" in said
    assert "&lt;Made up&gt;" in Path("results/report.html").read_text()
    assert Path("results/report/made-up-overview.png").exists()
    table = pd.read_csv("results/report/made-up-table.csv")
    assert table["near, end, paper"][0] == pytest.approx(made_up["end"][0], abs=0.006)
    typeset(Path("results/report").glob("*.tex"))

    shutil.copy("results/a/summary.csv", "baseline.csv")
    assert "Passed" in said_by("check", "--baseline", "baseline.csv", "--tolerance", 0)
    pd.read_csv("baseline.csv").to_csv("saved.csv", index=False, sep=";", decimal=",")
    assert "Passed" in said_by("check", "--baseline", "saved.csv", "--tolerance", 0)
    run(study=STUDY.replace("supervised: knn", "supervised: tree"))
    failed = cli("check", "--baseline", "baseline.csv", status=1).stdout
    assert "drifted: iris, near" in failed and "ours" not in failed
    assert "Passed" in said_by("check", "--baseline", "baseline.csv", "--tolerance", 50)
    run(study=STUDY.replace("near:", "far:"))
    assert "missing: iris, near" in cli("check", "--baseline", "baseline.csv", status=1).stdout
    assert "against itself" in cli("check", "--baseline", "results/a/summary.csv", status=2).stderr


@pytest.mark.parametrize("published_repeats", [None, 10])
def test_under_cross_validation_the_margin_is_that_of_whole_repeats(published_repeats):
    Path("p.csv").write_text("dataset;method;labelled_share;accuracy\nwine;near;0,2;91,5\n")
    run(f"{{file: p.csv, repeats: {published_repeats or 'null'}}}")
    assert "of its 1 figure agree" in said_by("report")
    runs = pd.read_csv("results/a/runs.csv").query("dataset == 'wine' and method == 'near'")
    means = runs[runs["labelled"] == runs["labelled"].min()].groupby("repeat")["end"].mean()
    margin = stats.t.ppf(0.975, 2) * means.std() * np.sqrt(1 / 3 + 1 / (published_repeats or 3))
    [figure] = pd.read_csv("results/report/p-verdicts.csv")[["published", "ours", "margin"]].values
    assert figure == pytest.approx([91.5, 100 - means.mean(), margin], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dataset,method,error\niris,near,5", "no column is a measure"),
        ("method,end\nnear,5", "no column dataset"),
        ("dataset,method,end\niris,near,5\niris,near,6", "row 3 names the same cell"),
        ("dataset,method,end\niris,near,5 ± 1\nwine,near,6", "'5 ± 1'"),
        ("dataset,method,end\niris,near,0.05\nwine,near,0.06", "in percent"),
        ("dataset,method,macro_f1_end\niris,near,0.92", "in percent"),
        ("dataset,method,end\niris,near,520", "from 0 to 100"),
        ("dataset,method,end,End\niris,near,5,6", "more than one column 'end'"),
        ("dataset,method,end\niris,near,5", "more than one number of labels"),
        ("dataset,method,labelled,end\niris,near,0.2,5", "a column labelled_share"),
        ("dataset,method,labelled_share,end\niris,near,20,5", "a share from 0 to 1"),
        ("dataset,method,end\nIris,NN,5", "matches a cell, such as iris, near"),
        ("dataset,method,end\niris,co-training,5", "Give the paper a column rule"),
    ],
)
def test_a_paper_that_cannot_be_read_rightly_is_refused_before_any_work(executor, text, cause):
    Path("p.csv").write_text(text + "\n")
    assert cause in run("p.csv", STUDY + "  co-training: {}\nrules: [mean, vote]\n", 2).stderr
    assert not executor.n_tasks


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ("split_once: [Iris]", "split_once has an unknown dataset 'Iris'"),
        ("figures: {1: {title: x, cells: {rule: [none]}}}", "a figure has an unknown column"),
        ("figures: {../1: {title: x, cells: {}}}", "pattern"),
        ("claims: [{text: x, better: near, than: far}]", "a claim has an unknown method 'far'"),
    ],
)
def test_facts_that_select_no_cell_are_refused(facts, cause):
    Path("p.csv").write_text("dataset,method,labelled_share,end\niris,near,0.2,5\n")
    assert cause in run(f"{{file: p.csv, {facts}}}", status=2).stderr


def test_small_percentages_are_read_and_what_was_not_measured_is_named():
    rows = "iris;near;0,2;0,125%;\nwine;near;0,2;0,5%;7\n"
    Path("p.csv").write_text("dataset;method;labelled_share;end;all_labels_error\n" + rows)
    run("{file: p.csv, claims: [{text: All gain, gain: {}}], figures: {1: {title: x, cells: {}}}}")
    assert "Not measured: error with all labels (1 figure)." in said_by("report")
    assert pd.read_csv("results/report/p-verdicts.csv")["published"].tolist() == [0.125, 0.5, 7]


def test_a_figure_that_never_varies_agrees_with_its_rounding_and_each_copy_is_named():
    study = "dataset: iris\nsplit: {test: 0.3, fixed: true, labelled: 1.0}\nrepeats: 2\n"
    study += "methods: {near: {supervised: naive-bayes}}\n"
    run(study=study)
    [end] = pd.read_csv("results/a/summary.csv")["end"]
    assert end != round(end, 1)
    Path("p.csv").write_text(f"dataset,method,end\niris,near,{end:.1f}\n")
    run("p.csv", study)
    assert "p: 1 of its 1 figure agree" in said_by("report")
    run("p.csv", study + "name: b\n")
    said = said_by("report")
    assert "p (a): " in said and "p (b): " in said


def test_the_check_fails_after_a_run_that_failed_and_kept_the_earlier_results():
    run()
    shutil.copy("results/a/summary.csv", "baseline.csv")
    broken = "{sklearn.neighbors.KNeighborsClassifier: {metric: haversine}}"
    run(study=STUDY.replace("knn", broken), status=1)
    assert (
        "failed: the last run of a" in cli("check", "--baseline", "baseline.csv", status=1).stdout
    )
    run()
    assert "Passed" in said_by("check", "--baseline", "baseline.csv")


def test_the_splits_are_those_that_ran_with_their_noise_and_runs_are_timed_on_request():
    study = "dataset: {name: iris, drop_classes: [setosa]}\nmethods: {near: {supervised: knn}}\n"
    Path("a.yaml").write_text(study + "repeats: 2\nsplit: {folds: 2, labelled: 0.4, noise: 0.25}")
    cli("run", "a.yaml")
    assert not {"splits.csv", "timings.csv"} & set(tables_in("results/a"))
    summary = Path("results/a/summary.csv").read_bytes()
    cli("run", "a.yaml", "--splits", "--timings")
    assert Path("results/a/summary.csv").read_bytes() == summary

    runs = pd.read_csv("results/a/runs.csv").set_index(["repeat", "fold"])
    iris = pd.read_csv(ROOT / "data" / "iris.csv")
    splits = pd.read_csv("results/a/splits.csv").join(iris, on="row")
    for key, rows in splits.groupby(["repeat", "fold"]):
        assert rows["part"].value_counts().to_dict() == {
            "test": 50,
            "unlabelled": 30,
            "labelled": 20,
        }
        given, test = rows.dropna(subset="given_label"), rows[rows["part"] == "test"]
        assert (given["given_label"] != given["class"]).sum() == 5
        near = KNeighborsClassifier(1).fit(given[iris.columns[:4]], given["given_label"])
        error = 100 * (1 - near.score(test[iris.columns[:4]], test["class"]))
        assert error == pytest.approx(
            runs["end"][key], abs=4.1
        )  # two rows may have tied neighbours
    assert runs["all_labels_error"].mean() < 12 < runs["end"].mean()
    timings = pd.read_csv("results/a/timings.csv")
    assert len(timings) == 4 and (timings[["fit_seconds", "predict_seconds"]] >= 0).all(axis=None)


def test_noisy_and_clean_labels_are_never_paired():
    for name, noise in (("clean", 0), ("noisy", 0.2)):
        Path(f"{name}.yaml").write_text(STUDY.replace("[0.2, 0.5]", f"0.5, noise: {noise:.1f}"))
        cli("run", f"{name}.yaml")
    said = said_by("report")
    assert "with 50% labelled:" in said and "with 50% labelled, 20% of them wrongly:" in said
