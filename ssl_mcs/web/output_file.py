"""The output of `annotate`: resumed if it is ours, and never written over another's change."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ssl_mcs.errors import InputError, counted
from ssl_mcs.labelling.labeller import Labeller
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.labelling.sources import Sources
from ssl_mcs.tables.destination import check_destination
from ssl_mcs.tables.formats.suffixes import format_suffix
from ssl_mcs.web.messages import Job

# These describe the table's file, and so do not hold of an output in another format.
_OF_THE_FORMAT = ("encoding", "delimiter", "sheet")

type _Stamp = tuple[int, int, int] | None


class OutputFile:
    """The file, and the version of it that was last read or written here."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._stamp: _Stamp = None

    @property
    def has_changed(self) -> bool:
        """Whether another program has written it since. One that is gone can be written again."""
        return _stamp(self._job.output) not in (None, self._stamp)

    @property
    def is_as_saved(self) -> bool:
        """Whether it is there, and unchanged."""
        return self._stamp is not None and _stamp(self._job.output) == self._stamp

    def open(self) -> tuple[Labeller, list[str]]:
        """Return a labeller of the output or, if there is none, of the table; and any remarks."""
        job = self._job
        stamp = _stamp(job.output)
        labeller = self._labeller(job.table)
        labeller.check_room(job.output)
        if stamp is None:
            return labeller, []
        try:
            resumed = self._labeller(job.output)
        except InputError as error:
            raise InputError(f"the output cannot be resumed. {error}") from None
        _refuse_a_stranger(resumed.sources, labeller.sources, job)
        self._stamp = stamp
        return resumed, list(_unused_labels(resumed, labeller, job))

    def save(self, result: Labelling) -> bool:
        """Write the result, and return False instead if another program has changed the file."""
        job = self._job
        inputs = [job.table, *job.learn_from]
        check_destination(job.output, inputs, force=True)
        sources = [path for path in (*inputs, job.output) if path.exists()]
        # A large table takes seconds to write, and the file may change meanwhile.
        draft = job.output.with_name(f".draft.{job.output.name}")
        try:
            result.output.edited_table().write(draft, sources)
            if self.has_changed:
                return False
            stamp = _stamp(draft)
            draft.replace(job.output)
        finally:
            draft.unlink(missing_ok=True)
        self._stamp = stamp
        return True

    def _labeller(self, path: Path) -> Labeller:
        job = self._job
        options = dict(job.options)
        if format_suffix(path) != format_suffix(job.table):
            options |= dict.fromkeys(_OF_THE_FORMAT)
        # The class to find was checked against the table. Since then, any class may have come.
        options["may_lack_find"] = path == job.output
        return Labeller(
            path, job.target, find=job.find, learn_from=job.learn_from, seed=job.seed, **options
        )


def row_keys(sources: Sources) -> list[str]:
    """Name each row by its checksum, and by its place among the rows that share that.

    The columns that are not learnt from, such as a key, put those in order.
    """
    table = sources.table
    checksums = pd.Series(sources.own_checksums())
    copied = np.flatnonzero(checksums.duplicated(keep=False))
    used = {table.find(feature.name) for feature in sources.readings[-1] if feature.is_used}
    others = [table.columns[name] for name in sorted(table.columns.keys() - used - {table.target})]
    ranks = [np.argsort(np.argsort(column.texts))[column.which[copied]] for column in others]
    in_order = checksums[copied[np.lexsort([copied, *ranks[::-1]])]]
    copies = in_order.groupby(in_order).cumcount().reindex(checksums.index, fill_value=0)
    return [f"{checksum:x}-{copy}" for checksum, copy in zip(checksums, copies, strict=True)]


def _refuse_a_stranger(output: Sources, table: Sources, job: Job) -> None:
    if not output.table.earlier:
        raise InputError(f"{job.output} exists, and is no output of ssl-mcs. Name another file.")
    if output.lineage() != table.lineage():
        raise InputError(
            f"{job.output} was not made from {job.table} as that is now, with these options. "
            f"Name another output, or go on from {job.output} by giving it as the table."
        )


def _unused_labels(output: Labeller, table: Labeller, job: Job) -> Iterable[str]:
    def n_labels_by_contents(labeller: Labeller) -> pd.Series:
        return pd.Series(labeller.labels != "").groupby(labeller.sources.own_checksums()).sum()

    surplus = n_labels_by_contents(table) - n_labels_by_contents(output)
    if n_unused := int(np.nansum(surplus.clip(lower=0))):
        yield (
            f"{job.table} has {counted(n_unused, 'label')} that {job.output} lacks. Only those of "
            f"{job.output} are used."
        )


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
