"""The built-in learners that scikit-learn also has, as a committee uses them in a round."""

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import paper_split, seconds, times_faster, warm_up
from ssl_mcs.learners import DagSVC, NaiveBayesClassifier, TreeClassifier

KEY = ["learner", "rows"]
PAIRS = {
    "tree": (TreeClassifier(random_state=0), DecisionTreeClassifier(random_state=0)),
    "svm": (DagSVC(10, 0.01), SVC(C=10, gamma=0.01)),
    "naive-bayes": (NaiveBayesClassifier(), GaussianNB()),
}


def trial(ours, peer, X, codes):
    def our_round():
        ours.learn(X, codes, np.ones(len(X), np.intp))
        ours.posterior(X)

    ours.tune(X, codes)
    with threadpool_limits(1):
        return {"ours": seconds(our_round), "peer": seconds(lambda: peer.fit(X, codes).predict(X))}


def measure():
    warm_up()
    X, y, _, _ = paper_split("letter")
    X, y = X[y >= 0], y[y >= 0]
    for name, pair in PAIRS.items():
        for rows in (np.argsort(y)[::10], np.arange(len(y))):
            yield {"learner": name, "rows": len(rows)} | trial(*pair, X[rows], y[rows])


def tables(figures):
    columns = {
        "Learner": "`" + figures["learner"] + "`",
        "Rows": figures["rows"],
        "Ours, ms": (1000 * figures["ours"]).map("{:.2f}".format),
        "scikit-learn, ms": (1000 * figures["peer"]).map("{:.2f}".format),
        "Ratio": (figures["peer"] / figures["ours"]).map(times_faster),
    }
    return {"learners": pd.DataFrame(columns)}
