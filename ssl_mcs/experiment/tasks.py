"""A task: one run of one estimator on one split, as a pure function of its settings and data."""

import hashlib
import json
import sys
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ssl_mcs.arrays import UNLABELED, Floats, Ints, blocks
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.splits import Amount, Fold, Split, add_noise, draw_split
from ssl_mcs.experiment.estimators import Spec, build
from ssl_mcs.experiment.scoring import MEASURES, measure, percent
from ssl_mcs.experiment.versions import Versions

Result = dict[str, Any]

NONE = "none"
"""The ensemble or rule of a method that has no choice of one."""

TIMES = ("fit_seconds", "predict_seconds")

_ROWS_PER_BLOCK = 8192


class Task(NamedTuple):
    """With `all_labels`, only round 0 runs, and every training row has its label.

    A task that `is_timed` gives the run's `TIMES` in place of its scores.
    """

    data: str
    test: Amount | Fold | None
    labelled: Amount
    seed: int
    repeat: int
    spec: Spec
    rules: tuple[str, ...]
    all_labels: bool = False
    has_fixed_test: bool = False
    versions: Versions = {}  # noqa: RUF012  never changed
    noise: float = 0.0
    is_timed: bool = False

    @property
    def key(self) -> str:
        """Its name: a hash of its settings, its data and the code that runs it."""
        return digest(self)[:32]

    @property
    def fold(self) -> int:
        return self.test.number if isinstance(self.test, Fold) else 0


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
    if model.unlabeled != "auto":  # an object's own mark, for the user's own labels
        model.set_params(unlabeled="auto")
    if model.capabilities.views and model.views is not None:
        features = [v if v is None else resolve_view(v, names, len(names)) for v in model.views]
        model.set_params(views=[f and np.flatnonzero(np.isin(origins, f)) for f in features])
    return model


def draw_rows(task: Task, dataset: Dataset) -> tuple[Split, Ints]:
    """Return a task's split, and the labels that its method gets for the training rows."""
    seed = derive_seed(task.seed, task.repeat, "split")
    test_seed = derive_seed(task.seed, 0, "test") if task.has_fixed_test else None
    split = draw_split(dataset, task.test, task.labelled, seed, test_seed)
    labels = dataset.codes[split.train]
    if not task.all_labels:
        labels = np.where(np.isin(split.train, split.labelled), labels, UNLABELED)
    if task.noise:
        seed = derive_seed(task.seed, task.repeat, f"noise {task.fold}")
        labels = add_noise(labels, task.noise, len(dataset.classes), seed)
    return split, labels


def run_task(task: Task, dataset: Dataset) -> Result:
    """Run the rounds and score each. The method sees neither hidden labels nor test rows."""
    (train, labelled, test), y = draw_rows(task, dataset)
    with _one_thread():
        X, origins, vectors = dataset.encode(train)
    truth, is_given = dataset.codes[train], np.isin(train, labelled)
    seed = derive_seed(task.seed, task.repeat, f"method {task.fold}" if task.fold else "method")
    model = make_method(task.spec, dataset, origins, seed)
    # Where the encoder knows of none, the columns of a file may still be an embedding's.
    if vectors and model.capabilities.vectors and model.vectors is None:
        model.set_params(vectors=vectors)
    if task.is_timed:
        return _times(model, X[train], y, X[test])
    scores: dict[str, dict[str, list[float]]] = {r: {m: [] for m in MEASURES} for r in task.rules}
    result: Result = {"n_train": len(train), "n_test": len(test), "scores": scores}
    is_hidden = ~is_given & (truth != UNLABELED)
    with _one_thread():
        for codes, proba in model.staged_fit(X[train], y, X[test]):  # noqa: B007
            for rule, predicted in _predictions(model, proba, task.rules):
                for name, value in zip(
                    MEASURES, measure(dataset.codes[test], predicted), strict=True
                ):
                    scores[rule][name].append(value)
            if task.all_labels:
                if len(proba) > 1 and not is_given.all():
                    votes = model.member_votes(X[train[~is_given]])
                    result["agreement"] = percent((votes == votes[0]).all(axis=0))
                return result
        if is_hidden.any():
            labels = _transductions(model, X[train], codes, task.rules)
            result["transductive_error"] = {
                rule: percent(labels[rule][is_hidden] != truth[is_hidden]) for rule in task.rules
            }
    if (is_checkable := is_hidden & (codes != UNLABELED)).any():
        is_wrong = model.classes_[codes[is_checkable]] != truth[is_checkable]
        result["pseudo_label_error"] = percent(is_wrong)
    return result


def _times(model: Any, X: Floats, y: Ints, X_test: Floats) -> Result:
    """Return the processor time of a second fit and prediction. The first may have to compile."""
    from sklearn.base import clone

    with _one_thread():
        clone(model).fit(X, y).predict(X_test)
        start = time.process_time()
        model.fit(X, y)
        fitted = time.process_time()
        model.predict(X_test)
        return dict(zip(TIMES, (fitted - start, time.process_time() - fitted), strict=True))


def _predictions(model: Any, proba: Floats, rules: Sequence[str]) -> Iterator[tuple[str, Ints]]:
    """Yield each rule's labels for members × rows × classes."""
    from ssl_mcs.ensemble.rules import RULES

    if rules[0] in (NONE, "mean") and len(rules) == 1:
        combine = model.combine if rules[0] == NONE else RULES["mean"]
        yield rules[0], model.classes_[combine(proba).argmax(axis=1)]
        return
    # Every fixed rule follows members that agree, so only the other rows need combining.
    votes = proba.argmax(axis=2)
    disputed = np.flatnonzero((votes != votes[0]).any(axis=0))
    codes, proba = votes[0], proba[:, disputed]
    for rule in rules:
        codes[disputed] = RULES[rule](proba).argmax(axis=1)
        yield rule, model.classes_[codes]


def _transductions(model: Any, X: Floats, codes: Ints, rules: Sequence[str]) -> dict[str, Ints]:
    """Return the `transduction_` that the model would have under each rule."""
    labels = {rule: model.transduction_.copy() for rule in rules}
    if others := [rule for rule in rules if rule not in (NONE, getattr(model, "rule", None))]:
        rest = np.flatnonzero(codes == UNLABELED)
        for part in blocks(len(rest), _ROWS_PER_BLOCK):
            for rule, predicted in _predictions(model, model.watch(X[rest[part]])(), others):
                labels[rule][rest[part]] = predicted
    return labels


def _one_thread() -> Any:
    """Keep the numerical libraries to one thread, so that their results never vary."""
    return _controller(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _controller(n_modules: int) -> Any:
    """Finding the libraries can take longer than a task, and only an import adds one."""
    return ThreadpoolController()
