"""A task: one run of one estimator on one split, as a pure function of its settings and data."""

import hashlib
import json
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ssl_mcs.arrays import UNLABELED, Ints
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.splits import Amount, draw_split
from ssl_mcs.experiment.estimators import Spec, build
from ssl_mcs.experiment.variants import NONE

Result = dict[str, Any]

MEASURES = ("error", "balanced_error", "macro_f1")


class Task(NamedTuple):
    """With `all_labels`, only round 0 runs, and every training row has its label."""

    data: str
    test: Amount | None
    labelled: Amount
    seed: int
    repeat: int
    spec: Spec
    rules: tuple[str, ...]
    all_labels: bool = False
    has_fixed_test: bool = False


def digest(content: Any) -> str:
    """Hash plain data."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def derive_seed(seed: int, repeat: int, purpose: str) -> int:
    """Return a seed that all methods of a repeat share, so that comparisons are paired."""
    return int(digest([seed, repeat, purpose])[:8], 16)


def make_method(spec: Spec, dataset: Dataset, origins: Ints, seed: int) -> Any:
    """Build a method for a data set whose encoded columns come from the features `origins`."""
    from ssl_mcs.ensemble.features import resolve_view
    from ssl_mcs.methods.baselines import as_method

    model, names = as_method(build(spec, dataset.classes), seed), dataset.feature_names
    if model.capabilities.views and model.views is not None:
        features = [v if v is None else resolve_view(v, names, len(names)) for v in model.views]
        model.set_params(views=[f and np.flatnonzero(np.isin(origins, f)) for f in features])
    return model


def run_task(task: Task, dataset: Dataset) -> Result:
    """Run the rounds and score each. The method sees neither hidden labels nor test rows."""
    from ssl_mcs.ensemble.rules import RULES

    seed = derive_seed(task.seed, task.repeat, "split")
    test_seed = derive_seed(task.seed, 0, "test") if task.has_fixed_test else None
    train, labelled, test = draw_split(dataset, task.test, task.labelled, seed, test_seed)
    X, origins = dataset.encode(train)
    truth, is_given = dataset.codes[train], np.isin(train, labelled)
    model = make_method(task.spec, dataset, origins, derive_seed(task.seed, task.repeat, "method"))
    scores: dict[str, dict[str, list[float]]] = {r: {m: [] for m in MEASURES} for r in task.rules}
    result: Result = {"n_train": len(train), "n_test": len(test), "scores": scores}
    y = truth if task.all_labels else np.where(is_given, truth, UNLABELED)
    with threadpool_limits(1):
        for codes, proba in model.staged_fit(X[train], y, X[test]):  # noqa: B007
            for rule in task.rules:
                combined = model.combine(proba) if rule == NONE else RULES[rule](proba)
                predicted = model.classes_[combined.argmax(axis=1)]
                for name, value in zip(
                    MEASURES, measure(dataset.codes[test], predicted), strict=True
                ):
                    scores[rule][name].append(value)
            if task.all_labels:
                if len(proba) > 1 and not is_given.all():
                    votes = model.member_votes(X[train[~is_given]])
                    result["agreement"] = 100 * float(np.mean((votes == votes[0]).all(axis=0)))
                return result
    is_checkable = (codes != UNLABELED) & ~is_given & (truth != UNLABELED)
    if is_checkable.any():
        is_wrong = model.classes_[codes[is_checkable]] != truth[is_checkable]
        result["pseudo_label_error"] = 100 * float(is_wrong.mean())
    return result


def measure(truth: Ints, predicted: Ints) -> tuple[float, float, float]:
    """Return the error, the balanced error and macro-F1, in percent."""
    size = max(truth.max(), predicted.max()) + 1
    hits, actual, claimed = (
        np.bincount(codes, minlength=size)
        for codes in (truth[truth == predicted], truth, predicted)
    )
    recall = hits[actual > 0] / actual[actual > 0]
    f1 = 2 * hits[actual + claimed > 0] / (actual + claimed)[actual + claimed > 0]
    error = 100 * (len(truth) - hits.sum()) / len(truth)
    return float(error), float(100 * (1 - recall.mean())), float(100 * f1.mean())
