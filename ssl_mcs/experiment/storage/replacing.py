"""What a run would replace in its folder, and whether it may."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ssl_mcs.errors import InputError, listing, shorten
from ssl_mcs.experiment.config.plan import Plan
from ssl_mcs.experiment.storage.results import KEYS, Experiment, short_digest
from ssl_mcs.files import way_to

# The facts of a data set that its split decides.
_SPLIT = ("train", "test", "folds", "fixed_test", "noise")


def dataset_facts(plan: Plan, folder: Path) -> dict[str, dict[str, Any]]:
    """Return the facts of each data set, with a `source` that stays the same if it is edited."""
    return {
        name: facts | {"source": _source(plan.files.get(name), folder)}
        for name, facts in plan.facts.items()
    }


def _source(file: Path | None, folder: Path) -> str:
    if file is None:
        return "bundled"
    # A hash of the way from the results to the file: both can move, and no path is published.
    return short_digest(way_to(file, folder))


def changes(earlier: Experiment, plan: Plan) -> list[str]:
    """Say how the plan's results will differ from the earlier ones. Refuse other data."""
    was = earlier.manifest["datasets"]
    now = dataset_facts(plan, earlier.folder)
    _refuse_other_data(was, now, earlier.folder)
    kept = [name for name in was if name in now]
    said = []
    for name in kept:
        if was[name]["sha256"] != now[name]["sha256"]:
            said.append(f"the data of {name} have changed")
    before = earlier.manifest["config"]
    after = plan.config.model_dump()
    for key in ("seed", "repeats", "rules"):
        if before.get(key) != after[key]:
            said.append(f"{key} {shorten(before.get(key))} becomes {shorten(after[key])}")
    if before.get("paper") != after["paper"]:
        said.append("the paper has changed")
    if any(was[name].get(fact) != now[name][fact] for name in kept for fact in _SPLIT):
        said.append("the split has changed")
    for key in ("ensembles", "methods"):
        if names := _changed(before[key], after[key]):
            said.append(f"the settings of {listing(names)} have changed")
    said += _dropped(earlier, plan)
    if packages := _changed(earlier.manifest["versions"], plan.versions):
        said.append(f"the code of {listing(packages)} has changed")
    return said


def _changed(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """Return the names that both have, with different values."""
    return [name for name in before if name in after and after[name] != before[name]]


def _dropped(earlier: Experiment, plan: Plan) -> Iterator[str]:
    for key in KEYS:
        if key == "rule":  # a change of rules has been said already
            continue
        planned = {getattr(cell, key) for cell in plan.cells}
        if gone := set(earlier.summary[key]) - planned:
            yield f"{key} {listing(sorted(gone))} is dropped"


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
