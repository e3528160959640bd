"""The methods of a config, crossed with its ensembles, rules and sweeps."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from ssl_mcs import limits, registry
from ssl_mcs.errors import InputError, shorten, unknown
from ssl_mcs.experiment.config import Config, Document, EnsembleEntry
from ssl_mcs.experiment.estimators import (
    Spec,
    classifier_class,
    learner_spec,
    make_spec,
    parameters_of,
)
from ssl_mcs.methods.capabilities import capabilities_of

NONE = "none"
"""The ensemble or rule of a method that has no choice of one."""

_BASELINES = {
    "supervised": "ssl_mcs.methods.baselines.SupervisedBaseline",
    "semi-supervised": "ssl_mcs.methods.baselines.SemiSupervisedBaseline",
}


def is_supervised(spec: Spec) -> bool:
    """Tell whether a method ignores the unlabelled rows."""
    return not capabilities_of(classifier_class(spec["class"])).semi_supervised


class Variant(NamedTuple):
    """One estimator to run, and the rules to score it by."""

    entry: str
    ensemble: str
    method: str
    rules: tuple[str, ...]
    spec: Spec


def expand(config: Config, document: Document) -> list[Variant]:
    """Return every variant, in the config's order."""
    from ssl_mcs.ensemble.rules import RULES

    for rule in config.rules or []:
        if rule not in RULES:
            raise document.error(("rules",), unknown("rule", rule, RULES))
    ensembles = {}
    for name, ensemble in config.ensembles.items():
        with document.at("ensembles", name):
            ensembles[name] = _ensemble_params(ensemble)
    variants: list[Variant] = []
    for name, entry in config.methods.items():
        with document.at("methods", name):
            for method, settings in _sweep(name, entry, config.repeats):
                for variant in _cross(name, method, settings, ensembles, config.rules):
                    variants.append(variant)
                    limits.enforce(len(variants) * config.repeats, limits.TASKS, "tasks")
    return variants


def _ensemble_params(entry: EnsembleEntry) -> dict[str, Any]:
    if (entry.members is None) == (entry.bootstrap is None):
        raise InputError("give either a list of members, or a learner to bootstrap.")
    if entry.members and "size" in entry.model_fields_set:
        raise InputError("size goes with bootstrap, not with a list of members.")
    members = entry.members or [entry.bootstrap] * entry.size
    for member in entry.members or [entry.bootstrap]:
        learner_spec(member)
    if entry.views is not None and len(entry.views) != len(members):
        raise InputError(f"views needs one entry a member: {len(members)}, not {len(entry.views)}.")
    return {"estimators": members, "bootstrap": entry.members is None, "views": entry.views}


def _sweep(name: str, entry: dict[str, Any], repeats: int) -> Iterator[tuple[str, dict[str, Any]]]:
    settings = dict(entry)
    sweep = settings.pop("sweep", {})
    if not isinstance(sweep, dict) or not all(isinstance(v, list) and v for v in sweep.values()):
        raise InputError("sweep maps each parameter to a list of values.")
    limits.enforce(math.prod(map(len, sweep.values())) * repeats, limits.TASKS, "tasks")
    for values in product(*sweep.values()):
        chosen = dict(zip(sweep, values, strict=True))
        suffix = ", ".join(f"{key}={value}" for key, value in chosen.items())
        yield f"{name} ({suffix})" if suffix else name, settings | chosen


def _cross(
    entry: str,
    method: str,
    settings: dict[str, Any],
    ensembles: dict[str, dict[str, Any]],
    rules: list[str] | None,
) -> Iterator[Variant]:
    for kind, wrapper in _BASELINES.items():
        if kind in settings:
            if len(settings) > 1:
                raise InputError(f"{kind} takes a learner, which holds all parameters.")
            yield Variant(
                entry, NONE, method, (NONE,), make_spec(wrapper, {"estimator": settings[kind]})
            )
            return
    has_chosen = "ensembles" in settings
    name, chosen = settings.pop("method", entry), settings.pop("ensembles", list(ensembles))
    if not isinstance(name, str) or name not in registry.METHODS:
        raise InputError(
            f"{unknown('method', name, registry.METHODS)}. Under a name of your own, give "
            "method:, supervised: or semi-supervised:."
        )
    if not isinstance(chosen, list):
        raise InputError(f"ensembles must be a list of names, not {shorten(chosen)}.")
    for ensemble in chosen:
        if not isinstance(ensemble, str) or ensemble not in ensembles:
            raise InputError(unknown("ensemble", ensemble, ensembles))
    path = f"ssl_mcs.{registry.METHODS[name]}"
    can = capabilities_of(classifier_class(path))
    if can.rule == "own":
        groups = [(NONE,)]
    elif "rule" in settings or not rules:
        groups = [(settings.get("rule", parameters_of(path)["rule"]),)]
    elif can.rule == "training":
        groups = [(rule,) for rule in dict.fromkeys(rules)]
    else:
        groups = [tuple(dict.fromkeys(rules))]  # type: ignore[list-item]
    takes_ensemble = can.ensembles and "estimators" not in settings and chosen
    if has_chosen and not takes_ensemble:
        raise InputError(
            "cannot take these ensembles. Give its members as estimator or estimators."
        )
    for ensemble in chosen if takes_ensemble else [NONE]:
        for group in groups:
            params = (ensembles[ensemble] if takes_ensemble else {}) | settings
            if can.rule == "training":
                params["rule"] = group[0]
            yield Variant(entry, ensemble, method, group, make_spec(path, params, is_method=True))
