"""Estimators as plain data, which can be hashed, stored and sent, and back again.

A spec is ``{"class": dotted path, "params": {...}}``, with ``"scaled": True`` to standardise first.
In a config from Python, a `Frozen` class or estimator may stand for the path.
"""

import inspect
import sys
import warnings
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from importlib import import_module, invalidate_caches
from typing import Any

from ssl_mcs import limits, registry
from ssl_mcs.errors import InputError, describe, shorten, unknown
from ssl_mcs.experiment.objects import Frozen, thaw

Spec = dict[str, Any]

_TAKES_LEARNER = ("estimator", "base_estimator", "final_estimator", "estimators")
_SET_BY_RUNNER = ("unlabeled", "random_state")


def learner_spec(entry: Any) -> Spec:
    """Read ``name``, ``{name: parameters}``, ``{scaled: learner}`` or an object."""
    if isinstance(entry, list) and len(entry) == 2 and isinstance(entry[1], Frozen):
        entry = entry[1]  # scikit-learn's (name, estimator)
    if isinstance(entry, Frozen):
        return make_spec(entry, {})
    if isinstance(entry, str):
        entry = {entry: {}}
    if not isinstance(entry, dict) or len(entry) != 1:
        raise InputError(f"a learner is a name or {{name: parameters}}, not {shorten(entry)}.")
    ((name, params),) = entry.items()
    if name == "scaled":
        return {**learner_spec(params), "scaled": True}
    if not isinstance(params, dict | None):
        raise InputError(f"the parameters of {name} must be a mapping, not {shorten(params)}.")
    if name in registry.LEARNERS:
        path, preset = registry.LEARNERS[name]
        return make_spec(f"ssl_mcs.{path}", {**preset, **(params or {})})
    if "." not in name:
        raise InputError(
            f"{unknown('learner', name, registry.LEARNERS)}, or a classifier's full name, such as "
            "sklearn.svm.SVC"
        )
    return make_spec(name, params or {})


def make_spec(path: str, params: dict[str, Any], *, is_method: bool = False) -> Spec:
    """Return the spec of a class, with the learners among its parameters read too."""
    valid = [p for p in parameters_of(path) if not (is_method and p in _SET_BY_RUNNER)]
    # LightGBM and XGBoost take more than they list, so there only a misspelling is refused.
    is_open = not is_method and _takes_any_keyword(classifier_class(path))
    of_members = {name: value for name, value in params.items() if _members_key(name, params)}
    params = {name: value for name, value in params.items() if name not in of_members}
    for name, value in params.items():
        if name not in valid and name.partition("__")[0] in set(valid) & set(_TAKES_LEARNER):
            raise InputError(f"{name} needs {name.partition('__')[0]} to be given too.")
        if name not in valid and (not is_open or get_close_matches(name, valid, cutoff=0.85)):
            raise InputError(unknown("parameter", name, valid))
        if name in _TAKES_LEARNER and isinstance(value, list):
            limits.enforce(len(value), limits.MEMBERS, "members")
            params[name] = [learner_spec(member) for member in value]
        elif name in _TAKES_LEARNER and value is not None:
            params[name] = learner_spec(value)
        elif name == "n_estimators" and is_method and isinstance(value, int):
            limits.enforce(value, limits.MEMBERS, "members")
    spec = {"class": path, "params": params}
    for name, value in of_members.items():
        spec = with_parameter(spec, name, value)
    return spec


def with_parameter(spec: Spec, name: str, value: Any) -> Spec:
    """Return a spec with one more parameter. `estimator__k` is that of each member that has it."""
    key = _members_key(name, spec["params"])
    if key is None:
        return spec | {"params": spec["params"] | make_spec(spec["class"], {name: value})["params"]}
    own_name = name.partition("__")[2]
    members = spec["params"][key]
    if not isinstance(members, list):
        return spec | {"params": spec["params"] | {key: with_parameter(members, own_name, value)}}
    has_it = [own_name.partition("__")[0] in parameters_of(member["class"]) for member in members]
    changed = [
        # If none has it, the first one's refusal lists the valid names.
        with_parameter(member, own_name, value) if is_meant or not any(has_it) else member
        for member, is_meant in zip(members, has_it, strict=True)
    ]
    return spec | {"params": spec["params"] | {key: changed}}


def _members_key(name: str, params: dict[str, Any]) -> str | None:
    """Return the parameter that holds the members which a name such as `estimator__k` is for."""
    key, _, own_name = name.partition("__")
    if key == "estimator" and not params.get(key):
        key = "estimators"
    return key if own_name and key in _TAKES_LEARNER and params.get(key) else None


def parameters_of(path: str) -> dict[str, Any]:
    """Return a classifier's parameters, with an object's values or a class's defaults."""
    found = _load(path)
    if not isinstance(found, type):
        return dict(found.get_params())
    parameters: dict[str, Any] = {}
    for base in (base for base in found.__mro__[:-1] if "__init__" in vars(base)):
        for name, parameter in inspect.signature(base).parameters.items():
            if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                parameters.setdefault(name, parameter.default)
        if not _takes_any_keyword(base):
            break
    return parameters


def classifier_class(path: str) -> Any:
    """Return the class of a path or an object."""
    found = _load(path)
    return found if isinstance(found, type) else type(found)


def build(spec: Spec, classes: Sequence[str]) -> Any:
    """Make the estimator, which will be given positions in `classes` as its labels."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from ssl_mcs.methods.base import SemiSupervisedEnsemble

    found, params = _load(spec["class"]), dict(spec["params"])
    for name, value in params.items():
        if name in _TAKES_LEARNER and isinstance(value, list):
            members = [build(member, classes) for member in value]
            is_method = issubclass(classifier_class(spec["class"]), SemiSupervisedEnsemble)
            # scikit-learn's ensembles want names.
            params[name] = members if is_method else [(f"m{i}", m) for i, m in enumerate(members)]
        elif name in _TAKES_LEARNER and value is not None:
            params[name] = build(value, classes)
        else:
            params[name] = thaw(value)
    if isinstance(found, type):
        estimator = found(**params | _coded_weights(params, classes))
    else:
        weights = _coded_weights(found.get_params() | params, classes)
        estimator = found.set_params(**params | weights)
    return make_pipeline(StandardScaler(), estimator) if spec.get("scaled") else estimator


def specs_within(spec: Spec) -> list[Spec]:
    """Return a spec and all those among its parameters."""
    found = [spec]
    for name in _TAKES_LEARNER:
        value = spec["params"].get(name) or []
        for member in value if isinstance(value, list) else [value]:
            found += specs_within(member)
    return found


def modules_of(spec: Spec) -> frozenset[str]:
    """Return the modules that a spec names, or that its objects refer to."""
    named = [part["class"] for part in specs_within(spec) if not isinstance(part["class"], Frozen)]
    return frozenset(path.partition(".")[0] for path in named).union(*_objects_modules(spec))


def verify(spec: Spec, classes: Sequence[str]) -> None:
    """Refuse invalid parameters, without fitting anything."""
    import numpy as np

    for part in specs_within(spec):
        try:
            estimator = build({**part, "scaled": False}, classes)
        except InputError:
            raise
        except Exception as error:
            raise InputError(describe(error)) from None
        try:
            # A classifier checks its parameters before it finds that there are no rows.
            with warnings.catch_warnings(action="ignore"):
                estimator.fit(np.empty((0, 1)), np.empty(0))
        except Exception as error:
            if isinstance(error, ValueError) and isinstance(error, TypeError):
                raise InputError(str(error)) from None


def _load(path: str) -> Any:
    """Import a class or thaw an object, unless it is anything but a scikit-learn classifier."""
    from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier

    found = path.thaw() if isinstance(path, Frozen) else _import(path)
    if isinstance(found, type):
        if issubclass(found, BaseEstimator) and issubclass(found, ClassifierMixin):
            return found
    elif isinstance(path, Frozen) and isinstance(found, BaseEstimator) and is_classifier(found):
        return found
    raise InputError(f"{shorten(path)} is not a scikit-learn classifier.")


def _import(path: str) -> Any:
    module, _, name = path.rpartition(".")
    parts = path.split(".")
    # Importing runs code, so modules that cannot hold a classifier, or are programs, stay shut.
    is_public = all(part.isidentifier() and not part.startswith("_") for part in parts)
    if not is_public or parts[0] in sys.stdlib_module_names:
        return None
    if module not in sys.modules:
        invalidate_caches()  # its file may be newer than this process
    try:
        return getattr(import_module(module), name)
    except ModuleNotFoundError as error:
        if error.name != parts[0]:
            raise InputError(f"cannot load {path}: {describe(error)}") from None
        raise InputError(
            f"cannot load {path}: no module named {parts[0]!r} is installed or on Python's path. "
            f"Install its package with pip, or name the folder that holds {parts[0]}.py in "
            "PYTHONPATH, as in: PYTHONPATH=. ssl-mcs run CONFIG"
        ) from None
    except Exception as error:
        raise InputError(f"cannot load {path}: {describe(error)}") from None


def _takes_any_keyword(found: type) -> bool:
    return any(p.kind == p.VAR_KEYWORD for p in inspect.signature(found).parameters.values())


def _coded_weights(params: dict[str, Any], classes: Sequence[str]) -> dict[str, Any]:
    """Return each `class_weight` mapping, with positions in place of the classes' names."""
    coded = {}
    for name, weights in params.items():
        if name.rpartition("__")[2] == "class_weight" and isinstance(weights, dict):
            if strangers := [label for label in weights if str(label) not in classes]:
                raise InputError(f"class_weight: {unknown('class', strangers[0], classes)}")
            coded[name] = {classes.index(str(label)): weight for label, weight in weights.items()}
    return coded


def _objects_modules(value: Any) -> Iterator[set[str]]:
    if isinstance(value, Frozen):
        yield value.modules
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects_modules(item)
