"""An output folder in which only one writer works at a time, and only on its own files."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ssl_mcs.errors import InputError
from ssl_mcs.files import TEMPORARY_FILES, write_atomically

Notify = Callable[[str], None]


@contextmanager
def locked(path: Path, notify: Notify) -> Iterator[None]:
    """Make a folder and hold it. The system frees the lock when a process dies."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except FileExistsError, NotADirectoryError:
        raise InputError(f"{path} cannot be a folder: a file is in the way.") from None
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Name another folder with --out.")
    lock = FileLock(path / ".ssl-mcs-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(f"Waiting for another ssl-mcs to finish in {path}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class OwnedFiles:
    """The files that one command wrote under a locked folder, listed in a hidden file there."""

    def __init__(self, folder: Path, command: str) -> None:
        self.folder = folder
        self._list = folder / f".ssl-mcs-{command}"
        listed = self._list.read_text("utf-8", "replace") if self._list.exists() else ""
        root = folder.resolve()
        # An edited list must not lead us to delete anything outside the folder.
        self._names = [n for n in listed.splitlines() if root in (root / n).resolve().parents]

    def check(self, names: list[str]) -> None:
        """Refuse to go on if another's file has one of these names."""
        for name in names:
            path = self.folder / name
            if name not in self._names and (path.exists() or path.is_symlink()):
                raise InputError(
                    f"{path} was not written by ssl-mcs, which will not overwrite it. "
                    "Move it, or choose another folder."
                )

    def replace(self, files: dict[str, bytes | str]) -> None:
        """Put these in place of all earlier files, which stay until every new one is on disk.

        The last file vouches for the others: it is the first to go and the last to come.
        """
        self.check(list(files))
        remove_unfinished(self.folder)
        staging = self._list.with_suffix(".new")
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            for place, (name, content) in enumerate(files.items()):
                (self.folder / name).parent.mkdir(exist_ok=True)
                write_atomically(staging / str(place), content)
            write_atomically(staging / "list", _lines(files))
            # Until the earlier files are gone, both they and the new ones are ours.
            write_atomically(self._list, _lines(dict.fromkeys([*self._names, *files])))
            voucher = list(files)[-1:]
            obsolete = [name for name in self._names if name not in files]
            for name in voucher + obsolete:
                (self.folder / name).unlink(missing_ok=True)
            for place, name in enumerate(files):
                (staging / str(place)).replace(self.folder / name)
            (staging / "list").replace(self._list)
        finally:
            shutil.rmtree(staging)
        self._names = list(files)


def _lines(names: Iterable[str]) -> str:
    return "".join(f"{name}\n" for name in names)


def remove_unfinished(folder: Path) -> None:
    """Clear away the temporary files of a killed writer."""
    for path in folder.glob(TEMPORARY_FILES):
        path.unlink()
