"""The report's sections on any study: its comparisons, and then each data set."""

from collections.abc import Iterator
from dataclasses import replace

from ssl_mcs.errors import counted, listing
from ssl_mcs.experiment.storage.manifests import FORMAT
from ssl_mcs.experiment.storage.results import Experiment
from ssl_mcs.reporting.comparison import Comparison
from ssl_mcs.reporting.experiment_plots import plots_of
from ssl_mcs.reporting.experiment_tables import errors_table, measures_table
from ssl_mcs.reporting.grouping import Group
from ssl_mcs.reporting.page import Card, Files, Picture, Section, View, add_views, pop_picture
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.summaries import label, tally, with_intervals

_TERMS = (
    "A cell is one method, with its ensemble and rule, at one number of labelled rows. Its gain is "
    "the fall in its test error from the first round to the last, and is significant if its 95% "
    "interval leaves out zero."
)


def comparison_sections(groups: list[Group], files: Files) -> list[Section]:
    """Add each comparison to the files. Return a section for each that can show anything."""
    sections = []
    comparisons = list(map(Comparison, groups))
    for place, comparison in enumerate(comparisons, 1):
        views = add_views(comparison.tables(), comparison.plots(), files, f"comparison-{place}")
        if not comparison.can_show_anything:
            continue
        verdict, *lines = comparison.conclusions()
        picture = pop_picture(views, "critical-difference")
        card = Card(comparison.title, verdict, picture, lines=lines, notes=comparison.notes())
        card.notes += _left_alone(comparison, comparisons)
        card.in_place_of_tables += comparison.records()
        shown = [views.pop(stem) for stem in ("errors", comparison.main_test) if stem in views]
        title = f"Comparison {place}: {comparison.share}"
        sections.append(Section(title, card, views=shown, details=list(views.values())))
    return sections


def _left_alone(shown: Comparison, comparisons: list[Comparison]) -> Iterator[str]:
    """Name the data sets on which the same methods ran with other labels, and get no section."""
    for other in comparisons:
        dataset = other.errors.index[0]
        is_alike = set(shown.errors) <= set(other.errors) and dataset not in shown.errors.index
        if is_alike and not other.can_show_anything:
            yield f"Left out, as it has {other.share}: {dataset}."


def datasets_section(experiments: list[Experiment], *, shows_curves: bool, leads: bool) -> Section:
    """Return a part for each experiment's data sets. If nothing else `leads`, each has a card."""
    parts = []
    for experiment in experiments:
        for dataset in experiment.summary["dataset"].unique():
            title = dataset
            if len(experiments) > 1 and experiment.title != dataset:
                title += f" ({experiment.title})"
            own = experiment.where("dataset", dataset)
            plots = plots_of(experiment, dataset).items()
            curves, *pictures = (_picture(plot, stem, experiment) for stem, plot in plots)
            main: list[View] = [replace(errors_table(own), title="Errors and gains"), *pictures]
            measures = replace(measures_table(own), title="Other measures")
            verdict, *lines = _conclusions(own)
            if leads:
                card = Card(title, verdict, curves, lines=lines)
                parts.append(Section(title, card, views=main, details=[measures]))
                continue
            part = Section(title, text=[" ".join([verdict, *lines])], details=[*main, measures])
            (part.views if shows_curves else part.details).insert(0, curves)
            parts.append(part)
        if len(experiment.summary):
            parts[-1].notes.append(_versions(experiment))
    return Section("Each data set", text=[_TERMS], parts=parts)


def _picture(plot: Plot, stem: str, experiment: Experiment) -> Picture:
    """Take the run's own drawing, if it drew one as it would now."""
    stored = experiment.folder / f"{stem}.svg"
    if experiment.format == FORMAT and stored.exists():
        return Picture(plot.title, plot.note, stored.read_bytes())
    return Picture(plot.title, plot.note, plot.render("svg")["svg"])


def _conclusions(experiment: Experiment) -> Iterator[str]:
    """Say which method ends best on one data set, and whether unlabelled rows made a difference."""
    summary = with_intervals(experiment)
    bests = []
    for labelled, cells in summary.groupby("labelled", sort=False):
        best = cells[cells["end"] == cells["end"].min()]
        names = listing(map(label, best[["method", "ensemble", "rule"]].to_numpy()), " and ")
        bests.append(f"{cells['end'].min():.2f}% with {labelled:,} labelled rows, from {names}")
    yield f"The lowest final error is {'; '.join(bests)}."
    moved = summary[~summary["method"].isin(experiment.manifest["supervised"])]
    if len(moved):
        gains = tally(moved["delta_end"], moved["gain_margin"])
        yield f"Unlabelled rows lowered the error in {gains}."


def _versions(experiment: Experiment) -> str:
    versions = experiment.manifest["versions"].items()
    code = ", ".join(f"{name} {version}" for name, version in versions)
    repeats = counted(experiment.manifest["config"]["repeats"], "repeat")
    return f"{experiment.title} ran {repeats} with seed {experiment.manifest['seed']}, on {code}."
