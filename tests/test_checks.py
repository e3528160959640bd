"""Each check finds its own kind of difference, and lets a random sample pass."""

import numpy as np
import pytest

from ssl_mcs.labelling.checks import resemblance
from ssl_mcs.labelling.checks.base import Comparison
from ssl_mcs.labelling.checks.class_shares import ClassLacking, ShareDiffers
from ssl_mcs.labelling.checks.clustering import Clustered
from ssl_mcs.labelling.checks.confidence import ConfidenceDiffers
from ssl_mcs.labelling.checks.coverage import Gap, find_unfamiliar
from ssl_mcs.labelling.checks.distributions import LevelDiffers, QuantityDiffers
from ssl_mcs.labelling.checks.doubts import find_doubts
from ssl_mcs.labelling.checks.spelling import find_misspelt
from ssl_mcs.labelling.correction import is_borne_out
from ssl_mcs.labelling.fitting import Fit
from ssl_mcs.labelling.rows import Rows
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.records.history import History

N = 1000
IS_SAMPLED = np.arange(N) < 200


def reasons(*, is_sampled=IS_SAMPLED, **changes):
    """Compare a sample with the other rows. Unless changed, all is independent noise."""
    rng, n = np.random.default_rng(0), len(is_sampled)
    codes = rng.integers(3, size=n)
    parts = {
        "number": rng.normal(size=n),
        "level": rng.integers(3, size=n),
        "points": rng.normal(size=(n, 3)),
        "sureness": rng.uniform(0.5, 1, n),
        "codes": codes,
        "is_labelled": is_sampled,
    }
    parts |= {name: change(parts[name]) for name, change in changes.items()}
    sureness = parts["sureness"][:, None]
    proba = np.where(np.eye(3)[parts["codes"]], sureness, (1 - sureness) / 2)
    features = [
        Feature("number", "numeric", parts["number"]),
        Feature("level", "categorical", parts["level"].astype(float), ("u", "v", "w")),
    ]
    codes = np.where(parts["is_labelled"], parts["codes"], -1)
    rows = Rows(features, np.zeros(n), np.arange(n), History.of_new_rows(n), list("abc"), codes, {})
    fit = Fit(proba, codes, np.ones(2), parts["points"], is_sampled, np.arange(n))
    sides = np.flatnonzero(is_sampled), np.flatnonzero(~is_sampled)
    found = resemblance.differences(
        Comparison(rows, fit, features, *sides, rng), resemblance.OF_LABELS
    )
    return [type(finding.reason) for finding in found]


def in_pairs(points):
    points[1:200:2] = points[:200:2] + 0.001
    points[2:200:4] = points[:200:4] + 0.002
    points[3:200:4] = points[:200:4] + 0.003
    return points


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"number": lambda x: x + IS_SAMPLED}, QuantityDiffers),
        ({"number": lambda x: np.where(IS_SAMPLED & (x > 0), np.nan, np.abs(x))}, LevelDiffers),
        ({"level": lambda x: np.where(IS_SAMPLED, x // 2, x)}, LevelDiffers),
        ({"points": in_pairs}, Clustered),
        ({"points": lambda x: x + 30 * (np.arange(N) >= 900)[:, None]}, Gap),
        ({"sureness": lambda x: np.where(IS_SAMPLED, x**0.3, x)}, ConfidenceDiffers),
        ({"codes": lambda x: np.where(np.arange(N) < 80, 0, x)}, ShareDiffers),
        (
            {
                "codes": lambda x: np.where(np.arange(N) >= 970, 2, x % 2),
                "is_labelled": lambda x: x | (np.arange(N) == 999),
            },
            ClassLacking,
        ),
    ],
)
def test_each_check_finds_its_own_difference(changes, reason):
    assert reason in reasons(**changes)


def test_a_random_sample_passes():
    assert reasons() == []


def test_what_held_out_rows_lose_in_confidence_is_no_difference():
    is_sampled = np.arange(4000) < 2000
    assert reasons(is_sampled=is_sampled, sureness=lambda x: x - 0.04 * is_sampled) == []


def test_a_class_with_one_label_makes_no_claim_about_shares():
    def one_positive(codes):
        return 1 * (np.arange(N) % 201 == 0)

    def placeholder(sureness):
        return np.where(np.arange(N) == 0, 0.01, 0.99)

    assert ShareDiffers not in reasons(codes=one_positive, sureness=placeholder)


def test_a_few_remote_rows_are_unfamiliar_but_no_gap():
    points = np.random.default_rng(0).standard_t(3, size=(N, 2))
    points[-1] = 1000
    feature = Feature("x", "numeric", np.r_[np.arange(N - 2) % 50, 1e6, 0])
    found = find_unfamiliar([feature], points, np.arange(100), np.arange(100, N))
    assert {N - 2, N - 1} <= set(found.rows)
    assert len(found.rows) <= 0.02 * N and not found.has_gap


def test_a_correction_must_make_an_audits_answers_clearly_likelier():
    held_out, weights = np.full((10, 2), 0.5), np.array([3, 1])
    assert is_borne_out(weights, held_out, np.zeros(10, int))
    assert not is_borne_out(weights, held_out, np.arange(10) // 7)


def doubted(own_chances, codes, groups=None):
    held_out = np.where(np.eye(2)[codes], own_chances[:, None], 1 - own_chances[:, None])
    groups = np.arange(len(codes)) if groups is None else groups
    return find_doubts(held_out, codes, np.ones(len(codes), bool), groups).is_doubtful.nonzero()[0]


def test_a_rare_class_must_be_far_less_likely_to_be_doubted():
    codes = 1 * (np.arange(100) < 10)
    chances = np.full(100, 0.9)
    chances[[0, 1, 50, 51]] = 0.2, 0.02, 0.2, 0.35
    assert doubted(chances, codes).tolist() == [1, 50]


@pytest.mark.parametrize(("n_strays", "is_doubted"), [(1, False), (5, True)])
def test_a_rare_class_whose_labels_stray_is_doubted_sooner(n_strays, is_doubted):
    codes = 1 * (np.arange(100) < 10)
    chances = np.full(100, 0.85)
    chances[:n_strays] = 0.1
    assert (0 in doubted(chances, codes)) == is_doubted


def test_a_row_with_many_copies_is_judged_by_their_labels():
    codes = np.array([0, 0, 0, 1, 1, 1, 1, 0])
    assert doubted(np.full(8, 0.6), codes, np.array([0, 0, 0, 0, 1, 2, 3, 4])).tolist() == [3]


@pytest.mark.parametrize(
    ("typed", "meant", "is_slip"),
    [
        ("balence", "balance", True),
        ("balnace", "balance", True),
        ("card_arival", "card_arrival", True),
        ("refunds", "refund", True),
        ("inactive", "active", False),
        ("cat", "car", False),
        ("grade_a", "grade_b", False),
        ("class 1", "class 2", False),
    ],
)
def test_a_rare_label_one_keystroke_from_a_class_is_a_slip(typed, meant, is_slip):
    assert find_misspelt([typed, meant], np.array([1, 9])) == ({0: 1} if is_slip else {})
    assert find_misspelt([typed, meant], np.array([3, 9])) == {}
