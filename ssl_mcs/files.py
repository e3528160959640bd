"""Where bundled files are, and how every file is written."""

import os
import secrets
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


def bundled_datasets() -> list[str]:
    """Return the names of the data sets that ship with the package, or that it generates."""
    return sorted(["gaussian", *(path.stem for path in DATA.glob("*.csv"))])


def bundled_papers() -> list[str]:
    """Return the names of the papers whose figures ship with the package."""
    return sorted(path.stem for path in (DATA / "published").glob("*.csv"))


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write a file so that it holds its old content or the new, whatever interrupts the write."""
    temporary = path.with_name(TEMPORARY_FILES.replace("*", secrets.token_hex(8)))
    try:
        with temporary.open("xb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)
