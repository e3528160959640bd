"""What a run would replace in its folder, and whether it may."""

import os
from pathlib import Path
from typing import Any

from ssl_mcs.errors import InputError, listing, shorten
from ssl_mcs.experiment.config.plan import Plan
from ssl_mcs.experiment.storage.results import KEYS, Experiment
from ssl_mcs.experiment.tasks import digest

_SPLIT = ("train", "test", "folds", "fixed_test")


def dataset_facts(plan: Plan, folder: Path) -> dict[str, dict[str, Any]]:
    """Return the facts of each data set, with a `source` that stays the same if it is edited."""
    facts = {}
    for name, own in plan.facts.items():
        file = plan.files.get(name)
        # A hash of the way from the results to the file: both can move, and no path is published.
        way = file and Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
        facts[name] = own | {"source": digest(way)[:12] if way else "bundled"}
    return facts


def changes(earlier: Experiment, plan: Plan) -> list[str]:
    """Say how the plan's results will differ from the earlier ones. Refuse other data."""
    was, now = earlier.manifest["datasets"], dataset_facts(plan, earlier.folder)
    _refuse_other_data(was, now, earlier.folder)
    said = [
        f"the data of {name} have changed"
        for name in was
        if name in now and was[name]["sha256"] != now[name]["sha256"]
    ]
    before, after = earlier.manifest["config"], plan.config.model_dump()
    for key in ("seed", "repeats", "rules", "paper"):
        if before.get(key) != after[key]:
            said.append(f"{key} {shorten(before.get(key))} becomes {shorten(after[key])}")
    if any(was[name].get(k) != now[name][k] for name in was if name in now for k in _SPLIT):
        said.append("the split has changed")
    for key in ("ensembles", "methods"):
        if names := [n for n, old in before[key].items() if after[key].get(n, old) != old]:
            said.append(f"the settings of {listing(names)} have changed")
    for key in KEYS[:3] + KEYS[4:]:
        if gone := set(earlier.summary[key]) - {getattr(cell, key) for cell in plan.cells}:
            said.append(f"{key} {listing(sorted(gone))} is dropped")
    if code := [n for n, v in earlier.manifest["versions"].items() if plan.versions.get(n, v) != v]:
        said.append(f"the code of {listing(code)} has changed")
    return said


def _refuse_other_data(was: dict[str, Any], now: dict[str, Any], folder: Path) -> None:
    """Data may be edited, added or dropped, but not swapped for others."""

    def is_same(old: str, new: str) -> bool:
        # Format 1 has no sources, so there the name must do.
        source = was[old].get("source", now[new]["source"])
        is_edited = source == now[new]["source"] and old == new
        return is_edited or was[old]["sha256"] == now[new]["sha256"]

    swapped = [name for name in was if name in now and not is_same(name, name)]
    if swapped or not any(is_same(old, new) for old in was for new in now):
        raise InputError(
            f"{folder} holds results for other data ({listing(swapped or was)}), which this run "
            "would replace. Give the config another name, choose another output folder, or delete "
            "that one."
        )
