"""What a run writes, what it reuses, and what it leaves alone."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score, f1_score

from ssl_mcs.datasets.splits import draw_split
from ssl_mcs.experiment import versions
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.scoring import measure
from ssl_mcs.experiment.storage.records import read_record
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.experiment.tasks import derive_seed, run_task
from ssl_mcs.methods.base import SemiSupervisedEnsemble
from tests.helpers import ROOT, cli, tables_in

CONFIG = """\
dataset: {file: iris.csv}
split: {test: 0.3, labelled: 0.1}
repeats: 3
all_labels: false
ensembles:
  bag: {bootstrap: tree, size: 3}
rules: [mean, vote]
methods:
  co-training: {alpha: 4}
"""


@pytest.fixture
def run(executor, monkeypatch):
    """Run a config, and return how many tasks that took."""
    Path("iris.csv").write_bytes((ROOT / "data" / "iris.csv").read_bytes())
    monkeypatch.setattr("ssl_mcs.study.plots", lambda _: {})

    def run(text=CONFIG, *options, status=0):
        Path("a.yaml").write_text(text)
        executor.n_tasks, run.said = 0, None
        run.said = cli("run", "a.yaml", *options, status=status)
        return executor.n_tasks

    return run


def fill_disk_after(n_writes, monkeypatch):
    room = iter(range(n_writes))

    def fill_up(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_up)


def summary():
    return pd.read_csv("results/a/summary.csv")


def test_a_bundled_config_writes_every_file_and_prints_the_papers_figures(executor):
    said = cli("run", "bcw", "--repeats", 2).stdout
    assert "12.21" in said
    folder = Path("results/bcw")
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert "Δbest" in (folder / "table.md").read_text()
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["config"]["repeats"], manifest["seed"]) == (2, 0)
    assert len(manifest["datasets"]["bcw"]["sha256"]) == 64
    assert manifest["versions"]["numpy"] == np.__version__
    cells = pd.read_csv(folder / "summary.csv")
    assert len(cells) == 18
    assert (
        cells[["all_labels_error", "agreement", "pseudo_label_error"]].stack().between(1, 100).all()
    )


def test_the_summary_follows_from_the_curves(run):
    run()
    curves = pd.read_csv("results/a/curves.csv").query("rule == 'vote'")
    mean = curves.pivot_table("error", "iteration", "repeat").ffill().mean(axis=1).to_numpy()
    cell = summary().set_index("rule").loc["vote", ["start", "delta_best", "delta_end", "end"]]
    assert list(cell) == pytest.approx(
        [mean[0], mean[0] - mean.min(), mean[0] - mean[-1], mean[-1]], abs=1e-3
    )


def test_measures_are_scikit_learns():
    truth, predicted = np.random.default_rng(0).choice(4, (2, 200), p=[0.7, 0.2, 0.07, 0.03])
    expected = [
        np.mean(truth != predicted),
        1 - balanced_accuracy_score(truth, predicted),
        f1_score(truth, predicted, average="macro"),
        cohen_kappa_score(truth, predicted) / 100,
    ]
    assert measure(truth, predicted) == pytest.approx(100 * np.array(expected))


def test_only_missing_or_changed_work_runs(run, monkeypatch):
    assert run() == 3
    first = tables_in("results/a")
    assert run() == 0
    assert run(CONFIG, "--fresh") == 3
    assert tables_in("results/a") == first
    assert run(CONFIG, "--repeats", 4) == 1
    assert run(CONFIG + "  svm: {}\n") == 3
    assert run(CONFIG.replace("alpha: 4", "alpha: 5") + "  svm: {}\n") == 3
    assert run(CONFIG, "--seed", 1) == 3
    assert tables_in("results/a") != first
    Path("iris.csv").write_text(Path("iris.csv").read_text().replace("5.1", "5.2", 1))
    assert run() == 3
    newer = versions.core_versions() | {"numpy": "99"}
    monkeypatch.setattr(versions, "core_versions", lambda: newer)
    assert run() == 3


def test_a_change_to_the_numerical_source_changes_its_version(monkeypatch, tmp_path):
    (tmp_path / "methods").mkdir()
    monkeypatch.setattr("ssl_mcs.__file__", str(tmp_path / "__init__.py"))
    seen = set()
    for source in ("a = 1", "a = 2"):
        (tmp_path / "methods" / "new.py").write_text(source)
        seen.add(versions.core_versions.__wrapped__()["ssl-mcs"])
    assert len(seen) == 2


def test_a_change_to_how_tables_are_read_voids_no_record(monkeypatch, tmp_path):
    (tmp_path / "tables").mkdir()
    monkeypatch.setattr("ssl_mcs.__file__", str(tmp_path / "__init__.py"))
    before = versions.core_versions.__wrapped__()
    (tmp_path / "tables" / "table.py").write_text("a = 1")
    assert versions.core_versions.__wrapped__() == before


def test_numbers_do_not_depend_on_what_else_runs(run):
    run()
    alone = summary()
    run(CONFIG.replace("methods:", "methods:\n  self-training: {}\n  co-forest: {}"), "--fresh")
    pd.testing.assert_frame_equal(
        summary().query("method == 'co-training'").reset_index(drop=True), alone
    )


def test_sweeps_learning_curves_views_and_outside_estimators(run):
    run(
        CONFIG.replace("0.1}", "[0.1, 30]}").replace(
            "{alpha: 4}", "{sweep: {alpha: [3, 6]}, rule: max}"
        )
        + "  two-view: {views: [[sepal_length, 1], [2, 3]], rule: min}\n"
        + "  spreading: {semi-supervised: {scaled: sklearn.semi_supervised.LabelSpreading}}\n"
        + "  weighted: {supervised: {sklearn.svm.SVC: {class_weight: {virginica: 1e-6}}}}\n"
    )
    cells = summary().set_index(["method", "labelled"])
    assert len(cells) == 10
    assert cells.loc[("co-training (alpha=6)", 30), "rule"] == "max"
    assert cells.loc[("spreading", 10), "delta_end"] != 0
    assert cells.loc[("weighted", 30), "end"] == pytest.approx(100 / 3, abs=0.01)


@pytest.mark.parametrize("method", ["co-training", "co-svm", "auto"])
def test_hidden_labels_and_test_rows_never_reach_a_method(run, monkeypatch, method):
    Path("a.yaml").write_text(f"dataset: {{file: iris.csv}}\nmethods: [{method}]")
    plan = make_plan(*read_config("a.yaml"))
    task, dataset = next(iter(plan.cells.values())).tasks[0], next(iter(plan.datasets.values()))
    split = draw_split(dataset, task.test, task.labelled, derive_seed(0, 0, "split"))
    monkeypatch.setattr("ssl_mcs.experiment.tasks.draw_split", lambda *_: split)
    seen, rounds = [], SemiSupervisedEnsemble.rounds

    def spy(model, X, y):
        for codes in rounds(model, X, y):
            seen[-1].append((X.tobytes(), codes.tobytes(), model.predict_proba(X).tobytes()))
            yield codes

    monkeypatch.setattr(SemiSupervisedEnsemble, "rounds", spy)
    for _ in range(2):
        seen.append([])
        run_task(task, dataset)
        for feature in dataset.features:
            feature.values[split.test] *= -7
        dataset.codes[np.setdiff1d(np.arange(150), split.labelled)] = 0
    assert len(seen[0]) > 1
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:99],
        lambda text: "[]",
        lambda text: text.replace('"n_test": 45', '"n_test": 46'),
    ],
)
def test_a_damaged_record_is_computed_again(run, damage):
    run()
    first, record = tables_in("results/a"), next(Path("results/a/records").iterdir())
    record.write_text(damage(record.read_text()))
    assert run() == 1
    assert f"{record.name} is damaged" in run.said.stderr
    assert tables_in("results/a") == first


def test_a_failing_task_is_named_and_neither_stored_nor_summarised(run):
    failing = CONFIG + "  bad: {supervised: tests.faulty.Raising}\n"
    assert run(failing, status=1) == 6
    assert "iris, bad, 10 labelled, repeat 2: RuntimeError: out of luck" in run.said.stderr
    assert re.search(r"out of luck \(\S*faulty.py:\d+, in fit\)", run.said.stderr)
    assert "failures.log" in run.said.stderr
    assert 'raise RuntimeError("out of luck")' in Path("results/a/failures.log").read_text()
    assert "INCOMPLETE" in run.said.stdout
    assert set(summary()["method"]) == {"co-training"}
    assert "a is incomplete: bad failed on iris." in cli("report").stdout
    assert run(failing, status=1) == 3
    run()
    assert not Path("results/a/failures.log").exists()


def outputs():
    return {
        path.name: path.read_bytes() for path in Path("results/a").glob("*.*") if path.is_file()
    }


def test_a_rerun_that_fails_leaves_the_earlier_outputs(run):
    run()
    earlier = outputs()
    run(CONFIG.replace("tree", "tests.faulty.Raising"), status=1)
    assert "The earlier, complete results are kept" in run.said.stderr
    assert earlier.items() <= outputs().items()


@pytest.mark.parametrize("n_writes", [0, 3, 6, 10, 12])
def test_a_full_disk_leaves_the_earlier_outputs(run, monkeypatch, n_writes):
    run()
    earlier = outputs()
    fill_disk_after(n_writes, monkeypatch)
    run(CONFIG, "--seed", 1, status=1)
    assert outputs() == earlier


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats: 3", "repeats: 3\nseed: 1", "seed 0 becomes 1"),
        ("alpha: 4", "alpha: 5", "the settings of co-training have changed"),
        ("co-training", "self-training", "method co-training is dropped"),
        ("test: 0.3", "folds: 2", "the split has changed"),
        ("iris.csv}", "iris.csv, ignore: [sepal_length]}", "the data of iris have changed"),
    ],
)
def test_a_run_says_what_it_replaces(run, old, new, message):
    for _ in range(2):
        run()
        assert "replaces" not in run.said.stderr
    run(CONFIG.replace(old, new))
    assert re.search(f"replaces the results in results/a: .*{message}", run.said.stderr)


@pytest.mark.parametrize("dataset", ["bcw", "{file: other/iris.csv}"])
def test_other_data_under_the_same_name_are_refused(run, dataset):
    run()
    earlier = outputs()
    Path("other").mkdir()
    shutil.copy(ROOT / "data" / "bcw.csv", "other/iris.csv")
    assert run(CONFIG.replace("{file: iris.csv}", dataset), status=2) == 0
    assert "holds results for other data (iris)" in run.said.stderr
    assert outputs() == earlier


def test_a_run_in_which_everything_fails_still_ends_cleanly(executor):
    Path("a.yaml").write_text(
        "dataset: iris\npaper: didaci-roli-2006\nmethods: {bad: {supervised: tests.faulty.Raising}}"
    )
    cli("run", "a.yaml", status=1)
    assert summary().empty
    assert "incomplete" in cli("report").stdout


@pytest.mark.parametrize("n_writes", [0, 2, 3, 6, 10])
def test_after_a_full_disk_the_next_run_completes(run, monkeypatch, n_writes):
    run(CONFIG, "--out", "undisturbed")
    with monkeypatch.context() as patch:
        fill_disk_after(n_writes, patch)
        run(status=1)
    assert "No space left on device" in run.said.stderr
    assert not Path("results/a/manifest.json").exists()
    assert run() == max(3 - n_writes, 0)
    assert tables_in("results/a") == tables_in("undisturbed/a")


@pytest.mark.parametrize("name", ["summary.csv", "table.md"])
def test_other_peoples_files_are_never_touched(run, name):
    Path("results/a/records").mkdir(parents=True)
    theirs = [Path("results/a", n) for n in (name, "notes.txt", "records/mine.json")]
    for path in theirs:
        path.write_text("mine")
    run(status=2)
    assert f"{name} was not written by ssl-mcs" in run.said.stderr
    assert theirs[0].read_text() == "mine"
    theirs[0].unlink()
    run(CONFIG, "--fresh")
    assert [path.read_text() for path in theirs[1:]] == ["mine", "mine"]


def test_stored_format_1_still_opens(executor):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", "results/old")
    (record,) = Path("results/old/records").iterdir()
    errors = read_record(record.parent, record.stem)["scores"]["mean"]["error"]
    assert errors[-1] == pytest.approx(pd.read_csv("results/old/summary.csv")["end"][0], abs=1e-4)
    assert f"lowest final error is {errors[-1]:.2f}%" in cli("report").stdout
    assert Path("results/report.html").read_text().count("<td>n/a</td>") == 4
    (old,) = read_experiments(Path("results"), print)
    stored = pd.read_csv("results/old/summary.csv")
    pd.testing.assert_frame_equal(old.summary[stored.columns], stored, check_dtype=False)
    assert old.summary[["transductive_error", "kappa"]].isna().all(axis=None)


def test_stored_format_2_still_opens(executor):
    shutil.copytree(ROOT / "tests" / "stored" / "format-2", "results/old")
    record = next(Path("results/old/records").iterdir())
    kappa = read_record(record.parent, record.stem)["scores"]["none"]["kappa"][-1]
    assert np.isclose(pd.read_csv("results/old/runs.csv")["kappa"], kappa, atol=1e-4).any()
    assert "bayes against knn: 1 win, 0 ties, 0 losses" in cli("report").stdout


def test_configs_in_one_command_share_their_tasks_and_keep_their_own_results(run):
    run(CONFIG, "--out", "alone")
    Path("b.yaml").write_text(CONFIG + "  svm: {}\n")
    assert run(CONFIG, "b.yaml") == 6
    assert tables_in("results/a") == tables_in("alone/a")
    assert len(list(Path("results/b/records").iterdir())) == 6


def test_a_fixed_split_holds_under_a_data_sets_own_settings_and_counts_every_method(run):
    table = pd.read_csv("iris.csv").assign(part=["train", "test", ""] * 50)
    table.assign(**{"class": table["class"].mask(table["part"] == "")}).to_csv(
        "iris.csv", index=False
    )
    run(
        "dataset: {file: iris.csv, split: {labelled: 0.5}}\nsplit: {column: part}\nrepeats: "
        "2\nmethods:\n  co-training: {max_iter: 0}\n"
        "  voting: {supervised: {sklearn.ensemble.VotingClassifier: {estimators: [knn, tree]}}}"
    )
    facts = json.loads(Path("results/a/manifest.json").read_text())["datasets"]["iris"]
    assert (facts["features"], facts["train"], facts["test"]) == (4, 100, 50)
    assert "lowered the error in 0 of 1 cells" in cli("report").stdout
    Path("results/a/manifest.json").write_text('{"format": 1}')
    assert "manifest.json is damaged" in cli("report", status=2).stderr


def test_an_earlier_outputs_predictions_are_never_scored(run):
    table = pd.read_csv("iris.csv").assign(confidence=1.0, label_source=["given", "predicted"] * 75)
    table.to_csv("iris.csv", index=False)
    run()
    facts = json.loads(Path("results/a/manifest.json").read_text())["datasets"]["iris"]
    assert (facts["features"], facts["test"]) == (4, 22)
    assert "iris: Took 75 earlier predictions as blank" in run.said.stderr


def test_a_supervised_classifier_cannot_pass_for_a_semi_supervised_one(run):
    run(CONFIG + "  wrong: {semi-supervised: sklearn.naive_bayes.GaussianNB}", status=1)
    assert "is not semi-supervised" in run.said.stderr
