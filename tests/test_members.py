"""Each of the automatic ensemble's members does what it is there for."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from ssl_mcs import AutoEnsembleClassifier, TableEncoder, label
from ssl_mcs.datasets.generated import draw_gaussian
from ssl_mcs.learners import NaiveBayesClassifier
from ssl_mcs.methods.auto import members, tuned_logistic
from ssl_mcs.methods.auto.city_block import CityBlockRidge
from ssl_mcs.methods.auto.prototypes import borne_out
from ssl_mcs.methods.auto.quadratic import QuadraticDiscriminant

TOPICS = ["lost card", "late refund", "exchange rate", "closed account", "wrong address"]


def test_a_member_is_added_in_one_place(monkeypatch):
    def bayes(labels):
        learner = NaiveBayesClassifier()
        learner.tune(labels.shared.X, labels.codes)
        return labels.teach(learner)

    monkeypatch.setattr("ssl_mcs.methods.auto.panel.MEMBERS", [members.Member("bayes", bayes)])
    model = AutoEnsembleClassifier().fit([[0], [1], [2], [7], [8], [9]], [0, 0, -1, -1, 1, 1])
    assert list(model.weights_) == ["bayes"]
    assert model.transduction_.tolist() == [0, 0, 0, 1, 1, 1]


def test_unlabelled_rows_reveal_a_boundary_along_correlated_columns():
    errors = []
    for seed in range(4):
        X, truth = draw_gaussian(300, seed)
        y = np.where(np.arange(600) % 300 < 20, truth, -1)
        model = AutoEnsembleClassifier(random_state=0).fit(X, y)
        errors.append(np.mean(model.transduction_ != truth))
    assert np.mean(errors) < 0.18  # the least possible is 0.064, and extra trees have 0.4


def test_the_logistic_member_matches_scikit_learns_at_its_penalty(monkeypatch):
    monkeypatch.setattr(tuned_logistic, "_RIDGES", [16])
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 6)) * [1, 2, 3, 1, 1, 1] + 4
    y = (X[:, :3] + rng.normal(size=(120, 3))).argmax(axis=1)
    ours = tuned_logistic.TunedLogistic(np.eye(6)).fit(X, y)
    theirs = LogisticRegression(alpha=1, tol=1e-8, max_iter=1000).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=0.02)


def test_the_quadratic_member_tells_classes_by_their_spread():
    rng = np.random.default_rng(0)
    y = np.arange(800) % 2
    X = rng.normal(size=(800, 5)) * np.where(y, 0.35, 1.4)[:, None]
    assert QuadraticDiscriminant(np.eye(5)).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_the_city_block_member_ignores_a_column_without_a_factor():
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = CityBlockRidge(np.float32([1, 0.5, 0])).fit(X, X[:, 0] > 0)
    assert_allclose(model.predict_proba(X * [1, 1, -9]), model.predict_proba(X))
    assert 1 / model.rate_ == pytest.approx(cdist(X, X, "cityblock", w=[1, 0.5, 0]).mean(), 1e-4)


def tickets(n_rows=250, seed=0):
    """A text has one of its topic's two words among others, so one label shows half a topic."""
    rng = np.random.default_rng(seed)
    fillers = ["".join(rng.choice(list("bcdfgjkmpqvz"), 5)) for _ in range(40)]
    topics = [TOPICS[row % len(TOPICS)] for row in range(n_rows)]
    words = [topic.split()[row // 125] for row, topic in enumerate(topics)]
    texts = [" ".join([word, *rng.choice(fillers, 3)]) for word in words]
    return pd.DataFrame({"text": texts, "topic": [topic.replace(" ", "_") for topic in topics]})


def accuracy_with(names):
    frame = tickets().replace({"topic": names})
    table = frame.assign(topic=frame["topic"].where(frame.index < 25))
    result = label(table, "topic", columns={"text": "text"})
    return np.mean(result.frame["topic"] == frame["topic"]), result


def test_names_teach_what_no_label_does_and_are_no_tested_labels():
    names = [topic.replace(" ", "_") for topic in TOPICS]
    with_names, result = accuracy_with({})
    with_numbers, _ = accuracy_with(dict(zip(names, "12345", strict=True)))
    assert with_names > with_numbers + 0.05
    assert result.classes["given"].sum() == 25 >= result.classes["tested"].sum()

    misleading, _ = accuracy_with(dict(zip(names, np.roll(names, 1).tolist(), strict=True)))
    assert misleading > with_numbers - 0.05


def test_random_prototypes_are_seldom_borne_out():
    rng = np.random.default_rng(0)
    codes = np.arange(60) % 6
    centres = rng.normal(size=(6, 20))
    X = centres[codes] + 0.3 * rng.normal(size=(60, 20))
    assert borne_out(centres, X, codes).tolist() == list(range(6))
    assert (
        np.mean([len(borne_out(rng.normal(size=(6, 20)), X, codes)) > 0 for _ in range(300)]) < 0.1
    )


def test_names_are_encoded_in_the_columns_of_text_alone():
    frame = tickets().drop(columns="topic").assign(amount=np.arange(250) % 7 / 2)
    encoder = TableEncoder(columns={"text": "text"}).fit(frame)
    as_text = encoder.transform(pd.DataFrame({"text": ["lost card"], "amount": [1.0]}))[0]
    snake, camel, number = encoder.transform_names(["lost_card", "LostCard", 17])
    assert_allclose([snake[:-1], camel[:-1]], [as_text[:-1]] * 2, atol=1e-6)
    assert np.isnan([snake[-1], *number]).all()


def test_prototypes_of_another_shape_are_refused():
    with pytest.raises(ValueError, match=r"\(2, 1\), not \(3, 1\)"):
        AutoEnsembleClassifier(prototypes=np.ones((3, 1))).fit([[0], [1], [2]], [0, 1, -1])
