"""`ssl_mcs.label`: its figure is honest, and it knows which rows need a person."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from ssl_mcs.labelling.assessment import estimate_accuracy
from ssl_mcs.labelling.labeller import label
from ssl_mcs.labelling.threshold import find_threshold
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
    assert low < accuracy(result, frame) < high < low + 0.2
    assert (result.differences, result.is_corrected) == ([], False)
    assert result.baseline == pytest.approx(1 / 3)
    assert result.counts["unfamiliar"] <= 0.03 * 480
    assert result.importances.index[-1] == "noise"
    given = result.frame[:120]
    is_right = given["suggestion"] == given["kind"]
    assert result.accuracy == is_right.mean() < 1
    assert result.classes["recall"].tolist() == is_right.groupby(given["kind"]).mean().tolist()
    by_suggestion = is_right.groupby(given["suggestion"]).mean()
    assert result.classes["precision"].tolist() == by_suggestion.tolist()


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
    assert "Expected accuracy: unknown" in str(result) and "--ask" in str(result)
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


def test_a_class_without_labels_is_unfamiliar_unsure_and_asked_about():
    frame = table(spread=0.6)
    result = label(hide(frame, (ROWS < 90) & (frame["kind"] != "c")), "kind", ask=8)
    new = result.frame[frame["kind"] == "c"]
    assert (new["review"] == "unfamiliar").mean() > 0.9
    assert new["confidence"][new["review"] == "unfamiliar"].max() <= 0.5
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


def test_the_threshold_holds_even_for_an_overconfident_model():
    rng, n_met = np.random.default_rng(0), 0
    for _ in range(20):
        confidence = 1 - rng.beta(0.4, 3, 1200) / 2
        is_right = rng.random(1200) < confidence**2
        threshold = find_threshold(confidence[:200], is_right[:200], confidence[200:], 0.9, rng)
        is_accepted = confidence[200:] >= threshold
        n_met += is_accepted.mean() > 0.3 and is_right[200:][is_accepted].mean() >= 0.9
    assert n_met >= 18


def test_the_interval_is_exact_and_allows_for_unanswered_audit_rows():
    is_right = np.arange(20) < 17
    exact = estimate_accuracy(is_right, 0, is_audited=True)
    assert (exact.low, exact.high) == pytest.approx(binomtest(17, 20).proportion_ci())
    skipped = estimate_accuracy(is_right, 0, is_audited=True, n_unanswered=5)
    assert skipped.low == pytest.approx(binomtest(17, 25).proportion_ci().low)
    assert skipped.high == pytest.approx(binomtest(22, 25).proportion_ci().high)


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
    assert result.columns[-1] == "review_ssl_mcs"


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
    assert result.differences[0].startswith("day is 2020-04-09 or earlier")


def test_an_earlier_tables_audit_counts_only_for_rows_like_its_own():
    frame = table()
    earlier = label(hide(frame, frame["x0"].rank() > 540)[:400], "kind", ask=40).frame
    earlier = earlier.fillna({"kind": frame["kind"]})
    later = frame[400:].drop(columns="kind").query("x0 < 4")
    assert label(later, "kind", learn_from=earlier).is_audited
    assert label(later.assign(x1=later["x1"] + 5), "kind", learn_from=earlier).accuracy is None
