"""Timing in a child process, which gives each measurement its own peak memory and time limit."""

import multiprocessing
import resource
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

import ssl_mcs
from ssl_mcs.datasets.bundled import load_bundled
from ssl_mcs.datasets.splits import draw_split
from ssl_mcs.learners import ParzenClassifier
from ssl_mcs.tables.options import Source

PAPER_SPLITS = {"letter": (0.3, 0.15), "optdigits": (None, 190)}


def isolated(function, limit=600):
    """Return the function's dictionary, with `mb` added; or `failure`, if it fails or overruns.

    A generator yields dictionaries instead, and only its first step has the time limit.
    """
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def work():
        warnings.simplefilter("ignore")
        try:
            results = function()
            for result in [results] if isinstance(results, dict) else results:
                theirs.send(result)
        except Exception as error:
            theirs.send({"failure": type(error).__name__})
        theirs.send({"mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024})

    child = context.Process(target=work)
    child.start()
    result = {} if ours.poll(limit) else {"failure": "stopped", "limit": limit}
    while not result.keys() & {"mb", "limit"}:
        result |= ours.recv()
    child.kill()
    child.join()
    return result


def seconds(function, budget=0.3, timer=time.process_time):
    """Return the least CPU time, or time on another timer, of as many calls as fit the budget."""
    times = []
    while sum(times) < budget and len(times) < 50:
        start = timer()
        function()
        times.append(timer() - start)
    return min(times)


def sides(ours, peer):
    """Join two measurements into one row of figures."""
    return {f"our_{k}": v for k, v in ours.items()} | {f"peer_{k}": v for k, v in peer.items()}


def times_faster(ratio):
    return "" if np.isnan(ratio) else f"{ratio:.1f}" if ratio < 20 else f"{ratio:.0f}"


def warm_up():
    """Load the compiled loops, so that no measurement pays for that."""
    X, y, _, _ = synthetic(300, 4, 2, 30)
    ssl_mcs.CoTrainingClassifier().fit(X, y)
    ssl_mcs.CoTrainingClassifier(ParzenClassifier()).fit(X, y)
    for method in (
        ssl_mcs.CoTrainingSVC,
        ssl_mcs.TriTrainingClassifier,
        ssl_mcs.AutoEnsembleClassifier,
    ):
        with threadpool_limits(1):  # a pool of threads would not survive the fork
            method().fit(X, y).predict(X)


def paper_split(name, seed=0):
    """Return training rows, their partial labels, test rows and their labels."""
    dataset = load_bundled(Source(name=name))
    return arrays(dataset, *PAPER_SPLITS[name], seed)[:4]


def arrays(dataset, test, labelled, seed):
    """Return what `paper_split` does, and the training rows' true labels."""
    train, given, held = draw_split(dataset, test, labelled, seed)
    X, codes = dataset.encode(train)[0], dataset.codes
    return (
        X[train],
        np.where(np.isin(train, given), codes[train], -1),
        X[held],
        codes[held],
        codes[train],
    )


def synthetic(n_rows, n_columns, n_classes, n_labelled, skew=1, n_test=5000):
    """Overlapping clusters of floats without ties, three to a class."""
    rng = np.random.default_rng(0)
    priors = np.geomspace(skew, 1, n_classes)
    truth = rng.choice(n_classes, n_rows + n_test, p=priors / priors.sum())
    truth[: 5 * n_classes] = np.arange(5 * n_classes) % n_classes
    centers = rng.normal(size=(n_classes, 3, n_columns)) * 5 / n_columns**0.5
    X = centers[truth, rng.integers(3, size=len(truth))] + rng.normal(size=(len(truth), n_columns))
    y = np.where(np.arange(n_rows) < n_labelled, truth[:n_rows], -1)
    return X[:n_rows], y, X[n_rows:], truth[n_rows:]
