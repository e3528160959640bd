"""Files as people save them give the clean file's result, or an error that names the cause."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ssl_mcs import limits
from ssl_mcs.datasets.loading import load_file
from ssl_mcs.errors import InputError
from ssl_mcs.tables.options import Source

CLEAN = """\
size,città,paid,day,class
1.5,Zürich,yes,2024-01-13,café
-2.25,Genève,no,2024-02-01,thé
,Zürich,yes,2024-03-02,
1200.5,Genève,no,2024-03-04,café
3,Zürich,,2024-12-25,thé
"""


@pytest.fixture
def load(tmp_path):
    def load(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_file(tmp_path / name, Source(**options))

    return load


def column(cells, name="x"):
    rows = (f'"{cell}",{row % 3 / 2},{"ab"[row % 2]}' for row, cell in enumerate(cells))
    return "\n".join([f"{name},other,class", *rows])


def saved(writer):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["day"])
    getattr(frame, writer)(stream := io.BytesIO(), index=False)
    return stream.getvalue()


def test_kinds_and_values(load):
    dataset, _, features = load(CLEAN)
    assert [feature.kind for feature in features] == ["numeric", "categorical", "boolean", "date"]
    assert_array_equal(dataset.values[:, 0], [1.5, -2.25, np.nan, 1200.5, 3])
    assert_array_equal(dataset.values[:, 2], [1, 0, 1, 0, np.nan])
    assert dataset.values[1, 3] - dataset.values[0, 3] == 19
    assert (dataset.classes, dataset.codes.tolist()) == (["café", "thé"], [0, 1, -1, 0, 1])


VARIANTS = {
    "decimal-commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "empty-rows.csv": "\n" + CLEAN.replace("thé\n", "thé\n\n,,,,\n"),
    "title.csv": "Survey of class; sizes, 2024\n\n" + CLEAN,
    "spaces.csv": CLEAN.replace(",", " , ").replace("thé\n", "thé\u00a0\n", 1),
    "decomposed.csv": CLEAN.replace("é", "e\u0301", 1),
    "header-case.csv": CLEAN.replace("class", "Class"),
    "footer.csv": CLEAN + "\nSource: our lab\n",
    "spaced-quotes.csv": CLEAN.replace(",Genève", ', "Genève"'),
    "trimmed.csv": CLEAN.replace("02,\n", "02\n"),
    "thousands.csv": CLEAN.replace("1200.5", '"$1,200.50"').replace("-2.25", "−2.25"),
    "missing-words.csv": CLEAN.replace("\n,", "\nN/A,"),
    "day-first.csv": pd.Series([CLEAN]).str.replace(r"(2024)-(..)-(..)", r"\3/\2/\1", regex=True)[
        0
    ],
    "month-first.csv": pd.Series([CLEAN]).str.replace(r"(2024)-(..)-(..)", r"\2/\3/\1", regex=True)[
        0
    ],
    "book.xlsx": saved("to_excel"),
    "table.parquet": saved("to_parquet"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_data_set(load, name):
    assert load(VARIANTS[name], name).dataset.fingerprint == load(CLEAN).dataset.fingerprint


@pytest.mark.parametrize("classes", [["NA", "None"], ["+1", "-1"], ["nan", "null"], ["007", "8"]])
def test_only_an_empty_label_is_blank(load, classes):
    dataset = load(f"x,class\n0.5,{classes[0]}\n1.5,{classes[1]}\n2.5, \n").dataset
    assert (dataset.classes, dataset.codes.tolist()) == (classes, [0, 1, -1])


@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        (
            CLEAN.replace("café", "Café", 1),
            "differs only in case",
            {"columns": {"class": "categorical"}},
        ),
        ("x,class\n.1,1\n.2,1.0\n.3,2", "form of a number", {"columns": {"class": "categorical"}}),
        (
            CLEAN.replace("-2.25", "approx"),
            "'size' has 'approx' in row 3",
            {"columns": {"size": "numeric"}},
        ),
        (CLEAN.replace("2024-02-01", "soon"), "'day' has 'soon' in row 3", {"ignore": ["day"]}),
        (column(["01/02/2024", "03/04/2024"]), "day or the month", {"columns": {"x": "date-dmy"}}),
        ('x,class\n"1,234",a\n5,b', "either decimal mark", {"decimal": ","}),
        ("x;class\n1.234;a\n5;b", "either decimal mark", {"decimal": "."}),
        (CLEAN.replace("class", "clas"), "Did you mean 'clas'", {"target": "clas"}),
        ("x,class\n.1,01\n.2,1\n.3,2", "form of a number", None),
        (CLEAN + "1,Bern,no,2024-01-01,#N/A", "a spreadsheet's error", {"blank": ["#N/A"]}),
        ("x,class\nu,a\nx,class\nu,b", "row 3 repeats the header", None),
        ("x,y,class\n.1,u,a\n.2,b\n.3,v,b", "row 3 has 2 cells", None),
        (CLEAN + "Total,,,,\n", "row 7 is a row of totals", None),
        (CLEAN + "1,2,3,4,5,6\n", "row 7 has 6 cells", None),
        (CLEAN.replace("Genève", '"Genève', 1), "row 3 has a stray or unclosed quote", None),
        (CLEAN.replace("size", "class"), "more than one column", None),
        (CLEAN.replace("thé", "café"), "only one class", None),
        (CLEAN.replace("thé", "").replace("café", ""), "has no labels", None),
        ("x,class\n", "no rows", None),
        ("", "is empty", None),
        ("id,class\n1,a\n2,b\n3,a", "no column to learn from", {"columns": {"id": "numeric"}}),
    ],
)
def test_ambiguous_or_wrong_files_name_the_cause(load, content, cause, remedy):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        load(content)
    assert remedy is None or len(load(content, **remedy).dataset.classes) > 1


@pytest.mark.parametrize(
    ("name", "cells", "is_used"),
    [
        ("n", range(1, 41), False),
        ("n", range(900, 100, -20), False),
        ("n", np.random.default_rng(0).permutation(40), False),
        ("n", [*range(20), *range(20)], False),
        ("code", [f"S-{n}" for n in range(40)], False),
        ("customer_id", np.random.default_rng(0).integers(10**6, size=40), False),
        ("n", np.sort([7, *range(7, 124, 3)]), False),
        ("patient_id", np.arange(44) // 2, False),
        ("PatientNo", np.random.default_rng(0).permutation(40) * 7, False),
        ("body mass index", np.random.default_rng(0).integers(15, 99, size=40), True),
        ("income", np.random.default_rng(0).integers(10**6, size=40), True),
        ("grid", np.linspace(0, 1, 40), True),
        ("doors", ["2", "3", "4", "5more"] * 10, True),
    ],
)
def test_identifiers_are_left_out(load, name, cells, is_used):
    feature = load(column(cells, name)).features[0]
    assert (feature.values is not None) == is_used
    assert ("identifier" in feature.kind) != is_used


def test_a_workbook_with_two_candidate_sheets_needs_a_choice(load):
    book = openpyxl.load_workbook(io.BytesIO(saved("to_excel")))
    book.copy_worksheet(book.active).title = "Copy"
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="several sheets"):
        load(stream.getvalue(), "book.xlsx")
    assert load(stream.getvalue(), "book.xlsx", sheet="Copy").table.grid.sheet == "Copy"


@pytest.mark.parametrize("name", ["crlf.csv", "book.xlsx", "table.parquet"])
@pytest.mark.parametrize("limit", ["TABLE_BYTES", "TABLE_CELLS", "TABLE_COLUMNS", "CLASSES"])
def test_a_table_past_a_limit_is_refused(load, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="past the limit of 1"):
        load(VARIANTS[name], name)


SCRAPS = [
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"1e999",
    b"class",
    b"31/31/99",
    b"=",
    b" ",
    b"0000-01-01",
    b"\xe2\x80\xa8",
]


@given(
    st.sampled_from(
        [
            "bom.csv",
            "decimal-commas.csv",
            "day-first.csv",
            "unicode.txt",
            "book.xlsx",
            "table.parquet",
        ]
    ),
    st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS) | st.binary(max_size=3)
        ),
        max_size=4,
    ),
)
@settings(max_examples=250)
def test_a_mangled_table_gives_finite_features_or_a_clear_error(tmp_path_factory, name, edits):
    content = VARIANTS[name]
    content = content.encode() if isinstance(content, str) else content
    for share, length, scrap in edits:
        place = int(share * len(content))
        content = content[:place] + scrap + content[place + length :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        dataset = load_file(path, Source()).dataset
    except InputError as error:
        assert name in str(error)
    else:
        assert np.isfinite(dataset.encode(np.arange(len(dataset.codes)))[0]).all()


def test_a_value_is_not_taken_for_the_target_column(load):
    with pytest.raises(InputError, match="unknown target column 'café'"):
        load(CLEAN, target="café")


def test_typed_numbers_have_no_decimal_mark_and_a_given_mark_is_binding(load):
    frame = pd.DataFrame({"x": [1.234, 2.501], "y": ["1,5", "2,5"], "class": ["a", "b"]})
    assert load(frame.to_parquet(), "t.parquet").dataset.values.tolist() == [
        [1.234, 1.5],
        [2.501, 2.5],
    ]
    with pytest.raises(InputError, match=r"'3\.5' in row 3"):
        load("x;class\n1.234;a\n3.5;b", decimal=",")
    with pytest.raises(InputError, match="no date value at all"):
        load(CLEAN, columns={"size": "date"})


@pytest.mark.parametrize(
    "content", [f"```csv\n{CLEAN}```\n", CLEAN.replace("class\n", "class\n-,,,-,\n")]
)
def test_a_rule_or_code_fence_is_not_a_row(load, content):
    assert_array_equal(load(content).dataset.codes, load(CLEAN).dataset.codes)
