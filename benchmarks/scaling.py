"""How time and memory grow with the rows, and throughput with the workers."""

import time
from contextlib import closing

import numpy as np

import ssl_mcs
from benchmarks.harness import heading, isolated, paper_split, row, seconds, shown, warm_up
from ssl_mcs.experiment.config import read_config
from ssl_mcs.experiment.local import LocalExecutor
from ssl_mcs.experiment.plan import make_plan
from ssl_mcs.learners import DagSVC, GeneticSVC, NearestNeighborClassifier, ParzenClassifier
from ssl_mcs.methods.baselines import SupervisedBaseline

SIZES = (1, 3, 10)


def methods(size):
    knn = NearestNeighborClassifier
    # A batch that grows with the rows keeps the number of rounds the paper's.
    paper = {"alpha": 26 * size, "round_share": 0.667}
    return {
        "co-training, 5 × 1-NN": ssl_mcs.CoTrainingClassifier(knn(), bootstrap=True, **paper),
        "self-training, 5 × 1-NN": ssl_mcs.EnsembleSelfTrainingClassifier(
            knn(), bootstrap=True, **paper
        ),
        "co-training, mixed": ssl_mcs.CoTrainingClassifier(
            [knn(), knn(5), ParzenClassifier()], **paper
        ),
        "svm": SupervisedBaseline(DagSVC()),
        "ga-svm": SupervisedBaseline(GeneticSVC()),
        "co-svm, 2 rounds": ssl_mcs.CoTrainingSVC(max_iter=2),
    }


def scored_run(name, size):
    rng = np.random.default_rng(0)
    X, y, X_test, _ = (np.concatenate([part] * size) for part in paper_split("letter"))
    X, X_test = (part + rng.normal(0, 0.5, part.shape) for part in (X, X_test))
    model = methods(size)[name].set_params(random_state=0)

    def run():
        for _, proba in model.staged_fit(X, y, X_test):
            model.combine(proba)

    return {"fit": seconds(run)}


def throughput(n_jobs):
    """Return Letter's tasks a minute, once the workers have started."""
    plan = make_plan(*read_config("letter", repeats=4))
    tasks = {repr(task): task for runs in plan.cells.values() for task in runs.tasks}
    with closing(LocalExecutor(n_jobs)) as executor:
        list(executor.run(dict(list(tasks.items())[:n_jobs]), plan.datasets))
        start = time.perf_counter()
        list(executor.run(tasks, plan.datasets))
        return 60 * len(tasks) / (time.perf_counter() - start)


def main(*only):
    warm_up()
    if not only or "workers" in only:
        one, two = throughput(1), throughput(2)
        heading("Workers", "1 worker, tasks a minute", "2 workers", "ratio")
        row(f"{one:.1f}", f"{two:.1f}", f"{two / one:.2f}")
    if not only or "rows" in only:
        heading(
            "Letter, with noisy copies of its rows",
            "method",
            *(f"{n}×, s" for n in SIZES),
            "10×, MB",
        )
        for name in methods(1):
            results = [isolated(lambda n=name, s=size: scored_run(n, s), 1800) for size in SIZES]
            row(name, *(shown(result, "fit") for result in results), results[-1].get("mb", ""))
