"""A labelled table as one page to send on: its accuracy, shares, confusions and examples."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.errors import InputError, counted
from ssl_mcs.files import write_atomically
from ssl_mcs.labelling import wording
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.reporting.notation import Prose
from ssl_mcs.reporting.page import Card, Picture, Section, render
from ssl_mcs.reporting.plotting import PAGE_INCHES, Plot
from ssl_mcs.reporting.text_tables import Table
from ssl_mcs.tables import added_columns as added
from ssl_mcs.tables.destination import check_path

_GENERATOR = "ssl-mcs label"
_HEAD_BYTES = 200  # within which a page names what made it
# As much as a reader takes in at a glance.
_MOST_BARS = 20
_MOST_CONFUSIONS = 15
_LONGEST_NAME = 36
_N_SUREST = 2


def check_report_path(path: Path, inputs: Sequence[Path], *, force: bool) -> None:
    """Refuse a path that the page must not be written to. An earlier such page may be replaced."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a page, so its name ends in .html.")
    if path.is_file():
        with path.open("rb") as stream:
            force |= f'name="generator" content="{_GENERATOR}"'.encode() in stream.read(_HEAD_BYTES)
    check_path(path, inputs, force=force)


def write_report(result: Labelling, path: Path) -> None:
    """Write the page. It shows some rows, and so is no more readable than the tables are."""
    sources = result.output.sources
    first, *others = (line.strip() for line in wording.verdict(result))
    lines = [*others, *wording.what_was_filled(result)]
    title = "Accuracy" if result.find is None else "Recall"
    card = Card(title, first, None, lines=lines, notes=list(wording.basis(result)))
    sections = [Section(title, card)]
    if result.output.analysis.rows.can_learn:
        sections += [_shares(result), _confusions(result), _examples(result)]
    sections.append(Section("Columns", text=list(wording.reading(sources))))
    name = sources.table.path.name if sources.table.path else "a table"
    page = render(
        title=f"Labels of {name}",
        generator=_GENERATOR,
        descriptions=[
            f"The column {sources.table.target}, in {counted(sources.table.n_rows, 'row')}."
        ],
        warnings=[],
        cards=[],
        sections=sections,
    )
    write_atomically(path, page, sources=[table.path for table in sources.tables if table.path])


def _shares(result: Labelling) -> Section:
    shares = result.shares.nlargest(_MOST_BARS, "share")[::-1]

    def draw(figure: Figure) -> None:
        figure.set_size_inches(PAGE_INCHES, 0.6 + 0.2 * len(shares))
        axes = figure.add_subplot()
        share, low, high = (100 * shares[["share", "low", "high"]]).to_numpy().T
        axes.barh(range(len(shares)), share, xerr=[share - low, high - share], color="#56B4E9")
        names = [wording.printable(name)[:_LONGEST_NAME] for name in shares.index]
        axes.set_yticks(range(len(shares)), names)
        axes.set_xlabel("Share of all rows, %")
        axes.grid(False, axis="y")

    title = "The largest classes" if len(result.shares) > _MOST_BARS else "The classes"
    note = "Each line is a 95% interval."
    if result.accuracy is None:
        note += " Without an accuracy, it allows the blank rows any class."
    picture = Picture(title, note, Plot(title, note, draw).render("svg")["svg"])
    columns = wording.class_columns(result, result.classes.index)
    rows = list(map(list, zip(*columns.values(), strict=True)))
    legend = wording.RECALL_AND_PRECISION if result.accuracy is not None else ""
    return Section("Shares", views=[picture, Table("Each class", list(columns), rows, 1, legend)])


def _confusions(result: Labelling) -> Section:
    if result.confusions.empty:
        return Section("Confusions", text=["No held-out label was taken for another class."])
    pairs = result.confusions[:_MOST_CONFUSIONS].itertuples(index=False)
    rows = [[first, second, f"{n_rows:,}"] for first, second, n_rows in pairs]
    note = "Labelled rows of either class that the model took for the other, without their labels."
    return Section(
        "Confusions", views=[Table("Confusions", ["Class", "Other class", "Rows"], rows, 2, note)]
    )


def _examples(result: Labelling) -> Section:
    """Show one given row of each class, its surest predictions, and its least sure one."""
    output = result.output
    analysis, table = output.analysis, output.sources.table
    own = analysis.rows.own
    # A column that the user has left out may be one that must not be passed on.
    used = [feature for feature in output.sources.features if feature.kind != "vector"]
    columns = {feature.name: table.columns[table.find(feature.name)] for feature in used}
    text_columns = [feature.name for feature in used if feature.kind == "text"]
    is_predicted = output.label_sources == added.PREDICTED
    rows = []
    for code, name in enumerate(analysis.rows.classes):
        chances = analysis.proba[own, code]
        given = _by_chance(np.flatnonzero(analysis.rows.codes[own] == code), chances)
        predicted = _by_chance(
            np.flatnonzero(is_predicted & (analysis.suggestions[own] == code)), chances
        )
        for row in dict.fromkeys([*given[:1], *predicted[:_N_SUREST], *predicted[-1:]]):
            cells = {key: column.texts[column.which[row]] for key, column in columns.items()}
            source = (
                f"predicted, {min(chances[row], 0.99):.0%} sure" if is_predicted[row] else "given"
            )
            line = f"{table.contents.lines[row] + 1:,}"
            rows.append([name, source, line, Prose(wording.in_brief(cells, text_columns))])
    note = "For each class, a typical given row, the two surest predictions and the least sure one."
    return Section(
        "Examples", views=[Table("Examples", ["Class", "Label", "Row", "Contents"], rows, 2, note)]
    )


def _by_chance(rows: Ints, chances: Floats) -> list[int]:
    ranked: list[int] = rows[np.argsort(-chances[rows], kind="stable")].tolist()
    return ranked
