"""Each method's defining step, on an example small enough to work out on paper."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.semi_supervised import LabelSpreading

import ssl_mcs
from ssl_mcs.learners import DagSVC, GeneticSVC
from ssl_mcs.methods import co_forest, democratic, setred
from ssl_mcs.methods.baselines import SemiSupervisedBaseline
from ssl_mcs.methods.de_tri_training import depurate
from ssl_mcs.methods.shared.pool import Pool, Quota
from ssl_mcs.methods.tri_training import rows_to_take
from tests.helpers import blobs
from tests.oracle import Scripted

# Each member's probability of class 1. The first two rows are labelled 0 and 1.
OPINIONS = np.array(
    [
        [0, 0],
        [1, 1],
        [0.95, 0.99],
        [0.9, 0.2],
        [0.6, 0.8],
        [0.05, 0.45],
        [0.3, 0.1],
        [0.2, 0.25],
        [0.7, 0.75],
    ]
)
GIVEN = np.r_[0, 1, np.full(7, -1)]
TWO = [Scripted(0), Scripted(1)]


def first_picks(model, X=OPINIONS, y=GIVEN):
    model.set_params(random_state=0).fit(X, y)
    return {
        int(row): int(model.transduction_[row]) for row in np.flatnonzero(model.labeled_iter_ == 1)
    }


def test_co_training_members_take_turns():
    # The first takes rows 2 and 5. Row 2 is gone, so the second takes rows 4 and 6.
    assert first_picks(ssl_mcs.CoTrainingClassifier(TWO, alpha=2)) == {2: 1, 5: 0, 4: 1, 6: 0}


def test_self_training_takes_the_ensembles_most_confident_rows():
    # The means are 0.97, 0.55, 0.7, 0.25, 0.2, 0.225 and 0.725.
    model = ssl_mcs.EnsembleSelfTrainingClassifier(TWO, alpha=2)
    assert first_picks(model) == {2: 1, 8: 1, 6: 0, 7: 0}


def test_two_views_each_label_rows_from_their_own_half():
    model = ssl_mcs.TwoViewCoTrainingClassifier(Scripted(), batch_size=2)
    assert first_picks(model) == {2: 1, 5: 0, 4: 1, 6: 0}
    assert_array_equal(model.estimators_[1].rows_[:, 0], OPINIONS[model.labeled_iter_ >= 0, 1])


def test_single_self_training_takes_its_own_most_confident_rows():
    assert first_picks(ssl_mcs.SingleSelfTrainingClassifier(Scripted(1), batch_size=2)) == {
        2: 1,
        6: 0,
    }


def test_rasco_averages_members_on_random_views():
    model = ssl_mcs.RascoClassifier(Scripted(), n_estimators=9, batch_size=2, max_iter=1)
    picks = first_picks(model)
    opinions = model.watch(OPINIONS)()[:, :, 1]
    assert {tuple(opinion) for opinion in opinions} == {tuple(column) for column in OPINIONS.T}
    assert picks == {2: 1, 2 + opinions.mean(axis=0)[2:].argmin(): 0}


def test_committee_members_learn_from_different_replicas_of_the_grown_set():
    model = ssl_mcs.CoTrainingByCommitteeClassifier(Scripted(), batch_size=4, max_iter=1)
    assert first_picks(model) == {2: 1, 3: 1, 5: 0, 7: 0}
    assert {member.rows_.shape for member in model.estimators_} == {(6, 2)}
    assert len({member.rows_.tobytes() for member in model.estimators_}) > 1


def test_no_rounds_equals_the_supervised_ensemble():
    X, _, y = blobs(spread=2)
    members = {"nb": GaussianNB(), "logistic": LogisticRegression()}
    ours = ssl_mcs.CoTrainingClassifier(list(members.values()), max_iter=0).fit(X, y)
    theirs = VotingClassifier(list(members.items()), voting="soft").fit(X[:18], y[:18])
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_round_share_cuts_the_rounds_that_would_use_up_the_rows():
    X, _, y = blobs(378)  # 360 unlabelled rows, 12 a round
    assert ssl_mcs.CoTrainingClassifier(alpha=4, round_share=0.667).fit(X, y).n_iter_ == 1 + 20


@given(st.lists(st.integers(1, 50), min_size=2, max_size=6), st.integers(1, 30))
def test_running_quotas_stay_within_a_row_of_the_priors(sizes, batch):
    quota = Quota(np.array(sizes), batch)
    totals = np.cumsum([quota.draw() for _ in range(30)], axis=0)
    owed = np.outer(np.arange(1, 31), sizes) * batch / sum(sizes)
    assert (np.abs(totals - owed) < 1).all()


@given(st.integers(0, 40), st.integers(1, 15), st.integers(0, 999))
def test_labelled_rows_pool_and_reserve_partition_the_rows(n_rows, size, seed):
    rng, labelled = np.random.default_rng(seed), []
    pool = Pool(np.arange(n_rows), size, rng)
    for _ in range(8):
        positions = rng.permutation(len(pool.rows))[:4]
        labelled += list(pool.rows[positions[1:]])
        pool.take(positions, returned=pool.rows[positions[:1]])
        assert sorted([*labelled, *pool.rows, *pool.reserve]) == list(range(n_rows))
        assert len(pool.rows) == min(size, n_rows - len(labelled))


@pytest.mark.parametrize(
    ("offered", "error", "last_error", "last_size", "taken"),
    [
        (100, "1/10", "1/10", 20, 0),  # the error did not fall
        (30, "1/10", "1/5", 20, 30),  # 3 wrong rows are fewer than 4
        (100, "1/10", "1/5", 20, 39),  # cut to fewer than 4 wrong rows
        (20, "1/10", "1/5", 20, 0),  # no more rows than last time
        (100, "19/100", "1/5", 10, 0),  # 11 rows would hold more errors
        (100, "1/10", "1/2", 0, 4),  # the first round
        (100, "0", "1/2", 0, 100),
    ],
)
def test_tri_training_error_test_and_subsampling(offered, error, last_error, last_size, taken):
    assert rows_to_take(offered, Fraction(error), Fraction(last_error), last_size) == taken


def test_tri_training_gives_each_member_a_subsample_of_what_the_others_agree_on():
    # All three are wrong on 1 of 10 labelled rows, so each may take 4 rows, once.
    X = np.r_[[0.0] * 5, [1.0] * 4, 0.0, np.linspace(0.6, 0.9, 20)][:, None]
    model = ssl_mcs.TriTrainingClassifier(Scripted(), random_state=0).fit(
        X, [0] * 5 + [1] * 5 + [-1] * 20
    )
    assert model.n_iter_ == 2
    assert [member.labels_[10:].tolist() for member in model.estimators_] == [[1] * 4] * 3


def test_democratic_majority_teaches_only_the_outvoted_member():
    X = np.array([[0, 0, 0]] * 10 + [[1, 1, 1]] * 10 + [[1, 1, 0], [1, 1, 1]], float)
    model = ssl_mcs.DemocraticCoLearningClassifier([Scripted(column) for column in range(3)])
    assert first_picks(model, X, [0] * 10 + [1] * 10 + [-1, -1]) == {20: 1}
    assert [len(member.labels_) for member in model.estimators_] == [20, 20, 21]


def test_democratic_majority_must_also_outweigh_the_minority_and_be_worth_its_noise():
    votes = np.array([[1], [1], [0]])
    assert democratic.confident_majority(votes, np.array([0.5, 0.5, 0.9]), 2)[1].all()
    assert not democratic.confident_majority(votes, np.array([0.4, 0.4, 0.9]), 2)[1].any()
    assert democratic.quality(110, 4) < democratic.quality(100, 0) < democratic.quality(110, 1)


def test_co_forest_judges_by_out_of_bag_trees_alone():
    votes = np.array([[0, 1, 1], [1, 1, 0], [1, 0, 0]])
    may_vote = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0]], bool)
    assert co_forest.out_of_bag_error(votes, may_vote, np.array([0, 0, 1])) == 0.5


def test_co_forest_tree_learns_from_the_other_trees_and_not_itself(monkeypatch):
    monkeypatch.setattr(
        ssl_mcs.CoForestClassifier, "_estimators", lambda _: list(map(Scripted, range(3)))
    )
    # On the last row the first two trees agree. Each of them has a split jury; the third does not.
    X = np.array([[0, 0, 0]] * 10 + [[1, 1, 1]] * 10 + [[1, 1, 0]], float)
    model = ssl_mcs.CoForestClassifier()
    assert first_picks(model, X, [0] * 10 + [1] * 10 + [-1]) == {20: 1}
    assert [len(member.labels_) for member in model.estimators_] == [20, 20, 21]


def test_setred_graph_and_statistic():
    neighbors, _, is_edge = setred.relative_neighbors(np.array([[0.0], [-1], [2], [3], [-1.5]]), 1)
    assert neighbors[is_edge].tolist() == [1, 2]
    # Four uncut edges of weight 1, at a prior of a half: (0 − 2) / 1.
    p_value = setred.cut_edge_p_values(np.ones((1, 4)), np.zeros((1, 4), bool), np.array([0.5]))
    assert p_value == pytest.approx(0.02275, abs=1e-5)


def test_setred_rejects_a_confident_label_amid_another_class():
    # The second column places the rows. Row 4 is called 1 among the 0s; row 5 is called 1 rightly.
    X = np.array([[0, 0], [0, 20], [1, 100], [1, 120], [0.99, 10], [0.9, 110]])
    model = ssl_mcs.SetredClassifier(Scripted(), batch_size=4, max_iter=1)
    assert first_picks(model, X, [0, 0, 1, 1, -1, -1]) == {5: 1}


def test_co_svm_labels_the_rows_on_which_both_machines_agree():
    X, _, y = blobs(spread=2.5)
    first, second = (
        m.fit(X[:18], y[:18]).predict(X) for m in (DagSVC(1, 1.0), GeneticSVC(random_state=0))
    )
    agreed = {row: first[row] for row in range(18, 90) if first[row] == second[row]}
    assert 0 < len(agreed) < 72
    assert first_picks(ssl_mcs.CoTrainingSVC(gamma=1.0), X, y) == agreed


@pytest.mark.parametrize(("views", "best"), [([[0], [1]], 0), ([[1], [0]], 1)])
def test_co_svm_keeps_the_machine_that_is_better_on_held_out_true_labels(views, best):
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    X = np.column_stack([truth + rng.normal(0, 0.1, 60), rng.normal(size=60)])
    model = ssl_mcs.CoTrainingSVC(views=views, max_iter=0, random_state=0).fit(
        X, np.r_[truth[:30], [-1] * 30]
    )
    assert model.best_index_ == best
    assert model.held_out_hits_[best] == 30


def test_co_svm_tunes_on_true_labels_alone():
    X, _, y = blobs(spread=2)
    alone = GeneticSVC(random_state=3).fit(X[:18], y[:18])
    tuned = ssl_mcs.CoTrainingSVC(random_state=3).fit(X, y).estimators_[1]
    assert (tuned.C_, tuned.gamma_, tuned.fitness_) == (alone.C_, alone.gamma_, alone.fitness_)


def test_an_outside_method_starts_supervised_and_ends_as_itself():
    X, _, y = blobs(spread=2)
    model, spreading = SemiSupervisedBaseline(LabelSpreading(gamma=0.3)), LabelSpreading(gamma=0.3)
    for _, n_rows in zip(model.rounds(X, y), (18, 90), strict=True):
        assert_allclose(
            model.predict_proba(X), spreading.fit(X[:n_rows], y[:n_rows]).predict_proba(X)
        )


def test_co_svm_uses_no_more_unlabelled_rows_than_it_may():
    X, truth, y = blobs()
    model = ssl_mcs.CoTrainingSVC(max_unlabeled=10, random_state=0).fit(X, y)
    assert model.history_[-1]["n_labeled"] == 18 + 10
    assert_array_equal(model.transduction_, truth)


@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ({}, [2 * 1, 2 * 3]),
        ({"quota": "per-class"}, [2 * 2, 2 * 6]),
        ({"alpha": 5, "rounding": "up"}, [2 * 2, 2 * 4]),
    ],
)
@pytest.mark.parametrize(
    "method", [ssl_mcs.CoTrainingClassifier, ssl_mcs.EnsembleSelfTrainingClassifier]
)
def test_readings_of_the_quota_at_priors_of_one_to_three(method, settings, added):
    X, y = np.resize([0.0, 1.0], (200, 1)), np.r_[0, 1, 1, 1, np.full(196, -1)]
    model = method([Scripted()] * 2, alpha=4, max_iter=1).set_params(**settings)
    assert np.bincount(list(first_picks(model, X, y).values())).tolist() == added


def test_a_redrawn_pool_lets_go_of_rows_that_a_replenished_one_keeps():
    pool = Pool(np.arange(100), 10, np.random.default_rng(0))
    before = set(pool.rows)
    pool.redraw()
    assert len(before & set(pool.rows)) < 5
    assert sorted([*pool.rows, *pool.reserve]) == list(range(100))
    X, _, y = blobs(300)
    refilled, redrawn = (
        ssl_mcs.CoTrainingClassifier(alpha=3, max_iter=2, refill=refill, random_state=0).fit(X, y)
        for refill in ("replenish", "redraw")
    )
    assert_array_equal(refilled.labeled_iter_ == 1, redrawn.labeled_iter_ == 1)
    assert (refilled.labeled_iter_ != redrawn.labeled_iter_).any()


def test_kept_replicas_gain_each_new_row_once():
    X, y = np.linspace(0, 1, 40)[:, None], np.r_[[0] * 5, [-1] * 30, [1] * 5]
    model = ssl_mcs.CoTrainingClassifier(Scripted(), bootstrap=True, replicas="kept", max_iter=1)
    first, grown = (sorted(model.estimators_[0].rows_[:, 0]) for _ in model.rounds(X, y))
    assert grown == sorted([*first, *X[model.labeled_iter_ == 1, 0]])


def test_co_svm_judges_each_machine_on_rows_that_its_tuning_never_saw(monkeypatch):
    X, _, y = blobs(spread=2)
    tuned_on, tune = [], GeneticSVC.tune
    monkeypatch.setattr(GeneticSVC, "tune", lambda m, X, c: tuned_on.append(X) or tune(m, X, c))
    ssl_mcs.CoTrainingSVC(max_iter=0, random_state=0).fit(X, y)
    assert [len(rows) for rows in tuned_on] == [18, 12, 12, 12]
    assert set(np.unique(np.concatenate(tuned_on[1:])[:, 0], return_counts=True)[1]) == {2}


def test_assemble_traced_by_hand():
    # The second column places the rows, so the unlabelled ones start as 0 and 1. The member is
    # wrong on the labelled row 3 and on row 5: 0.8 / 4 + 0.2 / 2 of the weight.
    X = np.array([[0, 0], [0, 10], [1, 100], [0, 110], [0, 5], [0, 105]], float)
    model = ssl_mcs.AssembleClassifier(Scripted(), n_estimators=2, beta=0.8, random_state=0)
    weights = [model.weights_.copy() for _ in model.rounds(X, [0, 0, 1, 1, -1, -1])]
    assert weights[0] == pytest.approx([np.log(3) / 2, 0])  # and then its error is a half
    # Row 5 is now called 0. Row 3 alone is wrong, and weighs 7/3 against 1 for each other row.
    assert weights[1] == pytest.approx(np.log([7 / 3, 15 / 7]) / 2)
    assert model.transduction_.tolist() == [0, 0, 1, 1, 0, 0]


def test_rel_rasco_traced_by_hand():
    # Only the second column tells the two labelled rows apart, so every view is that column.
    X = np.column_stack([np.r_[0.5, 0.5, OPINIONS[2:, 0]], OPINIONS[:, 1]])
    model = ssl_mcs.RelRascoClassifier(Scripted())
    assert first_picks(model, X) == {2: 1, 6: 0}
    assert model.relevance_ == pytest.approx([0, np.log(2)])


def test_depuration_relabels_keeps_or_drops_a_row():
    X = np.array([0, 1, 2, 10, 11, 20, 21, 22, 1.1, 10.4, 15.4], float)[:, None]
    codes = np.array([0, 0, 0, 1, 1, 2, 2, 2, 1, 1, -1])
    assert depurate(X, 3, codes, np.array([8, 9])).tolist() == [0, 1]
    codes[[9, 10]] = -1, 0
    assert depurate(X, 2, codes, np.array([10])).tolist() == [-1]


def test_de_tri_training_edits_what_the_other_two_members_agree_on():
    # All are wrong on 4 of 60 rows, so each takes 7. They are called 1, but each lies amid 0s.
    given = np.column_stack([[0.0] * 30 + [1.0] * 26 + [0.0] * 4, np.r_[0:300:10, 1000:1030]])
    X = np.r_[given, np.column_stack([np.ones(8), np.arange(15, 300, 40)])]
    y = [0] * 30 + [1] * 30 + [-1] * 8
    for method, label in (ssl_mcs.TriTrainingClassifier, 1), (ssl_mcs.DeTriTrainingClassifier, 0):
        model = method(Scripted(), random_state=0).fit(X, y)
        assert [member.labels_[60:].tolist() for member in model.estimators_] == [[label] * 7] * 3
