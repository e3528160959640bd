import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ssl_mcs.ensemble.rules import RULES

THREE_MEMBERS = np.array([[[0.9, 0.1]], [[0.4, 0.6]], [[0.3, 0.7]]])


@pytest.mark.parametrize(
    ("rule", "scores"),
    [
        ("mean", [1.6, 1.4]),
        ("vote", [1 + 1.6 / 3, 2 + 1.4 / 3]),
        ("product", [0.108, 0.042]),
        ("min", [0.3, 0.1]),
        ("max", [0.9, 0.7]),
        ("median", [0.4, 0.6]),
    ],
)
def test_worked_example(rule, scores):
    assert_allclose(RULES[rule](THREE_MEMBERS)[0], np.divide(scores, sum(scores)))


def test_mean_probability_breaks_a_three_way_vote():
    proba = np.array([[[0.4, 0.3, 0.3]], [[0.0, 0.9, 0.1]], [[0.3, 0.3, 0.4]]])
    assert RULES["vote"](proba).argmax() == 1


@pytest.mark.parametrize("rule", RULES)
@given(st.integers(0, 10**6), st.sampled_from([1e-3, 1.0]))
def test_rules_give_probabilities_whatever_the_members_order_or_vetoes(rule, seed, concentration):
    proba = np.random.default_rng(seed).dirichlet([concentration] * 4, (5, 6))
    combined = RULES[rule](proba)
    assert_allclose(combined.sum(axis=1), 1)
    assert combined.min() >= 0
    assert_allclose(RULES[rule](proba[::-1]), combined, atol=1e-9)
