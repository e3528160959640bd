"""The report: every view of a folder of experiments, as files and as one page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ssl_mcs.errors import InputError, listing
from ssl_mcs.experiment.storage.folders import Notify, OwnedFiles, locked
from ssl_mcs.experiment.storage.results import Experiment, read_experiments
from ssl_mcs.files import REPORT
from ssl_mcs.reporting.grouping import group
from ssl_mcs.reporting.page import Card, Files, render
from ssl_mcs.reporting.replication.sections import paper_sections
from ssl_mcs.reporting.study_sections import comparison_sections, datasets_section
from ssl_mcs.reporting.terminal import WIDTH, wrapped


def write_report(root: Path, out: Path, notify: Notify, methods: Sequence[str] = ()) -> str:
    """Write report.html and its folder into `out`, and return the conclusions.

    If any `methods` are named, only those are compared.
    """
    experiments = read_experiments(root, notify)
    if not experiments:
        raise InputError(
            f"{root} holds no results. Make some with: ssl-mcs run CONFIG --out {root}"
        )
    groups, remarks = group(experiments, methods)
    files: Files = {}
    cards, papers = paper_sections(experiments, files)
    comparisons = comparison_sections(groups, files)
    datasets = datasets_section(
        experiments, shows_curves=not papers, leads=not papers + comparisons
    )
    datasets.notes += remarks
    sections = [*papers, *comparisons, datasets]
    warnings = [_failures(e) for e in experiments if e.manifest["incomplete"]]
    about = [e.manifest["config"]["description"] for e in experiments if not papers]
    files[f"{REPORT}.html"] = render(
        title="Replication report" if papers else "Experiment report",
        generator="ssl-mcs report",
        descriptions=list(dict.fromkeys(filter(None, about))),
        warnings=warnings,
        cards=cards,
        sections=sections,
    )
    with locked(out, notify):
        OwnedFiles(out, "report").replace(files)

    said = [*cards, *(section.card for section in sections if section.card)]
    said += [part.card for part in datasets.parts if part.card]
    paragraphs = ["\n".join(_in_words(card)) for card in said]
    paragraphs += ["\n".join(wrapped(line, WIDTH)) for line in [*warnings, *remarks]]
    return "\n\n".join(paragraphs)


def _failures(experiment: Experiment) -> str:
    datasets = defaultdict(list)
    for cell in experiment.manifest["incomplete"]:
        datasets[cell["method"]].append(cell["dataset"])
    failures = (f"{m} failed on {listing(dict.fromkeys(names))}" for m, names in datasets.items())
    return (
        f"{experiment.title} is incomplete: {listing(failures, '; ')}. Those cells are left out of "
        "every table."
    )


def _in_words(card: Card) -> Iterator[str]:
    yield from wrapped(f"{card.title}: {card.verdict}", WIDTH)
    lines = [f"{claim.text}: {claim.verdict}. {claim.evidence}" for claim in card.claims]
    if card.counts:
        counts = ", ".join(f"{verdict} {count}" for verdict, count in card.counts.items())
        lines.append(f"Of {sum(card.counts.values())} published figures: {counts}.")
    for line in [*lines, *card.lines, *card.in_place_of_tables, *card.notes]:
        yield from wrapped(line, WIDTH, indent="  ")
