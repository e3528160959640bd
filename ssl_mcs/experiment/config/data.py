"""From one entry of a config's `dataset` to the data sets that it stands for."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ssl_mcs.datasets.bundled import load_bundled
from ssl_mcs.datasets.catalogue import suites
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import Loaded, load_file
from ssl_mcs.datasets.openml import load_openml
from ssl_mcs.datasets.partitions import load_partitions
from ssl_mcs.errors import InputError
from ssl_mcs.experiment.config.settings import DatasetEntry
from ssl_mcs.tables.description import describe_strays, describe_table
from ssl_mcs.tables.formats.suffixes import without_gzip


class Data(NamedTuple):
    """A data set under its name. One that comes with its folds has a part for each."""

    name: str
    parts: list[Dataset]
    path: Path | None = None
    remarks: tuple[str, ...] = ()
    has_own_folds: bool = False
    own_share: float | None = None
    """The share of labels that those folds declare."""


def load_entry(entry: DatasetEntry, folder: Path, split_column: str | None) -> Iterator[Data]:
    """Yield an entry's data sets. Its paths start from a folder."""
    if entry.file is not None:
        path = folder / entry.file
        if entry.about and not path.exists():
            raise InputError(f"this config needs the file {path.resolve()}. {entry.about}")
        yield _of_table(entry.name or _stem(path), load_file(path, entry, split_column), path)
    elif entry.files is not None:
        yield from _of_files(entry.files, entry, folder, split_column)
    elif entry.partitions is not None:
        for name, path, folds, share in load_partitions(folder / entry.partitions, entry):
            yield Data(name, folds, path, has_own_folds=True, own_share=share)
    elif entry.openml is not None:
        name, loaded = load_openml(entry.openml, entry, split_column)
        yield _of_table(entry.name or name, loaded, None)
    elif entry.name in suites():
        # Some of its data sets are left raw for the papers' sake, but here all are treated alike.
        scaling = True if entry.standardise is None else entry.standardise
        for name in suites()[str(entry.name)]:
            member = entry.model_copy(update={"name": name, "standardise": scaling})
            yield Data(name, [load_bundled(member, split_column)])
    else:
        yield Data(str(entry.name), [load_bundled(entry, split_column)])


def _of_files(
    pattern: str, entry: DatasetEntry, folder: Path, split_column: str | None
) -> Iterator[Data]:
    matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207  may be absolute
    # A spreadsheet keeps a lock file beside each workbook that is open.
    files = [
        Path(m) for m in matches if (folder / m).is_file() and not Path(m).name.startswith("~$")
    ]
    if not files:
        raise InputError(f"no file matches {folder / pattern}.")
    stems = list(map(_stem, files))
    shared = os.path.commonpath([file.parent for file in files])
    for file, stem in zip(files, stems, strict=True):
        name = stem if stems.count(stem) == 1 else file.relative_to(shared).as_posix()
        yield _of_table(name, load_file(folder / file, entry, split_column), folder / file)


def _of_table(name: str, loaded: Loaded, path: Path | None) -> Data:
    dataset, table, features = loaded
    left_out = [f"left out {f.name!r} ({f.kind})" for f in features if not f.is_used]
    return Data(
        name, [dataset], path, (*describe_table(table), *left_out, *describe_strays(features))
    )


def _stem(path: Path) -> str:
    return without_gzip(path).stem
