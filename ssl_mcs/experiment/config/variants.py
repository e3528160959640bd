"""The methods of a config, crossed with its ensembles, rules and sweeps."""

import math
import re
from collections.abc import Iterable, Iterator
from inspect import Parameter
from itertools import product
from typing import Any, NamedTuple

from ssl_mcs import limits, registry
from ssl_mcs.errors import InputError, listing, shorten, unknown
from ssl_mcs.experiment.config.settings import Config, Document, EnsembleEntry
from ssl_mcs.experiment.estimators import (
    Spec,
    classifier_class,
    learner_spec,
    make_spec,
    parameters_of,
    specs_within,
    with_parameter,
)
from ssl_mcs.experiment.objects import Frozen
from ssl_mcs.experiment.tasks import NONE
from ssl_mcs.methods.shared.capabilities import Capabilities, capabilities_of

# The keys under which a config gives a plain classifier, and the method that wraps each.
_BASELINES = {
    "supervised": "ssl_mcs.methods.baselines.SupervisedBaseline",
    "semi-supervised": "ssl_mcs.methods.baselines.SemiSupervisedBaseline",
}
_CLASS_PATH = r"\w+(\.[^\W\d]\w*)+"  # a name with dots, as in module.Class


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


def label(names: Iterable[object]) -> str:
    """Join the names that say something."""
    return ", ".join(str(name) for name in names if name != NONE)


def expand(config: Config, document: Document) -> list[Variant]:
    """Return every variant, in the config's order."""
    with document.at("rules"):
        for rule in config.rules or []:
            _known_rule(rule)
    ensembles = {}
    for name, ensemble in config.ensembles.items():
        with document.at("ensembles", name):
            ensembles[name] = _ensemble_params(ensemble)
    variants: list[Variant] = []
    for name, entry in config.methods.items():
        with document.at("methods", name):
            for method, settings, _ in _sweep(name, entry, config.repeats):
                for variant in _cross(name, method, settings, ensembles, config.rules):
                    variants.append(variant)
                    limits.enforce(len(variants) * config.repeats, limits.TASKS, "tasks")
    return variants


def sweeps_of(methods: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return, by each swept method's name, the `entry` that it came from and its `values`."""
    return {
        method: {"entry": name, "values": swept}
        for name, entry in methods.items()
        for method, _, swept in _sweep(name, entry, repeats=1)
        if swept
    }


def _ensemble_params(entry: EnsembleEntry) -> dict[str, Any]:
    if (entry.members is None) == (entry.bootstrap is None):
        raise InputError("give either a list of members, or a learner to bootstrap.")
    if entry.members and "size" in entry.model_fields_set:
        raise InputError("size goes with bootstrap, not with a list of members.")
    learners = entry.members or [entry.bootstrap]
    for learner in learners:
        learner_spec(learner)  # which refuses a faulty one
    members = entry.members or learners * entry.size
    if entry.views is not None and len(entry.views) != len(members):
        raise InputError(f"views needs one entry a member: {len(members)}, not {len(entry.views)}.")
    return {"estimators": members, "bootstrap": entry.members is None, "views": entry.views}


def _sweep(
    name: str, entry: dict[str, Any], repeats: int
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Yield the name, the settings and the swept values of each combination."""
    settings = dict(entry)
    sweep = settings.pop("sweep", {})
    if not isinstance(sweep, dict) or not all(isinstance(v, list) and v for v in sweep.values()):
        raise InputError("sweep maps each parameter to a list of values.")
    limits.enforce(math.prod(map(len, sweep.values())) * repeats, limits.TASKS, "tasks")
    for values in product(*sweep.values()):
        chosen = dict(zip(sweep, values, strict=True))
        swept = {str(key): _shown(value, sweep[key]) for key, value in chosen.items()}
        suffix = ", ".join(f"{key}={value}" for key, value in swept.items())
        method = f"{name} ({suffix})" if suffix else name
        yield method, settings | chosen, swept


def _shown(value: Any, values: list[Any]) -> int | float | str:
    """Return a number as it is, unless an equal one means something else, as 1 and 1.0 may."""
    if type(value) in (int, float) and math.isfinite(value) and values.count(value) == 1:
        return value  # type: ignore[no-any-return]
    return value.description if isinstance(value, Frozen) else str(value)


def _cross(
    entry: str,
    method: str,
    settings: dict[str, Any],
    ensembles: dict[str, dict[str, Any]],
    rules: list[str] | None,
) -> Iterator[Variant]:
    if baseline := _baseline(settings):
        yield Variant(entry, NONE, method, (NONE,), baseline)
        return
    path = _method_path(settings.pop("method", entry))
    has_chosen = "ensembles" in settings
    chosen = _known_ensembles(settings.pop("ensembles", list(ensembles)), ensembles)
    can = capabilities_of(classifier_class(path))
    defaults = parameters_of(path)
    if not path.startswith("ssl_mcs."):
        _require_parameters(can, defaults)
    groups = _rule_groups(can, settings, defaults, rules)
    takes_ensemble = can.ensembles and bool(chosen) and not _has_members(path, settings, defaults)
    if has_chosen and not takes_ensemble:
        raise InputError(
            "cannot take these ensembles. Give its members as estimator or estimators."
        )
    for ensemble in chosen if takes_ensemble else [NONE]:
        members = {}
        if takes_ensemble:
            # A method needs `bootstrap` and `views` only for the ensembles that use them.
            members = {key: v for key, v in ensembles[ensemble].items() if v or key in defaults}
        for group in groups:
            params = members | settings
            if can.rule == "training":
                params["rule"] = group[0]
            yield Variant(entry, ensemble, method, group, make_spec(path, params, is_method=True))


def _known_ensembles(chosen: Any, ensembles: dict[str, dict[str, Any]]) -> list[str]:
    if not isinstance(chosen, list):
        raise InputError(f"ensembles must be a list of names, not {shorten(chosen)}.")
    for ensemble in chosen:
        if not isinstance(ensemble, str) or ensemble not in ensembles:
            raise InputError(unknown("ensemble", ensemble, ensembles))
    return chosen


def _rule_groups(
    can: Capabilities, settings: dict[str, Any], defaults: dict[str, Any], rules: list[str] | None
) -> list[tuple[str, ...]]:
    """Return, for each run that a method needs, the rules that it serves."""
    if can.rule == "own":
        return [(NONE,)]
    if "rule" in settings or not rules:
        rule = _known_rule(settings.get("rule", defaults["rule"]))
        return [(rule,)]
    distinct = tuple(dict.fromkeys(rules))
    if can.rule == "training":
        return [(rule,) for rule in distinct]
    return [distinct]


def _has_members(path: str, settings: dict[str, Any], defaults: dict[str, Any]) -> bool:
    """Tell whether the config, or the object that it gives, has chosen a method's members."""
    if "estimators" in settings:
        return True
    return isinstance(path, Frozen) and defaults.get("estimators") not in (None, Parameter.empty)


def _baseline(settings: dict[str, Any]) -> Spec | None:
    """Return the spec of a classifier that is not one of our methods, if this is one."""
    for kind, wrapper in _BASELINES.items():
        if kind in settings:
            spec = make_spec(wrapper, {"estimator": settings.pop(kind)})
            for name, value in settings.items():
                # A learner that has no member of its own is itself the member that a name means.
                has_member = len(specs_within(spec["params"]["estimator"])) > 1
                own_name = name if has_member else name.removeprefix("estimator__")
                spec = with_parameter(spec, f"estimator__{own_name}", value)
            return spec
    given = settings.get("method")
    if not isinstance(given, Frozen) or _is_method(classifier_class(given)):
        return None
    spec = make_spec(given, {key: value for key, value in settings.items() if key != "method"})
    is_semi_supervised = any(
        module.startswith(("sklearn.semi_supervised", "ssl_mcs.methods"))
        for module in given.modules
    )
    wrapper = _BASELINES["semi-supervised" if is_semi_supervised else "supervised"]
    return {"class": wrapper, "params": {"estimator": spec}}


def _method_path(name: Any) -> str:
    if isinstance(name, Frozen):
        return name
    if isinstance(name, str) and name in registry.METHODS:
        return f"ssl_mcs.{registry.METHODS[name]}"
    if not isinstance(name, str) or not re.fullmatch(_CLASS_PATH, name):
        raise InputError(
            f"{unknown('method', name, registry.METHODS)}. Under a name of your own, give "
            "method: (one of these, or your own module.Class), supervised: or semi-supervised:."
        )
    if not _is_method(classifier_class(name)):
        raise InputError(
            f"{name} is not a subclass of ssl_mcs.SemiSupervisedEnsemble. Give any other "
            "classifier as supervised: or semi-supervised:."
        )
    return name


def _is_method(found: type) -> bool:
    from ssl_mcs.methods.base import SemiSupervisedEnsemble

    return issubclass(found, SemiSupervisedEnsemble)


def _require_parameters(can: Capabilities, parameters: dict[str, Any]) -> None:
    needed = ["unlabeled", "random_state"]
    if can.rule != "own":
        needed.append("rule")
    if can.ensembles:
        needed.append("estimators")
    if can.views:
        needed.append("views")
    if can.vectors:
        needed.append("vectors")
    if lacking := [name for name in needed if name not in parameters]:
        raise InputError(
            f"its constructor lacks {listing(lacking)}. Every method has the parameters unlabeled "
            "and random_state, and those that its capabilities declare."
        )


def _known_rule(rule: Any) -> str:
    from ssl_mcs.ensemble.rules import RULES

    if not isinstance(rule, str) or rule not in RULES:
        raise InputError(unknown("rule", rule, RULES))
    return rule
