"""From a config to its cells and their tasks, with every mistake found before any work starts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_mcs import limits, registry
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.splits import Amount
from ssl_mcs.errors import InputError, describe, listing, unknown
from ssl_mcs.experiment.config.data import Data, load_entry
from ssl_mcs.experiment.config.published import Paper, paper_named, unmatched_rows
from ssl_mcs.experiment.config.settings import Config, Document, SplitSettings
from ssl_mcs.experiment.config.splitting import Splitting, plan_splits, unused_keys
from ssl_mcs.experiment.config.variants import Variant, expand, is_supervised, label, sweeps_of
from ssl_mcs.experiment.estimators import modules_of, verify
from ssl_mcs.experiment.objects import Frozen
from ssl_mcs.experiment.tasks import NONE, Task, digest, make_method
from ssl_mcs.experiment.versions import Versions, versions_for
from ssl_mcs.files import bundled_papers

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
    """A cell's task for each repeat and fold, and those for its all-labels error and times."""

    share: float
    tasks: list[Task]
    all_labels: list[Task]
    timed: list[Task]

    @property
    def needed(self) -> list[Task]:
        """All of these."""
        return [*self.tasks, *self.all_labels, *self.timed]


@dataclass
class Plan:
    """All that a config asks for.

    `parts`, `facts` and `files` are keyed by the data sets' names, and each one's parts by their
    fingerprints. `control` is the control method's name, with its ensemble and rule.
    """

    config: Config
    parts: dict[str, dict[str, Dataset]] = field(default_factory=dict)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    cells: dict[Cell, Runs] = field(default_factory=dict)
    versions: Versions = field(default_factory=dict)
    control: str | None = None
    sweeps: dict[str, dict[str, Any]] = field(default_factory=dict)
    paper: Paper | None = None
    """A paper of the user's own."""
    notes: list[str] = field(default_factory=list)

    @property
    def datasets(self) -> dict[str, Dataset]:
        """What the tasks run on, by fingerprint."""
        return {key: part for parts in self.parts.values() for key, part in parts.items()}

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """Every task, by its key."""
        return {task.key: task for runs in self.cells.values() for task in runs.needed}


def make_plan(config: Config, document: Document, *, timings: bool = False) -> Plan:
    """Load the data and lay out the tasks, with those that time the runs if asked to."""
    plan = Plan(config)
    if config.paper is not None and config.paper not in bundled_papers():
        with document.at("paper"):
            plan.paper, plan.notes = paper_named(config.paper, document.folder)
    variants = expand(config, document)
    plan.notes += _notes(config, variants)
    plan.sweeps = sweeps_of(config.methods)
    if config.control:
        with document.at("control"):
            plan.control = _control(config.control, variants)
    runs_per_split = len(variants) * config.repeats
    with document.at("repeats"):
        limits.enforce(sum(map(_n_splits, config.splits)) * runs_per_split, limits.TASKS, "tasks")

    distinct_variants = {digest(variant.spec): variant for variant in variants}
    versions = cache(versions_for)  # for this plan alone: the next must see any edit
    n_splits = 0
    for data, splitting in _split_data(plan, document):
        n_splits += len(splitting.trials) * len(splitting.sizes)
        with document.at("repeats"):
            limits.enforce(n_splits * runs_per_split, limits.TASKS, "tasks")
        for variant in distinct_variants.values():
            _verify(variant, data.parts[0], document)
        for size, variant in product(splitting.sizes, variants):
            code = versions(modules_of(variant.spec))
            plan.versions |= code
            tasks = _tasks(config, splitting, size.amount, variant, code)
            runs = Runs(size.share, tasks, all_labels=[], timed=[])
            if config.all_labels:
                runs.all_labels.extend(_with_all_labels(task, variant, config) for task in tasks)
            if timings:
                runs.timed.extend(task._replace(is_timed=True) for task in tasks)
            for rule in variant.rules:
                cell = Cell(data.name, variant.ensemble, variant.method, rule, size.n_rows)
                if cell in plan.cells:
                    raise document.error(("methods",), f"{variant.method!r} is given twice.")
                plan.cells[cell] = runs
    if plan.paper:
        shares = [runs.share for runs in plan.cells.values()]
        with document.at("paper"):
            plan.notes += unmatched_rows(
                plan.paper, pd.DataFrame(list(plan.cells)).assign(labelled_share=shares)
            )
    return plan


def _split_data(plan: Plan, document: Document) -> Iterator[tuple[Data, Splitting]]:
    """Load and split each data set, and enter it in the plan."""
    config = plan.config
    for index, (entry, settings) in enumerate(zip(config.entries, config.splits, strict=True)):
        with document.at("dataset", index):
            loaded = list(load_entry(entry, document.folder, settings.column))
        if unused := unused_keys(loaded[0], settings):
            plan.notes.append(
                f"The files of {entry.partitions} overrule the split's {listing(unused)}."
            )
        for data in loaded:
            if data.name in plan.facts:
                cause = f"two data sets are called {data.name!r}. Give one another name."
                raise document.error(("dataset", index), cause)
            with document.at(*(("dataset", index, "split") if entry.split else ("split",))):
                splitting = plan_splits(data, settings)
            plan.facts[data.name] = splitting.facts
            plan.parts[data.name] = {part.fingerprint: part for part in data.parts}
            plan.notes += [f"{data.name}: {remark}" for remark in data.remarks]
            if data.path:
                plan.files[data.name] = data.path
            yield data, splitting


def _tasks(
    config: Config, splitting: Splitting, labelled: Amount, variant: Variant, code: Versions
) -> list[Task]:
    return [
        Task(
            trial.dataset.fingerprint,
            trial.test,
            labelled,
            config.seed,
            repeat,
            variant.spec,
            variant.rules,
            has_fixed_test=splitting.facts["fixed_test"],
            versions=code,
            noise=splitting.facts["noise"],
        )
        for repeat, trial in product(range(config.repeats), splitting.trials)
    ]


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
    task = task._replace(noise=0.0)
    if variant.ensemble == NONE or task.spec["class"] not in _SAME_START:
        return task._replace(labelled=1.0, all_labels=True)
    # An ensemble's supervised error is the same for both methods, so one task serves them.
    params = {name: task.spec["params"][name] for name in ("estimators", "bootstrap", "views")}
    spec = {"class": _SAME_START[0], "params": params}
    rules = tuple(sorted({*task.rules, *(config.rules or [])}))
    return task._replace(spec=spec, rules=rules, all_labels=True)
