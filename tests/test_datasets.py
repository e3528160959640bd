import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from ssl_mcs.datasets.bundled import load_bundled
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.generated import draw_gaussian
from ssl_mcs.datasets.splits import draw_split
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.options import Source

UCI_FINGERPRINTS = {
    "letter": ("692f7bb7abde2df4", "580d12fe62c6eaec"),
    "optdigits": ("b141e7855f6c1c12", "90fca7fe52ee83e9"),
    "bcw": ("72a056f7454c18c2", "30a984e459b1cd3a"),
    "yeast": ("5c055cf5aa327c41", "5cf62a1fc99e1a2e"),
    "ionosphere": ("69468e18f3a97d2e", "6e690bb41560fc32"),
    "iris": ("012f498fe9c8b3b3", "36ea106273140961"),
    "landsat": ("fdfe32c9c54d0605", "08b93b02f4074846"),
}


def one_column(values, codes, is_categorical=False):
    kind, levels = ("categorical", tuple("abcdefghi")) if is_categorical else ("numeric", ())
    feature = Feature("x", kind, np.array(values, float), levels)
    return Dataset([feature], np.array(codes), list("abc"), standardise=True)


@pytest.mark.parametrize("name", UCI_FINGERPRINTS)
def test_bundled_data_are_ucis(name):
    dataset = load_bundled(Source(name=name))
    features = (dataset.values + 0.0).astype("<f8").tobytes()
    labels = "\n".join(np.array(dataset.classes)[dataset.codes]).encode()
    assert (
        tuple(hashlib.sha256(b).hexdigest()[:16] for b in (features, labels))
        == UCI_FINGERPRINTS[name]
    )


def test_gaussian_data_have_the_stated_bayes_error():
    X, codes = draw_gaussian(50_000)
    gap = X[codes == 1].mean(axis=0) - X[codes == 0].mean(axis=0)
    distance = np.sqrt(gap @ np.linalg.solve(np.cov(X[codes == 0].T), gap))
    assert norm.cdf(-distance / 2) == pytest.approx(0.0644, abs=0.002)


@pytest.mark.parametrize(
    ("name", "train", "test", "labelled", "classes"),
    [
        ("gaussian", 700, 300, 35, 2),
        ("letter", 14000, 6000, 2100, 26),
        ("bcw", 479, 204, 23, 2),
        ("optdigits", 3823, 1797, 190, 10),
        ("landsat", 4435, 2000, 100, 6),
        ("yeast", 697, 697, 69, 4),
    ],
)
def test_configs_give_the_papers_splits(name, train, test, labelled, classes):
    plan = make_plan(*read_config(name))
    facts = plan.facts[name]
    assert (facts["train"], facts["test"], facts["classes"]) == (train, test, classes)
    assert next(iter(plan.cells)).labelled == labelled


@given(
    st.lists(st.integers(1, 60), min_size=3, max_size=3), st.integers(0, 20), st.integers(0, 999)
)
def test_splits_partition_the_rows_and_never_test_on_blanks(sizes, n_blank, seed):
    codes = np.repeat([0, 1, 2, -1], [sizes[0] + 5, *sizes[1:], n_blank])
    dataset = one_column(codes, codes)
    few, more = (draw_split(dataset, 0.3, share, seed) for share in (0.1, 0.6))
    assert sorted([*few.train, *few.test]) == list(range(len(codes)))
    assert set(few.labelled) <= set(more.labelled) <= set(more.train)
    assert_array_equal(few.test, more.test)
    assert -1 not in codes[np.r_[few.test, more.labelled]]
    assert (np.bincount(codes[few.labelled]) >= np.minimum(sizes, 2)).all()


def test_splits_are_stratified():
    codes = np.repeat([0, 1, 2], [600, 300, 100])
    split = draw_split(one_column(codes, codes), 0.5, 50, 0)
    assert np.bincount(codes[split.test]).tolist() == [300, 150, 50]
    assert np.bincount(codes[split.labelled]).tolist() == [30, 15, 5]


def test_encoding_learns_from_training_rows_alone():
    train = np.arange(3)
    X = one_column([1, 3, np.nan, 1000], [0] * 4).encode(train).X
    assert_allclose(X, [[-1, 0], [1, 0], [0, 1], [998, 0]])
    X, origins, _ = one_column([5, 6, 7, 8], [0] * 4, is_categorical=True).encode(train)
    assert_array_equal(X, np.eye(4)[:, :3])
    assert_array_equal(origins, [0, 0, 0])


def test_a_fixed_test_set_leaves_only_the_labelled_rows_to_chance():
    dataset = load_bundled(Source(name="bcw"))
    first, second = (draw_split(dataset, 0.3, 0.05, seed, test_seed=7) for seed in (0, 1))
    assert first.test.tolist() == second.test.tolist()
    assert len(np.intersect1d(first.labelled, second.labelled)) < 8
