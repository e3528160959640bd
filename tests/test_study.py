"""`ssl_mcs.run`, methods from outside the package, and the field's protocol."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

import ssl_mcs
from ssl_mcs.datasets.splits import draw_split
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.objects import freeze
from ssl_mcs.experiment.tasks import derive_seed, make_method, run_task
from ssl_mcs.experiment.versions import versions_for
from tests.helpers import ROOT, cli

pytestmark = pytest.mark.usefixtures("executor")
BASE = {"name": "a", "dataset": "iris", "repeats": 2, "all_labels": False}
METHOD = """\
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import ssl_mcs


def batch(rows):
    return rows[:20]


class Mine(ssl_mcs.SemiSupervisedEnsemble):
    capabilities = ssl_mcs.Capabilities(rule="training", ensembles=True)

    def __init__(self, estimators=None, rule="mean", n=2, unlabeled="auto", random_state=None):
        self.estimators, self.rule, self.n = estimators, rule, n
        self.unlabeled, self.random_state = unlabeled, random_state

    def _estimators(self):
        return self.estimators or [KNeighborsClassifier(1)]

    def _rounds(self, committee, codes, rng):
        for _ in range(self.n):
            committee.fit(codes)
            yield codes
            rows = batch(np.flatnonzero(codes == -1))
            codes[rows] = committee.decide(rows, self.combine)[0][0]
"""


def run(methods, **keys):
    return ssl_mcs.run(BASE | {"methods": methods} | keys, plots=False)


def notebook(source):
    cell = {"__name__": "__main__"}
    exec(source, cell)
    return cell["Mine"]


@pytest.fixture
def own_modules(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)


def test_a_path_and_a_dict_give_the_commands_tables():
    config = BASE | {"methods": ["co-training"]}
    Path("a.yaml").write_text(json.dumps(config))
    said = cli("run", "a.yaml", "--out", "command").stdout
    for source in (Path("a.yaml"), "a.yaml", config):
        study = ssl_mcs.run(source, out="python", plots=False)
        assert (str(study) + "\n", study.folder) == (said, Path("python/a"))
        for name in ("summary", "runs", "curves"):
            stored = pd.read_csv(f"command/a/{name}.csv")
            pd.testing.assert_frame_equal(getattr(study, name), stored, atol=1e-4)


def test_unnamed_studies_of_different_data_keep_apart():
    folders = [
        ssl_mcs.run({"dataset": d, "methods": "svm", "repeats": 1}, plots=False).folder.name
        for d in ("iris", {"file": ROOT / "data" / "bcw.csv"})
    ]
    assert folders == ["study-iris", "study-bcw"]


def test_an_outside_method_has_curves_sweeps_rules_ensembles_and_resume(own_modules, executor):
    Path("mine.py").write_text(METHOD)
    keys = {"rules": ["mean", "vote"], "ensembles": {"e": ["knn", "tree"]}, "all_labels": True}
    methods = {"ours": {"method": "mine.Mine", "sweep": {"n": [2, 4]}}}
    study = run(methods, **keys)
    rounds = study.curves.groupby(["method", "ensemble", "rule"])["iteration"].max()
    assert rounds.to_dict() == {
        (f"ours (n={n})", "e", rule): n - 1 for n in (2, 4) for rule in keys["rules"]
    }
    assert study.summary[["all_labels_error", "transductive_error"]].notna().all(axis=None)
    executor.n_tasks = 0
    pd.testing.assert_frame_equal(run(methods, **keys).summary, study.summary)
    assert executor.n_tasks == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy", "import absent, numpy", r"No module named 'absent' \(.*mine.py:1"),
        ("def _rounds", "def _round", "abstract"),
        (", random_state=None", ", seed=None", "its constructor lacks random_state"),
        ('rule="mean", ', "", "its constructor lacks rule"),
        ("self.estimators or", "self.members or", r"members.*mine.py:19, in _estimators"),
    ],
)
def test_a_faulty_outside_method_is_refused_with_its_fault(own_modules, old, new, message):
    Path("mine.py").write_text(METHOD.replace(old, new))
    with pytest.raises(ValueError, match=message):
        run(["mine.Mine"])


def test_a_config_alone_runs_no_code_beside_it():
    Path("beside.py").write_text("open('ran', 'w')")
    Path("a.yaml").write_text("dataset: iris\nmethods: {m: {method: beside.Mine}}")
    assert "PYTHONPATH=. ssl-mcs run" in cli("run", "a.yaml", status=2).stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "use",
    [
        "import helper",
        "def f():\n    from helper import K",
        "import between",
        "import importlib\nimportlib.import_module('helper')",
        "import importlib\nimportlib.import_module('help' + input())",
    ],
)
def test_any_change_to_the_users_code_changes_its_version(own_modules, use):
    Path("mine.py").write_text(use)
    Path("between").mkdir()
    Path("between/__init__.py").write_text("from . import inner")
    Path("between/inner.py").write_text("import helper, polars")
    seen = []
    for source in ("K = 1", "K = 2", "K = 1"):
        Path("helper.py").write_text(source)
        seen.append(versions_for(["mine"]))
    assert seen[0] == seen[2] != seen[1]


def test_a_notebooks_class_is_known_by_its_code(executor):
    def n_tasks(source, **parameters):
        executor.n_tasks = 0
        run({"ours": notebook(source)(**parameters)})
        return executor.n_tasks

    assert n_tasks(METHOD) == 2
    assert n_tasks("\n# The cell, run again.\n" + METHOD) == 0
    assert n_tasks(METHOD, n=3) == 2
    assert n_tasks(METHOD.replace("rows[:20]", "rows[:30]")) == 2
    assert n_tasks(METHOD.replace("Classifier(1)", "Classifier(2)")) == 2


def test_a_helper_that_a_later_cell_redefines_takes_effect():
    cells = {"__name__": "__main__"}
    exec(METHOD, cells)
    first = run({"ours": cells["Mine"]()}).summary["pseudo_label_error"].item()
    exec("def batch(rows):\n    return rows[:0]", cells)
    assert not np.isnan(first)
    assert run({"ours": cells["Mine"]()}).summary["pseudo_label_error"].isna().all()


def test_an_object_brings_the_modules_that_its_code_uses():
    source = METHOD.replace("    return rows[:20]", "    import lazy\n    return json.loads(rows)")
    frozen = freeze(notebook("import json\n" + source)(), may_hold_objects=True)
    assert {"lazy", "json", "numpy"} <= frozen.modules


def test_objects_give_the_numbers_of_their_names():
    spreading = "sklearn.semi_supervised.LabelSpreading"
    named = {
        "a": {"method": "co-training", "alpha": 6, "estimators": ["tree", "sklearn.svm.SVC"]},
        "b": {"supervised": {"sklearn.svm.SVC": {"class_weight": {"virginica": 0.01}}}},
        "c": {"semi-supervised": {"scaled": spreading}},
        "d": {"method": "rasco", "sweep": {"max_iter": [1, 2]}},
    }
    tree = ssl_mcs.registry.load(ssl_mcs.registry.LEARNERS["tree"][0])()
    objects = {
        "a": ssl_mcs.CoTrainingClassifier([("t", tree), ("s", SVC())], alpha=6, unlabeled=None),
        "b": SVC(class_weight={"virginica": 0.01}),
        "c": make_pipeline(StandardScaler(), LabelSpreading()),
        "d": {"method": ssl_mcs.RascoClassifier, "sweep": {"max_iter": np.arange(1, 3)}},
    }
    pd.testing.assert_frame_equal(run(objects).runs, run(named).runs)
    assert objects["a"].random_state is None
    assert not hasattr(objects["b"], "classes_")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"methods": [SVC(), SVC(C=2)]}, "'SVC' is given twice"),
        (
            {"methods": {"a": StandardScaler()}},
            "config: methods.a: .* not a scikit-learn classifier",
        ),
        ({"methods": {"a": SVC(kernel=(k for k in ()))}}, "cannot be sent to a worker"),
        ({"methods": "svm", "dataset": pd.DataFrame()}, "dataset: .* not a DataFrame"),
    ],
)
def test_a_wrong_dict_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        ssl_mcs.run(BASE | keys)


def test_a_failed_task_raises_and_keeps_the_other_results():
    with pytest.raises(RuntimeError, match="out of luck") as caught:
        run({"svm": {}, "bad": {"supervised": "tests.faulty.Raising"}})
    assert caught.value.study.summary["method"].tolist() == ["svm"]


def test_boosters_and_stacks_are_members():
    members = [
        {"xgboost.XGBClassifier": {"n_estimators": 3, "n_jobs": 1}},
        {
            "lightgbm.LGBMClassifier": {
                "n_estimators": 9,
                "min_child_samples": 2,
                "verbose": -1,
                "n_jobs": 1,
            }
        },
        {"sklearn.ensemble.StackingClassifier": {"estimators": ["knn", "naive-bayes"], "cv": 2}},
    ]
    methods = {f"m{place}": {"supervised": member} for place, member in enumerate(members)}
    methods |= {"co-training": {"estimators": members, "max_iter": 1}}
    methods |= {"two-view": {"estimator": ["knn", KNeighborsClassifier(1)], "max_iter": 1}}
    assert (run(methods, split={"labelled": 0.4}, repeats=1).summary["end"] < 20).all()


def test_folds_test_every_row_once_a_repeat():
    plan = make_plan(*read_config({"dataset": "yeast", "methods": "svm", "split": {"folds": 10}}))
    (runs,), (dataset,) = plan.cells.values(), plan.datasets.values()
    splits = [draw_split(dataset, task.test, task.labelled, seed=0) for task in runs.tasks]
    assert len(splits) == 10
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(1484))
    sizes = np.array([np.bincount(dataset.codes[split.test], minlength=10) for split in splits])
    assert np.ptp(sizes, axis=0).max() == np.ptp(sizes.sum(axis=1)) == 1
    assert all(set(split.labelled) <= set(split.train) - set(split.test) for split in splits)
    assert len(np.intersect1d(splits[0].labelled, splits[1].labelled)) < 40
    study = run("svm", split={"folds": 3})
    assert study.runs[["repeat", "fold"]].to_numpy().tolist() == [
        [r, f] for r in (0, 1) for f in range(3)
    ]


def test_transductive_error_and_kappa_are_those_of_a_fit_under_each_rule():
    members = ["knn", "naive-bayes", "tree"]
    config = {"dataset": "ionosphere", "rules": ["mean", "vote", "min"]}
    plan = make_plan(
        *read_config(config | {"methods": {"co-training": {"estimators": members, "max_iter": 3}}})
    )
    task, (dataset,) = next(iter(plan.tasks.values())), plan.datasets.values()
    result = run_task(task, dataset)
    train, labelled, test = draw_split(dataset, 0.3, 0.1, derive_seed(0, 0, "split"))
    (X, origins, _), truth, is_hidden = (
        dataset.encode(train),
        dataset.codes,
        ~np.isin(train, labelled),
    )
    for rule in task.rules:
        model = make_method(task.spec, dataset, origins, derive_seed(0, 0, "method"))
        model.set_params(rule=rule).fit(X[train], np.where(is_hidden, -1, truth[train]))
        wrong = (model.transduction_ != truth[train])[is_hidden]
        assert result["transductive_error"][rule] == pytest.approx(100 * wrong.mean())
        kappa = cohen_kappa_score(truth[test], model.predict(X[test]))
        assert result["scores"][rule]["kappa"][-1] == pytest.approx(kappa)
    assert len(set(result["transductive_error"].values())) > 1


def test_keels_unlabelled_rows_train_and_are_never_scored():
    iris = pd.read_csv(ROOT / "data" / "iris.csv")
    iris["class"] = iris["class"].where(iris.index % 2 == 0, "unlabeled")
    header = ["@relation iris", *(f"@attribute {name} real [0, 9]" for name in iris.columns[:-1])]
    header += ["@attribute class {setosa, versicolor, virginica, unlabeled}", "@data", ""]
    Path("iris.dat").write_text("\n".join(header) + iris.to_csv(header=False, index=False))
    summary = run("co-training", dataset={"file": "iris.dat"}, split={"folds": 3}).summary
    facts = json.loads(Path("results/a/manifest.json").read_text())["datasets"]["iris"]
    assert (facts["classes"], facts["train"], facts["test"]) == (3, 125, 25)
    assert summary["transductive_error"].isna().all()
