"""Python objects in a config: frozen so that they can be sent, and named by their content."""

import copy
import dis
import hashlib
import io
import pickle
import re
import sys
from functools import lru_cache, partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ssl_mcs import limits
from ssl_mcs.errors import InputError, shorten

_CACHED: Any = type(lru_cache(abs))
# What Python adds to a class by itself, and what cannot change a result.
_INCIDENTAL = {
    "__abstractmethods__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


class Frozen(str):
    """An object's description and hash. As text, it can stand wherever plain data does."""

    name: str
    modules: set[str]
    content: bytes
    original: Any

    @property
    def description(self) -> str:
        return self.rpartition(" #")[0]

    def thaw(self) -> Any:
        """Return a copy of the object."""
        # Unpickling a notebook's class where it lives would cut its methods off from the notebook.
        return (
            copy.deepcopy(self.original) if "original" in vars(self) else pickle.loads(self.content)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "original"}


def freeze(value: Any, *, may_hold_objects: bool, depth: int = 0) -> Any:
    """Return a value as the plain data that YAML could give, with any other object `Frozen`."""
    import numpy as np

    limits.enforce(depth, limits.CONFIG_DEPTH, "levels of nesting")
    inner = partial(freeze, may_hold_objects=may_hold_objects, depth=depth + 1)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        limits.enforce(len(value), limits.CONFIG_VALUES, "values in a config")
        return [inner(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, PurePath):
        return str(value)
    if not may_hold_objects:
        raise InputError(f"takes what YAML could hold, not a {type(value).__name__}.")
    fingerprint = _Fingerprint()
    try:
        content, hashed = (
            _Pickler().dumps(value),
            hashlib.sha256(fingerprint.dumps(value)).hexdigest()[:16],
        )
    except Exception as error:
        raise InputError(f"{shorten(value)} cannot be sent to a worker: {error}") from None
    name = getattr(value, "__name__", type(value).__name__)
    description = re.sub(r" at 0x\w+|\s(?=\s)", "", repr(value)).replace("\n", " ")
    frozen = Frozen(f"{description} #{hashed}")
    frozen.name, frozen.modules = name, fingerprint.modules
    frozen.content, frozen.original = content, value
    return frozen


def thaw(value: Any) -> Any:
    """Put the objects back into plain data."""
    if isinstance(value, dict):
        return {key: thaw(item) for key, item in value.items()}
    if isinstance(value, list):
        return [thaw(item) for item in value]
    return value.thaw() if isinstance(value, Frozen) else value


class _Pickler(cloudpickle.Pickler):
    """Also sends a notebook's cached functions, which would go by their names alone."""

    def __init__(self) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream)

    def dumps(self, value: Any) -> bytes:
        self.dump(value)
        return self._stream.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED) and not _is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _Fingerprint(_Pickler):
    """Pickles an object, for its hash alone, with the code that it uses, the same in every session.

    A plain pickle of a notebook's class holds a random number, and its cell's name and lines.
    `modules` gathers the modules whose code is only referred to.
    """

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self._seen: set[Any] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str):  # a pickle tells equal texts from identical ones
            return f"'{value}".encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, CodeType):
            return [value.co_code, *value.co_consts, *value.co_names, *value.co_varnames]
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if not isinstance(value, type | FunctionType):
            # A compiled or cached function is the one that it wraps.
            return [value.__wrapped__] if hasattr(value, "__wrapped__") else None
        name = [value.__module__, value.__qualname__]
        if _is_importable(value):
            self.modules.add(value.__module__)
        elif value not in self._seen:
            self._seen.add(value)
            return [*name, *self._definition(value)]
        return name

    def _definition(self, value: type | FunctionType) -> list[Any]:
        if isinstance(value, type):
            return [
                *value.__bases__,
                {k: v for k, v in vars(value).items() if k not in _INCIDENTAL},
            ]
        codes, used = [value.__code__], {}
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            for step in dis.get_instructions(code):
                if step.opname == "IMPORT_NAME":
                    self.modules.add(step.argval)
                elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    used[step.argval] = value.__globals__.get(step.argval)
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, used]


def _is_importable(value: Any) -> bool:
    if value.__module__ in sys.stdlib_module_names and isinstance(value, type):
        return True
    found: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value
