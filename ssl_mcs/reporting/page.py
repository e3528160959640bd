"""What a page of the report is made of."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jinja2

from ssl_mcs.files import REPORT
from ssl_mcs.reporting.notation import Bold, Prose, spans
from ssl_mcs.reporting.plotting import FORMATS, Plot
from ssl_mcs.reporting.replication.agreement import CLOSE, MARKS
from ssl_mcs.reporting.text_tables import Table

Files = dict[str, bytes | str]


class Picture(NamedTuple):
    """A plot as the page holds it."""

    title: str
    note: str
    svg: bytes

    @property
    def source(self) -> str:
        """Its address, which needs no other file."""
        return "data:image/svg+xml;base64," + b64encode(self.svg).decode()


View = Table | Picture


class Claim(NamedTuple):
    """A statement, judged. Its `sign` is the verdict whose mark and colour it takes."""

    text: str
    verdict: str
    sign: str
    evidence: str


@dataclass
class Card:
    """Conclusions beside a picture."""

    title: str
    verdict: str
    picture: Picture | None
    claims: list[Claim] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    """How many figures have each verdict."""
    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    in_place_of_tables: list[str] = field(default_factory=list)
    """What a terminal says besides, where the page has tables."""


@dataclass
class Section:
    """Its contents come in the order of these fields. `details` are folded away."""

    title: str
    card: Card | None = None
    text: list[str] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    details: list[View] = field(default_factory=list)
    parts: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def add_views(
    tables: dict[str, Table], plots: dict[str, Plot], files: Files, prefix: str
) -> dict[str, View]:
    """Add tables and plots to the files, and return them as the page holds them, by their stems."""
    views: dict[str, View] = dict(tables)
    for stem, table in tables.items():
        files |= table.files(f"{REPORT}/{prefix}-{stem}")
    for stem, plot in plots.items():
        images = plot.render(*FORMATS)
        files |= {f"{REPORT}/{prefix}-{stem}.{kind}": images[kind] for kind in ("png", "pdf")}
        views[stem] = Picture(plot.title, plot.note, images["svg"])
    return views


def pop_picture(views: dict[str, View], stem: str) -> Picture | None:
    """Take a picture from among the views, if they have it."""
    picture = views.pop(stem, None)
    assert not isinstance(picture, Table)
    return picture


def render(**contents: Any) -> str:
    """Return the page. Every name in it stays text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ssl_mcs.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    environment.tests["prose"] = lambda cell: isinstance(cell, Prose)
    environment.tests["picture"] = lambda view: isinstance(view, Picture)
    environment.globals |= {"spans": spans, "marks": MARKS, "close": CLOSE}
    environment.globals["verdicts"] = {mark: verdict for verdict, mark in MARKS.items()}
    return environment.get_template("report.html.jinja").render(**contents)
