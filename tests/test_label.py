"""`ssl-mcs label` and `ssl-mcs init`."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

from ssl_mcs import registry
from ssl_mcs.labelling.estimates.effect import Effect
from tests.helpers import IS_WINDOWS, blobs, cli

pytestmark = pytest.mark.usefixtures("executor")
X, TRUTH, Y = blobs(60)
QUICK = ("--method", "self-training")


@pytest.fixture
def frame():
    table = pd.DataFrame(X.round(3)).add_prefix("x")
    table.insert(0, "id", [f"{row:03}" for row in range(60)])
    table["note"] = ["=1+1", "-5", 'a "b",\nc', "@x"] * 15
    table["kind"] = pd.Series(TRUTH + 3, dtype="Int64").mask(Y < 0)
    table.to_csv("in.csv", index=False)
    return table


def label(source="in.csv", output="out.csv", *options, status=0):
    return cli("label", source, "--target", "kind", "-o", output, *options, status=status)


def rows_of(path, encoding="utf-8", delimiter=","):
    with Path(path).open(newline="", encoding=encoding) as stream:
        return list(csv.reader(stream, delimiter=delimiter))


def test_blanks_are_filled_and_every_other_cell_comes_back(frame):
    before = Path("in.csv").read_bytes()
    said = label().stdout
    given, written = rows_of("in.csv"), rows_of("out.csv")
    assert written[0] == [
        *given[0],
        "confidence",
        "label_source",
        "suggestion",
        "review",
        "label_record",
    ]
    for old, new, truth in zip(given[1:], written[1:], TRUTH, strict=True):
        assert new[:7] == old[:7]
        assert new[7] == {"=1+1": "'=1+1"}.get(old[7], old[7])
        assert new[8] == str(truth + 3)
        assert 1 / 3 < float(new[9]) <= 1
        assert new[10] == ("given" if old[8] else "predicted")
    assert Path("in.csv").read_bytes() == before
    assert "Left out (identifier): id" in said
    assert "Used as categorical: note" in said
    assert re.search(r"Expected accuracy: [\d.]+% \(95% interval", said)
    assert "inconclusive" in said
    assert "Guarded 15 cells" in said
    assert "Read as" not in said


@pytest.mark.parametrize("method", sorted(set(registry.METHODS) - {"auto"}))
def test_every_method_can_label(frame, method):
    label("in.csv", "out.csv", "--method", method, "--ignore", "note")
    assert np.mean(pd.read_csv("out.csv")["kind"] == TRUTH + 3) > 0.7


def test_the_files_own_conventions_are_kept(frame):
    text = frame.assign(note="é").to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    Path("in.csv").write_bytes(("Titre\r\n\r\n" + text).encode("cp1252"))
    label("in.csv", "out.csv", *QUICK)
    given, written = (rows_of(name, "cp1252", ";") for name in ("in.csv", "out.csv"))
    assert written[:2] == [["Titre"], []]
    assert [row[:8] for row in written] == [row[:8] for row in given]
    assert re.fullmatch(r"0,\d+", written[-1][9])
    assert Path("out.csv").read_bytes().count(b"\r\n") == 63


def test_a_workbook_keeps_its_sheets_types_and_formats(frame):
    frame.assign(note="plain").to_excel("in.xlsx", index=False)
    book = openpyxl.load_workbook("in.xlsx")
    book.active["B2"].number_format = "0.0%"
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save("in.xlsx")
    label("in.xlsx", "out.xlsx", *QUICK)
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.active["A9"].value, book.active["I61"].value) == ("007", 5)
    assert (book.active["B2"].number_format, book["Notes"]["A1"].value) == ("0.0%", "=1+1")


def test_text_stays_text_in_a_new_workbook(frame):
    label("in.csv", "out.xlsx", *QUICK)
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["H2"].value, sheet["H2"].data_type) == ("=1+1", "s")
    assert (sheet["A9"].value, sheet["B2"].value) == ("007", frame["x0"][0])


def test_parquet_keeps_its_schema(frame):
    frame.to_parquet("in.parquet")
    label("in.parquet", "out.parquet", *QUICK)
    given, written = map(pyarrow.parquet.read_table, ("in.parquet", "out.parquet"))
    assert written.select(range(8)).equals(given.select(range(8)))
    assert written.schema.field("kind").type == given.schema.field("kind").type
    assert written["kind"].to_pylist() == list(TRUTH + 3)
    label("in.parquet", "out.csv", *QUICK)
    assert rows_of("out.csv")[1][8] == "3"


def test_a_column_called_confidence_is_kept(frame):
    frame.rename(columns={"x0": "confidence"}).to_csv("in.csv", index=False)
    label("in.csv", "out.csv", *QUICK)
    assert pd.read_csv("out.csv")["confidence"].equals(frame["x0"].rename("confidence"))


def test_mistakes_get_a_message_and_write_nothing(frame):
    Path("link.csv").symlink_to("in.csv")
    frame.assign(kind=TRUTH).to_csv("full.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments, cause in [
        (("in.csv", "link.csv"), "never overwritten"),
        (("in.csv", "out.csv", "--precision", 95), "such as 0.95"),
        (("in.csv", "full.csv", "--learn-from", "full.csv", "--force"), "never overwritten"),
        (("in.csv", "full.csv"), "--force"),
        (("gone.csv", "out.csv"), "no such file"),
        (("in.csv", "gone/out.csv"), "folder that exists"),
        (("in.csv", "out.csv", "--target", "x0"), "one column is labelled at a time"),
        (("in.csv", "out.csv", "--json", "full.csv"), "--force"),
        (("in.csv", "out.csv", "--json", "in.csv", "--force"), "never overwritten"),
        (("in.csv", "out.doc"), "unknown file type"),
        (("in.csv", "out.csv", "--ignore", "nte"), "Did you mean 'note'"),
        (("in.csv", "out.csv", "--method", "atuo"), "Did you mean 'auto'"),
        (("in.csv", "out.csv", "--column", "x0=number"), "Did you mean 'numeric'"),
    ]:
        assert cause in label(*arguments, status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_failed_write_leaves_the_old_output(frame, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space left" in label("in.csv", "out.csv", *QUICK, "--force", status=1).stderr
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_a_table_sorted_by_class_does_not_leak_through_its_row_number():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 8))).assign(
        n=range(200), kind=np.repeat(["a", "b"], 100)
    )
    table.assign(kind=table["kind"].mask(table.index % 2 == 0)).to_csv("in.csv", index=False)
    said = label().stdout
    assert "Left out (identifier): n" in said
    low, high = map(float, re.search(r"interval ([\d.]+)% to ([\d.]+)%", said).groups())
    assert low < 50 < high


@pytest.mark.parametrize(
    ("mended", "spoilt", "verdict"),
    [(9, 1, "helped"), (1, 9, "hurt"), (5, 1, "inconclusive"), (0, 0, "inconclusive")],
)
def test_verdict_is_mcnemars(mended, spoilt, verdict):
    assert Effect(mended, spoilt).verdict == verdict


def test_init_writes_a_config_that_runs_and_never_scores_blank_rows(frame):
    Path("configs").mkdir()
    command = ("init", "in.csv", "--target", "kind", "-o", "configs/mine.yaml")
    cli(*command)
    assert "never overwritten" in cli(*command, status=2).stderr
    cli("run", "configs/mine.yaml", "--repeats", 2)
    summary = pd.read_csv("results/mine/summary.csv")
    assert set(summary["labelled"]) == {13}
    assert {"auto", "extra-trees"} < set(summary["method"])
    assert '"train": 55,\n   "test": 5' in Path("results/mine/manifest.json").read_text()
    assert "lowest final error" in cli("report").stdout


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_output_goes_round_again_with_its_answers_and_corrections(frame, suffix):
    label("in.csv", f"first.{suffix}", "--ask", 8)
    read = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[suffix]
    first = read(f"first.{suffix}")
    kind = pd.to_numeric(first["kind"])
    assert first["label_source"][kind.isna()].value_counts().to_dict() == {"asked": 6, "audit": 2}
    corrected = first.index[first["label_source"] == "predicted"][0]
    answers = kind.fillna(pd.Series(TRUTH + 3)).mask(first.index == corrected, (kind - 2) % 3 + 3)
    save = "to_excel" if suffix == "xlsx" else f"to_{suffix}"
    getattr(first.assign(kind=answers), save)(f"first.{suffix}", index=False)
    said = label(f"first.{suffix}", f"second.{suffix}").stdout
    second = read(f"second.{suffix}")
    assert list(second.columns) == list(first.columns)
    is_given = (first["label_source"] != "predicted") | (first.index == corrected)
    assert ((second["label_source"] == "given") == is_given).all()
    assert (second["kind"] == answers)[is_given].all()
    assert second["review"][corrected] == "doubtful"
    assert "by 2 audit rows" in said
    assert "by 2 audit rows" in label(f"second.{suffix}", f"third.{suffix}").stdout


def test_a_file_without_a_header_goes_round_again(frame):
    frame.drop(columns="note").to_csv("in.data", index=False, header=False)
    for source, output in (("in.data", "first.data"), ("first.data", "second.data")):
        cli("label", source, "--target", 8, "--no-header", "-o", output)
    assert Path("first.data").read_text() == Path("second.data").read_text()
    assert [row[7] for row in rows_of("first.data")] == list(map(str, TRUTH + 3))


def test_next_months_file_needs_no_label_and_no_target_column(frame):
    later = frame.drop(columns="kind").iloc[30:, ::-1]
    later.to_csv("later.csv", index=False, sep=";", decimal=",")
    Path("in.csv").chmod(0o600)
    label("later.csv", "out.csv", "--learn-from", "in.csv")
    written = pd.read_csv("out.csv", sep=";")
    assert list(written.columns[:9]) == [*later.columns, "kind"]
    assert written["kind"].tolist() == list(TRUTH[30:] + 3)
    assert Path("out.csv").stat().st_mode & 0o077 == 0 or IS_WINDOWS
    later.drop(columns="x1").to_csv("later.csv", index=False)
    refusal = label("later.csv", "new.csv", "--learn-from", "in.csv", status=2).stderr
    assert "later.csv: unknown column 'x1'" in refusal


def test_init_and_run_take_an_outputs_predictions_as_blank(frame):
    label()
    said = cli("init", "out.csv", "--target", "kind", "-o", "mine.yaml").stdout
    assert "Took 42 earlier predictions as blank" in said
    assert (
        "(added by an earlier run): confidence, label_source, suggestion, review, label_record"
        in said
    )
    config = {"dataset": {"file": "out.csv", "target": "kind"}, "methods": {"svm": {}}}
    config |= {"split": {"test": 0.3, "labelled": 1.0}, "repeats": 1}
    Path("again.yaml").write_text(json.dumps(config))
    cli("run", "again.yaml")
    assert set(pd.read_csv("results/again/summary.csv")["labelled"]) == {13}


def test_a_scheduled_job_learns_from_several_tables_and_writes_its_figures(frame):
    frame[frame["kind"] == 3].to_csv("first.csv", index=False)
    frame[frame["kind"] > 3].to_parquet("second.parquet")
    frame[18:].drop(columns="kind").to_csv("later.csv", index=False)
    options = ("--learn-from", "first.csv", "--learn-from", "second.parquet", "--json", "out.json")
    label("later.csv", "out.csv", *options, "--audit", 3)
    figures = json.loads(Path("out.json").read_text())
    assert pd.read_csv("out.csv")["suggestion"].tolist() == list(TRUTH[18:] + 3)
    assert (figures["counts"]["audit"], figures["counts"]["asked"]) == (3, 0)
    assert (figures["accuracy"], figures["interval"], figures["recall"]) == (None, None, None)
    label("in.csv", "again.csv", "--json", "out.json")
    figures = json.loads(Path("out.json").read_text())
    assert figures["interval"][0] < figures["accuracy"] <= figures["interval"][1]
    assert figures["shares"]["3"]["low"] < 1 / 3 < figures["shares"]["3"]["high"]
