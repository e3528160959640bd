"""A wrong config is refused before any work, with its file, key, cause and choices."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.published import load_paper
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.config.yaml_reader import read_yaml
from ssl_mcs.files import bundled_configs, bundled_papers
from tests.helpers import cli

pytestmark = pytest.mark.usefixtures("executor")
BASE = "dataset: iris\nmethods: [co-training]\n"
BOMB = "a0: &a0 [x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


def member(entry):
    return BASE + f"ensembles:\n  mine: [{entry}]\n"


def method(entry):
    return f"dataset: iris\nmethods:\n  {entry}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "repeets: 3", ":3: repeets: unknown key 'repeets'. Did you mean 'repeats'?"),
        (
            BASE + "split: {labeled: 0.1}",
            "split.labeled: unknown key 'labeled'. Did you mean 'labelled'?",
        ),
        (BASE + "repeats: 2\nrepeats: 3", ":4: not valid YAML: the key 'repeats' is given twice"),
        (BASE + "repeats: 0", "repeats: Input should be greater than or equal to 1"),
        (BASE + "split: {test: 1.5}", "split.test: must be a share"),
        (BASE + "split: {test: 1.0}", "leaves none to train on"),
        ("dataset: mine.csv\nmethods: [svm]", "{file: PATH, target: COLUMN}"),
        (method("democratic: {ensembles: [a]}") + "ensembles: {a: [knn]}", "cannot take these"),
        (BASE + "split: {labelled: 500}", "only 105 labelled rows"),
        (BASE + "split: {labelled: 1}", "two rows of each class"),
        (BASE + "split: {column: class}", "only train and test"),
        (BASE + "rules: [sum]", "Valid choices: mean, vote, product, min, max, median"),
        (BASE + "split: {folds: 5, test: 0.3}", "only one of test, column and folds"),
        (BASE + "split: {folds: 151}", "only 150 labelled rows"),
        (BASE + "control: cotraining", "control: unknown method 'cotraining'. Did you mean"),
        (BASE + "control: co-training\nrules: [mean, vote]", "Name one of: 'co-training, mean'"),
        (method("mine: {method: sklearn.svm.SVC}"), "not a subclass of ssl_mcs.SemiSupervised"),
        (method("mine: {method: os.system}"), "not a scikit-learn classifier"),
        (member("{xgboost.XGBClassifier: {n_estimator: 3}}"), "Did you mean 'n_estimators'?"),
        (BASE + "paper: mine", "unknown paper"),
        (BASE + "name: ../outside", "cannot name a folder"),
        (BASE + "name: /tmp/outside", "cannot name a folder"),
        (BASE + "name: ..", "cannot name a folder"),
        (
            "dataset: irs\nmethods: [svm]",
            ":1: dataset: unknown data set 'irs'. Did you mean 'iris'?",
        ),
        ("dataset: ../data/iris\nmethods: [svm]", "unknown data set"),
        ("dataset: iris", "methods: this key is required"),
        ("- a", "a config is a mapping"),
        ("a: [", "not valid YAML"),
        (method("cotraining: {}"), "Did you mean 'co-training'?"),
        (method("co-training: {alfa: 3}"), ":3: methods.co-training: unknown parameter 'alfa'"),
        (method("co-training: {alpha: -1}"), "'alpha' parameter"),
        (method("co-training: {rule: sum}"), "unknown rule 'sum'"),
        (method("co-training: {sweep: {beta: [1, x]}}"), "'beta' parameter"),
        (method("co-svm: {views: [[0], [9]]}"), "no column 9"),
        (method("co-svm: {views: [[0]]}"), "one entry a member"),
        (method("co-svm: {views: 3}"), "'views' parameter"),
        (member("kn"), ":4: ensembles.mine: unknown learner 'kn'. Did you mean 'knn'?"),
        (member("{knn: {k: 0}}"), "ensembles.mine: The 'k' parameter"),
        (member("{sklearn.svm.SVC: {kernel: round}}"), "'kernel' parameter"),
        (member("{sklearn.svm.SVC: {class_weight: {rose: 2}}}"), "unknown class 'rose'"),
        (member("{os.system: {command: ls}}"), "not a scikit-learn classifier"),
        (member("this.s"), "not a scikit-learn classifier"),
        (member("pip.__main__.x"), "not a scikit-learn classifier"),
        (member("sklearn.datasets.fetch_openml"), "not a scikit-learn classifier"),
        (member("sklearn.linear_model.Ridge"), "not a scikit-learn classifier"),
        (member("!!python/name:os.system ''"), "tags are not allowed"),
        (BASE + "#" * 1_000_001, "bytes in a config is past the limit of 1,000,000"),
        (BASE + "a: " + "[" * 5000, "levels of nesting is past the limit of 30"),
        (BASE + "a: &a [*a]", "levels of nesting"),
        (BOMB, "with aliases expanded, is past the limit of 50,000"),
        (BASE + "repeats: 1000000000", "tasks is past the limit of 100,000"),
        (
            method(f"co-training: {{sweep: {{alpha: &n {list(range(999))}, beta: *n}}}}"),
            "tasks is past",
        ),
    ],
    ids=lambda value: value[-40:],
)
def test_refusals(executor, text, message):
    Path("wrong.yaml").write_text(text)
    said = (
        cli("run", "iris", "wrong.yaml", "--repeats", 1, status=2)
        if "repeats" not in text
        else cli("run", "wrong.yaml", status=2)
    )
    assert said.stderr.startswith("Error: wrong.yaml")
    assert message in said.stderr
    assert not executor.n_tasks
    assert not Path("results").exists()


def test_yaml_has_no_surprises():
    Path("a.yaml").write_text(
        "a: [1e-3, no, 010, 2024-01-01, 1:30, true]\nb: &b {no: 1}\nc: {<<: *b, 2: 3}"
    )
    assert read_yaml(Path("a.yaml"))[0] == {
        "a": [0.001, "no", 10, "2024-01-01", "1:30", True],
        "b": {"no": 1},
        "c": {"no": 1, "2": 3},
    }


def test_feltwell_says_which_file_it_needs():
    said = cli("run", "feltwell", status=2).stderr
    assert "feltwell.csv" in said
    assert "15 numeric columns" in said


def test_bundled_configs_are_valid_and_cover_every_published_cell():
    cells = []
    for name in bundled_configs():
        config, document = read_config(name)
        if name.startswith("feltwell"):
            stand_in = read_config("landsat")[0].dataset
            config = config.model_copy(update={"dataset": stand_in})
        plan = make_plan(config, document)
        cells += [
            {
                **cell._asdict(),
                "dataset": name.partition("-")[0],
                "labelled_share": runs.share,
                "repeats": len(runs.tasks),
            }
            for cell, runs in plan.cells.items()
            if config.paper
        ]
    for paper in map(load_paper, bundled_papers()):
        assert (
            paper.cells.merge(pd.DataFrame(cells), how="left", on=paper.keys)["repeats"] == 10
        ).all()


def test_list_names_everything():
    assert {"letter", "gaussian", "parzen", "tri-training"} <= set(cli("list").stdout.split())


VALID = {
    "dataset": {"name": "iris", "drop_classes": ["setosa"]},
    "split": {"test": 0.3, "labelled": [0.2]},
    "ensembles": {
        "a": {"bootstrap": {"knn": {"k": 1}}, "size": 2, "views": [[0], None]},
        "b": ["tree"],
    },
    "methods": {
        "co-training": {"alpha": 2, "sweep": {"beta": [2]}, "ensembles": ["a"]},
        "mine": {"method": "rasco", "estimator": "knn", "n_estimators": 2},
        "base": {"supervised": {"scaled": "knn"}},
    },
    "rules": ["mean"],
    "repeats": 1,
}
WORDS = [
    "knn",
    "mean",
    "iris",
    "rule",
    "views",
    "estimators",
    "file",
    "name",
    "members",
    "",
    "a.b",
    "\0",
]
junk = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.floats() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=4,
)


def mangle(value, data):
    if not isinstance(value, dict | list) or not data.draw(st.integers(0, 5)):
        return data.draw(junk)
    if isinstance(value, list):
        return [mangle(value[0], data), *value[1:]]
    key = data.draw(st.sampled_from([*value, *value, data.draw(st.sampled_from(WORDS))]))
    return value | {key: mangle(value.get(key), data)}


@given(st.data())
@settings(max_examples=250)
def test_a_mangled_config_gives_a_run_or_a_clear_error(monkeypatch, data):
    monkeypatch.setattr("ssl_mcs.study.plots", lambda _: {})
    Path("mangled.yaml").write_text(yaml.safe_dump(mangle(VALID, data)))
    result = cli("run", "mangled.yaml", status=None)
    assert result.exit_code == 0 or (
        result.exit_code == 2 and "Error: mangled.yaml" in result.stderr
    ), result.output
