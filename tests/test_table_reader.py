"""Files as people save them give the clean file's result, or an error that names the cause."""

import gzip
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
from ssl_mcs.tables.description import describe_strays, describe_table
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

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
    "units.csv": CLEAN.replace("class\n", "class\nm², ,,,\n"),
    "declared.csv": "sep=~\n" + CLEAN.replace(",", "~"),
    "aligned.txt": CLEAN.replace(",,", ",?,")
    .replace("\n,", "\n?,")
    .replace("2,\n", "2,?\n")
    .replace(",", "   "),
    "total.csv": CLEAN + "1202.75,Total,,,\n",
    "balance.csv": CLEAN + "\n7,Total debits,,,\n9,Closing balance,,,\n",
    "opening.csv": CLEAN.replace("class\n", "class\n7,Opening balance,,,\n"),
    "counted.csv": CLEAN + "Total,,,,4\n",
    "subtotal.csv": CLEAN.replace("1200.5", "Subtotal,,,,\n1200.5"),
    "footnotes.csv": CLEAN + "\nSource: us\n" + "A footnote\n" * 8,
    "end.csv": CLEAN + "END\n",
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "records.jsonl": pd.read_csv(io.StringIO(CLEAN)).to_json(orient="records", lines=True),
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
        (column(["01/02/2024", "03/04/2024"]), "day or the month", {"columns": {"x": "date-dmy"}}),
        ('x,class\n"1,234",a\n5,b', "either decimal mark", {"decimal": ","}),
        ("x;class\n1.234;a\n5;b", "either decimal mark", {"decimal": "."}),
        (CLEAN.replace("class", "clas"), "Did you mean 'clas'", {"target": "clas"}),
        ("x,class\n.1,01\n.2,1\n.3,2", "form of a number", None),
        (CLEAN + "1,Bern,no,2024-01-01,#N/A", "a spreadsheet's error", {"blank": ["#N/A"]}),
        ("x,class\nu,a\nx,class\nu,b", "row 3 repeats the header", None),
        ("x,y,class\n.1,u,a\n.2,b\n.3,v,b", "row 3 has 2 cells", None),
        (CLEAN + "9,Total,no,2024-12-31,\n", "row 7 is a row of totals", None),
        (CLEAN + "\n9,,Saldo,,\n", "row 8 is at the foot", None),
        (CLEAN + "9,,,Gesamt,\n", "row 7 is at the foot", None),
        (column(["7.844"] * 9 + ["7,5"]), "either decimal mark", {"columns": {"x": "text"}}),
        ('x,y,class\n7.844,"3,6",a\n7.758,"1,2",b', "either decimal", {"columns": {"y": "text"}}),
        ('x,class\n.1,"a, b"\n.2,"b,a"', "several labels", {"columns": {"class": "categorical"}}),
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


def test_a_workbook_with_two_candidate_sheets_needs_a_choice(load):
    book = openpyxl.load_workbook(io.BytesIO(saved("to_excel")))
    book.copy_worksheet(book.active).title = "Copy"
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="several sheets"):
        load(stream.getvalue(), "book.xlsx")
    assert load(stream.getvalue(), "book.xlsx", sheet="Copy").table.contents.sheet == "Copy"


@pytest.mark.parametrize("name", ["crlf.csv", "book.xlsx", "table.parquet", "records.jsonl"])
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
            "records.jsonl",
            "packed.csv.gz",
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


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(tmp_path / name, Source(**options))
        return table, {name: column.row_texts.tolist() for name, column in table.columns.items()}

    return read


def test_lone_quotes_do_not_join_rows(read):
    lines = ["note,x,class", "fine,1,a", '"leaning,2,b', "fine,3,", 'crack of 6",4,']
    _, cells = read("\n".join(lines).replace(",", "\t"))
    assert cells["note"] == ["fine", '"leaning', "fine", 'crack of 6"']
    with pytest.raises(InputError, match="row 3 has a stray or unclosed quote"):
        read("\n".join(lines))
    assert read('note,class\n"Hi, you,\nyes, you\nbye",a\nno,b')[1]["class"] == ["a", "b"]


def test_a_row_with_only_a_name_is_data_and_a_note_is_named(read):
    table, cells = read("tag,x,class\ntree 1,1,a\ntree 2,2,b\ntree 3,3,\nMeasured by us in May,,\n")
    assert cells["tag"] == ["tree 1", "tree 2", "tree 3"]
    assert table.contents.passed_over == {4: "a note"}
    assert (
        len(read("text,class\nhi there,a\nbye,b\nNote that I wrote this one,\n")[0].contents.lines)
        == 3
    )


@pytest.mark.parametrize("heading", ["Answer,Answer", "Which soil?,Which tree?"])
def test_a_second_heading_is_no_class(read, heading):
    table, cells = read(f"soil,class\n{heading}\n" + "wet,ash\ndry,elm\nwet,\n" * 4)
    assert set(cells["class"]) == {"ash", "elm", ""}
    assert list(table.contents.passed_over) == [1]


def test_a_rare_class_in_the_first_row_is_data(read):
    assert "oak" in read("soil,class\nwet,oak\n" + "wet,ash\ndry,elm\n" * 6)[1]["class"]


def test_a_file_without_a_header_keeps_its_first_row(read):
    content = "1.5,2,ash\n2.5,3,elm\n3.5,4,ash\n"
    for target in ("class", "ash"):
        with pytest.raises(InputError, match=r"--no-header.*the last is 3"):
            read(content, target=target)
    assert read(content, target="3", header=False)[1]["1"] == ["1.5", "2.5", "3.5"]
    assert read("0,1,2\n0,1,1\n1,0,2\n", target="2")[1]["2"] == ["1", "2"]


def test_a_given_delimiter_is_binding(read):
    assert read("x,y:class\n1,2:a\n", delimiter=":")[1] == {"x,y": ["1,2"], "class": ["a"]}
    with pytest.raises(InputError, match="one character"):
        read(CLEAN, delimiter="::")
    with pytest.raises(InputError, match="row 3 has 2 cells"):
        read("x y z class\n1 2 3 a\n1 2\n")


def test_arff_and_keel_have_their_own_blanks(read):
    head = "% trees\n@RELATION t\n@attribute 'the note' string\n@attribute class {a,b}\n"
    _, cells = read(head + "@outputs class\n@data\n'it\\'s, so', a\n% x\nq,?\nz, unlabeled\n")
    assert cells == {"the note": ["it's, so", "q", "z"], "class": ["a", "", ""]}
    with pytest.raises(InputError, match="row 6 is sparse"):
        read(head + "@data\n{1 a}\n")


def test_an_index_is_not_a_feature(read):
    frame = pd.DataFrame({"x": [0.5, 0.7], "class": ["a", "b"]}, index=[9, 4])
    for stored in (frame, frame.rename_axis("tree")):
        assert list(read(stored.to_parquet(), "t.parquet")[1]) == ["x", "class"]
    assert list(read_table(frame, Source()).columns) == ["x", "class"]


def test_ascii_is_ascii_whatever_its_first_word(read):
    assert read("BMI,class\n1,a\n")[0].contents.encoding == "ascii"


@pytest.mark.parametrize(
    ("header", "rows", "kept"),
    [
        (
            "suggestion,confidence,label_source",
            ["a,1,given", "b,1,given", "a,.6,predicted"],
            ["suggestion"],
        ),
        ("confidence,label_source", ["1,given", "1,given", ".6,predicted"], []),
        (
            "review,confidence,confidence_ssl_mcs,label_source",
            ["good,3,1,given", "bad,4,1,given", "so-so,1,.6,predicted"],
            ["review", "confidence"],
        ),
        (
            "review,confidence,label_source,suggestion,review_ssl_mcs",
            ["good,1,given,a,", "bad,.7,predicted,a,ask Jo", "so-so,.6,predicted,B,unfamiliar"],
            ["review"],
        ),
    ],
)
def test_an_earlier_outputs_predictions_are_blank_and_its_columns_no_features(
    read, header, rows, kept
):
    lines = map(",".join, zip(["x,class", "1,a", "2,b", "3,b"], [header, *rows], strict=True))
    _, cells = read("\n".join(lines))
    assert list(cells) == ["x", "class", *kept]
    assert cells["class"] == ["a", "b", ""]


def test_an_output_for_another_target_blanks_nothing_and_one_without_sources_is_refused(read):
    content = (
        "x,class,hue,confidence,label_source,suggestion\n1,a,u,1,given,u\n2,b,v,.6,predicted,v"
    )
    table, cells = read(content)
    assert (list(cells), cells["class"], table.earlier) == (["x", "class", "hue"], ["a", "b"], None)
    with pytest.raises(InputError, match="without its label_source"):
        read(content.replace("label_source", "other"), target="hue")


def test_a_single_column_of_sentences_is_not_cut_at_its_spaces(tmp_path):
    (tmp_path / "t.csv").write_text("text\nmy card is late\nwhat is the rate\nit will not work\n")
    table = read_table(tmp_path / "t.csv", Source(), known="text")
    assert table.columns["text"].row_texts[0] == "my card is late"
    assert table.columns["class"].row_texts.tolist() == [""] * 3


@pytest.mark.parametrize("long_name", [45, 197, 199])
def test_a_long_name_makes_no_row_a_note(read, long_name):
    names = [f"Shop {number}" for number in range(200)]
    names[long_name] = "The Old Corner Coffee House"
    frame = pd.DataFrame({"merchant": names, "comment": None, "class": None})
    frame.loc[:39, "class"] = ["food", "fuel"] * 20
    assert read(frame.to_csv(index=False))[0].n_rows == 200


def test_a_source_that_declares_its_columns_has_no_titles_or_notes(read):
    frame = pd.read_csv(
        io.StringIO("x,y,class\ncm,kg,\n1,2,a\n2,3,b\n3,4,a\nTotal,,\nSource: us,,")
    )
    assert read(frame.to_csv(index=False))[0].n_rows == 3
    assert read_table(frame, Source()).n_rows == 6
    assert read(frame.to_parquet(), "t.parquet")[0].n_rows == 6
    assert read(frame.to_json(orient="records", lines=True), "t.jsonl")[0].n_rows == 6


@pytest.mark.parametrize(
    "last", ["Average food overall,,", "Slow but good and we will surely come again,,", ",,c"]
)
def test_a_last_row_with_a_gap_is_data(read, last):
    rows = f"text,stars,class\nGood food and fast too,5,a\nCold soup,1,b\n{last}\n"
    assert read(rows)[0].n_rows == 3


def test_a_first_row_with_a_rare_label_and_rare_categories_is_data(read):
    assert read("town,size,class\nParis,XL,c\n" + "Bonn,S,a\nRome,M,b\n" * 6)[0].n_rows == 13


def test_a_first_row_with_a_stray_is_data(read):
    assert read("title,volume,class\nOaks,Vol 7,\nElms,1,a\nFirs,2,b\nYews,3,a\n")[0].n_rows == 4


def test_a_row_appended_to_an_output_is_data(read):
    rows = "text,class,confidence,label_source\nhi,a,1,given\nbye,b,1,given\n\nwhere is my card\n"
    assert read(rows)[0].n_rows == 3


def test_strays_are_gaps_and_are_named(load):
    features = load(CLEAN.replace("-2.25", "approx").replace("2024-03-04", "soon")).features
    assert list(describe_strays(features)) == [
        "Read as missing (no number): 1 cell of size, 'approx' in row 3",
        "Read as missing (no date): 1 cell of day, 'soon' in row 5",
    ]
    assert_array_equal(features[0].values, [1.5, np.nan, np.nan, 1200.5, 3])


@pytest.mark.parametrize("target", ["class", "G0_X", "0.5", "cyt"])
def test_a_first_row_with_a_name_of_its_own_is_no_header(read, target):
    rows = "".join(f"G{n}_X {n}.5 {'nuc' if n % 2 else 'cyt'}\n" for n in range(9))
    with pytest.raises(InputError, match=r"has no header.*--no-header.*the last is 3"):
        read(rows, target=target)


def test_years_may_name_columns(read):
    assert read("land,2023,2024\nPeru,1.5,1\nChad,2.5,0\n", target="2024")[0].n_rows == 2


def test_a_list_of_labels_is_blank_or_one_label_or_refused(read):
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5], "class": [["a"], [], None]})
    assert read(frame.to_parquet(), "t.parquet")[1]["class"] == ["a", "", ""]
    frame.at[2, "class"] = ["a", "b"]
    with pytest.raises(InputError, match="in row 3: several labels in one cell"):
        read(frame.to_parquet(), "t.parquet")


def test_joined_labels_get_a_notice_and_names_with_commas_none(read):
    def notices(*classes):
        table, _ = read(pd.DataFrame({"x": 0.5, "class": classes}).to_csv(index=False))
        return [line for line in describe_table(table) if "several labels" in line]

    assert "'a; b'" in notices("a", "c", "a; b")[0]
    assert notices("Food, drink", "Fuel") == notices("1", "1,5") == []


def test_json_lines_that_are_not_are_refused_by_row(read):
    for content, cause in [('{"class": 1}\n\n{"class', "row 3 is not JSON"), ("[1]", "no object")]:
        with pytest.raises(InputError, match=cause):
            read(content, "t.jsonl")


def test_a_packed_file_is_limited_by_what_it_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked bytes in a table is past the limit"):
        read(gzip.compress(CLEAN.encode() * 50), "t.csv.gz")
