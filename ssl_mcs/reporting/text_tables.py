"""Tables of text, written as Markdown, CSV or LaTeX. Names stay text in each."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd
from tabulate import tabulate

from ssl_mcs.experiment.storage.results import to_csv
from ssl_mcs.reporting.latex import COMPACT, USUAL, Grid, Style
from ssl_mcs.reporting.notation import Bold, without_repeats


@dataclass
class Table:
    """The first `n_labels` columns name a row, and the others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    n_labels: int
    note: str = ""
    bold: str = "the best figure"
    """What a `Bold` cell is. Each format adds that to the note, with its own mark."""
    over: list[list[str]] = field(default_factory=list)
    """Lines of headings above the header, in which equal neighbours are joined."""
    compact: Table | None = None
    """What a page shows instead, if this is too large for one."""
    has_many_names: bool = False
    """Whether its columns are so many that their headings stand upright."""

    def legend(self, mark: str = "Bold") -> str:
        """Return the note, with the meaning of the mark if any cell has it."""
        is_used = any(isinstance(cell, Bold) and cell for row in self.rows for cell in row)
        if not is_used:
            return self.note
        return f"{self.note} {mark} marks {self.bold}.".lstrip()

    def sparse_rows(self) -> list[list[str]]:
        """Return the rows without the leading labels that repeat the row above."""
        return without_repeats(self.rows, self.n_labels)

    def flat_header(self) -> list[str]:
        """Return each column's headings as one."""
        columns = zip(*self.over, self.header, strict=True)
        return [", ".join(filter(None, headings)) for headings in columns]

    def files(self, stem: str, label: str = "") -> dict[str, bytes | str]:
        """Return the table in each format, by file name. Its LaTeX label defaults to the stem."""
        # The header goes in as a row, to be defused too: a heading may be a user's name.
        frame = pd.DataFrame([self.flat_header(), *self.rows], dtype=object)
        return {
            f"{stem}.md": self.markdown(),
            f"{stem}.csv": to_csv(frame, header=False),
            f"{stem}.tex": self.latex(label or PurePath(stem).name),
        }

    def markdown(self) -> str:
        rows = [list(map(_markdown, row)) for row in self.sparse_rows()]
        header = list(map(_markdown, self.flat_header()))
        alignment = ["left"] * self.n_labels + ["right"] * (len(header) - self.n_labels)
        body = tabulate(
            rows, header, "pipe", disable_numparse=True, colalign=alignment if rows else None
        )
        parts = [f"### {_markdown(self.title)}", body, _markdown(self.legend())]
        return "\n\n".join(part for part in parts if part) + "\n"

    def latex(self, label: str) -> str:
        """Return floats to input into an article, where the table is ``tab:label``."""
        shown = self
        grid = self._grid(USUAL)
        if self.compact and not grid.fits_one_page():
            shown = self.compact
            grid = shown._grid(COMPACT)
        # LaTeX gives the table a number of its own.
        title = re.sub(r"^Table (\w+)\. (.*)", r"\2, as in the paper's Table \1", shown.title)
        return grid.floats(title, shown.legend(), label)

    def _grid(self, style: Style) -> Grid:
        return Grid(self.over, self.header, self.rows, self.n_labels, style)


def _markdown(text: str) -> str:
    one_line = " ".join(text.split())
    plain = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", one_line)
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"**{plain}**" if isinstance(text, Bold) and plain else plain
