"""`ssl_mcs.label`: its figure is honest, and it knows which rows need a person."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.datasets import make_moons

from ssl_mcs import Labeller, label
from ssl_mcs.labelling.estimates.intervals import estimate_proportions
from ssl_mcs.labelling.estimates.precision import find_sure_rows
from ssl_mcs.labelling.queries import doubts
from tests.helpers import blobs

ROWS = np.arange(600)


def table(spread=2.5, n_classes=3, seed=0):
    X, truth, _ = blobs(len(ROWS), n_classes, seed=seed, spread=spread)
    return pd.DataFrame(X).add_prefix("x").assign(kind=np.array(list("abc"))[truth])


def hide(frame, is_given):
    return frame.assign(kind=frame["kind"].where(is_given))


def accuracy(result, frame, source="predicted"):
    is_meant = result.frame["label_source"] == source
    return np.mean((result.frame["suggestion"] == frame["kind"])[is_meant])


def test_random_labels_get_a_figure_that_holds_and_few_unfamiliar_rows():
    frame = table()
    frame.insert(0, "noise", np.random.default_rng(1).normal(size=len(ROWS)))
    result = label(hide(frame, ROWS < 120), "kind")
    low, high = result.interval
    assert low < accuracy(result, frame) < high < low + 0.22
    assert (result.differences, result.is_corrected) == ([], False)
    assert result.baseline == pytest.approx(1 / 3)
    assert result.counts["unfamiliar"] <= 0.03 * 480
    assert result.importances.index[-1] == "noise"
    given = result.frame[:120]
    is_right = given["suggestion"] == given["kind"]
    assert result.accuracy == pytest.approx(is_right.mean())
    assert np.allclose(result.classes["recall"], is_right.groupby(given["kind"]).mean())
    by_suggestion = is_right.groupby(given["suggestion"]).mean()
    assert np.allclose(result.classes["precision"], by_suggestion)


@pytest.mark.parametrize("method", ["auto", "self-training"])
def test_a_rows_copy_does_not_vouch_for_it(method):
    frame = hide(table(spread=100), ROWS < 90)
    result = label(pd.concat([frame[:300], frame[:90]]), "kind", method=method)
    assert result.interval[0] < 1 / 3 < result.interval[1]
    assert result.classes["tested"].sum() == 90


def test_a_biased_sample_gets_no_figure_until_it_is_audited():
    frame = table()
    result = label(hide(frame, frame["x0"].rank() > 500), "kind", ask=80)
    assert (result.accuracy, result.baseline) == (None, None)
    assert result.differences[0].startswith("x0 is at most")
    assert "Expected accuracy: unknown" in str(result) and "Fill 80 blank rows" in str(result)
    assert result.frame["kind"].isna().sum() == 80
    audited = label(result.frame.fillna({"kind": frame["kind"]}), "kind")
    assert audited.is_audited and audited.classes["tested"].sum() == 20
    assert audited.interval[0] < accuracy(audited, frame) < audited.interval[1]


def test_predictions_are_corrected_for_the_blank_rows_class_shares():
    frame = table(spread=3, n_classes=2)
    frame = frame[(frame["kind"] == "a") | (ROWS < 240)]
    rank = frame.groupby("kind").cumcount()
    result = label(hide(frame, rank < frame["kind"].map({"a": 10, "b": 100})), "kind")
    assert result.is_corrected and result.accuracy is None
    assert accuracy(result, frame) > 0.85


def test_a_class_without_labels_is_unfamiliar_and_asked_about():
    frame = table(spread=0.6)
    result = label(hide(frame, (ROWS < 90) & (frame["kind"] != "c")), "kind", ask=8)
    new = result.frame[frame["kind"] == "c"]
    assert (new["review"] == "unfamiliar").mean() > 0.9
    assert new["confidence"].nunique() > 100  # the model's own, and no fixed figure
    assert "asked" in set(new["label_source"])
    assert result.accuracy is None


def test_a_table_without_blanks_is_checked_for_wrong_labels():
    frame = table(spread=0.6)[:90]
    frame.loc[[0, 1, 2], "kind"] = ["b", "a", "only"]
    result = label(frame, "kind")
    doubtful = result.frame[result.frame["review"] == "doubtful"]
    assert doubtful["suggestion"].to_dict() == {0: "a", 1: "b"}
    assert result.frame["kind"].tolist() == frame["kind"].tolist()


def test_asked_rows_are_close_calls_and_no_two_are_copies():
    frame = hide(table()[:150], ROWS[:150] < 45)
    out = label(pd.concat([frame, *[frame[45:]] * 3]), "kind", ask=20).frame
    asked = out[out["label_source"] == "asked"]
    assert len(asked) == asked.index.nunique() == 15
    assert asked["confidence"].median() < out["confidence"].quantile(0.3)
    assert label(frame[:48], "kind", ask=20).frame["kind"].isna().sum() == 3


def test_precision_fills_only_sure_rows_and_none_without_evidence():
    frame = table(spread=2)
    result = label(hide(frame, ROWS < 200), "kind", precision=0.95)
    assert accuracy(result, frame) >= 0.95 > accuracy(result, frame, "unsure")
    assert result.frame["kind"].isna().sum() == result.counts["unsure"] < 300
    biased = label(hide(frame, frame["x0"].rank() > 500), "kind", precision=0.95)
    assert biased.counts["predicted"] == 0


@pytest.mark.parametrize("dtype", ["category", "Int64", "float64", "object"])
def test_a_frame_keeps_its_index_and_types_and_is_not_changed(dtype):
    kind = pd.Series([1, 1, None, 2, 2, None], dtype="Int64").astype(dtype)
    frame = pd.DataFrame({0: [0.1, 0.2, 0.15, 5.1, 5.2, 5.15], "review": "own", "kind": kind})
    frame.index = list("aabcde")
    before = frame.copy()
    result = label(frame, "kind").frame
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.iloc[:, :2], frame.iloc[:, :2], check_column_type=False)
    assert (result["kind"].tolist(), result["kind"].dtype) == ([1, 1, 1, 2, 2, 2], kind.dtype)
    assert list(result.columns[-2:]) == ["review_ssl_mcs", "label_record"]


def test_a_note_typed_in_review_survives():
    first = label(hide(table()[:30], ROWS[:30] < 12), "kind").frame
    first.loc[3, "review"] = "ask the lab"
    assert label(first, "kind").frame["review"][3].endswith("ask the lab")


def test_wrong_arguments_are_named():
    for options, cause in [({"ask": -1}, "whole number"), ({"ignor": []}, "Did you mean")]:
        with pytest.raises(ValueError, match=cause):
            label(table(), "kind", **options)


def test_a_common_row_is_judged_by_its_copies():
    frame = pd.DataFrame({"soil": list("uvw") * 10, "kind": list("abc") * 10})
    frame.loc[0, "kind"] = "b"
    out = label(frame, "kind").frame
    assert out["suggestion"].tolist() == list("abc") * 10
    assert out.index[out["review"] == "doubtful"].tolist() == [0]


def test_a_wild_number_is_unfamiliar_but_a_later_date_is_not():
    frame = table(spread=0.6).assign(day=pd.date_range("2020", periods=len(ROWS)))
    frame.loc[599, "x0"] = 1e6
    result = label(frame[550:].drop(columns="kind"), "kind", learn_from=frame[:100])
    assert result.frame["review"][599] == "unfamiliar"
    assert result.counts["unfamiliar"] < 5
    assert result.differences == [] and result.accuracy > 0.9


def test_an_earlier_tables_audit_counts_only_for_rows_like_its_own():
    frame = table()
    earlier = label(hide(frame, frame["x0"].rank() > 540)[:400], "kind", ask=40).frame
    earlier = earlier.fillna({"kind": frame["kind"]})
    later = frame[400:].drop(columns="kind")
    assert "audit rows of earlier table 1" in str(label(later, "kind", learn_from=earlier))
    is_new = np.arange(len(later))[:, None] % 6 == 0
    result = label(later + 15 * is_new * [1, -1, 1, -1, 1, -1], "kind", learn_from=earlier)
    assert result.accuracy is None
    assert "rows of an unseen kind" in str(result)


def answered(result, frame):
    return result.frame.fillna({"kind": frame["kind"]})


def holds(result, frame):
    is_blank = result.frame["label_source"] != "given"
    truth = np.mean((result.frame["suggestion"] == frame["kind"])[is_blank])
    return result.interval[0] <= truth <= result.interval[1]


def width(result):
    return result.interval[1] - result.interval[0]


def test_a_date_that_decides_the_class_cancels_the_figure_for_later_rows():
    frame = table(spread=100).assign(day=pd.date_range("2020", periods=len(ROWS)))
    frame["kind"] = np.where(ROWS // 40 % 2, "a", "b")
    result = label(frame[300:].drop(columns="kind"), "kind", learn_from=frame[:160])
    assert result.differences[0].startswith("day is 2020-06-08 or earlier")


@pytest.mark.parametrize("habit", ["correct", "confirm"])
def test_rows_that_a_person_picks_do_not_give_held_out_labels_away(habit):
    X, truth = make_moons(1500, noise=0.35, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(["a", "b"])[truth])
    labeller = Labeller(hide(frame, frame.index < 150), "kind")
    is_right = labeller.result().frame["kind"] == frame["kind"]
    is_picked = (is_right == (habit == "confirm")) & (frame.index >= 600)
    labeller.answer(frame["kind"][is_picked].to_dict())
    assert holds(labeller.result(), frame)


@pytest.mark.parametrize("habit", ["correct", "confirm"])
def test_rows_that_a_person_picks_are_no_random_sample(habit):
    frame = table(spread=3)
    output = label(hide(frame, ROWS < 150), "kind").frame
    is_seen = (ROWS >= 150) & (ROWS < 450)
    if habit == "correct":
        output["kind"] = output["kind"].mask(is_seen, frame["kind"])
    else:
        output.loc[is_seen & (output["kind"] == frame["kind"]), "label_source"] = "given"
    result = label(label(output, "kind").frame, "kind")
    assert result.classes["tested"].sum() == 150
    assert holds(result, frame)
    assert result.accuracy == pytest.approx(accuracy(result, frame), abs=0.1)


@pytest.mark.parametrize("edit", ["delete", "empty", "accept"])
def test_getting_rid_of_disputed_labels_does_not_flatter_the_figure(edit):
    frame = table(spread=3)
    output = label(hide(frame, ROWS < 200), "kind").frame
    is_disputed = output["kind"] != output["suggestion"]
    if edit == "delete":
        output, frame = output[~is_disputed], frame[~is_disputed]
    else:
        output.loc[is_disputed, "kind"] = output["suggestion"] if edit == "accept" else None
    result = label(label(output, "kind").frame, "kind", precision=0.9)
    assert f"You changed or removed {is_disputed.sum()} tested labels" in str(result)
    assert holds(result, frame)
    assert result.counts["predicted"] < 0.25 * 400


def test_a_labeller_counts_the_disputed_labels_that_are_taken_back_but_not_blind_deletions():
    labeller = Labeller(hide(table(spread=3), ROWS < 200), "kind")
    output = labeller.result().frame
    disputed = output.index[output["kind"] != output["suggestion"]]
    labeller.answer(pd.Series(None, disputed[:5], dtype=object))
    assert "changed or removed 5 tested labels" in str(labeller.result())
    half = output.groupby(output["kind"] != output["suggestion"]).nth(slice(None, None, 2))
    assert label(half, "kind").output.analysis.evidence.n_lost <= 1


def test_tables_that_repeat_one_anothers_labels_add_no_evidence():
    frame = table()
    later = frame[200:].drop(columns="kind")
    result = label(later, "kind", learn_from=[frame[:100], frame[:100].copy()])
    assert result.classes["tested"].sum() == 100
    assert result.counts["unfamiliar"] < 20


def test_first_labels_count_for_less_than_independent_rows():
    result = label(hide(table(), ROWS < 100), "kind")
    low, high = binomtest(round(100 * result.accuracy), 100).proportion_ci()
    assert width(result) > 1.2 * (high - low)
    assert [500 * end for end in result.interval] == pytest.approx(
        np.round(result.interval, 3) * 500
    )


def test_an_audit_row_stands_for_as_many_rows_as_its_chance_says():
    frame = table(spread=1.5)
    labeller = Labeller(hide(frame, frame["x0"].rank() > 500), "kind")
    audit = labeller.ask(0, audit=60)
    before = labeller.result().frame["confidence"][audit]
    labeller.answer(frame["kind"][audit])
    analysis = labeller.result().output.analysis
    weights = analysis.evidence.weights[analysis.rows.own[audit]]
    assert weights[before.argmax()] > 1.5 * weights[before.argmin()]


def test_a_row_that_came_late_stands_for_the_audits_that_it_missed():
    frame = table()
    first = answered(label(hide(frame, ROWS < 60)[:300], "kind", audit=40), frame)
    both = pd.concat([first, frame[300:].drop(columns="kind")])
    analysis = label(answered(label(both, "kind", audit=40), frame), "kind").output.analysis
    weights = (analysis.evidence.weights * analysis.rows.history.is_drawn)[analysis.rows.own]
    assert weights[300:].sum() / weights.sum() == pytest.approx(0.55, abs=0.12)


def test_a_correction_that_an_audit_does_not_bear_out_is_not_made(monkeypatch):
    frame = table(spread=3, n_classes=2)
    frame = frame[(frame["kind"] == "a") | (ROWS < 240)]
    is_given = frame.groupby("kind").cumcount() < frame["kind"].map({"a": 10, "b": 100})
    audited = answered(label(hide(frame, is_given), "kind", audit=30), frame)
    assert label(audited, "kind").is_corrected
    monkeypatch.setattr(
        "ssl_mcs.labelling.analysis.estimate_weights", lambda *_: np.array([0.1, 9])
    )
    assert not label(audited, "kind").is_corrected


def test_rows_that_no_label_is_near_are_worth_asking_about_however_sure_the_model_is():
    frame = table(spread=0.6)
    analysis = label(hide(frame, (ROWS < 90) & (frame["kind"] != "c")), "kind").output.analysis
    sure = analysis._replace(proba=np.tile([1.0, 0.0], (len(ROWS), 1)))
    assert set(np.flatnonzero(doubts(sure))) == set(analysis.unfamiliar.rows) != set()


def test_precision_does_not_trust_a_label_that_confirmed_rows_may_have_given_away():
    analysis = label(hide(table(spread=1), ROWS < 150), "kind").output.analysis
    unaided = analysis._replace(before_picks=np.roll(analysis.proba, 1, axis=1))
    rng = np.random.default_rng(0)
    assert len(find_sure_rows(analysis, 0.9, rng).rows) == 450
    assert len(find_sure_rows(unaided, 0.9, rng).rows) == 0


def test_first_labels_and_an_audit_count_together_and_a_skipped_row_is_remembered():
    frame = table()
    first = label(hide(frame, ROWS < 100), "kind", ask=30, audit=20)
    assert (first.counts["asked"], first.counts["audit"]) == (30, 20)
    assert first.is_for_known_classes and "classes that are labelled" in str(first)
    second = label(answered(first, frame), "kind")
    assert "by 20 audit rows and cross-validation of 100 labels" in str(second)
    assert holds(second, frame) and width(second) < width(first)
    assert not second.is_for_known_classes

    skipped = first.frame.index[first.frame["label_source"] == "audit"][:5]
    result = label(hide(answered(first, frame), ~np.isin(ROWS, skipped)), "kind")
    again = label(result.frame, "kind")
    assert again.interval == result.interval and width(again) > width(second)
    assert again.frame["review"][skipped].str.contains("skipped").all()


def test_asking_takes_the_hard_rows_away_and_the_interval_follows():
    frame = table(spread=1.6)[:300]
    labeller = Labeller(hide(frame, ROWS[:300] < 100), "kind")
    first = labeller.result()
    labeller.answer(frame["kind"][labeller.ask(60, audit=0)].to_dict())
    result = labeller.result()
    assert holds(result, frame) and width(result) < width(first)


def test_the_advised_audit_about_halves_the_interval():
    frame = pd.concat([table(seed=seed) for seed in range(3)], ignore_index=True)
    labeller = Labeller(hide(frame, frame.index < 45), "kind")
    first = labeller.result()
    assert f"--audit {first.audit_to_halve}" in str(first)
    labeller.answer(frame["kind"][labeller.ask(0, audit=first.audit_to_halve)].to_dict())
    assert 0.35 < width(labeller.result()) / width(first) < 0.6


def test_an_audit_does_not_speak_for_rows_that_came_after_it():
    frame = table(spread=0.6)
    known, new = frame[frame["kind"] != "c"], frame[frame["kind"] == "c"].drop(columns="kind")
    audited = answered(label(hide(known, known.index < 90), "kind", ask=40), frame)
    many = label(pd.concat([audited, new]), "kind")
    assert many.accuracy is None and "unseen kind" in str(many)
    few = label(pd.concat([audited, new[:30]]), "kind", precision=0.95)
    assert holds(few, frame.loc[few.frame.index]) and few.differences
    assert "Nothing is known of 30 blank rows" in str(few)
    assert (few.frame["label_source"][-30:] == "unsure").all()


def test_a_class_that_an_answer_reveals_discredits_the_first_labels():
    frame = table(spread=0.6)
    frame = frame[(frame["kind"] != "c") | (ROWS < 60)]
    labeller = Labeller(hide(frame, (frame["kind"] != "c") & (frame.index < 300)), "kind")
    labeller.answer({2: "c", 5: "c"})
    assert "none of the first labels" in str(labeller.result())


def test_shares_allow_for_the_models_mistakes():
    frame = table(spread=3, n_classes=2)
    frame = frame[(frame["kind"] == "a") | (ROWS < 100)].sample(frac=1, random_state=0)
    result = label(hide(frame, np.arange(350) < 120), "kind")
    share, low, high = result.shares.loc["b"]
    counted = np.mean(result.frame["kind"] == "b")
    assert low < 1 / 7 < high and abs(share - 1 / 7) < abs(counted - 1 / 7)
    assert result.shares["share"].sum() == pytest.approx(1)
    unknown = label(hide(frame, frame["x0"].rank() > 250), "kind").shares
    assert (unknown["high"] - unknown["low"]).tolist() == pytest.approx([250 / 350] * 2)


def test_a_class_tested_a_few_times_has_no_percentage_and_confusions_are_named():
    frame = table()
    result = label(
        hide(frame, (ROWS < 120) & ((frame["kind"] != "c") | (ROWS < 9)))[:120].dropna(), "kind"
    )
    assert result.classes["recall"].isna().tolist() == [False, False, True]
    first, second, n_rows = result.confusions.iloc[0]
    assert f"Most confused: a with b ({n_rows} rows)" in str(result) and (first, second) == (
        "a",
        "b",
    )


def test_a_precision_that_the_labels_cannot_show_gets_advice():
    frame = table(spread=1.9)
    gains = []
    for seed in range(7):  # the advice is a forecast, which an audit's luck may undo
        result = label(hide(frame, ROWS < 30), "kind", precision=0.95, seed=seed)
        assert f"--audit {result.sure.n_audit}" in str(result)
        asked = label(hide(frame, ROWS < 30), "kind", audit=result.sure.n_audit, seed=seed)
        after = label(answered(asked, frame), "kind", precision=0.95, seed=seed)
        gains.append(after.counts["predicted"] - result.counts["predicted"])
    assert np.median(gains) > 50


def test_a_column_that_is_filled_in_with_the_label_is_left_out():
    frame = hide(table(spread=0.6), ROWS < 60)
    frame["reason"] = frame["kind"].map({"a": "too old", "b": "too far"})
    frame.loc[60:100, "reason"] = "not sure"
    result = label(frame, "kind")
    assert "Left out (empty where a label is needed): reason" in str(result)
    assert accuracy(result, table()) > 0.95


def test_a_misspelt_answer_is_kept_and_marked_but_does_not_spread():
    frame = table(spread=0.6).replace({"a": "balance"})
    typed = hide(frame, ROWS < 30)
    typed.loc[0, "kind"] = "balence"
    result = label(typed, "kind")
    row = result.frame.loc[0, ["kind", "label_source", "suggestion", "review"]]
    assert row.tolist() == ["balence", "given", "balance", "doubtful"]
    assert (result.frame["kind"] == "balence").sum() == 1
    assert "Is it 'balance'?" in str(result)


def test_the_order_of_rows_changes_nothing():
    frame = hide(table()[:200], ROWS[:200] < 40)
    frame["town"] = [f"town {row * row % 61}" for row in range(200)]
    results = [label(rows, "kind", ask=12, precision=0.8) for rows in (frame, frame[::-1])]
    pd.testing.assert_frame_equal(results[0].frame, results[1].frame[::-1])
    assert str(results[0]) == str(results[1])


def test_a_labeller_encodes_once_and_agrees_with_a_round_through_a_file(monkeypatch):
    frame = table()[:200]
    labeller = Labeller(hide(frame, ROWS[:200] < 30), "kind")
    asked = labeller.ask(12)
    before = labeller.result()
    through_a_file = label(answered(before, frame), "kind")
    monkeypatch.setattr("ssl_mcs.TableEncoder.fit_features", None)
    labeller.answer(frame["kind"][asked].to_dict())
    pd.testing.assert_frame_equal(labeller.result().frame, through_a_file.frame)
    assert before.frame["kind"].isna().sum() == 12

    with pytest.raises(ValueError, match="no row 200"):
        labeller.answer({200: "a"})
    with pytest.raises(ValueError, match="a spreadsheet's error"):
        labeller.answer({0: "#N/A"})
    labeller.answer({0: None, 199: "new"})
    assert labeller.result().frame["label_source"][[0, 199]].tolist() == ["predicted", "given"]


def test_the_interval_allows_for_the_last_fit_having_more_labels_than_a_fold():
    result = label(hide(table(spread=6), ROWS < 120), "kind")
    analysis = result.output.analysis
    outcomes = analysis.is_right[:, None]
    found = estimate_proportions(analysis.evidence, analysis.rows.is_labelled, outcomes, None)
    [low], [high] = found.interval()
    assert result.interval[0] == pytest.approx(low, abs=0.003)
    assert 1 - result.interval[1] == pytest.approx(0.89 * (1 - high), abs=0.004)


def test_labels_of_mostly_one_class_get_no_figure_where_the_columns_say_nothing():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3))).add_prefix("x")
    frame["kind"] = np.where(ROWS % 2, "a", "b")
    result = label(hide(frame, np.where(ROWS % 2, 200, 20) > ROWS), "kind")
    assert result.accuracy is None
    assert any("'a' is 91% of labelled rows, and the columns" in d for d in result.differences)


def test_an_audit_overrules_first_labels_whose_classes_it_contradicts():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3))).add_prefix("x")
    frame["kind"] = np.array(list("abc"))[ROWS % 3]
    labeller = Labeller(hide(frame, (ROWS < 150) & (ROWS % 3 > 0)), "kind")
    assert labeller.result().differences == []
    labeller.answer({row: frame["kind"][row] for row in labeller.ask(0, audit=24)})
    expected = "'a' is 0% of labelled rows, and evidently more of blank rows"
    assert expected in labeller.result().differences


def test_rows_that_were_entered_twice_are_told_from_rows_that_are_equal_by_chance():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(600, 7))).add_prefix("x")
    frame["kind"] = np.where(frame["x0"] ^ (rng.random(600) < 0.2), "a", "b")
    hidden = hide(frame, ROWS < 100)
    assert label(hidden, "kind").differences == []
    twice = label(pd.concat([hidden, hidden[:100]], ignore_index=True), "kind")
    assert "labelled rows seem to have been entered more than once" in twice.differences
