"""`annotate` keeps every answer that it has accepted, and never harms another's file."""

import random
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssl_mcs import Labeller, label
from ssl_mcs.errors import InputError
from ssl_mcs.labelling.guide import make_guide
from ssl_mcs.tables.options import Source
from ssl_mcs.web.class_names import NearMissError, as_class
from ssl_mcs.web.messages import Action, Job
from ssl_mcs.web.output_file import OutputFile, row_keys
from ssl_mcs.web.replay import replay
from tests.annotating import annotating, given_labels, tickets
from tests.helpers import cli, wait_until


@pytest.fixture
def truth(tmp_path):
    frame, truth = tickets(200)
    frame.assign(topic=truth[:12]).to_csv(tmp_path / "table.csv", index=False)
    return truth


def test_every_accepted_answer_survives_a_kill(tmp_path, truth):
    accepted = list(range(12))
    for seconds in random.Random(0).choices(np.linspace(0.05, 0.8).tolist(), k=3):
        with annotating(tmp_path) as server:
            threading.Timer(seconds, server.process.kill).start()
            with pytest.raises(OSError):
                while True:
                    accepted.append(server.answer(truth))
                    time.sleep(0.02)
            server.kill()
    with annotating(tmp_path) as server:
        server.stop()
    labels = given_labels(tmp_path / "out.csv")
    assert len(accepted) > 12
    assert labels.items() >= truth[accepted].to_dict().items()
    assert len(labels) <= len(accepted) + 3  # one may have been stored, but not yet confirmed


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of another process's files")
def test_a_full_disk_is_shown_and_loses_nothing(tmp_path, truth):
    def leave_room(n_bytes):
        for process in server.processes():
            process.rlimit(psutil.RLIMIT_FSIZE, (n_bytes, psutil.RLIM_INFINITY))

    with annotating(tmp_path) as server:
        server.settle()
        leave_room(16_000)  # for the journal, but not for the output
        row = server.answer(truth)
        assert "Not saved" in wait_until(lambda: server.state()["problem"])
        leave_room(0)
        key = server.post("state")["question"]["key"]
        assert "was not taken" in server.post("answer", 507, key=key, name="billing")["error"]
        assert server.post("state", key=key)["isOpen"]
        assert "Your answers are kept" in server.stop(status=1)
    assert len(given_labels(tmp_path / "out.csv")) == 12
    with annotating(tmp_path) as server:
        assert "Restored 1 answer" in server.state()["notices"][0]
        server.stop()
    assert given_labels(tmp_path / "out.csv") == truth[[*range(12), row]].to_dict()


def test_a_spreadsheets_edits_and_the_pages_answers_are_both_kept(tmp_path, truth):
    output = tmp_path / "out.csv"
    with annotating(tmp_path) as server:
        server.settle()
        sheet = pd.read_csv(output)
        row = server.answer(truth)
        server.settle()
        second = cli(
            "annotate", tmp_path / "table.csv", "--target", "topic", "-o", output, status=2
        )
        assert "being annotated" in second.stderr

        output.write_text("my,notes\n1,2\n")
        assert "is no output" in wait_until(lambda: server.state()["problem"])
        assert output.read_text() == "my,notes\n1,2\n"

        edited = 12 if row != 12 else 13
        sheet.loc[edited, "topic"] = "spam"
        sheet[::-1].to_csv(output, index=False)
        wait_until(lambda: server.state()["isSaved"] and server.state()["notices"])
        assert "Another program changed" in server.state()["notices"][0]

        second = server.answer(truth[::-1].tolist())
        for emptied in [second], []:  # the answer must not come back at the next change either
            server.settle()
            n_fits = server.state()["nFits"]
            sheet = pd.read_csv(output)
            sheet.loc[emptied, "topic"] = None
            sheet.to_csv(output, index=False)
            wait_until(lambda n_fits=n_fits: server.state()["nFits"] > n_fits)
        server.settle()
        output.unlink()
        server.stop()
    labels = {199 - place: name for place, name in given_labels(output).items()}
    assert labels == truth[[*range(12), row]].to_dict() | {edited: "spam"}


def test_a_search_shows_its_bound_and_audits_on_request(tmp_path):
    frame, truth = tickets(70)
    truth = truth.where(truth == "billing", "not billing")
    frame.to_csv(tmp_path / "table.csv", index=False)
    with annotating(tmp_path, "--find", "billing") as server:
        assert server.state()["classes"] == [{"name": "billing", "size": 0}]
        for _ in range(20):
            server.answer(truth)
        server.post("audit")
        wait_until(lambda: server.post("state")["question"]["isAudit"])
        audited = server.post("rows", source="predicted")["rows"]
        assert {row["label"] for row in audited if row["source"] == "audit"} == {""}
        drawn = [row["key"] for row in audited if row["source"] == "audit"]
        assert "Labelled 0 rows" in server.post("label", keys=drawn, name="billing")["said"]
        while (question := server.post("state")["question"]) and question["isAudit"]:
            server.answer(truth)
        server.settle()
        progress = server.state()["progress"]
        assert "must keep its name" in server.post("rename", 409, old="billing", name="x")["error"]
        server.stop()
    result = label(tmp_path / "out.csv", "topic", find="billing")
    assert progress["accuracy"] is None
    assert 0.5 < progress["recall"] == result.recall <= result.n_found / sum(truth == "billing")


def output_file(folder, table="table.csv", output="out.csv", **options):
    return OutputFile(Job(folder / table, folder / output, (), "topic", None, 0, options))


def test_only_an_output_of_this_table_is_resumed(tmp_path, truth):
    (tmp_path / "mine.csv").write_bytes((tmp_path / "table.csv").read_bytes())
    with pytest.raises(InputError, match="is no output of ssl-mcs"):
        output_file(tmp_path, output="mine.csv").open()
    label(pd.read_csv(tmp_path / "table.csv")[:150], "topic").write(tmp_path / "other.csv")
    with pytest.raises(InputError, match="was not made from"):
        output_file(tmp_path, output="other.csv").open()
    table = tmp_path / "table.csv"
    assert (
        "is an input" in cli("annotate", table, "--target", "topic", "-o", table, status=2).stderr
    )


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet", "out.tsv"])
def test_an_output_resumes_in_any_format(tmp_path, truth, output):
    frame = pd.read_csv(tmp_path / "table.csv").replace({"billing": "счёт"})
    frame.to_csv(tmp_path / "table.csv", sep=";", index=False, encoding="cp1251")
    first, second = (
        output_file(tmp_path, output=output, encoding="cp1251", delimiter=";") for _ in range(2)
    )
    labeller, _ = first.open()
    labeller.answer({50: "счёт", 51: "=A1(2)"}, asked=True)
    assert first.save(labeller.result())
    resumed, remarks = second.open()
    assert (resumed.labels.tolist(), remarks) == (labeller.labels.tolist(), [])


class Labels:
    """Stands in for a labeller."""

    def __init__(self, labels):
        self.labels = np.array(labels, object)
        self.sources = SimpleNamespace(table=SimpleNamespace(edits=None))

    def answer(self, answers, asked):
        self.labels[list(answers)] = [name or "" for name in answers.values()]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["", "a", "b"]))), st.data())
def test_a_replay_ends_at_the_last_labels_whenever_the_output_was_saved(steps, data):
    states, actions = [["", "a", ""]], []
    for row, name in steps:
        actions.append(Action("picked", {str(row): (states[-1][row], name)}))
        states.append([name if place == row else old for place, old in enumerate(states[-1])])
    labeller = Labels([*data.draw(st.sampled_from(states))[:2], "edited"])
    replay(labeller, actions, {"0": 0, "1": 1, "2": 2})
    assert labeller.labels.tolist() == [*states[-1][:2], "edited"]


def test_a_typed_name_is_matched_queried_or_refused():
    def read(typed, is_sure=False):
        return as_class(
            typed, {"billing", "7", "a;b"}, Source(blank=["?"]), "cp1252", is_sure=is_sure
        )

    assert [read(" Billing"), read("7.0"), read("tax  law")] == ["billing", "7", "tax law"]
    with pytest.raises(NearMissError):
        read("biling")
    assert read("biling", is_sure=True) == "biling"
    for typed in "", "?", "#N/A", "b;a", "a\0b", "x" * 201, "'=2", "日本":
        with pytest.raises(InputError):
            read(typed, is_sure=True)


def test_renaming_keeps_the_accuracy_and_many_answered_classes_are_no_identifier():
    frame, truth = tickets()
    truth[:30:7] = "delivery"  # some labels that the model disputes
    labeller = Labeller(frame.assign(topic=truth[:60]), "topic")
    before = labeller.result().interval
    labeller.rename(dict.fromkeys(np.flatnonzero(labeller.labels == "delivery"), "Delivery"))
    assert labeller.result().interval == pytest.approx(before, abs=0.04)
    assert "Delivery" in labeller.result().classes.index

    fresh = Labeller(frame, "topic")
    fresh.answer({row: f"class {row}" for row in fresh.ask(40)})
    assert len(label(fresh.result().frame, "topic").classes) == 40


def test_a_guide_takes_in_later_answers_and_marks_the_column_that_decides():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["size", "noise", "more"])
    frame.loc[:19, "noise"] = 30 + frame["noise"][:20] / 9
    frame["kind"] = pd.Series(np.where(frame["size"] > 0, "big", "small"))[20:120]
    guide = make_guide(Labeller(frame, "kind").result().output.analysis, {})
    row = int(frame["size"][120:].idxmax())
    assert [name for name, clues in guide.clues.items() if clues.in_value(row, 0)] == ["size"]
    twin = int(guide.most_like(0, np.arange(1, 300), 1)[0])
    assert guide.suggest(twin, {0: "odd"})[0][0] == "odd"
    assert guide.suggest(row, {0: "odd"})[0][0] == "big"


@pytest.mark.parametrize("name", [None, "billing"])
def test_undo_restores_the_evidence_too(name):
    frame, truth = tickets()
    truth[::7] = "delivery"
    labeller = Labeller(frame.assign(topic=truth[:30]), "topic")
    labeller.answer(truth[labeller.ask(10, audit=20)].to_dict())
    before = labeller.result()
    labeller.answer(dict.fromkeys(np.flatnonzero(labeller.labels), name))
    labeller.refit()
    labeller.undo()
    assert str(labeller.result()) == str(before)
    pd.testing.assert_frame_equal(labeller.result().frame, before.frame)


def test_rows_that_differ_only_in_an_ignored_column_keep_their_keys_when_sorted():
    frame = pd.DataFrame({"id": [f"T{row}" for row in range(12)], "size": [0.5, 1.5, 4.0] * 4})
    forward, backward = (
        row_keys(Labeller(rows, "topic", ignore=["id"]).sources) for rows in (frame, frame[::-1])
    )
    assert forward == backward[::-1]
    assert len(set(forward)) == 12


def test_a_search_resumes_whatever_classes_it_has_met(tmp_path):
    tickets()[0].to_csv(tmp_path / "table.csv", index=False)
    job = Job(tmp_path / "table.csv", tmp_path / "out.csv", (), "topic", "relevant", 0, {})
    labeller, _ = (output := OutputFile(job)).open()
    labeller.answer({0: "relevance"} | {row: f"class {row}" for row in range(1, 40)})
    output.save(labeller.result())
    assert OutputFile(job).open()[0].result().n_found == 0
