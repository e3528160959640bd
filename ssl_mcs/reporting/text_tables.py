"""Tables of text, written as Markdown, CSV, LaTeX or for a terminal. Names stay text in each."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from textwrap import wrap

import pandas as pd
from tabulate import tabulate

from ssl_mcs.experiment.storage.results import to_csv
from ssl_mcs.reporting.latex import floats
from ssl_mcs.reporting.notation import Bold, interval, number, without_repeats

__all__ = ["Bold", "Table", "interval", "number"]

_LINE = 100  # the width at which a note wraps, the same in any terminal


@dataclass
class Table:
    """The first `n_labels` columns name a row, and the others hold figures.

    `bold` says what a `Bold` cell is. Each format adds that to the note, with its own mark.
    """

    title: str
    header: list[str]
    rows: list[list[str]]
    n_labels: int
    note: str = ""
    bold: str = "the best figure"

    def legend(self, mark: str = "Bold") -> str:
        """Return the note, with the meaning of the mark if any cell has it."""
        is_used = any(isinstance(cell, Bold) and cell for row in self.rows for cell in row)
        if not is_used:
            return self.note
        return f"{self.note} {mark} marks {self.bold}.".lstrip()

    def sparse_rows(self) -> list[list[str]]:
        """Return the rows without the leading labels that repeat the row above."""
        return without_repeats(self.rows, self.n_labels)

    def files(self, stem: str, label: str = "") -> dict[str, bytes | str]:
        """Return the table in each format, by file name. Its LaTeX label defaults to the stem."""
        # The header goes in as a row, to be defused too: a heading may be a user's name.
        frame = pd.DataFrame([self.header, *self.rows], dtype=object)
        return {
            f"{stem}.md": self.markdown(),
            f"{stem}.csv": to_csv(frame, header=False),
            f"{stem}.tex": self.latex(label or PurePath(stem).name),
        }

    def text(self) -> str:
        """Lay the table out for a terminal, with a star for bold."""
        rows = [list(map(_starred, row)) for row in self.sparse_rows()]
        body = self._tabulate(self.header, rows, "simple")
        return "\n".join([self.title, body, *wrap(self.legend("*"), _LINE), ""])

    def markdown(self) -> str:
        rows = [list(map(_markdown, row)) for row in self.sparse_rows()]
        body = self._tabulate(list(map(_markdown, self.header)), rows, "pipe")
        parts = [f"### {_markdown(self.title)}", body, _markdown(self.legend())]
        return "\n\n".join(part for part in parts if part) + "\n"

    def latex(self, label: str) -> str:
        """Return floats to input into an article, where the table is ``tab:label``."""
        return floats(self.title, self.legend(), label, self.header, self.rows, self.n_labels)

    def _tabulate(self, header: list[str], rows: list[list[str]], style: str) -> str:
        alignment = ["left"] * self.n_labels + ["right"] * (len(header) - self.n_labels)
        return tabulate(
            rows, header, style, disable_numparse=True, colalign=alignment if rows else None
        )


def _starred(text: str) -> str:
    return f"*{text}" if isinstance(text, Bold) else text


def _markdown(text: str) -> str:
    one_line = " ".join(text.split())
    plain = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", one_line)
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"**{plain}**" if isinstance(text, Bold) and plain else plain
