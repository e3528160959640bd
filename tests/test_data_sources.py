"""The catalogue, and data that come as many files, as KEEL's partitions or from OpenML."""

import io
from importlib.resources import files
from pathlib import Path
from urllib.error import HTTPError, URLError

import numpy as np
import pandas as pd
import pytest

import ssl_mcs
from ssl_mcs.datasets.bundled import load_bundled
from ssl_mcs.datasets.catalogue import catalogue, suites
from ssl_mcs.datasets.splits import add_noise
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.storage.extras import splits
from ssl_mcs.tables.options import Source
from tests.helpers import ROOT, cli

pytestmark = pytest.mark.usefixtures("executor")
NEAR = {"near": {"supervised": "knn"}}
IRIS = pd.read_csv(ROOT / "data" / "iris.csv").rename(columns={"class": "species"})


def plan(dataset, **keys):
    return make_plan(*read_config({"dataset": dataset, "methods": NEAR, **keys}))


@pytest.mark.parametrize("name", catalogue())
def test_a_bundled_data_set_is_what_the_catalogue_says(name):
    entry, dataset = catalogue()[name], load_bundled(Source(name=name))
    sizes = (len(dataset.codes), len(dataset.features), len(dataset.classes))
    assert (dataset.fingerprint[:16], sizes) == (
        entry.fingerprint,
        (entry.rows, entry.features, entry.classes),
    )
    words = [feature.name for feature in dataset.features if feature.kind == "categorical"]
    assert words == (
        dataset.feature_names if entry.categorical == "all" else list(entry.categorical)
    )


def test_the_suite_is_listed_and_scaled_alike():
    listed = cli("list").stdout
    assert len(suites()["uci"]) == 43 and all(f"  {name} " in listed for name in suites()["uci"])
    whole = plan("uci", split={"folds": 2})
    assert list(whole.facts) == suites()["uci"]
    assert {dataset.standardise for dataset in whole.datasets.values()} == {True}


def test_numbers_are_scaled_to_the_range_of_the_training_rows():
    datasets = plan(["iris", {"name": "wine", "standardise": False}], standardise="range").datasets
    iris, wine = (dataset.encode(np.arange(100)).X for dataset in datasets.values())
    assert iris[:100].min(axis=0) == pytest.approx(0) and iris[:100].max(axis=0) == pytest.approx(1)
    assert iris.max() > 1.1 and wine.max() == 1680


def test_a_glob_gives_each_file_with_its_last_column_as_the_target():
    Path("d/deep").mkdir(parents=True)
    IRIS.to_csv("d/a.csv", index=False)
    IRIS[:100].rename(columns={"species": "y"}).to_csv("d/deep/b.csv", index=False, sep=";")
    IRIS[50:].to_excel("d/c.xlsx", index=False)
    IRIS[20:].to_csv("e.data", index=False, header=False)
    entries = [{"files": "d/**/*", "target": -1}, {"file": "e.data", "target": -1, "header": False}]
    facts = plan(entries).facts
    assert {name: (f["rows"], f["features"]) for name, f in facts.items()} == {
        "a": (150, 4),
        "c": (100, 4),
        "b": (100, 4),
        "e": (130, 4),
    }
    for entry, cause in [
        ({"files": "*.none"}, "no file matches"),
        ({"file": "e.data", "target": -1}, "has no header"),
        ({"file": "a", "files": "b"}, "only one of"),
    ]:
        with pytest.raises(ValueError, match=cause):
            plan(entry)


@pytest.mark.parametrize("name", ["confidence", "review"])
def test_the_last_column_may_have_a_name_that_label_adds_and_its_output_has_the_same_target(name):
    table = IRIS.assign(site=list("ab") * 75, **{name: IRIS["species"]}).drop(columns="species")
    table.to_csv("a.csv", index=False)
    ssl_mcs.label(table, name).write("b.csv")
    facts = plan({"files": "*.csv", "target": -1}).facts
    assert [(f["classes"], f["features"]) for f in facts.values()] == [(3, 5), (3, 5)]


def test_files_of_one_name_are_told_by_their_folders_and_keep_their_own_row_numbers():
    for folder, rows in (("a/x", IRIS), ("b/x", IRIS[50:])):
        Path(folder).mkdir(parents=True)
        rows.to_csv(f"{folder}/d.csv", index=False)
    assert list(plan({"files": "**/*.csv", "target": -1}).facts) == ["a/x/d.csv", "b/x/d.csv"]
    whole = {"file": "a/x/d.csv", "name": "whole", "drop_classes": [IRIS["species"][0]]}
    entries = [entry | {"target": -1} for entry in (whole, {"file": "b/x/d.csv"})]
    first_rows = splits(plan(entries)).groupby("dataset")["row"].min()
    assert first_rows.to_dict() == {"whole": 50, "d": 0}


def test_noise_has_its_share_on_average_and_leaves_two_classes():
    labels = np.array([0, 0, 0, 0, 1, 1, -1])
    noisy = np.array([add_noise(labels, 0.3, 2, seed) for seed in range(500)])
    assert np.mean((noisy != labels)[:, :6]) == pytest.approx(0.3, abs=0.01)
    assert (noisy[:, :6].std(axis=1) > 0).all() and (noisy[:, 6] == -1).all()


def write_partitions(name="iris-ssl20"):
    """Three folds, whose training files start with one labelled row more than their truths."""
    attributes = "".join(f"@attribute {column} real [0, 9]\n" for column in IRIS.columns[:4])
    head = f"@relation iris\n{attributes}@attribute species {{}}\n@outputs species\n@data\n"
    Path(f"keel/{name}").mkdir(parents=True)
    for fold in range(3):
        test, truth = IRIS[fold::3], IRIS.drop(index=IRIS.index[fold::3])
        train = pd.concat([truth[1:2], truth.assign(species=truth["species"][::5])])
        for kind, rows in {"tra": train.fillna("unlabeled"), "trs": truth, "tst": test}.items():
            text = head + rows.to_csv(index=False, header=False)
            if kind == "tst":  # as in KEEL's haberman
                text = text.replace("species", "class")
            Path(f"keel/{name}/{name}-3-{fold + 1}{kind}.dat").write_text(text)


def test_keels_partitions_keep_their_folds_and_their_hidden_labels_score_the_transduction():
    write_partitions()
    config = {"dataset": {"partitions": "keel"}, "methods": NEAR, "standardise": False}
    study = ssl_mcs.run(config, jobs=1, plots=False, splits=True)
    cell = study.summary.iloc[0]
    assert cell[["dataset", "labelled", "labelled_share", "repeats", "folds"]].tolist() == [
        "iris",
        21,
        0.2,
        1,
        3,
    ]
    assert 0 < cell["transductive_error"] < 15 and 0 < cell["end"] < 15
    first = pd.read_csv(study.folder / "splits.csv").query("fold == 0")
    assert first["row"][first["part"] == "labelled"].tolist() == [0, *range(1, 101, 5)]
    assert first["row"][first["part"] == "test"].tolist() == list(range(101, 151))
    with pytest.raises(ValueError, match="is 'species', and not 'kind'"):
        plan({"partitions": "keel", "target": "kind"})
    assert (
        "overrule the split's labelled"
        in plan({"partitions": "keel"}, split={"labelled": 0.5}).notes[0]
    )


def test_a_further_labelled_row_may_stand_after_the_other_labelled_ones():
    write_partitions()
    before = plan({"partitions": "keel"}).parts["iris"]
    [path] = Path("keel").rglob("*1tra.dat")
    head, rows = path.read_text().split("@data\n")
    further, first, *rest = rows.splitlines(keepends=True)
    path.write_text("".join([head, "@data\n", first, further, *rest]))
    after = plan({"partitions": "keel"}).parts["iris"]
    assert [part.codes.tolist() for part in after.values()] == [
        part.codes.tolist() for part in before.values()
    ]


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("2tra", None, "one training file for each"),
        ("2tst", None, "2tst.dat: no such file"),
        ("2trs", lambda text: text.replace("\n5.1,", "\n5.2,"), "does not have the rows"),
    ],
)
def test_broken_partitions_are_refused(file, change, cause):
    write_partitions()
    [path] = Path("keel").rglob(f"*{file}.dat")
    text = path.read_text()
    path.unlink()
    if change:
        path.write_text(change(text))
    with pytest.raises(ValueError, match=cause):
        plan({"partitions": "keel"})


class Reply(io.BytesIO):
    def info(self):
        return {"Content-Encoding": "gzip"}


def test_openml_is_asked_once_and_its_failures_are_named(monkeypatch, tmp_path):
    recorded = files("sklearn.datasets.tests.data.openml.id_61")
    replies = {"data/61": "api-v1-jd-61.json", "features/61": "api-v1-jdf-61.json"}
    replies |= {"qualities/61": "api-v1-jdq-61.json", "download/61": "data-v1-dl-61.arff"}

    def answer(request, *_, **__):
        for part, name in replies.items():
            if part in request.full_url:
                return Reply((recorded / f"{name}.gz").read_bytes())
        raise HTTPError(request.full_url, 404, "Not found", None, io.BytesIO())

    def be_down(*_, **__):
        raise URLError("no route")

    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", answer)
    facts = plan({"openml": 61}).facts
    assert [facts["iris"][name] for name in ("rows", "features", "classes")] == [150, 4, 3]
    with pytest.raises(ValueError, match="OpenML has no data set 7"):
        plan({"openml": 7})
    cut_off = (recorded / "api-v1-jd-61.json.gz").read_bytes()[:-40]
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", lambda *_, **__: Reply(cut_off))
    with pytest.raises(ValueError, match="OpenML cannot be reached"):
        plan({"openml": 9})
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", be_down)
    assert plan({"openml": 61}).facts == facts
    with pytest.raises(ValueError, match=r"OpenML cannot be reached.*no route"):
        plan({"openml": 8})
