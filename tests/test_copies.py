"""A labelled copy keeps each value from format to format, and works in a spreadsheet."""

import codecs
import json
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from lxml import etree
from openpyxl.worksheet.table import Table as ExcelTable

import ssl_mcs
from ssl_mcs.datasets.loading import load_file
from ssl_mcs.tables.options import Source
from tests.helpers import cli, parts, rewrite

pytestmark = pytest.mark.usefixtures("executor")
ADDED = ["confidence", "label_source", "suggestion", "review", "label_record"]


def table(first="a", second="b"):
    kinds = [first, first, None, second, second, None]
    return pd.DataFrame({"x": [0.5, 0.7, 0.6, 5.5, 5.7, 5.6], "kind": kinds})


def label(source, output, *options, status=0):
    options = ("--target", "kind", "--method", "single-self-training", *options)
    return cli("label", source, "-o", output, *options, status=status)


@pytest.fixture
def book():
    table().to_excel("in.xlsx", index=False)
    return openpyxl.load_workbook("in.xlsx")


def labelled(book):
    book.save("in.xlsx")
    label("in.xlsx", "out.xlsx")
    return openpyxl.load_workbook("out.xlsx").active


def test_a_new_workbook_has_numbers_as_they_were_read():
    rows = ["1.335;007;1.335;a", "12,5;008;2.500;a", "1.330;009;3;b", "-2.000,25;010;4;b"]
    Path("in.csv").write_text("\n".join(["x;code;other;kind", *rows]))
    label("in.csv", "out.xlsx", "--ignore", "other")
    x, code, other, *_ = openpyxl.load_workbook("out.xlsx").active.iter_cols(min_row=2)
    assert [cell.value for cell in x] == [1335, 12.5, 1330, -2000.25]
    assert (code[0].value, other[0].value, other[2].value) == ("007", "1.335", 3)


def test_amounts_that_stay_text_in_a_new_workbook_are_read_as_before():
    Path("in.csv").write_text("x;y;kind\n9.308-;9,5;a\n5.555;2,5;a\n7.892 €;1,5;b\n3;1;b")
    label("in.csv", "out.xlsx")
    x = load_file(Path("out.xlsx"), Source(target="kind")).features[0]
    assert x.values.tolist() == [-9308, 5555, 7892, 3]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl", "xlsx"])
def test_intervals_stay_categories(suffix):
    ssl_mcs.label(table().assign(band=pd.cut(table()["x"], [0, 1, float("inf")])), "kind").write(
        f"o.{suffix}"
    )
    assert load_file(Path(f"o.{suffix}"), Source(target="kind")).features[1].kind == "categorical"


def test_a_new_csv_has_a_byte_order_mark_if_excel_needs_one():
    for first in "Café", "Cafe":
        ssl_mcs.label(table(first), "kind").write(f"{len(first.encode())}.csv")
    assert Path("5.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"x,kind")
    assert Path("4.csv").read_bytes().startswith(b"x,kind")


def test_a_guarded_class_gets_its_value_back():
    table("=A").assign(note="=B").to_csv("in.csv", index=False)
    label("in.csv", "first.csv")
    assert pd.read_csv("first.csv")["kind"][0] == "'=A"
    label("first.csv", "second.parquet")
    second = pd.read_parquet("second.parquet")
    assert second["kind"].tolist() == ["=A"] * 3 + ["b"] * 3
    assert (second["suggestion"][0], second["note"][0]) == ("=A", "=B")


@pytest.mark.parametrize("source", ["in.xlsx", "in.parquet"])
def test_dates_as_classes_stay_dates(source):
    first, second = datetime(2024, 1, 1), datetime(2024, 2, 1, 12)
    table(first, second).to_excel("in.xlsx", index=False)
    table(first, second).to_parquet("in.parquet")
    label(source, "out.xlsx")
    written = list(openpyxl.load_workbook("out.xlsx").active.values)[1:]
    assert [(row[1], row[4]) for row in written] == [(first, first)] * 3 + [(second, second)] * 3


def test_a_list_of_one_label_is_filled_with_lists():
    table(["a"], ["b"]).to_parquet("in.parquet")
    label("in.parquet", "out.parquet")
    assert pd.read_parquet("out.parquet")["kind"].map(list).tolist() == [["a"]] * 3 + [["b"]] * 3


def test_json_lines_keep_their_keys_and_nested_values():
    records = table().replace({float("nan"): None}).to_dict("records")
    records[0] |= {"meta": {"é": [1, None]}, "half": "\ud83d", "big": 10**20 + 1}
    del records[2]["kind"]
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    label("in.jsonl", "out.jsonl")
    written = list(map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines()))
    assert [record["kind"] for record in written] == list("aaabbb")
    for old, new in zip(records, written, strict=True):
        assert {k: v for k, v in new.items() if k not in ADDED} == old | {"kind": new["kind"]}


@pytest.mark.parametrize("number_format", [14, 31, 57])
def test_a_built_in_date_format_of_any_locale_is_a_date(book, number_format):
    for row in range(1, 8):
        book.active.cell(row, 3, 45000 + row if row > 1 else "day").number_format = "0.00%"
    book.save("in.xlsx")
    styles = parts("in.xlsx")["xl/styles.xml"].replace('FmtId="10"', f'FmtId="{number_format}"')
    rewrite("in.xlsx", lambda old: old | {"xl/styles.xml": styles})
    assert "Used as date: day" in label("in.xlsx", "out.xlsx").stdout


def test_added_columns_join_an_excel_table_across_a_side_note(book):
    book.active.add_table(ExcelTable(displayName="T", ref="A1:B7"))
    book.active["D3"] = "check this"
    sheet = labelled(book)
    names = ["x", "kind", "column 3", "column 4", *ADDED]
    assert (sheet.tables["T"].ref, sheet.tables["T"].column_names) == ("A1:I7", names)
    assert ([cell.value for cell in sheet[1]], sheet["D3"].value) == (names, "check this")


def test_added_columns_join_a_filter_across_a_side_note(book):
    book.active.auto_filter.ref = "A1:B7"
    book.active["D3"] = "check this"
    assert labelled(book).auto_filter.ref == "A1:I7"


def test_an_excel_tables_totals_are_no_data(book):
    book.active.append(["Ergebnis"])
    book.active.add_table(ExcelTable(displayName="T", ref="A1:B8", totalsRowCount=1))
    assert labelled(book)["B8"].value is None


def test_added_columns_can_be_seen_and_other_hidden_ones_stay_so(book):
    book.active.column_dimensions.group("B", "XFD", hidden=True)
    groups = labelled(book).column_dimensions.values()
    assert [(g.min, g.max, g.hidden) for g in groups] == [
        (2, 2, True),
        (3, 7, False),
        (8, 16384, True),
    ]


def test_a_query_is_told_that_the_added_columns_are_not_its_own(book):
    book.active.add_table(ExcelTable(displayName="T", ref="A1:B7", tableType="queryTable"))
    book.save("in.xlsx")
    link = '<Relationship Id="q" Type="urn:/queryTable" Target="../query.xml"/>'
    fields = (
        '<queryTableField id="1" tableColumnId="1"/><queryTableField id="2" tableColumnId="2"/>'
    )
    query = {
        "xl/tables/_rels/table1.xml.rels": f"<Relationships>{link}</Relationships>",
        "xl/query.xml": '<queryTable><queryTableRefresh nextId="9"><queryTableFields count="2">'
        f"{fields}</queryTableFields></queryTableRefresh></queryTable>",
    }
    rewrite("in.xlsx", lambda old: old | query)
    label("in.xlsx", "out.xlsx")
    written = {name: etree.fromstring(xml.encode()) for name, xml in parts("out.xlsx").items()}
    [refresh] = written["xl/query.xml"]
    assert (dict(refresh.attrib), refresh[0].get("count")) == (
        {"nextId": "14", "unboundColumnsRight": "5"},
        "7",
    )
    columns = written["xl/tables/table1.xml"].find("{*}tableColumns")[2:]
    for field, column, name in zip(refresh[0][2:], columns, ADDED, strict=True):
        assert (field.get("name"), field.get("dataBound")) == (name, "0")
        assert field.get("tableColumnId") == column.get("id")
        assert field.get("id") == column.get("queryTableFieldId")


def test_what_cannot_be_written_is_refused_before_the_fit(book, monkeypatch):
    monkeypatch.setattr("ssl_mcs.labelling.fitting.Fitter.fit", None)
    table().assign(note="x" * 40_000).to_csv("long.csv", index=False)
    book.active.add_table(ExcelTable(displayName="T", ref="A1:B7"))
    book.active.merge_cells("D3:E3")
    book.save("in.xlsx")
    for name in "open.xlsx", "~$open.xlsx", "calc.csv", ".~lock.calc.csv#", "held.csv":
        Path(name).touch()
    original = Path.open

    def open_unless_held(path, *arguments, **options):
        if path.name == "held.csv":
            raise PermissionError(13, "Permission denied")  # as Windows says of Excel's files
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_held)
    for source, output, cause in [
        ("long.csv", "out.xlsx", "Cell C2 is too long for a worksheet"),
        ("in.xlsx", "out.xlsx", "cannot join the Excel table A1:B7"),
        ("long.csv", "open.xlsx", "open in a spreadsheet. Close it"),
        ("long.csv", "calc.csv", "open in a spreadsheet. Close it"),
        ("long.csv", "held.csv", "open in another program"),
    ]:
        said = label(source, output, "--force", status=2).stderr
        assert cause in said
        assert "Finished work" not in said
