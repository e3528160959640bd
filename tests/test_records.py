"""Each label's origin is read back from the record, and from the outputs of earlier releases."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.datavalidation import DataValidation

import ssl_mcs
from ssl_mcs.errors import InputError
from ssl_mcs.tables.answers import match_answers
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.records import tokens
from ssl_mcs.tables.records.history import Origin
from ssl_mcs.tables.table import read_table
from tests.helpers import ROOT

pytestmark = pytest.mark.usefixtures("executor")
STORED = ROOT / "tests" / "stored" / "labelled"
OURS = ["confidence", "label_source", "suggestion", "review", "label_record"]
N_GIVEN = 18


def label(source, **options):
    return ssl_mcs.label(source, "kind", method="single-self-training", **options)


def table(classes=("ash", "elm", "oak")):
    codes = np.arange(60) % len(classes)
    x = (codes + np.random.default_rng(0).normal(0, 0.3, 60)).round(3)
    return pd.DataFrame({"x": x}).assign(kind=pd.Series(np.array(classes, object)[codes[:N_GIVEN]]))


@pytest.fixture
def output():
    return label(table()).frame


def read(frame, target="kind"):
    return read_table(frame, Source(target=target))


def n_labels(frame, target="kind"):
    return np.count_nonzero(read(frame, target).labels.row_texts)


@given(st.data())
def test_a_token_gives_back_its_fields_and_shows_any_changed_letter(data):
    bits = {name: n for name, n in tokens._FIELD_BITS.items() if name != "check"}
    fields = {name: data.draw(st.integers(0, 2**n - 1)) for name, n in bits.items()}
    [token] = tokens.write_tokens(fields, 1)
    place = data.draw(st.integers(0, len(token) - 1))
    letter = data.draw(st.sampled_from("07kz_a").filter(lambda letter: letter != token[place]))
    cells = [token, token.upper(), token[:place] + letter + token[place + 1 :], None]
    found, is_whole = tokens.read_tokens(Column("any", as_cells(cells), np.arange(4)))
    assert is_whole.tolist() == [True, True, False, False]
    assert {name: values[0] for name, values in found.items()} == fields


def test_an_untouched_output_of_yes_and_no_gives_the_same_labels_again():
    frame = table(("no", "yes"))
    first = label(frame.assign(smokes=np.where(frame["x"] > 0.5, "yes", "no"))).frame
    for output in first, first.drop(columns="label_record"):
        pd.testing.assert_frame_equal(label(output).frame[first.columns[:-1]], first.iloc[:, :-1])


def test_origins_tell_corrections_and_confirmations_from_first_labels(output):
    output.loc[20, ["kind", "suggestion"]] = "ash" if output["kind"][20] != "ash" else "elm"
    output.loc[21, "label_source"] = "given"
    for frame in output, label(output).frame:
        origins = read(frame).earlier.history.origins[[0, 20, 21, 22]].tolist()
        assert origins == [Origin.GIVEN, Origin.CORRECTED, Origin.CONFIRMED, Origin.PREDICTED]


@pytest.mark.parametrize("gone", [[], ["confidence", "label_source"], ["label_record"]])
@pytest.mark.parametrize("change", [{"ash": "fir"}, {"ash": "elm"}, {"ash": "ASH", "oak": "fir"}])
def test_a_renamed_or_merged_class_keeps_its_predictions(output, change, gone):
    assert n_labels(output.replace({"kind": change}).drop(columns=gone)) == N_GIVEN


def test_a_renamed_target_keeps_its_record_and_another_target_has_none_of_it(output):
    assert n_labels(output.rename(columns={"kind": "tree"}), "tree") == N_GIVEN
    other = output.assign(twin=["ash", "elm"] * 30)
    assert (n_labels(other, "twin"), set(read(other, "twin").set_aside)) == (60, set(OURS))
    with pytest.raises(InputError, match="'final' mostly repeats 'kind', which holds predictions"):
        read(output.assign(final=output["kind"]), "final")
    with pytest.raises(InputError, match="no column has the name of its target"):
        read(output.drop(columns="kind").assign(big=output["x"] > 1), "big")


def test_a_copy_of_the_labels_is_neither_a_feature_nor_written_to(output):
    edited = output.drop(columns="suggestion").assign(backup=output["kind"])
    for _ in range(2):
        result = label(edited)
        assert list(result.importances.index) == ["x"]
        edited = result.frame
    assert edited["backup"].equals(output["kind"].rename("backup"))


def test_a_users_own_columns_of_our_names_stay_features():
    output = label(table().assign(confidence=table()["x"].clip(0, 1), review="fine")).frame
    again = label(output.drop(columns="confidence_ssl_mcs"))
    assert set(again.importances.index) == {"x", "confidence", "review"}


def scramble(*names):
    order = np.random.default_rng(0).permutation(60)
    return lambda frame: frame.assign(**{name: frame[name].to_numpy()[order] for name in names})


def keep(*names):
    return lambda frame: frame[["x", "kind", *names]]


def rename_the_predictions(frame):
    return frame.assign(
        kind=frame["kind"].mask((frame.index > 0) & (frame["kind"] == "ash"), "fir")
    )


def type_over_a_copied_row(frame):
    return pd.concat([frame, frame[-1:].assign(x=9.0)])


def split_a_class(frame):
    is_ash = frame["kind"] == "ash"
    return frame.assign(kind=frame["kind"].mask(is_ash, pd.Series(["fir", "yew"] * 30)))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (scramble(*OURS), "have changed places"),
        (scramble("kind"), "have changed places"),
        (scramble("kind", *OURS), "no longer beside their own rows"),
        (rename_the_predictions, "a class renamed in only some of its rows"),
        (type_over_a_copied_row, "row 61 has the added cells and the predicted label of row 60"),
        (keep("confidence"), "would pass for true labels"),
        (keep("suggestion"), "would pass for true labels"),
        (keep("label_source"), "neither a label_record nor"),
        (keep("confidence", "label_source"), "neither a label_record nor"),
        (scramble("label_source"), "as if it had been sorted alone"),
        (lambda f: f.assign(label_source="fine"), "beside a prediction"),
        (lambda f: f.drop(columns=["label_source", "label_record"]), "would pass for true labels"),
        (lambda f: f.drop(columns=["suggestion", "label_record"]), "neither a label_record nor"),
        (
            lambda f: keep("suggestion")(f).assign(label_record=[*f["label_record"][:-1], "x"]),
            "damaged",
        ),
        (split_a_class, "your correction, or the class renamed"),
    ],
)
def test_where_an_origin_cannot_be_known_the_table_is_refused(output, edit, cause):
    with pytest.raises(InputError, match=cause):
        label(edit(output))


def test_rows_that_are_typed_over_copies_of_another_are_new(output):
    added = pd.concat([output[-1:].assign(x=x, kind=kind) for x, kind in [(8, None), (9, "fir")]])
    history = read(pd.concat([output, added])).history()
    assert history.births[-3:].tolist() == [1, 2, 2]
    assert history.origins[-1] == Origin.GIVEN
    assert label(pd.concat([output, output[-1:]])).counts["given"] == N_GIVEN


def test_mended_cells_among_rows_that_repeat_are_no_sorting():
    output = label(table().assign(x=np.arange(60) % 3 + np.arange(60) // 30)).frame
    assert label(output.assign(x=3 - output["x"])).counts["given"] == N_GIVEN


def test_another_models_suggestions_do_not_make_a_table_an_output():
    frame = table().assign(confidence=np.linspace(0.4, 0.99, 60), review=None)
    assert n_labels(frame.assign(suggestion=["ash", "elm", "oak"] * 20)) == N_GIVEN


@pytest.mark.parametrize(("name", "typed"), [("1.1", "1.10"), ("1", "1,000"), ("$5", "€5")])
def test_an_answer_that_no_spreadsheet_made_of_a_class_stays_as_typed(name, typed):
    assert match_answers([typed], [name, "other"]) == {}


def test_an_audit_of_one_of_two_joined_outputs_does_not_speak_for_the_other():
    first = label(table(), audit=10).frame.fillna({"kind": "ash"})
    second = label(table()[:40].assign(x=lambda frame: frame["x"] + 0.01)).frame
    history = read(pd.concat([first, second])).history()
    assert history.births[60:].min() > history.rounds.max() > 0


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir()))
def test_an_output_of_an_earlier_release_opens_whole(name):
    shutil.copy(STORED / name, name)
    load = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[
        name.split(".")[1]
    ]
    old = load(name)
    result = ssl_mcs.label(name, "species", method="self-training")
    result.write(f"new-{name}")
    new = load(f"new-{name}")
    is_given = old["label_source"] == "given"
    assert list(new.columns) == [*old.columns[:5], *OURS]
    assert (new["label_source"] == "given").equals(is_given)
    pd.testing.assert_frame_equal(new.iloc[:, :5][is_given], old.iloc[:, :5][is_given])
    assert list(result.importances.index.sort_values()) == sorted(old.columns[:4])
    assert result.counts["given"] == is_given.sum()
    assert ("audited" in set(new["review"])) == ("audited" in name)


def test_edits_to_an_output_of_an_earlier_release_count():
    four = pd.read_csv(STORED / "four-columns.csv")
    first, second, *_ = four.index[four["label_source"] == "predicted"]
    four.loc[first, "species"] = "virginica"
    four.loc[second, "label_source"] = "given"
    origins = read(four, "species").earlier.history.origins[[first, second]].tolist()
    assert origins == [Origin.CORRECTED, Origin.CONFIRMED]
    two = pd.read_csv(STORED / "two-columns.csv")
    two.loc[1, ["species", "label_source"]] = "virginica", "given"
    assert read(two, "species").labels.row_texts[:4].tolist() == [
        "setosa",
        "virginica",
        "setosa",
        "",
    ]


@pytest.mark.parametrize(
    ("classes", "typed"),
    [
        (("true", "false"), True),
        (("01", "02"), 1),
        (("10%", "20%"), 0.1),
        (("1.50", "2.50"), 1.5),
        (("3-5", "6-9"), pd.Timestamp("2027-05-03").to_pydatetime()),
        (("ash", "elm"), "Ash "),
    ],
)
def test_an_answer_typed_into_a_workbook_matches_its_class(classes, typed):
    label(table(classes), ask=4).write("first.xlsx")
    book = openpyxl.load_workbook("first.xlsx")
    [rule] = book.active.data_validations.dataValidation
    assert (rule.formula1, str(rule.sqref)) == (f'"{",".join(sorted(classes))}"', "B2:B61")
    asked = [cell for cell in book.active["B"] if cell.value is None]
    for cell in asked:
        cell.value = typed
    book.save("first.xlsx")
    result = label("first.xlsx")
    assert result.classes["given"].to_dict() == {classes[0]: 13, classes[1]: 9}
    assert set(result.frame["kind"]) == set(classes)


def test_a_long_list_of_classes_is_offered_from_a_hidden_sheet_round_after_round():
    classes = ("a, b", "c" * 300)
    label(table(classes), ask=4).write("first.xlsx")
    label("first.xlsx", ask=4).write("second.xlsx")
    book = openpyxl.load_workbook("second.xlsx")
    [rule] = book.active.data_validations.dataValidation
    assert rule.formula1 == "ssl_mcs_classes!$A$1:$A$2"
    assert book["ssl_mcs_classes"].sheet_state == "hidden"
    assert [row[0] for row in book["ssl_mcs_classes"].values] == list(classes)


def test_a_filter_that_was_left_on_hides_no_asked_row_and_a_users_own_list_stays():
    label(table()).write("first.xlsx")
    book = openpyxl.load_workbook("first.xlsx")
    book.active.auto_filter.ref = "A1:G61"
    book.active.auto_filter.add_filter_column(3, ["given"])
    book.active.row_dimensions.group(N_GIVEN + 2, 61, hidden=True, outline_level=0)
    book.active.add_data_validation(DataValidation("list", '"ash,elm"', sqref="B2:B99"))
    book.save("first.xlsx")
    label("first.xlsx", ask=4).write("second.xlsx")
    sheet = openpyxl.load_workbook("second.xlsx").active
    assert not any(row.hidden for row in sheet.row_dimensions.values())
    assert not sheet.auto_filter.filterColumn
    assert [rule.formula1 for rule in sheet.data_validations.dataValidation] == ['"ash,elm"']


def test_an_output_that_learnt_from_other_tables_needs_them_again():
    table().to_csv("january.csv", index=False)
    february = table().assign(x=lambda frame: frame["x"] + 0.01).drop(columns="kind")
    first = label(february, learn_from="january.csv", ask=4)
    assert "with the same --learn-from" in str(first)
    answered = first.frame.fillna({"kind": "ash"})
    with pytest.raises(InputError, match=r"1 other table.*Give --learn-from again"):
        label(answered)
    assert label(answered, learn_from=["january.csv"]).classes["given"].sum() == N_GIVEN + 4
    with pytest.raises(InputError, match=r"1 other table.*Give --learn-from again"):
        label(answered.drop(columns="label_record"))
    with pytest.raises(InputError, match=r"'ash' has been given another name here, but not in jan"):
        label(answered.replace({"ash": "fir"}), learn_from="january.csv")
    with pytest.raises(InputError, match="given twice"):
        label(february, learn_from=["january.csv", Path("january.csv").resolve()])
