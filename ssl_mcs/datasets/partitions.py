"""KEEL's own partitions: each fold's training rows, test rows and perhaps hidden labels."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs.arrays import Array
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import load_table
from ssl_mcs.errors import InputError, listing, naming
from ssl_mcs.tables.formats.opening import open_file
from ssl_mcs.tables.options import LAST_COLUMN, Source
from ssl_mcs.tables.table import read_table

# As in iris-ssl10-10-3tra.dat: the name, the percentage of labels, the folds, and this fold.
_TRAINING_FILE = re.compile(r"((.+?)(?:-ssl(\d+))?)-(\d+)-(\d+)tra\.dat")
_HIDDEN = "unlabeled"


class Partitions(NamedTuple):
    """A data set's folds, and the share of labels that its files' names declare, if any."""

    name: str
    folder: Path
    folds: list[Dataset]
    share: float | None


def load_partitions(folder: Path, source: Source) -> list[Partitions]:
    """Load every data set in a folder or below it."""
    found: dict[tuple[Path, str], list[re.Match[str]]] = {}
    for path in sorted(folder.rglob("*tra.dat")):
        if parts := _TRAINING_FILE.fullmatch(path.name):
            found.setdefault((path.parent, parts[1]), []).append(parts)
    if not found:
        raise InputError(f"{folder} holds no file with a name such as iris-ssl10-10-1tra.dat.")
    short_names = [files[0][2] for files in found.values()]
    full_names = [full_name for _, full_name in found]
    loaded = []
    for (parent, full_name), files in found.items():
        _, name, percent, n_folds, _ = files[0].groups()
        numbers = range(1, int(n_folds) + 1)
        if sorted(int(file[5]) for file in files) != list(numbers):
            raise InputError(
                f"{parent} needs one training file for each of {full_name}'s {n_folds} folds."
            )
        folds = [_load_fold(parent / f"{full_name}-{n_folds}-{n}", source) for n in numbers]
        if full_names.count(full_name) > 1:
            name = (parent.relative_to(folder) / full_name).as_posix()
        elif short_names.count(name) > 1:
            name = full_name
        loaded.append(Partitions(name, parent, folds, int(percent) / 100 if percent else None))
    return loaded


def _load_fold(stem: Path, source: Source) -> Dataset:
    """Return the training rows, and then the test rows."""
    train, target = _read(Path(f"{stem}tra.dat"), source)
    if "target" in source.model_fields_set and source.target not in (target, LAST_COLUMN):
        raise InputError(f"the target of {stem}tra.dat is {target!r}, and not {source.target!r}.")
    test, test_target = _read(Path(f"{stem}tst.dat"), source)
    test = test.rename(columns={test_target: target})  # which some of KEEL's files call otherwise
    if list(test) != list(train):
        raise InputError(
            f"{stem}tst.dat has other columns than the training file: {listing(test)}."
        )
    is_hidden = (train[target] == _HIDDEN).to_numpy()
    train[target] = _true_labels(train, target, is_hidden, Path(f"{stem}trs.dat"), source)
    frame = pd.concat([train, test], ignore_index=True)
    nominal = [name for name, cells in train.items() if cells.dtype == "category"]
    frame = frame.astype(dict.fromkeys(nominal, "category"))
    source = source.model_copy(update={"target": target})
    with naming(f"{stem}tra.dat"):
        dataset = load_table(read_table(frame, source), source).dataset
    rows = dataset.row_numbers
    hidden = np.isin(rows, np.flatnonzero(is_hidden)) if is_hidden.any() else None
    return replace(dataset, is_test=rows >= len(train), is_hidden=hidden)


def _read(path: Path, source: Source) -> tuple[pd.DataFrame, str]:
    """Return a file's rows, and its output or else its last column."""
    with naming(path):
        contents = open_file(path, source, source.target)
    frame = pd.DataFrame(dict(zip(contents.names, contents.columns, strict=True)))
    declared = [name for name in contents.names if name == contents.target]
    return frame, (declared or contents.names)[-1]


def _true_labels(
    train: pd.DataFrame, target: str, is_hidden: Array, path: Path, source: Source
) -> pd.Series:
    """Return the training rows' labels, with the hidden ones from their own file if it is there."""
    labels = train[target].astype(object).mask(is_hidden)
    if not is_hidden.any() or not path.exists():
        return labels
    truth, true_target = _read(path, source)
    # Some training files have a few more labelled rows, so the two are aligned by their ends.
    truth.index += len(train) - len(truth)
    hidden = train[is_hidden].drop(columns=target).astype(object)
    if not hidden.equals(truth.drop(columns=true_target).astype(object).reindex(hidden.index)):
        raise InputError(f"{path} does not have the rows of its training file, in their order.")
    return labels.fillna(truth[true_target].astype(object))
