"""However a person edits an output, no prediction passes for a label and no label is lost."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import ssl_mcs
from ssl_mcs.errors import InputError
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

OURS = ["confidence", "label_source", "suggestion", "review", "label_record"]
FORMATS = {
    "csv": (pd.read_csv, "to_csv"),
    "xlsx": (pd.read_excel, "to_excel"),
    "parquet": (pd.read_parquet, "to_parquet"),
}
PLACES = st.lists(st.integers(0, 999), min_size=1, max_size=3)


@dataclass
class Shown:
    """What the last output had in a row."""

    source: str
    label: str | None


class User(RuleBasedStateMachine):
    """`typed` is the model: by row, the label that the user has given it, or None."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.n_files = 0

    def teardown(self):
        self.folder.cleanup()

    @initialize(seed=st.integers(0, 99), is_binary=st.booleans())
    def start(self, seed, is_binary):
        self.rng = np.random.default_rng(seed)
        self.classes = ["no", "yes"] if is_binary else ["ash", "elm", "oak", "yew"]
        self.spare_names = ["fir", "lime", "pine", "plum", "sloe"]
        self.typed = {}
        self.sheet = self.new_rows(48, n_labelled=16)
        self.run("csv", 8, None)

    def new_rows(self, n_rows, n_labelled):
        ids = len(self.typed) + np.arange(n_rows)
        codes = np.arange(n_rows) % len(self.classes)
        labels = [self.classes[c] if row < n_labelled else None for row, c in enumerate(codes)]
        self.typed |= dict(zip(ids.tolist(), labels, strict=True))
        x = (codes + self.rng.normal(0, 0.4, n_rows)).round(3)
        # A column that has the classes' own words, and mostly agrees with the predictions.
        flag = np.where(x > 0.5, "yes", "no")
        return pd.DataFrame({"id": ids + 100, "x": x, "flag": flag, "kind": labels}, ids)

    def save(self, suffix):
        self.n_files += 1
        path = Path(self.folder.name, f"{self.n_files}.{suffix}")
        getattr(self.sheet, FORMATS[suffix][1])(path, index=False)
        return path

    def rows_shown_as(self, sources, places):
        rows = [row for row in self.sheet.index if self.is_untouched(row, sources)]
        return {rows[place % len(rows)] for place in places} if rows else set()

    def is_untouched(self, row, sources):
        return row in self.shown and self.shown[row].source in sources and not self.typed[row]

    def type_label(self, row, label):
        self.sheet.loc[row, "kind"] = self.typed[row] = label

    @rule(
        suffix=st.sampled_from(list(FORMATS)),
        ask=st.sampled_from([0, 8]),
        precision=st.sampled_from([None, None, 0.8]),
    )
    def run(self, suffix, ask, precision):
        if len(set(filter(None, map(self.typed.get, self.sheet.index)))) < 2:
            return
        try:
            result = ssl_mcs.label(
                self.save(suffix),
                "kind",
                ask=ask,
                precision=precision,
                method="single-self-training",
            )
        except InputError:
            assert self.may_be_refused
            return
        assert set(result.importances.index) == {"x", "flag"}
        output = Path(self.folder.name, f"out{self.n_files}.{self.rng.choice(list(FORMATS))}")
        result.write(output)
        self.sheet = FORMATS[output.suffix[1:]][0](output).astype(
            {"kind": object, "id": int, "x": float}
        )
        self.sheet.index = self.sheet["id"].to_numpy() - 100
        self.names = result.output.sources.table.added_names
        sources = self.sheet[self.names["label_source"]]
        self.shown = {row: Shown(sources[row], self.sheet["kind"][row]) for row in self.sheet.index}
        for row, shown in self.shown.items():
            assert (shown.label if shown.source == "given" else None) == self.typed[row]
        self.may_be_refused = False

    @rule(places=PLACES, code=st.integers(0, 3))
    def answer(self, places, code):
        for row in self.rows_shown_as(["asked", "audit", "unsure"], places):
            self.type_label(row, self.classes[code % len(self.classes)])

    @rule(places=PLACES, step=st.integers(1, 3), also_suggestion=st.booleans())
    def correct(self, places, step, also_suggestion):
        for row in self.rows_shown_as(["predicted"], places):
            others = [name for name in self.classes if name != self.sheet["kind"][row]]
            self.type_label(row, others[step % len(others)])
            has_record = self.names["label_record"] in self.sheet
            if also_suggestion and has_record and self.names["suggestion"] in self.sheet:
                self.sheet.loc[row, self.names["suggestion"]] = self.typed[row]
                self.shown[row].source = "hidden in the suggestion"
        # So many may be nearly all of a class, which then seems to be renamed in part.
        self.may_be_refused |= len(self.corrections()) >= 10

    @precondition(lambda self: self.names["label_source"] in self.sheet)
    @rule(places=PLACES)
    def confirm(self, places):
        for row in self.rows_shown_as(["predicted"], places):
            self.sheet.loc[row, self.names["label_source"]] = "given"
            self.typed[row] = self.sheet["kind"][row]
            self.shown[row].source = "confirmed"

    @rule(place=st.integers(0, 999))
    def take_a_label_back(self, place):
        row = self.sheet.index[place % len(self.sheet)]
        self.type_label(row, None)
        self.shown.pop(row, None)

    @rule(column=st.sampled_from(["x", "kind", "id"]), ascending=st.booleans())
    def sort(self, column, ascending):
        self.sheet = self.sheet.sort_values(column, ascending=ascending)

    @rule(n_labelled=st.integers(0, 3))
    def append(self, n_labelled):
        self.sheet = pd.concat([self.sheet, self.new_rows(3, n_labelled)]).astype(
            {"kind": object, "id": int, "x": float}
        )

    @rule(place=st.integers(0, 999))
    def append_under_a_copy_of_our_cells(self, place):
        copied = self.sheet.iloc[[place % len(self.sheet)]].drop(
            columns=["id", "x", "flag", "kind"]
        )
        new = self.new_rows(1, n_labelled=0)
        self.sheet = pd.concat([self.sheet, new.join(copied.set_axis(new.index))]).astype(
            {"kind": object, "id": int, "x": float}
        )

    @precondition(lambda self: len(self.sheet) > 30)
    @rule(places=PLACES)
    def delete_rows(self, places):
        self.sheet = self.sheet.drop(index=self.sheet.index[np.array(places) % len(self.sheet)])

    def replace_class(self, old, new):
        self.sheet["kind"] = self.sheet["kind"].replace({old: new})
        self.typed = {row: new if label == old else label for row, label in self.typed.items()}
        self.classes = list(dict.fromkeys(new if name == old else name for name in self.classes))
        # Beside many corrections, a class's new name cannot be told from theirs.
        self.may_be_refused = True

    @precondition(lambda self: self.spare_names)
    @rule(code=st.integers(0, 3))
    def rename_class(self, code):
        self.replace_class(self.classes[code % len(self.classes)], self.spare_names.pop())

    # A correction to a class that is then merged with the prediction's leaves no trace at all.
    @precondition(lambda self: len(self.classes) > 2 and not self.corrections())
    @rule(code=st.integers(0, 3))
    def merge_classes(self, code):
        code %= len(self.classes)
        self.replace_class(self.classes[code], self.classes[code - 1])

    def corrections(self):
        sources = ("predicted", "hidden in the suggestion")
        return [
            row for row, shown in self.shown.items() if shown.source in sources and self.typed[row]
        ]

    def may_lose(self, role):
        """A person may spoil any one of the two accounts, but what both have lost is lost."""
        states = {shown.source for shown in self.shown.values()}
        is_whole = all(self.names[other] == other and other in self.sheet for other in OURS)
        if role == "label_record":
            return is_whole and "hidden in the suggestion" not in states
        if role == "label_source" and "confirmed" in states:
            return False
        return self.names["label_record"] in self.sheet

    @rule(role=st.sampled_from(OURS), how=st.sampled_from(["delete", "clear", "rename", "move"]))
    def change_our_column(self, role, how):
        name = self.names[role]
        if name not in self.sheet:
            return
        if how == "move":
            self.sheet.insert(0, name, self.sheet.pop(name))
        elif not self.may_lose(role):
            return
        elif how == "rename":
            self.names[role] = f"my {role} {self.n_files} {len(name)}"
            self.sheet = self.sheet.rename(columns={name: self.names[role]})
        elif how == "delete" or role == "label_record":
            self.sheet = self.sheet.drop(columns=name)
            # Without the record, the suggestions may be those of the flag.
            self.may_be_refused |= role == "label_record"
        else:
            self.sheet[name] = pd.Series(None, self.sheet.index, dtype=object)

    @invariant()
    def the_labels_that_are_read_are_those_that_were_typed(self):
        try:
            labels = read_table(self.sheet, Source(target="kind")).labels.row_texts
        except InputError:
            assert self.may_be_refused
            return
        assert labels.tolist() == [self.typed[row] or "" for row in self.sheet.index]


TestUser = User.TestCase
TestUser.settings = settings(max_examples=25, stateful_step_count=25, phases=[Phase.generate])


def test_renamed_predictions_are_not_taken_for_those_of_a_column_with_the_old_names():
    user = User()
    user.start(seed=75, is_binary=True)
    user.change_our_column(role="label_record", how="delete")
    user.rename_class(code=0)
    user.rename_class(code=1)
    user.teardown()
    with pytest.raises(InputError, match="may be those of 'kind' or of 'flag'"):
        read_table(user.sheet, Source(target="kind"))
