"""Fill the blank labels of a table."""

from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ssl_mcs import registry
from ssl_mcs.arrays import UNLABELED, Floats, Ints
from ssl_mcs.datasets.loading import Loaded, load_file
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.labelling.assessment import Assessment, assess
from ssl_mcs.learners.folds import held_out_sets
from ssl_mcs.methods.baselines import as_method
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import Table
from ssl_mcs.tables.writing import Edits, check_destination, write_table

_FOLDS = 5
_CONFIDENCE, _SOURCE = "confidence", "label_source"


class Labelling(NamedTuple):
    """What was done. `assessment` is None where no class has a label to spare."""

    loaded: Loaded
    predicted: Ints
    assessment: Assessment | None
    added_columns: list[str]


def label_table(
    path: Path, source: Source, output: Path, method: str, seed: int, force: bool
) -> Labelling:
    """Write a copy of the table with every label filled."""
    if method not in registry.METHODS:
        raise InputError(unknown("method", method, registry.METHODS))
    check_destination(output, [path], force=force)
    loaded = load_file(path, source)
    dataset, table, _ = loaded
    blank = np.flatnonzero(dataset.codes == UNLABELED)
    if not len(blank):
        raise InputError(
            f"{path}: column {source.target!r} has no blank rows to fill. If a mark such as ? or "
            "-1 stands for a blank, name it with --blank."
        )
    names = _new_column_names(table)
    # The order of the rows is shuffled, so that how the file is sorted settles no tie.
    order = np.random.default_rng(seed).permutation(len(dataset.codes))
    X, _ = dataset.encode(order)
    model = as_method(registry.load(registry.METHODS[method])(), seed)
    shuffled, codes = X[order], dataset.codes[order]
    folds = held_out_sets(codes, _FOLDS, np.random.default_rng(seed))
    with tqdm(desc="Cross-validating and labelling", total=len(folds) + 1, unit="fit") as bar:
        assessment = assess(model, shuffled, codes, folds, bar.update) if folds else None
        deque(model.rounds(shuffled, codes), maxlen=0)
        proba = model.predict_proba(X[blank])
        bar.update()
    write_table(table, _edits(loaded, source.target, blank, proba, names), output, [path])
    return Labelling(loaded, proba.argmax(axis=1), assessment, names)


def _new_column_names(table: Table) -> list[str]:
    names = [_CONFIDENCE, _SOURCE]
    for place in range(len(names)):
        while names[place] in table.places:
            names[place] += "_ssl_mcs"
    return names


def _edits(loaded: Loaded, target: str, blank: Ints, proba: Floats, names: list[str]) -> Edits:
    dataset, table, _ = loaded
    target = table.find(target)
    place = table.places[target]
    # A new label is a copy of a given one: the same type, and the spelling without stray spaces.
    spellings: list[Any] = [
        min(
            (table.grid.rows[line][place] for line in table.lines[dataset.codes == code]),
            key=lambda cell: len(str(cell)),
        )
        for code in range(len(dataset.classes))
    ]
    labels = [spellings[code] for code in proba.argmax(axis=1)]
    confidences = np.ones(len(dataset.codes))
    confidences[blank] = proba.max(axis=1).round(4)
    sources = np.where(dataset.codes == UNLABELED, "predicted", "given")
    added = zip(names, [confidences.tolist(), sources.tolist()], strict=True)
    filled = dict(zip(blank.tolist(), labels, strict=True))
    return {target: filled} | {name: dict(enumerate(cells)) for name, cells in added}
