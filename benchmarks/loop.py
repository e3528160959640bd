"""Didaci and Roli's Letter run, scored every round, against that loop refitting scikit-learn."""

from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import heading, isolated, paper_split, ratio, row, seconds, shown, warm_up
from benchmarks.refit import RefitGraded, RefitNeighbors, RefitParzen
from ssl_mcs import CoTrainingClassifier
from ssl_mcs.learners import NearestNeighborClassifier, ParzenClassifier


def main(*only):
    warm_up()
    X, y, X_test, y_test = paper_split("letter")
    bandwidth = ParzenClassifier().fit(X[y >= 0], y[y >= 0]).bandwidth_
    members = {
        "1-NN": (NearestNeighborClassifier(), RefitGraded()),
        "plain 1-NN": (KNeighborsClassifier(1), RefitNeighbors(1, algorithm="brute")),
        "5-NN": (NearestNeighborClassifier(5), RefitNeighbors(5, algorithm="brute")),
        "Parzen": (ParzenClassifier(), RefitParzen(bandwidth)),
    }
    ensembles = {f"5 × {name}": [name] * 5 for name in ("1-NN", "plain 1-NN", "Parzen")}
    ensembles["mixed"] = ["1-NN", "5-NN", "Parzen"]

    def scored_run(names, side):
        estimators = [members[name][side] for name in names]
        model = CoTrainingClassifier(
            estimators, bootstrap=len(names) == 5, alpha=4, round_share=0.667, random_state=0
        )

        def run():
            for _, proba in model.staged_fit(X, y, X_test):
                (model.combine(proba).argmax(axis=1) != y_test).mean()

        return {"fit": seconds(run, budget=3), "rounds": model.n_iter_}

    heading(
        "Scored Letter loop",
        "ensemble",
        "rounds",
        "ours, s",
        "refit, s",
        "ratio",
        "ours, MB",
        "refit, MB",
    )
    for title, names in ensembles.items():
        if not only or title.split()[-1] in only:
            ours, refit = (isolated(lambda n=names, s=side: scored_run(n, s)) for side in (0, 1))
            row(
                title,
                ours["rounds"],
                shown(ours, "fit"),
                shown(refit, "fit"),
                ratio(ours, refit, "fit"),
                ours["mb"],
                refit["mb"],
            )
