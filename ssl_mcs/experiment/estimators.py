"""Estimators as plain data, which can be hashed, stored and sent, and back again.

A spec is ``{"class": dotted path, "params": {...}}``, with ``"scaled": True`` to standardise first.
"""

import inspect
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ssl_mcs import limits, registry
from ssl_mcs.errors import InputError, shorten, unknown

Spec = dict[str, Any]

_TAKES_LEARNER = ("estimator", "base_estimator", "final_estimator")
_SET_BY_RUNNER = ("unlabeled", "random_state")


def learner_spec(entry: Any) -> Spec:
    """Read ``name``, ``{name: parameters}`` or ``{scaled: learner}``."""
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
    params = dict(params)
    for name, value in params.items():
        if name not in valid:
            raise InputError(unknown("parameter", name, valid))
        if name == "estimators" and isinstance(value, list):
            limits.enforce(len(value), limits.MEMBERS, "members")
            params[name] = [learner_spec(member) for member in value]
        elif name in (*_TAKES_LEARNER, "estimators") and value is not None:
            params[name] = learner_spec(value)
        elif name == "n_estimators" and is_method and isinstance(value, int):
            limits.enforce(value, limits.MEMBERS, "members")
    return {"class": path, "params": params}


def parameters_of(path: str) -> dict[str, Any]:
    """Return a classifier's parameters, with their defaults."""
    signature = inspect.signature(classifier_class(path))
    return {name: parameter.default for name, parameter in signature.parameters.items()}


def classifier_class(path: str) -> Any:
    """Import a class, unless it is anything but a scikit-learn classifier."""
    from sklearn.base import BaseEstimator, ClassifierMixin

    module, _, name = path.rpartition(".")
    parts = path.split(".")
    # Importing runs code, so modules that cannot hold a classifier, or are programs, stay shut.
    is_public = all(part.isidentifier() and not part.startswith("_") for part in parts)
    found = None
    if is_public and parts[0] not in sys.stdlib_module_names:
        try:
            found = getattr(import_module(module), name)
        except Exception as error:
            raise InputError(f"cannot load {path}: {error}") from None
    if not (
        isinstance(found, type)
        and issubclass(found, BaseEstimator)
        and issubclass(found, ClassifierMixin)
    ):
        raise InputError(f"{shorten(path)} is not a scikit-learn classifier.")
    return found


def build(spec: Spec, classes: Sequence[str]) -> Any:
    """Make the estimator, which will be given positions in `classes` as its labels."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    params = dict(spec["params"])
    for name, value in params.items():
        if name == "estimators" and isinstance(value, list):
            members = [build(member, classes) for member in value]
            is_ours = spec["class"].startswith("ssl_mcs.")  # scikit-learn's ensembles want names
            params[name] = members if is_ours else [(f"m{i}", m) for i, m in enumerate(members)]
        elif name in (*_TAKES_LEARNER, "estimators") and value is not None:
            params[name] = build(value, classes)
        elif name == "class_weight" and isinstance(value, dict):
            if strangers := [label for label in value if label not in classes]:
                raise InputError(f"class_weight: {unknown('class', strangers[0], classes)}")
            params[name] = {classes.index(label): weight for label, weight in value.items()}
    estimator = classifier_class(spec["class"])(**params)
    return make_pipeline(StandardScaler(), estimator) if spec.get("scaled") else estimator


def specs_within(spec: Spec) -> list[Spec]:
    """Return a spec and all those among its parameters."""
    found = [spec]
    for name in (*_TAKES_LEARNER, "estimators"):
        value = spec["params"].get(name) or []
        for member in value if isinstance(value, list) else [value]:
            found += specs_within(member)
    return found


def verify(spec: Spec, classes: Sequence[str]) -> None:
    """Refuse invalid parameters, without fitting anything."""
    import numpy as np

    for part in specs_within(spec):
        try:
            estimator = build({**part, "scaled": False}, classes)
        except TypeError as error:
            raise InputError(str(error)) from None
        try:
            # A classifier checks its parameters before it finds that there are no rows.
            with warnings.catch_warnings(action="ignore"):
                estimator.fit(np.empty((0, 1)), np.empty(0))
        except Exception as error:
            if isinstance(error, ValueError) and isinstance(error, TypeError):
                raise InputError(str(error)) from None
