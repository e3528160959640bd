"""Tables of text, written as Markdown, CSV, LaTeX or for a terminal. Names stay text in each."""

import math
import re
import unicodedata
from dataclasses import dataclass
from textwrap import wrap

import pandas as pd
from tabulate import tabulate

from ssl_mcs.experiment.results import to_csv

_LINE = 100
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "Δ": r"$\Delta$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "±": r"$\pm$",
    "×": r"$\times$",
}
_LATIN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœćčěłńňřśšźżžğışőű"
_LATEX_PAGE = r"""\documentclass{article}
\usepackage[landscape,margin=1cm]{geometry}
\usepackage{longtable}
\begin{document}
\footnotesize\setlength{\tabcolsep}{4pt}
%s
\end{document}
"""


class Bold(str):
    """A cell to stress."""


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
        return f"{self.note} {mark} marks {self.bold}.".lstrip() if is_used else self.note

    def sparse_rows(self) -> list[list[str]]:
        """Return the rows without the leading labels that repeat the row above."""
        shown = []
        for above, row in zip([[], *self.rows], self.rows, strict=False):
            same = 0
            while same < self.n_labels - 1 and above[same : same + 1] == [row[same]]:
                same += 1
            shown.append([""] * same + row[same:])
        return shown

    def files(self, stem: str, label: str = "") -> dict[str, bytes | str]:
        """Return the table in each format, by file name."""
        frame = pd.DataFrame(self.rows, columns=self.header, dtype=object)
        return {
            f"{stem}.md": self.markdown(),
            f"{stem}.csv": to_csv(frame),
            f"{stem}.tex": self.latex(),
        }

    def text(self) -> str:
        """Lay the table out for a terminal, with a star for bold."""
        rows = [[c + "*" * isinstance(c, Bold) for c in row] for row in self.sparse_rows()]
        body = self._tabulate(self.header, rows, "simple")
        return "\n".join([self.title, body, *wrap(self.legend("*"), _LINE), ""])

    def markdown(self) -> str:
        rows = [list(map(_markdown, row)) for row in self.sparse_rows()]
        body = self._tabulate(list(map(_markdown, self.header)), rows, "pipe")
        return (
            "\n\n".join(
                filter(None, [f"### {_markdown(self.title)}", body, _markdown(self.legend())])
            )
            + "\n"
        )

    def latex(self) -> str:
        """Return a document that compiles alone, and whose longtable can be copied into another."""
        # Braces keep a leading bracket or star from being read as part of the line break above.
        head, *body = (
            " & ".join(f"{{{_latex(cell)}}}" for cell in row) + r" \\"
            for row in [self.header, *self.sparse_rows()]
        )
        columns = "l" * self.n_labels + "r" * (len(self.header) - self.n_labels)
        lines = [rf"\begin{{longtable}}{{{columns}}}", rf"\caption*{{{_latex(self.title)}}} \\"]
        lines += [r"\hline", head, r"\hline\endhead", *body, r"\hline", r"\end{longtable}"]
        return _LATEX_PAGE % "\n".join([*lines, _latex(self.legend())])

    def _tabulate(self, header: list[str], rows: list[list[str]], style: str) -> str:
        alignment = ["left"] * self.n_labels + ["right"] * (len(header) - self.n_labels)
        return tabulate(
            rows, header, style, disable_numparse=True, colalign=alignment if rows else None
        )


def number(value: float, sd: float = math.nan, decimals: int = 2) -> str:
    """Write a figure. What follows ± is always a standard deviation over the runs."""
    if math.isnan(value):
        return ""
    return f"{value:z.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def interval(value: float, margin: float) -> str:
    """Write a figure with the interval of that half-width, which is always [low, high]."""
    if math.isnan(value + margin):
        return number(value)
    return f"{number(value)} [{number(value - margin)}, {number(value + margin)}]"


def _markdown(text: str) -> str:
    plain = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", " ".join(text.split()))
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"**{plain}**" if isinstance(text, Bold) and plain else plain


def _latex(text: str) -> str:
    def spell(character: str) -> str:
        is_known = " " <= character <= "~" or character in _LATIN + _LATIN.upper()
        # pdfLaTeX stops at a character that its fonts lack.
        return _LATEX.get(character, character if is_known else f"[U+{ord(character):04X}]")

    plain = "".join(map(spell, unicodedata.normalize("NFC", " ".join(text.split()))))
    return rf"\textbf{{{plain}}}" if isinstance(text, Bold) else plain
