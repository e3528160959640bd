"""ARFF is read as Weka reads it, and its declarations are believed."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ssl_mcs
from ssl_mcs.datasets.loading import load_file
from ssl_mcs.errors import InputError
from ssl_mcs.tables.options import Source

pytestmark = pytest.mark.usefixtures("executor")
HEAD = "@relation r\n@attribute x numeric\n@attribute class {a,b}\n@data\n"
ROWS = [("0.5", "a"), ("0.7", "a"), ("0.6", "?"), ("5.5", "b"), ("5.7", "b"), ("5.6", "?")]


def load(text, name="t.arff", **options):
    Path(name).write_text(text)
    return load_file(Path(name), Source(**options))


@pytest.mark.parametrize(
    "row",
    [
        "{},{}",
        "{},{},",
        "{}\t{}",
        " {} , {} ",
        "{} {}",
        "{},{} % it's checked, by us",
        "{},{} {{2}}",
        "{},{},{{0.5}} % heavy",
    ],
)
def test_dialects_are_read_and_a_copy_keeps_what_follows_the_values(row):
    dataset = load(HEAD + "".join(row.format(*cells) + "\n" for cells in ROWS)).dataset
    assert (dataset.classes, dataset.codes.tolist()) == (["a", "b"], [0, 0, -1, 1, 1, -1])
    assert dataset.values.ravel().tolist() == [float(x) for x, _ in ROWS]
    result = ssl_mcs.label("t.arff", "class", method="single-self-training")
    result.write("out.arff")
    confidence, token = result.frame[["confidence", "label_record"]].iloc[-1]
    expected = row.format("5.6", f"b,{confidence:g},predicted,b,?,{token}")
    assert Path("out.arff").read_text().splitlines()[-1] == expected
    assert ("weights" in str(result)) == ("{{" in row)


@pytest.mark.parametrize(
    ("declaration", "cells", "kind", "values"),
    [
        ("string", ["10115", "80331", "10115"], "categorical", [0, 1, 0]),
        ("{1,2,3}", ["3", "1", "?"], "categorical", [0, 1, np.nan]),
        ('date "dd/MM/yyyy"', ["01/02/1970", "'02/01/1970'", "?"], "date", [31, 1, np.nan]),
        ("date 'yy-MM-dd HH'", ["'70-01-02 12'"] * 3, "date", [1.5] * 3),
        ("DATE % ISO", ["1970-01-03T06:00:00"] * 3, "date", [2.25] * 3),
        ("date", ["1970-01-02", "1970-01-03T00:00:00.0", "?"], "date", [1, 2, np.nan]),
        ("real", ["1.234", "NA", "2"], "numeric", [1.234, np.nan, 2]),
        ("string", ["New York", "", "New York"], "categorical", [0, np.nan, 0]),
        ("real [0, 9]", ["1.234", "2.345", "<null>"], "numeric", [1.234, 2.345, np.nan]),
    ],
)
def test_a_declared_type_is_believed(declaration, cells, kind, values):
    rows = map(",".join, zip(cells, "aba", strict=True))
    [feature] = load(HEAD.replace("numeric", declaration) + "\n".join(rows), decimal=",").features
    assert feature.kind == kind
    assert_array_equal(feature.values, values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "1,2,a", "row 5 has 3 values, but 2 are declared"),
        (HEAD.replace("numeric", "relational") + "1,a", "relational, which is not supported"),
        (HEAD.replace("@data", ""), "lacks @attribute lines or the @data line"),
    ],
)
def test_what_contradicts_the_declarations_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_unlabeled_is_blank_and_the_output_is_the_target_in_keels_files_only():
    text = HEAD.replace("a,b", "a,b c,unlabeled") + "0.5,a\n1.5,b c\n2.5,unlabeled\n"
    assert load(text).dataset.classes == ["a", "b c", "unlabeled"]
    keels = text.replace("class", "Site").replace("@data", "@inputs x\n@outputs Site\n@data")
    assert load(keels).dataset.classes == ["a", "b c"]
    with pytest.raises(InputError, match="unknown target column 'class'"):
        load(keels, target="class")
    Path("keel.yaml").write_text("dataset: {file: t.arff}\nmethods: [svm]\nsplit: {test: 1}")
    Path("t.arff").write_text(keels + "0.6,a\n1.6,b c\n0.7,a\n1.7,b c\n")
    assert len(ssl_mcs.run("keel.yaml", repeats=1, jobs=1, plots=False).summary) == 1


def test_a_packed_copy_declares_a_class_that_came_from_another_table():
    Path("old.csv").write_text("x,class\n0.5,a\n0.7,a\n9.5,new one\n9.7,new one\n")
    Path("t.arff.gz").write_bytes(gzip.compress(f"{HEAD}0.6,?\n9.6,?\n".encode()))
    ssl_mcs.label("t.arff.gz", "class", learn_from="old.csv").write("out.arff.gz")
    copy = gzip.decompress(Path("out.arff.gz").read_bytes()).decode()
    assert "@attribute class {a,b,'new one'}\n" in copy
    assert "\n9.6,'new one'," in copy
