"""A table is the same table in every format, and through every door."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ssl_mcs
from ssl_mcs.labelling.fitting import Fitter
from ssl_mcs.labelling.labeller import read_tables
from ssl_mcs.methods.auto.scaling import Squash
from ssl_mcs.tables.options import Source

pytestmark = pytest.mark.usefixtures("executor")
WORDS = ["card", "lost", "refund", "late", "fee", "rate", "café", "declined"]
KINDS = {
    "id": "identifier",
    "code": "identifier",
    "nothing": "empty",
    "size": "numeric",
    "year": "numeric",
    "amount": "numeric",
    "wait": "numeric",
    "paid": "boolean",
    "day": "date",
    "moment": "date",
    "colour": "categorical",
    "town": "categorical",
    "note": "text",
    "embedding": "vector",
}


def every_kind(rng, n_rows, gap_share):
    def draw(high):
        return rng.integers(high, size=n_rows)

    start = pd.Timestamp("2019-12-25")
    frame = pd.DataFrame(
        {
            "id": rng.permutation(10**5)[:n_rows],
            "code": [f"INV-{row:04}" for row in range(n_rows)],
            "nothing": None,
            "size": rng.normal(size=n_rows).round(rng.integers(1, 9)),
            "year": 1960 + np.arange(n_rows),
            "amount": [f"${value / 100:,.2f}" for value in draw(10**6)],
            "wait": pd.to_timedelta(draw(10**6), "s"),
            "paid": pd.array(draw(2), "boolean"),
            "day": start + pd.to_timedelta(draw(900), "D"),
            "moment": start + pd.to_timedelta(draw(10**8), "s"),
            "colour": pd.Categorical(np.array(["red", "green", "blue"])[draw(3)]),
            "town": [f"Town {number}" for number in draw(12)],
            "note": [" ".join(rng.choice(WORDS, 6)) for _ in range(n_rows)],
            "embedding": list(rng.normal(size=(n_rows, 5))),
        }
    )
    for name in list(KINDS)[3:]:
        frame[name] = frame[name].mask(rng.random(n_rows) < gap_share)
    return frame.assign(kind=["a", "b"] * 6 + [None] * (n_rows - 12))


def saved(frame, suffix):
    """Save a frame with pandas, and so not as the product would."""
    path = Path(f"table.{suffix}")
    if "embedding" in frame:
        frame = frame.assign(embedding=frame["embedding"].map(np.ndarray.tolist, "ignore"))
    if suffix == "parquet":
        frame.to_parquet(path)
    elif suffix == "jsonl":
        frame.to_json(path, orient="records", date_format="iso", double_precision=15, lines=True)
    elif suffix == "xlsx":
        with pd.ExcelWriter(path) as writer:
            frame.to_excel(writer, index=False)
            for heading, *cells in writer.book.active.columns:
                for cell in cells if heading.value == "wait" else ():
                    cell.number_format = "[h]:mm:ss"  # pandas shows durations as plain numbers
    else:
        frame.to_csv(path, index=False)
    return path


def features(source):
    sources = read_tables(source, None, Source(target="kind"))
    kinds = {feature.name: feature.kind for feature in sources.columns}
    return kinds, Fitter("auto", sources.features, None, 0).X


@pytest.mark.filterwarnings("ignore:Left out")
@given(st.integers(0, 2**32 - 1), st.integers(30, 70), st.sampled_from([0, 0.15]))
@settings(max_examples=10)
def test_every_kind_of_column_gives_the_same_features(seed, n_rows, gap_share):
    frame = every_kind(np.random.default_rng(seed), n_rows, gap_share)
    encoder = ssl_mcs.TableEncoder()
    expected = encoder.fit_transform(frame.drop(columns="kind"))
    assert encoder.kinds_ == KINDS
    files = [saved(frame, suffix) for suffix in ("csv", "csv.gz", "xlsx", "parquet", "jsonl")]
    for source in frame, *files:
        kinds, X = features(source)
        assert kinds == KINDS, source
        assert_allclose(X, expected, atol=1e-9, err_msg=str(source))


@pytest.mark.parametrize("output", ["csv", "tsv.gz", "xlsx", "parquet", "jsonl", "jsonl.gz"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_labelled_copy_in_any_format_gives_the_same_features_again(suffix, output):
    path = saved(every_kind(np.random.default_rng(0), 30, 0.1), suffix)
    ssl_mcs.label(path, "kind", method="single-self-training").write(f"out.{output}")
    kinds, X = features(Path(f"out.{output}"))
    assert kinds == KINDS
    assert_allclose(X, features(path)[1], atol=1e-9)


NAMES = st.lists(st.sampled_from([*WORDS, "Note:", "Total", "12", "Source"]), max_size=6)
ROWS = st.lists(
    st.tuples(NAMES.map(" ".join), st.sampled_from([None, "1.5", "7", "n/a", "S6"])), min_size=1
)


@pytest.mark.parametrize("suffix", [None, "csv", "xlsx", "parquet", "jsonl"])
@given(ROWS, st.booleans())
@settings(max_examples=15)
def test_every_row_of_data_comes_back_with_a_label(suffix, rows, are_labels_first):
    given = [(f"Shop {n}", None if n == 3 else str(n / 2), "ab"[n % 2]) for n in range(8)]
    blank = [(f"{name} shop".strip(), size, None) for name, size in rows]
    rows = given + blank if are_labels_first else blank + given
    frame = pd.DataFrame(rows, columns=["merchant", "size", "kind"]).assign(comment=None)
    source = saved(frame, suffix) if suffix else frame
    labelled = ssl_mcs.label(source, "kind", method="single-self-training").frame
    assert labelled["merchant"].tolist() == frame["merchant"].tolist()
    assert labelled["kind"].isin(["a", "b"]).all()


def test_auto_is_told_of_a_users_vectors_in_label_and_in_runs(monkeypatch):
    told = []
    original = Squash.__init__

    def spy(self, X, rows, vectors):
        told.append(vectors)
        original(self, X, rows, vectors)

    monkeypatch.setattr(Squash, "__init__", spy)
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    embeddings = 40 * (np.eye(3, 16)[truth] + rng.normal(0, 0.1, (90, 16)))
    frame = pd.DataFrame({"x": rng.random(90), "embedding": list(embeddings), "kind": truth})
    result = ssl_mcs.label(frame.assign(kind=frame["kind"][:15]), "kind")
    assert (result.frame["kind"] == truth).all()
    dataset = {"file": str(saved(frame, "parquet")), "target": "kind"}
    config = {"dataset": dataset, "methods": ["auto"], "repeats": 1, "all_labels": False}
    Path("vectors.yaml").write_text(json.dumps(config))
    assert ssl_mcs.run("vectors.yaml", jobs=1, plots=False).summary["end"].item() == 0
    assert told == [[slice(1, 17)]] * 2
