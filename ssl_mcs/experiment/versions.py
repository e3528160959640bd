"""The versions of all code that a result depends on."""

import hashlib
import inspect
from collections.abc import Iterable
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

import ssl_mcs
from ssl_mcs.experiment.estimators import Spec, classifier_class, specs_within

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
# The readers of tables are not here: what they read is hashed.
_SOURCES = (
    "arrays.py",
    "learners/*.py",
    "ensemble/*.py",
    "proportions.py",
    "methods/**/*.py",
    "datasets/dataset.py",
    "datasets/splits.py",
    "experiment/estimators.py",
    "experiment/tasks.py",
)


@cache
def core_versions() -> dict[str, str]:
    """Return the versions of the numerical libraries and this package, with its source's hash."""
    package = Path(ssl_mcs.__file__).parent
    source = _hash_files(path for pattern in _SOURCES for path in sorted(package.glob(pattern)))
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"ssl-mcs": f"{ssl_mcs.__version__}+{source}", **libraries}


def versions_for(spec: Spec) -> dict[str, str]:
    """Add the versions of any other package that a spec names."""
    paths = {part["class"] for part in specs_within(spec)}
    outside = sorted(p for p in paths if p.partition(".")[0] not in ("ssl_mcs", "sklearn"))
    return core_versions() | {path: _outside_version(path) for path in outside}


@cache
def _outside_version(path: str) -> str:
    version = getattr(import_module(path.partition(".")[0]), "__version__", "")
    # A user's own module has no version, or keeps it while its code changes.
    return f"{version}+{_hash_files([Path(inspect.getfile(classifier_class(path)))])}"


def _hash_files(paths: Iterable[Path]) -> str:
    content = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(content).hexdigest()[:12]
