"""The commands that run experiments and read their results."""

import os
from collections.abc import Iterator
from contextlib import closing
from glob import glob
from pathlib import Path

import click

from ssl_mcs import progress
from ssl_mcs.cli.console import notify, show
from ssl_mcs.cli.group import FAILED, UserPath, main
from ssl_mcs.errors import InputError

_FOLDER = UserPath(file_okay=False, path_type=Path)  # to write to, so it need not exist yet
_RESULTS = UserPath(exists=True, file_okay=False, path_type=Path)  # to read from
_TOLERANCE = 0.3  # points of error; docs/replication.md gives the reason
_NAME_WIDTH = 22  # room for the longest name that `list` shows


@main.command()
@click.argument("configs", metavar="CONFIG...", nargs=-1, required=True)
@click.option("--out", type=_FOLDER, default="results", show_default=True, help="Where results go.")
@click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
@click.option("--repeats", type=click.IntRange(1), help="Override the config's repeats.")
@click.option("--seed", type=click.IntRange(0), help="Override the config's seed.")
@click.option("--fresh", is_flag=True, help="Compute everything again, ignoring stored records.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster's address or scheduler file.")
@click.option("--timings", is_flag=True, help="Also time each run, and write timings.csv.")
@click.option("--splits", is_flag=True, help="Also write each split's rows to splits.csv.")
def run(
    configs: tuple[str, ...],
    out: Path,
    jobs: int | None,
    fresh: bool,
    scheduler: str | None,
    timings: bool,
    splits: bool,
    **overrides: int | None,
) -> None:
    """Run experiments, each a YAML file or a bundled config's name.

    Only work that is not stored yet is done, so an interrupted run goes on where it stopped.
    """
    from ssl_mcs.experiment.config.settings import read_config

    documents = [read_config(config, **overrides) for config in _expanded(configs)]
    names = [config.name.casefold() for config, _ in documents]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two configs would write to {out / twice[0]}. Give one another name.")

    with progress.showing("Reading the data"):
        from ssl_mcs.experiment.config.plan import make_plan

        plans = [make_plan(config, document, timings=timings) for config, document in documents]

        from ssl_mcs.study import make_executor, run_plans

    executor = make_executor(jobs, scheduler, notify)
    has_failed = False
    studies = run_plans(plans, out, executor, notify, fresh=fresh, with_splits=splits)
    with closing(studies):
        for study, failure in studies:
            show(study)
            if failure:
                notify(failure)
                has_failed = True
            else:
                notify(f"Results are in {study.folder}")
    if has_failed:
        raise SystemExit(FAILED)


@main.command()
@click.argument("folder", metavar="[DIR]", type=_RESULTS, default="results")
@click.option("--out", type=_FOLDER, help="Where the report goes.  [default: DIR]")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="Compare only these methods. Give it once for each.",
)
def report(folder: Path, out: Path | None, methods: tuple[str, ...]) -> None:
    """Write tables, figures and report.html for the results under DIR."""
    out = out or folder
    with progress.showing("Writing the report"):
        from ssl_mcs.reporting.report import write_report

        conclusions = write_report(folder, out, notify, methods)
    show(conclusions)
    notify(f"The report is {out / 'report.html'}")


@main.command()
@click.argument("folder", metavar="[DIR]", type=_RESULTS, default="results")
@click.option(
    "--baseline",
    type=UserPath(exists=True, dir_okay=False, path_type=Path),
    metavar="SUMMARY.csv",
    help="A copy of an earlier summary.csv.  [default: that of the bundled papers]",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 100),
    default=_TOLERANCE,
    show_default=True,
    metavar="POINTS",
    help="How far an error may move.",
)
def check(folder: Path, baseline: Path | None, tolerance: float) -> None:
    """Exit 1 if the results under DIR have moved from a baseline."""
    from ssl_mcs.reporting.replication.check import check as check_results

    facts, problems = check_results(folder, notify, tolerance, baseline)
    verdict = f"FAILED: {len(problems)} problems." if problems else "Passed."
    click.echo("\n".join([*problems, *facts, verdict]))
    if problems:
        raise SystemExit(FAILED)


@main.command(name="list")
def list_bundled() -> None:
    """List the bundled configs, data sets, learners and methods."""
    from ssl_mcs import registry
    from ssl_mcs.datasets.catalogue import catalogue, suites
    from ssl_mcs.experiment.config.yaml_reader import read_yaml
    from ssl_mcs.files import CONFIGS, bundled_configs

    descriptions = {}
    for name in bundled_configs():
        content, _ = read_yaml(CONFIGS / f"{name}.yaml")
        descriptions[name] = content["description"]
    sections = {
        "Configs": descriptions,
        "Suites": {name: f"{len(members)} data sets" for name, members in suites().items()},
        "Data sets: rows, features, classes and suite": {
            name: f"{e.rows:6,} {e.features:3} {e.classes:3}  {' '.join(e.suites):3}  {e.title}"
            for name, e in catalogue().items()
        },
        "Learners": {name: _class_name(path) for name, (path, _) in registry.LEARNERS.items()},
        "Methods": {name: _class_name(path) for name, path in registry.METHODS.items()},
    }
    for title, entries in sections.items():
        lines = [f"  {name:{_NAME_WIDTH}}{text}".rstrip() for name, text in entries.items()]
        click.echo("\n".join([title, *lines, ""]))


def _expanded(configs: tuple[str, ...]) -> Iterator[str]:
    """Yield the files of each pattern, since a Windows shell passes patterns on as they are."""
    for config in map(os.path.expanduser, configs):
        matches = [] if Path(config).exists() else sorted(glob(config))  # noqa: PTH207
        yield from matches or [config]


def _class_name(path: str) -> str:
    return path.rpartition(".")[2]
