"""Each method beside sslearn's, with the same members and, as far as both have them, settings."""

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

import ssl_mcs
from ssl_mcs.learners import TreeClassifier

# Ours, and the peer's. Each side grows trees with the builder that it has by default.
MEMBERS = {
    "3-NN": (KNeighborsClassifier(3), KNeighborsClassifier(3)),
    "tree": (TreeClassifier(), DecisionTreeClassifier(random_state=0)),
}


def pairs(kind, y):
    """Return our estimator and the peer's, by method."""
    from sslearn import wrapper
    from sslearn.utils import calc_number_per_class

    class TwoHalves(wrapper.CoTraining):
        def fit(self, X, y):
            halves = np.array_split(range(X.shape[1]), 2)
            return super().fit(X, y, features=list(map(list, halves)))

    own, member = MEMBERS[kind]
    n_given, n_blank = int(np.sum(y >= 0)), int(np.sum(y < 0))
    batch = int(sum(calc_number_per_class(y[y >= 0]).values()))
    neighbors = [KNeighborsClassifier(k) for k in (1, 3, 5)]
    trios = [
        neighbors if kind == "3-NN" else [m, GaussianNB(), neighbors[1]] for m in (own, member)
    ]
    return {
        "tri-training": (ssl_mcs.TriTrainingClassifier(own), wrapper.TriTraining(member)),
        "democratic": (
            ssl_mcs.DemocraticCoLearningClassifier(trios[0]),
            wrapper.DemocraticCoLearning(trios[1]),
        ),
        "co-forest": (ssl_mcs.CoForestClassifier(own), wrapper.CoForest(member, n_estimators=6)),
        "setred": (
            ssl_mcs.SetredClassifier(
                own, significance=0.05, batch_size=n_given, pool_size=n_blank // 4
            ),
            wrapper.Setred(member),
        ),
        # Its pool of 75 grows by two batches a round; ours gets the mean size.
        "two-view": (
            ssl_mcs.TwoViewCoTrainingClassifier(
                own, batch_size=batch // 2, pool_size=75 + 30 * batch
            ),
            TwoHalves(member),
        ),
        "rasco": (
            ssl_mcs.RascoClassifier(own, batch_size=batch, pool_size=n_blank),
            wrapper.Rasco(member, n_estimators=10),
        ),
        "rel-rasco": (
            ssl_mcs.RelRascoClassifier(own, batch_size=batch),
            wrapper.RelRasco(member, n_estimators=10),
        ),
        # It never stops by itself, and its default of 100 rounds would only be slower.
        "de-tri-training": (
            ssl_mcs.DeTriTrainingClassifier(own),
            wrapper.DeTriTraining(member, max_iterations=3),
        ),
        # It takes nearly all of its pool of 100 each round.
        "by-committee": (
            ssl_mcs.CoTrainingByCommitteeClassifier(
                own, batch_size=100, pool_size=100, max_iter=100
            ),
            wrapper.CoTrainingByCommittee(BaggingClassifier(member, random_state=0)),
        ),
        # sslearn's own does not run on this scikit-learn, whose class it wraps.
        "single-self-training": (
            ssl_mcs.SingleSelfTrainingClassifier(own, batch_size=batch, pool_size=n_blank),
            SelfTrainingClassifier(member, criterion="k_best", k_best=batch, max_iter=40),
        ),
    }


def seeded(model, seed):
    if hasattr(model, "random_state"):
        model.random_state = seed
    return model
