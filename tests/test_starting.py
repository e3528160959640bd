"""A start from no labels, and the search for a rare class."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssl_mcs import Labeller, label
from ssl_mcs.labelling.estimates.recall import estimate_recall
from ssl_mcs.labelling.rows import Rows
from ssl_mcs.tables.records.history import History
from tests.helpers import cli, said_by

pytestmark = pytest.mark.usefixtures("executor")
SIZES = {"ash": 150, "elm": 100, "fir": 40, "oak": 10}


def groves():
    truth = pd.Series(np.repeat(list(SIZES), list(SIZES.values())), name="kind")
    centres = 12 * np.eye(4)[pd.factorize(truth)[0]]
    points = centres + np.random.default_rng(0).normal(size=centres.shape)
    return pd.DataFrame(points).add_prefix("x"), truth


def read(path):
    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".parquet": pd.read_parquet}
    return readers[Path(path).suffix](path)


def write(frame, path):
    name = {".csv": "to_csv", ".xlsx": "to_excel", ".parquet": "to_parquet"}[Path(path).suffix]
    getattr(frame, name)(path, index=False)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("has_target", [False, True])
def test_the_first_rows_cover_a_table_without_labels(suffix, has_target):
    frame, truth = groves()
    write(frame.assign(kind=None) if has_target else frame, f"a{suffix}")
    said = said_by("label", f"a{suffix}", "--target", "kind", "--ask", 4, "-o", f"b{suffix}")
    assert "No row has a label" in said
    assert ("Added the columns kind," in said) != has_target
    first = read(f"b{suffix}")
    is_asked = first["label_source"] == "asked"
    assert sorted(truth[is_asked]) == list(SIZES)
    assert first[["kind", "suggestion"]].isna().all(axis=None)

    write(first.assign(kind=truth.where(is_asked)), f"b{suffix}")
    result = label(f"b{suffix}", "kind")
    assert result.counts["given"] == 4 and result.accuracy is None
    assert np.mean(result.frame["kind"] == truth) > 0.95


def test_with_one_class_it_asks_where_no_label_is():
    frame, truth = groves()
    result = label(frame.assign(kind=truth[:1]), "kind", ask=3)
    assert sorted(truth[result.frame["label_source"] == "asked"]) == ["elm", "fir", "oak"]
    assert result.frame["kind"].count() == 1
    assert "The only class so far is 'ash'" in str(result)
    assert json.dumps(result.to_dict(), allow_nan=False)


def test_the_first_rows_do_not_depend_on_the_order():
    frame, _ = groves()
    asked = [
        sorted(label(rows, "kind", ask=9).frame.query("label_source == 'asked'").index)
        for rows in (frame, frame[::-1])
    ]
    assert asked[0] == asked[1] and len(asked[0]) == 9


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("kinds", ["--ask", 4], "Did you mean 'kind'"),
        ("species", [], "unknown target column"),
        ("empty", [], "--ask 40"),
        ("kind", ["--find", ""], "unknown class"),
        ("kind", ["--find", "oaks"], "Did you mean 'oak'"),
    ],
)
def test_a_slip_does_not_pass_for_a_start(target, options, cause):
    frame, truth = groves()
    frame.assign(kind=truth[::5], empty=None).to_csv("a.csv", index=False)
    refused = cli("label", "a.csv", "--target", target, *options, "-o", "b.csv", status=2)
    assert cause in refused.stderr


def test_a_search_asks_about_the_likeliest_rows_and_an_audit_bounds_its_recall():
    frame, truth = groves()
    given = truth.where(truth.index.isin([0, 1, 150, 151, 250, 251, 290, 291]))
    first = label(frame.assign(kind=given), "kind", find="oak", ask=8)
    is_asked = first.frame["label_source"] == "asked"
    assert (truth[is_asked] == "oak").sum() == 8 and not first.counts["audit"]
    assert (first.accuracy, first.n_found, first.recall) == (None, 2, 2 / 294)
    assert "accuracy" not in str(first)

    def answered(result):
        is_asked = result.frame["label_source"].isin(["asked", "audit"])
        return result.frame.assign(kind=result.frame["kind"].mask(is_asked, truth))

    n_more = label(answered(first), "kind", find="oak").audit_to_finish
    for n_audit in (n_more - 2, n_more + 1):
        audit = label(answered(first), "kind", find="oak", audit=n_audit)
        last = label(answered(audit), "kind", find="oak")
        assert (last.recall >= 0.95) == (n_audit > n_more) == ("You may stop" in str(last))
    assert last.to_dict()["recall"] == last.recall

    added = pd.concat([answered(audit), frame[:100] + 0.5], ignore_index=True)
    assert label(added, "kind", find="oak").recall < 0.1


def searched(frame, **options):
    return label(frame, "y", find="yes", method="single-self-training", **options)


def answer_all(result, truth, sources=("asked", "audit")):
    is_asked = result.frame["label_source"].isin(sources)
    return result.frame.assign(y=result.frame["y"].mask(is_asked, truth))


def haystack(n_found):
    """200 rows, of which the first 20 are sought. The columns say nothing."""
    truth = pd.Series(np.where(np.arange(200) < 20, "yes", "no"))
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2))).add_prefix("x")
    return frame.assign(y=truth.where((truth.index < n_found) | (truth.index >= 190))), truth


def test_only_the_recorded_audits_of_a_search_count():
    frame, truth = haystack(3)
    no_record = answer_all(searched(frame, audit=5), truth).drop(columns="label_record")
    assert searched(no_record).recall < 0.03
    other = answer_all(label(frame, "y", ask=40, audit=147), truth, ["audit"])
    n_found = (other["y"][other["label_source"].isin(["audit", "given"])] == "yes").sum()
    assert searched(other).recall == n_found / (n_found + 40)


def test_finds_that_an_audit_could_not_draw_do_not_vouch_for_it():
    frame, truth = haystack(20)
    audited = answer_all(searched(frame, audit=60), truth)
    before = searched(audited)
    later = searched(pd.concat([audited, frame[:20]], ignore_index=True))
    assert later.n_found == 2 * before.n_found
    assert later.n_found / later.recall - 40 == pytest.approx(20 / before.recall - 20)
    emptied = searched(audited.assign(y=audited["y"].mask(audited.index < 10)))
    assert emptied.recall <= 0.5


def test_an_audits_finds_count_against_the_bound_though_corrected_or_deleted():
    frame, truth = haystack(10)
    result = searched(frame, audit=90)
    right = answer_all(result, truth)
    is_find = (result.frame["label_source"] == "audit") & (truth == "yes")
    wrong = searched(answer_all(result, truth.replace("yes", "no"))).frame
    corrected = wrong.assign(y=wrong["y"].mask(is_find, "yes"))
    assert is_find.sum() > 2
    assert searched(corrected).recall == searched(right).recall
    assert searched(right[~is_find]).recall < searched(right).recall


def test_an_unanswered_audit_keeps_no_row_out_of_the_next():
    labeller = Labeller(haystack(3)[0], "y", find="yes", method="single-self-training")
    labeller.ask(0, 100)
    assert len(labeller.ask(0, 187)) == 187


def test_a_search_from_one_row_asks_about_its_neighbours():
    frame, truth = groves()
    labeller = Labeller(frame.assign(kind=truth[-1:]), "kind", find="oak")
    assert set(truth[labeller.ask(9)]) == {"oak"}


@pytest.mark.parametrize("skips_finds", [False, True])
def test_the_bound_holds_for_one_who_looks_every_round(skips_finds):
    """Each round finds a row by searching, and draws an audit. Some people skip the hard rows."""
    rng, n_rows, n_wrong, best = np.random.default_rng(0), 400, 0, []
    is_wanted = np.arange(n_rows) < 40
    for _ in range(100):
        history, codes = History.of_new_rows(n_rows), np.full(n_rows, -1)
        codes[:25] = 1
        bounds = []
        for number in range(1, 9):
            candidates = np.flatnonzero((codes < 0) & ~history.is_drawn)
            drawn = rng.permutation(candidates)[:30]
            history.draw(drawn, 30 / len(candidates), number)
            history.expose(candidates, drawn, number)
            answered = drawn[~is_wanted[drawn]] if skips_finds else drawn
            asked = np.setdiff1d(candidates, drawn)[:1]
            history.rounds[asked] = number
            read = np.append(answered, asked)
            codes[read] = is_wanted[read]
            rows = Rows(
                [], np.zeros(n_rows), np.arange(n_rows), history, ["a", "b"], codes.copy(), {}
            )
            recall = estimate_recall(rows, codes == 1)
            bounds.append(recall.low - recall.n_found / 40)
        n_wrong += max(bounds) > 1e-9
        best.append(recall.low)
    assert n_wrong <= 5
    assert np.median(best) > 0.55


def test_later_rounds_find_a_class_about_which_the_model_is_sure_and_wrong():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [2, 0], [9, 0]], [280, 280, 40], axis=0)
    frame = pd.DataFrame(centres + rng.normal(size=(600, 2)), columns=["x", "y"])
    truth = pd.Series(np.repeat(["ash", "elm", "oak"], [280, 280, 40]))
    labeller = Labeller(frame.assign(kind=truth.where(truth.index % 280 < 15)[:560]), "kind")
    assert "oak" in truth[labeller.ask(15, audit=0)].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_rows_that_were_asked_about_never_turn_the_class_shares(seed):
    rng = np.random.default_rng(seed)
    truth = pd.Series(np.where(rng.random(300) < 0.25, "ill", "well"))
    labeller = Labeller(pd.DataFrame(rng.normal(size=(300, 3))).add_prefix("x"), "kind", seed=seed)
    labeller.answer(truth[:20].to_dict())
    for _ in range(2):
        labeller.answer(truth[labeller.ask(20, audit=0)].to_dict())
        assert not labeller.result().is_corrected


def after_a_round(frame, truth, **options):
    out = label(frame, "y", find="yes", **options).frame
    return out.assign(y=out["y"].mask(out["label_source"].isin(["asked", "audit"]), truth))


@pytest.mark.parametrize("sharing", ["halves", "one half audits", "copies"])
def test_audits_of_outputs_that_were_joined_do_not_inflate_the_bound(sharing):
    truth = pd.Series(np.where(np.arange(300) % 10, "no", "yes"))
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    first = after_a_round(frame.assign(y=truth[:12]), truth, audit=5)
    if sharing == "copies":
        one, other = (after_a_round(first, truth, audit=60, seed=seed) for seed in (1, 2))
        joined = one.mask(other["label_source"] == "audit", other, axis=0)
    else:
        n_other = 10 if sharing == "halves" else 0
        joined = pd.concat(
            [
                after_a_round(first[1::2], truth, audit=140),
                after_a_round(first[::2], truth, audit=n_other),
            ]
        )
    result = label(joined, "y", find="yes")
    assert result.recall <= result.n_found / 30


def test_no_copy_of_a_labelled_or_chosen_row_is_asked_about():
    kinds = np.arange(600) % 60
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3))[kinds]).add_prefix("x")
    labels = pd.Series(np.where(kinds % 2, "a", "b"))[:20]
    for seed in range(3):
        asked = Labeller(frame.assign(kind=labels), "kind", seed=seed).ask(20, 0)
        assert len(set(kinds[asked]) - set(range(20))) == 20
