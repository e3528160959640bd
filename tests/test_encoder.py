"""TableEncoder gives finite numbers, learns from its own rows alone, and repeats itself later."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from ssl_mcs import AutoEnsembleClassifier, TableEncoder
from ssl_mcs.datasets.loading import load_table
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": range(120),
            "size": np.where(rng.random(120) < 0.1, np.nan, rng.normal(size=120)),
            "paid": rng.random(120) < 0.5,
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(999, size=120), "h"),
            "colour": rng.choice(["red", "green", "blue", None], 120),
            "town": [f"town {n % 55}" for n in range(120)],
            "note": [" ".join(rng.choice(list("abcdefg"), 6)) + " and more" for _ in range(120)],
        }
    )


def labels(frame, truth, n_labelled):
    y = np.where(np.arange(len(truth)) < n_labelled, truth, -1)
    model = make_pipeline(TableEncoder(), AutoEnsembleClassifier(random_state=0))
    return model.fit(frame, y).predict(frame)


@parametrize_with_checks([TableEncoder()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_names_out_meet_scikit_learns_checks():
    check_transformer_get_feature_names_out("TableEncoder", TableEncoder())
    check_transformer_get_feature_names_out_pandas("TableEncoder", TableEncoder())


def test_what_is_left_out_or_unread_is_warned_of(frame):
    frame["size"] = ["big", *frame["size"][1:]]
    with pytest.warns(UserWarning, match=r"size, 'big' in row 1\. Left out \(identifier\): id"):
        TableEncoder().fit(frame)
    with warnings.catch_warnings(action="error"):
        TableEncoder(columns={"id": "numeric", "size": "numeric"}).fit(frame)


def test_a_vector_keeps_its_proportions_and_its_columns_are_named():
    vectors = np.random.default_rng(0).normal(50, [9, 3, 1], size=(40, 3))
    frame = pd.DataFrame({"x": vectors[:, 0], "v": [None, *vectors[1:]]})
    encoder = TableEncoder().fit(frame)
    X = encoder.transform(frame)
    assert encoder.get_feature_names_out().tolist() == ["x", "v_0", "v_1", "v_2", "v_missing"]
    assert encoder.vectors_ == [(1, 4)]
    assert_allclose(X[0, 1:], [0, 0, 0, 1])
    centred = vectors[1:] - vectors[1:].mean(axis=0)
    assert_allclose(X[1:, 1:4], centred / np.sqrt(centred.var(axis=0).sum()))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert_array_equal(TableEncoder().fit_transform(pd.DataFrame({"v": list(unit)})), unit)


def test_each_output_column_has_a_name_and_a_source(frame):
    encoder = TableEncoder(standardise=False).set_output(transform="pandas")
    X = encoder.fit_transform(frame)
    kinds = ["identifier", "numeric", "boolean", "date", "categorical", "categorical", "text"]
    assert list(encoder.kinds_.values()) == kinds
    assert all(map(str.startswith, X.columns, frame.columns[encoder.origins_], strict=True))
    assert_array_equal(X["when_weekday"], frame["when"].dt.day_of_week)
    assert_allclose(X["when_hour"], frame["when"].dt.hour)
    assert_array_equal(X["size_missing"], frame["size"].isna())
    assert_array_equal(X["colour_missing"], frame["colour"].isna())
    assert_allclose(np.linalg.norm(X.filter(like="note_"), axis=1), 1)


def test_the_form_of_a_frame_makes_no_difference(frame):
    encoder = TableEncoder()
    X = encoder.fit_transform(frame)
    written = frame.astype(str).where(frame.notna(), "")
    nullable = frame.convert_dtypes(), frame.convert_dtypes(dtype_backend="pyarrow")
    for other in written, pl.from_pandas(frame), frame.astype({"colour": "category"}), *nullable:
        assert_allclose(TableEncoder().fit_transform(other), X, atol=1e-9)
        assert_allclose(pickle.loads(pickle.dumps(encoder)).transform(other), X, atol=1e-9)


def test_later_rows_are_treated_alike_whatever_is_new_in_them(frame):
    encoder = TableEncoder().set_output(transform="pandas").fit(frame)
    assert_allclose(encoder.transform(frame[5:6]), encoder.transform(frame)[5:6])
    new = encoder.transform(frame[:1].assign(colour="mauve", town="town 7b", note=None, size=None))
    assert np.isfinite(new).all(axis=None)
    assert not new.filter(like="colour_").any(axis=None)
    towns = encoder.transform(frame).filter(like="town_") @ new.filter(like="town_").iloc[0]
    assert frame["town"][towns.idxmax()] == "town 7"
    with pytest.raises(ValueError, match="'big' in row 1, but is otherwise numeric"):
        encoder.transform(frame[:1].assign(size="big"))
    with pytest.raises(ValueError, match="same order"):
        encoder.transform(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("table", "columns", "cause"),
    [
        (pd.DataFrame({"id": range(30)}), None, r"no column to learn from. Left out: id \(ident"),
        (pd.DataFrame({"size": [0.5]}), {"sise": "text"}, "Did you mean 'size'"),
        (pd.DataFrame({"size": [0.5]}), {"size": "words"}, "'columns' parameter"),
        (pd.DataFrame({"size": [0.5, np.inf]}), None, "'size' has inf in row 2"),
        (pd.DataFrame({"size": []}), None, "no rows"),
    ],
)
def test_mistakes_are_named(table, columns, cause):
    with pytest.raises(ValueError, match=cause):
        TableEncoder(columns=columns).fit(table)


CELLS = {
    "numeric": st.floats(-1e99, 1e99) | st.none(),
    "categorical": st.sampled_from(["a", "b", "NA", "", "é", None]),
    "text": st.text(max_size=12) | st.none(),
}


@given(st.data(), st.sampled_from(list(CELLS)))
@settings(max_examples=40)
def test_any_rows_give_finite_numbers_that_depend_on_no_other_row(data, kind):
    first, later = (
        pd.DataFrame({"x": pd.Series(data.draw(st.lists(CELLS[kind], min_size=1)), dtype=object)})
        for _ in range(2)
    )
    encoder = TableEncoder(columns={"x": kind}).fit(first)
    X = encoder.transform(later)
    assert np.isfinite(X).all()
    assert_allclose(encoder.transform(later[-1:]), X[-1:], atol=1e-6)


def test_a_data_set_is_encoded_without_its_test_rows(frame):
    def encode(table):
        table = read_table(table.assign(**{"class": ["a", "b"] * 60}), Source())
        return load_table(table, Source()).dataset.encode(np.arange(30, 120))[0]

    other = frame.copy()
    other.loc[:29, ["size", "colour", "town", "note"]] = 99.5, "mauve", "new town", "quite new"
    other.loc[:29, "when"] = pd.Timestamp("1999-01-01")
    assert_array_equal(encode(other)[30:], encode(frame)[30:])


@pytest.mark.parametrize(("scale", "wild"), [(1, 9.96921e36), (1, -9999), (1e-200, 1e-199)])
def test_neither_a_fill_value_nor_a_tiny_scale_flattens_a_column(scale, wild):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    girths = scale * (10 + 5 * truth + rng.random(90))
    girths[-1] = wild
    frame = pd.DataFrame({"girth": girths, "noise": rng.random(90)})
    assert TableEncoder().fit_transform(frame)[:-1, 0].std() > 0.9
    assert_array_equal(labels(frame, truth, 15)[:-1], truth[:-1])


def test_each_of_many_categories_can_decide_the_class():
    rng = np.random.default_rng(0)
    codes = np.r_[np.arange(173), rng.integers(173, size=500)]
    truth = rng.integers(4, size=173)[codes]
    frame = pd.DataFrame({"type": [f"{'Tt'[code % 2]}{code // 2:03}" for code in codes]})
    assert_array_equal(labels(frame, truth, 200), truth)


def test_a_rare_spelling_joins_its_category_but_common_ones_stay_apart():
    frame = pd.DataFrame({"x": ["Zürich", "Aa", "AA"] * 10 + ["ZÜRICH"]})
    encoder = TableEncoder().fit(frame)
    assert encoder.get_feature_names_out().tolist() == ["x_Zürich", "x_Aa", "x_AA"]
    later = pd.DataFrame({"x": ["ZÜRICH", "zürich.", "Aa", "AA"]})
    assert encoder.transform(later).argmax(axis=1).tolist() == [0, 0, 1, 2]
    assert encoder.transform(later).sum() == 4


def test_many_categorical_columns_share_a_bounded_width(monkeypatch):
    monkeypatch.setattr("ssl_mcs.encoding.encoder._MOST_COLUMNS", 43)
    cells = np.random.default_rng(0).integers([3, 40, 40, 40, 40], size=(400, 5))
    encoder = TableEncoder(columns=dict.fromkeys(range(5), "categorical")).fit(cells)
    assert np.bincount(encoder.origins_).tolist() == [3, 10, 10, 10, 10]
    vectors = np.unique(encoder.transform(cells)[:, 3:13], axis=0)
    assert len(vectors) == 40
    assert pdist(vectors).min() > 0.3
