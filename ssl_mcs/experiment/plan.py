"""From a config to its cells and their tasks, with every mistake found before any work starts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ssl_mcs import limits
from ssl_mcs.arrays import UNLABELED
from ssl_mcs.datasets.dataset import Dataset
from ssl_mcs.datasets.loading import load_bundled, load_file
from ssl_mcs.datasets.splits import Amount, draw_split
from ssl_mcs.errors import InputError, unknown
from ssl_mcs.experiment.config import Config, DatasetEntry, Document, SplitSettings
from ssl_mcs.experiment.estimators import verify
from ssl_mcs.experiment.tasks import Task, digest, make_method
from ssl_mcs.experiment.variants import NONE, Variant, expand
from ssl_mcs.files import bundled_papers

_DEFAULT_TEST, _DEFAULT_LABELLED = 0.3, 0.1


class Cell(NamedTuple):
    """A row of the summary."""

    dataset: str
    ensemble: str
    method: str
    rule: str
    labelled: int


class Runs(NamedTuple):
    """A cell's task for each repeat, and those that give its all-labels error."""

    share: float
    tasks: list[Task]
    all_labels: list[Task]


@dataclass
class Plan:
    """All that a config asks for. `datasets` are keyed by their fingerprints."""

    config: Config
    datasets: dict[str, Dataset] = field(default_factory=dict)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    cells: dict[Cell, Runs] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def make_plan(config: Config, document: Document) -> Plan:
    """Load the data and lay out the tasks."""
    if config.paper is not None and config.paper not in bundled_papers():
        raise document.error(("paper",), unknown("paper", config.paper, bundled_papers()))
    plan, variants = Plan(config), expand(config, document)
    if config.ensembles and all(variant.ensemble == NONE for variant in variants):
        plan.notes.append("The ensembles are unused: only co-training and self-training take them.")
    if config.rules and all(variant.rules == (NONE,) for variant in variants):
        plan.notes.append("The rules are unused: each of these methods has its own.")
    splits = [config.split.overridden(entry.split) for entry in config.dataset]
    shares = sum(len(settings.labelled or [0]) for settings in splits)
    with document.at("repeats"):
        limits.enforce(shares * len(variants) * config.repeats, limits.TASKS, "tasks")
    for index, (entry, settings) in enumerate(zip(config.dataset, splits, strict=True)):
        with document.at("dataset", index):
            name, dataset = _load(entry, settings, document.path.parent, plan)
        with document.at(*(("dataset", index, "split") if entry.split else ("split",))):
            test, amounts = _amounts(name, dataset, settings, plan)
        for variant in {digest(variant.spec): variant for variant in variants}.values():
            _verify(variant, dataset, document)
        for count, amount in amounts.items():
            share = amount if isinstance(amount, float) else count / plan.facts[name]["train"]
            for variant in variants:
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
                    )
                    for repeat in range(config.repeats)
                ]
                ceilings = [
                    _with_all_labels(t, variant, config) for t in tasks if config.all_labels
                ]
                for rule in variant.rules:
                    cell = Cell(name, variant.ensemble, variant.method, rule, count)
                    if cell in plan.cells:
                        raise document.error(("methods",), f"{variant.method!r} is given twice.")
                    plan.cells[cell] = Runs(share, tasks, ceilings)
    return plan


def _load(
    entry: DatasetEntry, settings: SplitSettings, folder: Path, plan: Plan
) -> tuple[str, Dataset]:
    if entry.file is None:
        name, dataset = str(entry.name), load_bundled(entry, settings.column)
    else:
        path = folder / entry.file
        if entry.about and not path.exists():
            raise InputError(f"this config needs the file {path.resolve()}. {entry.about}")
        name, (dataset, _, features) = (
            entry.name or path.stem,
            load_file(path, entry, settings.column),
        )
        plan.notes += [
            f"{name}: left out {f.name!r} ({f.kind})" for f in features if f.values is None
        ]
    if name in plan.facts:
        raise InputError(f"two data sets are called {name!r}. Give one another name.")
    plan.datasets[dataset.fingerprint] = dataset
    return name, dataset


def _amounts(
    name: str, dataset: Dataset, settings: SplitSettings, plan: Plan
) -> tuple[Amount | None, dict[int, Amount]]:
    """Return the amount to test on, and each labelled amount by its count of rows."""
    if settings.test is not None and settings.column is not None:
        raise InputError("give either test or column, not both.")
    test = settings.test or (_DEFAULT_TEST if dataset.is_test is None else None)
    is_partly_labelled = (dataset.codes == UNLABELED).any()
    amounts: dict[int, Amount] = {}
    for amount in settings.labelled or [1.0 if is_partly_labelled else _DEFAULT_LABELLED]:
        split = draw_split(dataset, test, amount, seed=0)
        if (count := len(split.labelled)) in amounts:
            raise InputError(f"labelled {amounts[count]} and {amount} both give {count} rows.")
        amounts[count] = amount
    plan.facts[name] = {
        "sha256": dataset.fingerprint,
        "rows": len(dataset.codes),
        "features": len(dataset.feature_names),
        "classes": len(dataset.classes),
        "train": len(split.train),
        "test": len(split.test),
        "fixed_test": test is None or bool(settings.fixed),
    }
    return test, amounts


def _verify(variant: Variant, dataset: Dataset, document: Document) -> None:
    if variant.ensemble != NONE:
        with document.at("ensembles", variant.ensemble):
            for member in {digest(m): m for m in variant.spec["params"]["estimators"]}.values():
                verify(member, dataset.classes)
    with document.at("methods", variant.entry):
        verify(variant.spec, dataset.classes)
        model = make_method(variant.spec, dataset, np.arange(len(dataset.feature_names)), seed=0)
        try:
            model.check_members(len(dataset.feature_names))
        except ValueError as error:
            raise InputError(str(error)) from None


def _with_all_labels(task: Task, variant: Variant, config: Config) -> Task:
    if variant.ensemble == NONE:
        return task._replace(labelled=1.0, all_labels=True)
    # An ensemble's supervised error is the same for every method, so one task serves them all.
    params = {name: task.spec["params"][name] for name in ("estimators", "bootstrap", "views")}
    spec = {"class": "ssl_mcs.methods.co_training.CoTrainingClassifier", "params": params}
    rules = tuple(sorted({*task.rules, *(config.rules or [])}))
    return task._replace(spec=spec, rules=rules, all_labels=True)
