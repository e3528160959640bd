"""A study: an experiment, and then its views."""

from pathlib import Path

from ssl_mcs.experiment.executor import Executor
from ssl_mcs.experiment.folders import Notify, OwnedFiles, locked
from ssl_mcs.experiment.plan import Plan
from ssl_mcs.experiment.results import MANIFEST, to_csv
from ssl_mcs.experiment.runner import run_plan
from ssl_mcs.experiment.summarising import summarise
from ssl_mcs.reporting.experiment_views import plots, results_table
from ssl_mcs.reporting.tables import Table


def run_experiment(
    plan: Plan, root: Path, executor: Executor, notify: Notify, *, fresh: bool = False
) -> tuple[Table, list[str]]:
    """Run a plan and write its files. Return its table, and a line for each task that failed."""
    folder = root / plan.config.name
    with locked(folder, notify):
        owned = OwnedFiles(folder, "run")
        owned.check(["summary.csv", "curves.csv", MANIFEST])
        results, failures = run_plan(plan, folder, executor, notify, fresh=fresh)
        experiment, curves = summarise(plan, results, folder)
        table = results_table(experiment)
        files = table.files("table") | {"curves.csv": to_csv(curves)}
        for stem, plot in plots(experiment).items():
            files |= {f"{stem}.{kind}": image for kind, image in plot.render("png", "pdf").items()}
        owned.replace(files | experiment.files())
    return table, failures
