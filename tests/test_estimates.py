"""The intervals hold, by simulation with a model whose chances are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest

from ssl_mcs.labelling.estimates.intervals import estimate_proportions
from ssl_mcs.labelling.estimates.precision import Curves, Outcomes, Plan
from ssl_mcs.labelling.evidence import Evidence
from ssl_mcs.labelling.queries import draw_audit


def estimate(is_right, weights, chances=None, *, n_blank=0, n_skipped=0, worth=1.0):
    """The sample's rows come first, and the skipped ones last among those."""
    n = len(weights)
    padded = np.r_[weights / weights.sum() * max(n_blank, 1), np.zeros(n_blank)]
    evidence = Evidence(
        n + np.arange(n_blank), padded, 0 * padded, worth + 0 * padded, [], True, []
    )
    is_labelled = np.arange(n + n_blank) < n - n_skipped
    outcomes = np.resize(is_right, n + n_blank)[:, None]
    return estimate_proportions(
        evidence, is_labelled, outcomes, None if chances is None else chances[:, None]
    )


def width(found, n_more=0):
    [low], [high] = found.interval(n_more)
    return high - low


def test_a_plain_random_sample_gets_the_exact_interval():
    found = estimate(np.arange(20) < 17, np.ones(20))
    assert np.ravel(found.interval()) == pytest.approx(binomtest(17, 20).proportion_ci())
    assert estimate(np.ones(4, bool), np.ones(4)) is None


def test_evidence_is_limited_for_folds_for_very_many_labels_and_for_few_blank_rows():
    def of(n_rows, **options):
        return width(estimate(np.arange(n_rows) % 5 > 0, np.ones(n_rows), **options))

    assert of(100, worth=0.7) == pytest.approx(of(70))
    assert of(5000) == pytest.approx(of(800))
    assert of(100, n_blank=100) == pytest.approx(of(50))
    assert of(100, n_blank=1) == pytest.approx(of(100, n_blank=50))


def test_a_share_at_the_edge_of_its_range_keeps_its_evidence():
    found = estimate(np.ones(100, bool), np.ones(100), np.full(1100, 0.9), n_blank=1000)
    assert found.value == 1 and width(found) < 0.13


def test_a_skipped_row_may_be_right_or_wrong():
    found = estimate(np.arange(25) < 17, np.ones(25), np.full(1025, 0.8), n_blank=1000, n_skipped=5)
    assert_allclose([found.least, found.value, found.most], [[17 / 25], [17 / 20], [22 / 25]])


@pytest.mark.parametrize("overconfidence", [1, 2])
def test_a_weighted_audit_is_unbiased_holds_and_beats_a_plain_one(overconfidence):
    rng = np.random.default_rng(0)
    errors, plain_errors, n_held = [], [], 0
    for _ in range(300):
        confidence = 1 - rng.beta(0.3, 2, 2000) / 2
        is_right = rng.random(2000) < confidence**overconfidence
        drawn, chances = draw_audit(60, np.arange(2000), confidence, rng)
        rest = np.setdiff1d(np.arange(2000), drawn)
        found = estimate(is_right[drawn], 1 / chances, confidence[np.r_[drawn, rest]], n_blank=1940)
        truth = is_right[rest].mean()
        n_held += found.interval()[0][0] <= truth <= found.interval()[1][0]
        errors.append(found.value[0] - truth)
        plain_errors.append(is_right[:60].mean() - is_right[60:].mean())
    assert n_held >= 285
    assert abs(np.mean(errors)) < 0.005
    assert np.std(errors) < 0.9 * np.std(plain_errors)


def test_each_row_is_drawn_with_the_chance_that_is_recorded():
    rng, confidence = np.random.default_rng(0), np.r_[np.ones(8), 0.5, 0.9]
    n_draws, recorded = np.zeros((2, 10))
    for _ in range(2000):
        drawn, chances = draw_audit(4, np.arange(10), confidence, rng)
        assert len(drawn) == 4
        n_draws[drawn] += 1
        recorded[drawn] = chances
    assert_allclose(n_draws / 2000, recorded, atol=0.04)
    assert recorded[8] == 1 > recorded[0] > 0


def test_the_threshold_holds_even_for_an_overconfident_model():
    rng, n_met = np.random.default_rng(0), 0
    nothing = Outcomes(np.zeros(0), np.zeros(0, bool))
    for _ in range(150):
        confidence = 1 - rng.beta(0.4, 3, 1200) / 2
        is_right = rng.random(1200) < confidence**2
        curves = Curves(Outcomes(confidence[:200], is_right[:200]), rng)
        plan = Plan(confidence[200:], 0.95, nothing)
        is_filled = confidence[200:] >= plan.threshold(plan.n_rows(curves.plausible(), rng))
        n_met += is_filled.mean() > 0.3 and is_right[200:][is_filled].mean() >= 0.95
    assert n_met >= 135
