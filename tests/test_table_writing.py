"""A copy of a table differs only in the cells that were written."""

import csv
import datetime
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.table import Table as ExcelTable
from pyarrow import parquet

from ssl_mcs.errors import InputError
from ssl_mcs.tables.cells import defuse, restore
from ssl_mcs.tables.options import TableOptions
from ssl_mcs.tables.table import read_table
from ssl_mcs.tables.writing import EditedTable
from tests.helpers import needs_posix, parts, rewrite

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fill(source, output, label="b"):
    """Fill every blank and add a column. Return the table, and how many cells were guarded."""
    table = read_table(Path(source), TableOptions(target="kind"))
    blanks = {row: label for row, text in enumerate(table.labels.row_texts) if not text}
    edits = {"kind": blanks, "new": dict.fromkeys(range(table.n_rows), 0.5)}
    return table, EditedTable(table, edits).write(Path(output), [Path(source)])


def save(rows, name):
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(name)
    elif name.endswith("parquet"):
        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(name)
    else:
        with Path(name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter="\t" if name.endswith("tsv") else ",").writerows(rows)


def load(name):
    """Read a file with another library than the product's own reader."""
    if name.endswith("xlsx"):
        rows = openpyxl.load_workbook(name).active.values
        return [[unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if name.endswith("parquet"):
        arrow = parquet.read_table(name)
        return [arrow.column_names, *(list(row.values()) for row in arrow.to_pylist())]
    with Path(name).open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.reader(stream, delimiter="\t" if name.endswith("tsv") else ","))


FORMATS = ["csv", "tsv", "xlsx", "parquet"]
CELLS = st.text("ab 01.,;\t\n\"'=+-@(é€<&", max_size=7) | st.sampled_from(
    ["007", "1e5", "NA", "12345678901234567890", "0.1234567890123456", "=1+1", "-5 °C", "1.50"]
)
ROWS = st.lists(st.tuples(CELLS, CELLS, st.sampled_from(["+ve", "b", ""])), min_size=1, max_size=6)


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
@given(ROWS)
@settings(max_examples=20)
def test_every_given_cell_comes_back_in_its_place(source, output, cells):
    rows = [["x", "y", "kind", "z"], *([x, y, kind, "z"] for x, y, kind in cells)]
    save(rows, f"in.{source}")
    try:
        table, _ = fill(f"in.{source}", f"out.{output}")
    except InputError:
        assume(False)
    is_data = [source == "parquet" or line in table.contents.lines for line in range(len(rows))]
    guard = defuse if output.endswith("sv") else str
    for line, (old, new) in enumerate(zip(rows, load(f"out.{output}"), strict=True)):
        expected = [
            guard(old[0]),
            guard(old[1]),
            old[2] or "b" * is_data[line],
            old[3],
        ]
        assert ["" if cell is None else str(cell) for cell in new[:4]] == expected


@given(st.lists(st.tuples(CELLS, st.sampled_from(["a", "?"])), min_size=1, max_size=4))
@settings(max_examples=40)
def test_arff_keeps_its_lines_and_declares_the_new_column(cells):
    head = "@relation r\n@attribute x string\n@attribute kind {a,b}\n"
    quoted = ["'" + x.replace("'", "\\'").replace("\n", "\\n") + "'," for x, _ in cells]
    lines = [f"{x}{kind}" for x, (_, kind) in zip(quoted, cells, strict=True)]
    Path("in.arff").write_text(head + "@data\n" + "\n".join(lines), "utf-8")
    assume(all(x.strip() for x, _ in cells))
    table, _ = fill("in.arff", "out.arff")
    assert table.contents.columns[0].tolist() == [x for x, _ in cells]
    filled = "\n".join(line[:-1] + line[-1].replace("?", "b") + ",0.5" for line in lines)
    assert Path("out.arff").read_text("utf-8") == f"{head}@attribute new real\n@data\n{filled}"


@pytest.mark.parametrize(
    ("given_text", "copy"),
    [
        ('x,kind\r\n"007",a\r\n"a,b",\r\n', 'x,kind,new\r\n"007",a,0.5\r\n"a,b",b,0.5\r\n'),
        ("sep=~\nx~kind\n1~a\n2", "sep=~\nx~kind~new\n1~a~0.5\n2~b~0.5"),
        ("x;kind\n1,5;a\n2;\n", "x;kind;new\n1,5;a;0,5\n2;b;0,5\n"),
        ('x  kind\n"a b"  a\nc    ?\n', 'x  kind new\n"a b"  a 0.5\nc b 0.5\n'),
        ('x\tkind\n"a" b\ta\n6"\t\n', 'x\tkind\tnew\n"a" b\ta\t0.5\n6"\tb\t0.5\n'),
    ],
)
def test_text_keeps_its_own_spelling(given_text, copy):
    Path("in.txt").write_bytes(given_text.encode())
    fill("in.txt", "out.txt")
    assert Path("out.txt").read_bytes().decode() == copy


def test_only_what_could_run_is_guarded_and_counted():
    harmless = ["+1-555-0100", "+1 (555) 0100", "@orchard", "-5 °C", "- item (one)", "-inf", "=="]
    harmful = ["=1+1", " =A1", "@SUM(A1)", '-hyperlink ("x")', "-2+cmd|' /C x'!A0", "+[b]s!A1"]
    save([["-log10p", "kind"], *([cell, "+ve"] for cell in harmless + harmful)], "in.csv")
    assert fill("in.csv", "out.csv")[1] == len(harmful)
    written = [row[0] for row in load("out.csv")]
    assert written == ["-log10p", *harmless, *(f"'{cell}" for cell in harmful)]
    assert [restore(cell) for cell in written[1:]] == harmless + harmful


@needs_posix
def test_a_copy_is_no_more_readable_than_its_input():
    save([["x", "kind"], ["1", "a"]], "in.csv")
    Path("in.csv").chmod(0o400)
    fill("in.csv", "out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_parquet_drops_no_row_that_was_passed_over():
    Path("in.csv").write_text("x,kind\ncm,\n1,a\n2,b\n3,\nSource: us,\n")
    fill("in.csv", "out.parquet")
    assert [row[0] for row in load("out.parquet")] == ["x", "cm", "1", "2", "3", "Source: us"]
    again = read_table(Path("out.parquet"), TableOptions(target="kind"))
    assert again.columns["x"].row_texts.tolist() == ["1", "2", "3"]


def test_parquet_keeps_its_categories_index_and_types():
    kind = pd.Categorical(["c", None, "b"], ["c", "unused", "b"], ordered=True)
    frame = pd.DataFrame({"x": pd.array([1, None, 3], "Int8"), "kind": kind}, index=[7, 3, 9])
    frame.to_parquet("in.parquet")
    fill("in.parquet", "out.parquet")
    expected = frame.assign(kind=kind.fillna("b"), new=0.5)
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected)


def test_pandas_reads_a_copy_whose_columns_were_numbered():
    pd.DataFrame({0: [1.5, 2.5], 1: ["a", None]}).to_parquet("in.parquet")
    table = read_table(Path("in.parquet"), TableOptions(target="1"))
    EditedTable(table, {"1": {1: "a"}, "new": {0: 1.0, 1: 0.5}}).write(Path("out.parquet"), [])
    assert pd.read_parquet("out.parquet").values.tolist() == [[1.5, "a", 1.0], [2.5, "a", 0.5]]


def test_a_new_workbook_keeps_digits_and_times():
    rows = [["x", "t", "kind"], [0.1 + 0.2, datetime.datetime(2024, 1, 2, 3), "_x0041_\x07"]]
    save(rows, "in.parquet")
    fill("in.parquet", "out.xlsx")
    assert read_table(Path("out.xlsx"), TableOptions(target="kind")).contents.rows[1][:3] == rows[1]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [["x", "kind"], [1, "a"], [2, "b"], [3], [4], [5]]:
        book.active.append(row)
    return book


def test_a_workbook_keeps_every_other_part_and_element(book):
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.active["XFD2"].number_format = "0%"
    book.save("in.xlsx")
    extension = '<extLst><ext uri="{05C60535}"><x:sparklines xmlns:x="urn:x"/></ext></extLst>'

    def enrich(old):
        sheet = old[SHEET].replace("</worksheet>", f"{extension}</worksheet>")
        moved = {"styles.xml": old.pop("xl/styles.xml"), "xl/drawings/box.xml": "<box/>"}
        links = old["xl/_rels/workbook.xml.rels"].replace('"styles.xml"', '"/styles.xml"')
        sheet = sheet.replace("<v>1</v>", "<v>0.30000000000000004</v>")
        return old | moved | {SHEET: sheet, "xl/_rels/workbook.xml.rels": links}

    rewrite("in.xlsx", enrich)
    fill("in.xlsx", "out.xlsx")
    old, new = parts("in.xlsx"), parts("out.xlsx")
    assert old | {SHEET: new[SHEET]} == new
    assert extension in new[SHEET] and "<v>0.30000000000000004</v>" in new[SHEET]
    assert re.findall(r'<c r="(\w+)2"', new[SHEET]) == ["A", "B", "C", "XFD"]


def test_a_filter_or_an_excel_table_takes_in_the_new_column(book):
    book.active.auto_filter.ref = "A1:B6"
    book.save("filter.xlsx")
    book.active.auto_filter.ref = None
    book.active.add_table(ExcelTable(displayName="T", ref="A1:B6"))
    book.save("table.xlsx")
    fill("filter.xlsx", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active.auto_filter.ref == "A1:C6"
    assert "$A$1:$C$6" in parts("out.xlsx")["xl/workbook.xml"]
    fill("table.xlsx", "out.xlsx")
    table = openpyxl.load_workbook("out.xlsx").active.tables["T"]
    assert (table.ref, table.column_names) == ("A1:C6", ["x", "kind", "new"])


def test_a_merged_label_holds_for_all_its_rows_and_a_merged_blank_is_split(book):
    book.active.merge_cells("B3:B4")
    book.active.merge_cells("B5:B6")
    book.save("in.xlsx")
    table, _ = fill("in.xlsx", "out.xlsx", "a")
    assert table.labels.row_texts.tolist() == ["a", "b", "b", "", ""]
    assert [row[1] for row in load("out.xlsx")] == ["kind", "a", "b", None, "a", "a"]
    assert str(openpyxl.load_workbook("out.xlsx").active.merged_cells) == "B3:B4"


def test_a_formula_that_shows_nothing_is_blank_and_others_outlive_it(book):
    book.save("in.xlsx")
    formulas = {
        3: '<c r="B4" t="str"><f t="shared" si="0" ref="B4:B5">IF(A4=4,"a","")</f><v/></c>',
        4: '<c r="B5" t="str"><f t="shared" si="0"/><v>a</v></c>',
    }

    def compute(old):
        for number, cell in formulas.items():
            old[SHEET] = old[SHEET].replace(f"<v>{number}</v></c>", f"<v>{number}</v></c>{cell}")
        link = '<Relationship Id="c" Type="urn:/calcChain" Target="calcChain.xml"/></Rel'
        old["xl/_rels/workbook.xml.rels"] = old["xl/_rels/workbook.xml.rels"].replace("</Rel", link)
        old["xl/workbook.xml"] = old["xl/workbook.xml"].replace(' fullCalcOnLoad="1"', "")
        return old | {"xl/calcChain.xml": "<calcChain/>"}

    rewrite("in.xlsx", compute)
    table, _ = fill("in.xlsx", "out.xlsx")
    assert table.labels.row_texts.tolist() == ["a", "b", "", "a", ""]
    assert [row[1] for row in load("out.xlsx")[3:]] == ["b", '=IF(A5=4,"a","")', "b"]
    assert pd.read_excel("out.xlsx")["kind"][3] == "a"
    assert "calcChain" not in str(parts("out.xlsx"))
    assert 'fullCalcOnLoad="1"' in parts("out.xlsx")["xl/workbook.xml"]


def test_a_formula_that_nothing_has_computed_is_neither_feature_nor_class(book):
    book.active["A2"] = "=1+1"
    book.save("in.xlsx")
    assert list(fill("in.xlsx", "out.xlsx")[0].set_aside) == ["x"]
    book.active["B4"] = "=A4"
    book.save("in.xlsx")
    with pytest.raises(InputError, match="no stored value in row 4"):
        fill("in.xlsx", "out.xlsx")
