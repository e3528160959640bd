"""Semi-supervised multiple classifier systems, as scikit-learn estimators."""

from typing import Any

from ssl_mcs import registry

__version__ = "0.1.0"

_PUBLIC = {
    path.rpartition(".")[2]: path
    for path in (*registry.METHODS.values(), "methods.splitter.LabeledKFold")
    if path.startswith("methods.")
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and the command line often needs none of it.
    if name not in _PUBLIC:
        raise AttributeError(f"module 'ssl_mcs' has no attribute {name!r}")
    return registry.load(_PUBLIC[name])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
