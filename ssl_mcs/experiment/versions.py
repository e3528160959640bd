"""The versions of all code that a result depends on."""

import ast
import hashlib
import pkgutil
import site
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import machinery, metadata, util
from pathlib import Path

import ssl_mcs

Versions = dict[str, str]

_LIBRARIES = {name: name for name in ("numpy", "scipy", "pandas", "numba")} | {
    "sklearn": "scikit-learn"
}
_KNOWN = {"ssl_mcs", "__main__", "", *_LIBRARIES, *sys.stdlib_module_names}
# How a table is read is not among these, since a task names its data by what came of that.
_SOURCES = (
    "arrays.py",
    "numerics/**/*.py",
    "learners/**/*.py",
    "ensemble/**/*.py",
    "methods/**/*.py",
    "tables/columns/feature.py",
    "encoding/**/*.py",
    "datasets/dataset.py",
    "datasets/splits.py",
    "experiment/estimators.py",
    "experiment/scoring.py",
    "experiment/tasks.py",
)
_CODE_SUFFIXES = (*machinery.SOURCE_SUFFIXES, *machinery.EXTENSION_SUFFIXES)
_OWN = "source "


@cache
def core_versions() -> Versions:
    """Return the versions of the numerical libraries and this package, with its source's hash."""
    package = Path(ssl_mcs.__file__).parent
    source = _hash_files(path for pattern in _SOURCES for path in sorted(package.glob(pattern)))
    libraries = {name: metadata.version(name) for name in _LIBRARIES.values()}
    return {"ssl-mcs": f"{ssl_mcs.__version__}+{source}", **libraries}


def versions_for(modules: Iterable[str]) -> Versions:
    """Add the packages of these modules as they are now, and all that the user's own import.

    A released package is known by its version, and any other by a hash of its source.
    """
    found: Versions = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop().partition(".")[0]
        if name in _KNOWN or name in found or not (places := _places(name)):
            continue
        if version := _released_version(name, places[0]):
            found[name] = version
        else:
            files = _code_files(places)
            found[name] = _OWN + _hash_files(files)
            waiting += [module for file in files for module in _imports(file)]
    return core_versions() | dict(sorted(found.items()))


def has_own_code(versions: Versions) -> bool:
    """Tell whether any of this code may have been edited since this process imported it."""
    return any(version.startswith(_OWN) for version in versions.values())


def difference(wanted: Versions) -> str:
    """Say how a worker's code differs from what is wanted; nothing if it does not."""
    return "; ".join(
        f"{name} version {found}, not {version}" if found else f"no module {name}"
        for name, version in wanted.items()
        if (found := core_versions().get(name) or _first_seen(name)) != version
    )


@cache
def _first_seen(name: str) -> str | None:
    """A process keeps running the code that it first imported, whatever happens to its files."""
    return versions_for([name]).get(name)


def _places(name: str) -> list[Path]:
    """Return a package's folders or a module's file, without importing it."""
    try:
        spec = util.find_spec(name)
    except ImportError, ValueError:
        return []
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return [Path(place) for place in places or [] if place]


def _released_version(name: str, place: Path) -> str:
    if not any(map(place.is_relative_to, [*site.getsitepackages(), site.getusersitepackages()])):
        return ""
    packages = [metadata.distribution(package) for package in _distributions().get(name, [])]
    # What pip installed from a folder or a repository can change while its version does not.
    if any(package.read_text("direct_url.json") for package in packages):
        return ""
    return ", ".join(sorted({package.version for package in packages}))


_distributions = cache(metadata.packages_distributions)


def _code_files(places: list[Path]) -> list[Path]:
    files = (file for place in places for file in (place, *sorted(place.rglob("*"))))
    return [file for file in files if file.name.endswith(_CODE_SUFFIXES) and file.is_file()]


def _imports(file: Path) -> Iterator[str]:
    """Yield what a file imports anywhere, even inside a function."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError, ValueError:  # compiled, or a draft that nothing can import
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module), level=0):
                yield module
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called), [first, *_]) if called in (
                "import_module",
                "__import__",
            ):
                if isinstance(first, ast.Constant):
                    yield str(first.value)
                else:  # a computed name could be that of any module beside this one
                    yield from (module.name for module in pkgutil.iter_modules([file.parent]))


def _hash_files(paths: Iterable[Path]) -> str:
    content = b"\0".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(content).hexdigest()[:12]
