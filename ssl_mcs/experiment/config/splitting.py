"""How a data set is split in each run of a repeat, and the facts that follow from that."""

from typing import Any, NamedTuple

import numpy as np

from ssl_mcs.arrays import UNLABELED
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.splits import Amount, Fold, OwnFold, draw_split
from ssl_mcs.errors import InputError, naming
from ssl_mcs.experiment.config.data import Data
from ssl_mcs.experiment.config.settings import TEST_KEYS, SplitSettings
from ssl_mcs.experiment.tasks import digest

_DEFAULT_TEST = 0.3  # a common share to hold out, for data that name no test rows
_DEFAULT_LABELLED = 0.1  # of a fully labelled table, so that most rows are left to learn from


class Trial(NamedTuple):
    """What one run of a repeat tests on. None is the data set's own test rows."""

    dataset: Dataset
    test: Amount | Fold | None


class Size(NamedTuple):
    """An amount of labels: as the config gives it, in rows, and as a share of the training rows."""

    amount: Amount
    n_rows: int
    share: float


class Splitting(NamedTuple):
    """`facts` are what a manifest keeps."""

    trials: list[Trial]
    sizes: list[Size]
    facts: dict[str, Any]


def plan_splits(data: Data, settings: SplitSettings) -> Splitting:
    """Try every split. Folds differ in size by a row or so, and the facts are of the first."""
    trials = _trials(data, settings)
    first = data.parts[0]
    n_blank = int(np.sum(first.codes == UNLABELED))
    has_own_labels = first.is_hidden is not None
    default = 1.0 if n_blank or has_own_labels else _DEFAULT_LABELLED
    sizes: dict[int, Size] = {}
    for amount in [default] if has_own_labels else settings.labelled or [default]:
        with naming(data.name):
            split, *_ = (draw_split(t.dataset, t.test, amount, seed=0) for t in trials)
        count = len(split.labelled)
        if count in sizes:
            raise InputError(f"labelled {sizes[count].amount} and {amount} both give {count} rows.")
        share = count / len(split.train)
        if has_own_labels:
            share = data.own_share or share
        elif isinstance(amount, float) and not n_blank:
            share = amount
        sizes[count] = Size(amount, count, share)
    fingerprints = [part.fingerprint for part in data.parts]
    facts = {
        "sha256": digest(fingerprints) if data.has_own_folds else first.fingerprint,
        "rows": len(first.codes),
        "features": len(first.feature_names),
        "classes": len(first.classes),
        "blank": n_blank,
        "train": len(split.train),
        "test": len(split.test),
        "fixed_test": trials[0].test is None or data.has_own_folds or bool(settings.fixed),
        "folds": len(trials),
        "counts": [size.amount for size in sizes.values() if isinstance(size.amount, int)],
        "noise": settings.noise or 0.0,
    }
    return Splitting(trials, list(sizes.values()), facts)


def unused_keys(data: Data, settings: SplitSettings) -> list[str]:
    """Return the keys of a split that a data set's own folds overrule."""
    overruled = set(TEST_KEYS) if data.has_own_folds else set()
    if data.parts[0].is_hidden is not None:
        overruled.add("labelled")
    return list(settings.model_dump(include=overruled, exclude_none=True))


def _trials(data: Data, settings: SplitSettings) -> list[Trial]:
    if len(settings.model_dump(include=TEST_KEYS, exclude_none=True)) > 1:
        raise InputError("give only one of test, column and folds.")
    if data.has_own_folds:
        return [Trial(part, OwnFold(n, len(data.parts))) for n, part in enumerate(data.parts)]
    [dataset] = data.parts
    if settings.folds:
        return [Trial(dataset, Fold(n, settings.folds)) for n in range(settings.folds)]
    if settings.test:
        return [Trial(dataset, settings.test)]
    return [Trial(dataset, _DEFAULT_TEST if dataset.is_test is None else None)]
