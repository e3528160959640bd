"""A study: an experiment, and then its views."""

import sys
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from ssl_mcs import progress
from ssl_mcs.errors import InputError, counted
from ssl_mcs.experiment.config.plan import Plan, make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.executors.base import Executor, InProcessExecutor
from ssl_mcs.experiment.executors.cluster import DaskExecutor
from ssl_mcs.experiment.executors.local import LocalExecutor
from ssl_mcs.experiment.runner import Work, complete
from ssl_mcs.experiment.storage import extras
from ssl_mcs.experiment.storage.folders import Notify, OwnedFiles, locked
from ssl_mcs.experiment.storage.manifests import MANIFEST
from ssl_mcs.experiment.storage.replacing import changes
from ssl_mcs.experiment.storage.results import FAILURES, Experiment, read_experiment, to_csv
from ssl_mcs.experiment.storage.summarising import summarise
from ssl_mcs.experiment.versions import has_own_code
from ssl_mcs.reporting.experiment_plots import plots
from ssl_mcs.reporting.experiment_tables import brief_table, results_table
from ssl_mcs.reporting.plotting import FORMATS
from ssl_mcs.reporting.terminal import for_terminal

_MOST_FAILURES_SHOWN = 30
_TIME_DECIMALS = 6  # a small fit takes under a millisecond


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The results of `run`. It prints as the table that the command shows.

    Attributes
    ----------
    summary : DataFrame
        A row for each data set, method, ensemble, rule and number of labelled rows, with the means
        and standard deviations of its runs. Errors are in percent.
    runs : DataFrame
        The same figures for each repeat and fold.
    curves : DataFrame
        The test error after each round of each run.
    folder : Path
        Where the files are.
    """

    summary: pd.DataFrame
    runs: pd.DataFrame
    curves: pd.DataFrame
    folder: Path
    _table: str

    def __repr__(self) -> str:
        return self._table


class FailedTasksError(RuntimeError):
    """Some tasks failed. `study` holds the results of the methods that did not."""

    study: Study


def run(
    config: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] = "results",
    *,
    jobs: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    fresh: bool = False,
    scheduler: str | None = None,
    plots: bool = True,
    timings: bool = False,
    splits: bool = False,
    verbose: bool = True,
) -> Study:
    """Run an experiment, as ``ssl-mcs run`` does. Only work that is not stored yet is done.

    Parameters
    ----------
    config : path, str or dict
        A YAML file, a bundled config's name, or a dictionary with the same keys. In a dictionary,
        a method or a learner may be an estimator object, even of a class from a notebook.
    out : path, default="results"
        The results go to a folder in this one, which has the config's name.
    jobs : int, default=None
        The number of worker processes; by default one for each core. With 1, the tasks run in this
        process, unless they use a module of your own, of which this process may hold an old copy.
    repeats, seed : int, default=None
        Values to use in place of the config's.
    fresh : bool, default=False
        Compute everything again, whatever is stored.
    scheduler : str, default=None
        The address or the scheduler file of a Dask cluster to run on.
    plots : bool, default=True
        Also write the plots.
    timings : bool, default=False
        Also time each run, and write timings.csv.
    splits : bool, default=False
        Also write each split's rows to splits.csv.
    verbose : bool, default=True
        Show the progress on standard error. What a run replaces is always shown.

    Returns
    -------
    study : Study
        With the data frames `summary`, `runs` and `curves`.

    Raises
    ------
    ValueError
        For a mistake in the config or its data, before any work starts.
    RuntimeError
        If any task failed, once all others are done. Its `study` holds their results.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, or None for all cores, not {jobs}.")
    plan = make_plan(*read_config(config, repeats=repeats, seed=seed), timings=timings)
    is_in_process = jobs == 1 and not scheduler and not has_own_code(plan.versions)
    executor = InProcessExecutor() if is_in_process else make_executor(jobs, scheduler, _notify)
    ((study, failure),) = run_plans(
        [plan],
        Path(out),
        executor,
        _notify,
        fresh=fresh,
        with_plots=plots,
        with_splits=splits,
        verbose=verbose,
    )
    if failure:
        error = FailedTasksError(failure)
        error.study = study
        raise error
    return study


def make_executor(jobs: int | None, scheduler: str | None, notify: Notify) -> Executor:
    """Return a Dask cluster's executor, or else one of local workers."""
    if scheduler is None:
        return LocalExecutor(jobs or cpu_count())
    return DaskExecutor(str(scheduler), notify)


def run_plans(
    plans: list[Plan],
    root: Path,
    executor: Executor,
    notify: Notify,
    *,
    fresh: bool = False,
    with_plots: bool = True,
    with_splits: bool = False,
    verbose: bool = True,
) -> Generator[tuple[Study, str]]:
    """Run plans and write their files. Yield each one's study, and an account of any failures."""
    works = [Work(plan, root / plan.config.name) for plan in plans]
    with ExitStack() as stack:
        stack.enter_context(closing(executor))
        # All runs take their locks in one order, so that no two can wait for each other.
        for folder in sorted(work.folder for work in works):
            stack.enter_context(locked(folder, notify))
        for work in works:
            _prepare(work, notify)
        for work in works:
            work.resume(notify if verbose else lambda _: None, fresh=fresh)
        for work in complete(works, executor, show_progress=verbose):
            yield _finish(work, with_plots, with_splits)


def _prepare(work: Work, notify: Notify) -> None:
    """Refuse a folder that is not this plan's, and say what will be replaced in one that is."""
    OwnedFiles(work.folder, "run").check(["summary.csv", "curves.csv", MANIFEST])
    for note in work.plan.notes:
        notify(note)
    if (earlier := _earlier(work.folder)) and (changed := changes(earlier, work.plan)):
        notify(f"This run replaces the results in {work.folder}: {'; '.join(changed)}.")


def _finish(work: Work, with_plots: bool, with_splits: bool) -> tuple[Study, str]:
    experiment, curves = summarise(work.plan, work.results, work.folder)
    shown = experiment.as_stored()
    earlier = _earlier(work.folder) if work.failures else None
    keeps_earlier = earlier is not None and not earlier.manifest["incomplete"]
    if not keeps_earlier:
        files = results_table(shown).files("table", experiment.name)
        files["curves.csv"] = to_csv(curves)
        if any(runs.timed for runs in work.plan.cells.values()):
            files["timings.csv"] = to_csv(extras.timings(work.plan, work.results), _TIME_DECIMALS)
        if with_splits:
            files["splits.csv"] = to_csv(extras.splits(work.plan))
        for stem, plot in plots(shown).items() if with_plots else ():
            files |= {f"{stem}.{kind}": image for kind, image in plot.render(*FORMATS).items()}
        OwnedFiles(work.folder, "run").replace(files | experiment.files())
    text = for_terminal(brief_table(shown))
    study = Study(experiment.summary, experiment.runs, curves, work.folder, text)
    return study, _account_for_failures(work, keeps_earlier)


def _account_for_failures(work: Work, keeps_earlier: bool) -> str:
    """Store the tracebacks, or remove those of an earlier run. Return what to tell the user."""
    failures, log = work.described_failures(), work.folder / FAILURES
    if failures or log.exists():
        text = "\n".join(f"{cause}\n{traceback}" for cause, traceback in failures)
        OwnedFiles(work.folder, "failures").replace({FAILURES: text} if failures else {})
    if not failures:
        return ""
    kept = "The earlier, complete results are kept" if keeps_earlier else "The other results are"
    lines = [f"Failed: {failure.cause}" for failure in failures[:_MOST_FAILURES_SHOWN]]
    lines.append(f"{counted(len(failures), 'task')} failed; the tracebacks are in {log}.")
    return "\n".join([*lines, f"{kept} in {work.folder}"])


def _earlier(folder: Path) -> Experiment | None:
    with suppress(FileNotFoundError, InputError):  # there are none, or they are damaged
        return read_experiment(folder)
    return None


def _notify(message: str) -> None:
    with progress.cleared():
        print(message, file=sys.stderr)
