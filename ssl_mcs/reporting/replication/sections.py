"""The papers' sections of the report."""

from ssl_mcs.experiment.storage.results import Experiment, to_csv
from ssl_mcs.files import REPORT
from ssl_mcs.reporting.experiment_tables import STAGES
from ssl_mcs.reporting.notation import slug
from ssl_mcs.reporting.page import Card, Files, Picture, Section, add_views, pop_picture
from ssl_mcs.reporting.replication import conclusions, paper_plots, paper_tables
from ssl_mcs.reporting.replication.claims import judge_claims
from ssl_mcs.reporting.replication.papers import fidelity, verdicts
from ssl_mcs.reporting.replication.replications import Replication, papers_of, replications


def paper_sections(experiments: list[Experiment], files: Files) -> tuple[list[Card], list[Section]]:
    """Return a card for each paper and a section for each replication, and add their files."""
    cards, first_sections, other_sections = [], [], []
    for paper in papers_of(experiments):
        name = slug(paper.name)
        while any(file.startswith(f"{REPORT}/{name}-verdicts") for file in files):
            name += "-again"
        for place, replication in enumerate(replications(paper, experiments)):
            stem = name if replication.has_headline else f"{name}-other-{place}"
            card, section = _section(replication, stem, files)
            if place:
                section.card = card
                other_sections.append(section)
            else:
                cards.append(card)
                first_sections.append(section)
    return cards, first_sections + other_sections


def _section(replication: Replication, stem: str, files: Files) -> tuple[Card, Section]:
    paper = replication.paper
    files[f"{REPORT}/{stem}-verdicts.csv"] = to_csv(verdicts(paper, replication.cells))
    tables, plots = paper_tables.tables(replication), paper_plots.plots(replication)
    views = add_views(tables, plots, files, stem)
    card = _card(replication, pop_picture(views, "overview"))

    results = [views.pop(stem) for stem in paper_tables.result_stems(paper).values()]
    parts = [Section(table.title, views=[table]) for table in results]
    numbers = [number for number in paper.facts.figures if f"figure-{number}" in views]
    if figures := [views.pop(f"figure-{number}") for number in numbers]:
        title = figures[0].title if len(figures) == 1 else f"Figures {numbers[0]} to {numbers[-1]}"
        parts.append(Section(title, views=figures))
    if differences := views.pop("differences", None):
        parts.append(Section(differences.title, views=[differences]))
    about = [*filter(None, [paper.facts.citation]), conclusions.provenance(replication)]
    parts.append(Section("In detail", details=list(views.values()), notes=about))
    return card, Section(replication.title, text=[paper.facts.terms or STAGES], parts=parts)


def _card(replication: Replication, picture: Picture | None) -> Card:
    claims = judge_claims(replication)
    result = fidelity(replication.paper, replication.cells)
    remarks = " ".join([*conclusions.reading(replication), *conclusions.not_run(replication)])
    return Card(
        replication.title,
        conclusions.headline(claims, result),
        picture,
        claims,
        result.counts if result.n_cells else {},
        lines=[conclusions.gaps(result)],
        notes=[remarks] if remarks else [],
    )
