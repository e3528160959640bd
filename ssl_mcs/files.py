"""Where bundled files are, and how every file is written."""

import operator
import os
import secrets
from collections.abc import Iterable
from functools import partial, reduce
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries configs/ and data/ inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
CONFIGS = _ROOT / "configs"
DATA = _ROOT / "data"
REPORT = "report"

TEMPORARY_FILES = ".ssl-mcs-*.tmp"


def bundled_configs() -> list[str]:
    """Return the names of the configs that ship with the package."""
    return sorted(path.stem for path in CONFIGS.glob("*.yaml"))


def bundled_papers() -> list[str]:
    """Return the names of the papers whose figures ship with the package."""
    return sorted(path.stem for path in (DATA / "published").glob("*.yaml"))


def way_to(file: Path, folder: Path) -> str:
    """Return a file's path as seen from a folder. To another drive, that is its whole path."""
    file, folder = file.resolve(), folder.resolve()
    if file.anchor != folder.anchor:
        return file.as_posix()
    return file.relative_to(folder, walk_up=True).as_posix()


def write_atomically(path: Path, content: bytes | str, *, sources: Iterable[Path] = ()) -> None:
    """Write a file so that it holds its old content or the new, whatever interrupts the write.

    Others get no more access to it than they have to each of its `sources`.
    """
    originals = [source.stat() for source in sources]
    mode = reduce(operator.and_, (original.st_mode for original in originals), 0o666) | 0o600
    temporary = path.with_name(TEMPORARY_FILES.replace("*", secrets.token_hex(8)))
    try:
        with open(temporary, "xb", opener=partial(os.open, mode=mode)) as stream:
            made = temporary.stat()
            if any(original.st_gid != made.st_gid for original in originals) and not mode & 0o004:
                temporary.chmod(made.st_mode & 0o707)  # another group's members are outsiders
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)
