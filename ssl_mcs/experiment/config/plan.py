"""From a config to its cells and their tasks, with every mistake found before any work starts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs import limits, registry
from ssl_mcs.arrays import UNLABELED
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import load_bundled, load_file
from ssl_mcs.datasets.splits import Amount, Fold, draw_split
from ssl_mcs.errors import InputError, describe, listing, unknown
from ssl_mcs.experiment.config.settings import (
    TEST_KEYS,
    Config,
    DatasetEntry,
    Document,
    SplitSettings,
)
from ssl_mcs.experiment.config.variants import Variant, expand, is_supervised, label
from ssl_mcs.experiment.estimators import modules_of, verify
from ssl_mcs.experiment.objects import Frozen
from ssl_mcs.experiment.tasks import NONE, Task, digest, make_method
from ssl_mcs.experiment.versions import Versions, versions_for
from ssl_mcs.files import bundled_papers
from ssl_mcs.tables.description import describe_strays, describe_table
from ssl_mcs.tables.formats.suffixes import without_gzip

_DEFAULT_TEST = 0.3  # a common share to hold out, for data that name no test rows
_DEFAULT_LABELLED = 0.1  # of a fully labelled table, so that most rows are left to learn from
# Given one ensemble, these methods fit the same members in round 0.
_SAME_START = [f"ssl_mcs.{registry.METHODS[name]}" for name in ("co-training", "self-training")]


class Cell(NamedTuple):
    """A row of the summary."""

    dataset: str
    ensemble: str
    method: str
    rule: str
    labelled: int


class Runs(NamedTuple):
    """A cell's task for each repeat and fold, and those that give its all-labels error."""

    share: float
    tasks: list[Task]
    all_labels: list[Task]


@dataclass
class Plan:
    """All that a config asks for.

    `datasets` are keyed by their fingerprints, and `facts` and `files` by their names. `control` is
    the control method's name, with its ensemble and rule. `sweeps` has, by method, the `entry` of
    the config that it came from and the `values` that it has.
    """

    config: Config
    datasets: dict[str, Dataset] = field(default_factory=dict)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    cells: dict[Cell, Runs] = field(default_factory=dict)
    versions: Versions = field(default_factory=dict)
    control: str | None = None
    sweeps: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """Every task, by its key."""
        return {
            task.key: task
            for runs in self.cells.values()
            for task in (*runs.tasks, *runs.all_labels)
        }


def make_plan(config: Config, document: Document) -> Plan:
    """Load the data and lay out the tasks."""
    if config.paper is not None and config.paper not in bundled_papers():
        raise document.error(("paper",), unknown("paper", config.paper, bundled_papers()))
    plan = Plan(config)
    variants = expand(config, document)
    plan.notes += _notes(config, variants)
    plan.sweeps = {v.method: {"entry": v.entry, "values": v.swept} for v in variants if v.swept}
    if config.control:
        with document.at("control"):
            plan.control = _control(config.control, variants)
    n_splits = sum(map(_n_splits, config.splits))
    with document.at("repeats"):
        limits.enforce(n_splits * len(variants) * config.repeats, limits.TASKS, "tasks")
    distinct_variants = {digest(variant.spec): variant for variant in variants}
    versions = cache(versions_for)  # for this plan alone: the next must see any edit
    for index, (entry, settings) in enumerate(zip(config.dataset, config.splits, strict=True)):
        with document.at("dataset", index):
            name, dataset = _load(entry, settings, document.folder, plan)
        split_keys = ("dataset", index, "split") if entry.split else ("split",)
        with document.at(*split_keys):
            tests, amounts = _amounts(name, dataset, settings, plan)
        for variant in distinct_variants.values():
            _verify(variant, dataset, document)
        for (count, amount), variant in product(amounts.items(), variants):
            share = count / plan.facts[name]["train"]
            if isinstance(amount, float) and not plan.facts[name]["blank"]:
                share = amount
            code = versions(modules_of(variant.spec))
            plan.versions |= code
            tasks = [
                Task(
                    dataset.fingerprint,
                    test,
                    amount,
                    config.seed,
                    repeat,
                    variant.spec,
                    variant.rules,
                    has_fixed_test=bool(settings.fixed),
                    versions=code,
                )
                for repeat, test in product(range(config.repeats), tests)
            ]
            ceilings = []
            if config.all_labels:
                ceilings = [_with_all_labels(task, variant, config) for task in tasks]
            for rule in variant.rules:
                cell = Cell(name, variant.ensemble, variant.method, rule, count)
                if cell in plan.cells:
                    raise document.error(("methods",), f"{variant.method!r} is given twice.")
                plan.cells[cell] = Runs(share, tasks, ceilings)
    return plan


def _n_splits(settings: SplitSettings) -> int:
    n_amounts = len(settings.labelled) if settings.labelled else 1
    return n_amounts * (settings.folds or 1)


def _notes(config: Config, variants: list[Variant]) -> Iterator[str]:
    if config.ensembles and all(variant.ensemble == NONE for variant in variants):
        yield "The ensembles are unused: none of these methods has them among its capabilities."
    if config.rules and all(variant.rules == (NONE,) for variant in variants):
        yield "The rules are unused: none of these methods has them among its capabilities."
    supervised = [variant.entry for variant in variants if is_supervised(variant.spec)]
    for name in dict.fromkeys(supervised):
        if isinstance(config.methods[name].get("method"), Frozen):
            yield (
                f"{name} runs on the labelled rows alone. If it takes -1 for an unlabelled row, "
                "give it as {'semi-supervised': estimator}."
            )


def _control(wanted: str, variants: list[Variant]) -> str:
    names = {label([v.method, v.ensemble, rule]): v for v in variants for rule in v.rules}
    found = [name for name, v in names.items() if wanted in (name, v.method, v.entry)]
    if not found:
        raise InputError(unknown("method", wanted, dict.fromkeys(v.method for v in variants)))
    if len(found) > 1:
        raise InputError(
            f"{wanted!r} runs in {len(found)} ways. Name one of: {listing(map(repr, found))}"
        )
    return found[0]


def _load(
    entry: DatasetEntry, settings: SplitSettings, folder: Path, plan: Plan
) -> tuple[str, Dataset]:
    if entry.file is None:
        name, dataset = str(entry.name), load_bundled(entry, settings.column)
    else:
        path = folder / entry.file
        if entry.about and not path.exists():
            raise InputError(f"this config needs the file {path.resolve()}. {entry.about}")
        name = entry.name or without_gzip(path).stem
        dataset, table, features = load_file(path, entry, settings.column)
        plan.files[name] = path
        left_out = [f"left out {f.name!r} ({f.kind})" for f in features if not f.is_used]
        remarks = [*describe_table(table), *left_out, *describe_strays(features)]
        plan.notes += [f"{name}: {remark}" for remark in remarks]
    if name in plan.facts:
        raise InputError(f"two data sets are called {name!r}. Give one another name.")
    plan.datasets[dataset.fingerprint] = dataset
    return name, dataset


def _amounts(
    name: str, dataset: Dataset, settings: SplitSettings, plan: Plan
) -> tuple[list[Amount | Fold | None], dict[int, Amount]]:
    """Return what each of a repeat's runs tests on, and each labelled amount by its rows."""
    tests = _tests(dataset, settings)
    is_partly_labelled = (dataset.codes == UNLABELED).any()
    default = 1.0 if is_partly_labelled else _DEFAULT_LABELLED
    amounts: dict[int, Amount] = {}
    for amount in settings.labelled or [default]:
        # Any fold could be impossible. Their sizes differ by a row at most; the first's are shown.
        for test in reversed(tests):
            split = draw_split(dataset, test, amount, seed=0)
        count = len(split.labelled)
        if count in amounts:
            raise InputError(f"labelled {amounts[count]} and {amount} both give {count} rows.")
        amounts[count] = amount
    plan.facts[name] = {
        "sha256": dataset.fingerprint,
        "rows": len(dataset.codes),
        "features": len(dataset.feature_names),
        "classes": len(dataset.classes),
        "blank": int(np.sum(dataset.codes == UNLABELED)),
        "train": len(split.train),
        "test": len(split.test),
        "fixed_test": tests[0] is None or bool(settings.fixed),
        "folds": len(tests),
        "counts": [amount for amount in amounts.values() if isinstance(amount, int)],
    }
    return tests, amounts


def _tests(dataset: Dataset, settings: SplitSettings) -> list[Amount | Fold | None]:
    """Return what each of a repeat's runs tests on. None is the data set's own test rows."""
    if len(settings.model_dump(include=TEST_KEYS, exclude_none=True)) > 1:
        raise InputError("give only one of test, column and folds.")
    if settings.folds:
        return [Fold(number, settings.folds) for number in range(settings.folds)]
    if settings.test:
        return [settings.test]
    if dataset.is_test is None:
        return [_DEFAULT_TEST]
    return [None]


def _verify(variant: Variant, dataset: Dataset, document: Document) -> None:
    if variant.ensemble != NONE:
        with document.at("ensembles", variant.ensemble):
            distinct = {digest(member): member for member in variant.spec["params"]["estimators"]}
            for member in distinct.values():
                verify(member, dataset.classes)
    with document.at("methods", variant.entry):
        verify(variant.spec, dataset.classes)
        n_features = len(dataset.features)
        try:
            method = make_method(variant.spec, dataset, np.arange(n_features), seed=0)
            method.check_members(n_features)
        except ValueError as error:
            raise InputError(str(error)) from None
        except Exception as error:
            raise InputError(describe(error)) from None


def _with_all_labels(task: Task, variant: Variant, config: Config) -> Task:
    if variant.ensemble == NONE or task.spec["class"] not in _SAME_START:
        return task._replace(labelled=1.0, all_labels=True)
    # An ensemble's supervised error is the same for both methods, so one task serves them.
    params = {name: task.spec["params"][name] for name in ("estimators", "bootstrap", "views")}
    spec = {"class": _SAME_START[0], "params": params}
    rules = tuple(sorted({*task.rules, *(config.rules or [])}))
    return task._replace(spec=spec, rules=rules, all_labels=True)
