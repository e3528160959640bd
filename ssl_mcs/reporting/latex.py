"""Tables as LaTeX floats that fit a one- or two-column article."""

import math
import re
import unicodedata
from collections.abc import Iterator
from textwrap import wrap
from typing import NamedTuple

from ssl_mcs.reporting.notation import Bold, without_repeats

_SPELLINGS = {character: "\\" + character for character in "&%$#_{}"} | {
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
    "χ": r"$\chi$",
    "²": r"$^2$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": r"$-$",
    "†": r"$\dagger$",
}
_LATIN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœćčěłńňřśšźżžğışőű"
# In points at \footnotesize: one of two columns, a one-column page, and a two-column page.
_COLUMN, _NARROW_PAGE, _PAGE, _PADDING = 205, 300, 470, 6
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LINES_PER_FLOAT, _LINES_OF_RULES = 44, 2
_HEADING_CHARACTERS, _LABEL_CHARACTERS = 13, 24


class _Cell(NamedTuple):
    source: str
    width: float
    height: int


def floats(
    title: str, note: str, label: str, header: list[str], rows: list[list[str]], n_labels: int
) -> str:
    """Return a table with its caption, label and note.

    Columns that the page has no room for go below the others, and rows to a further float. On
    a narrow page, a wide table shrinks by a quarter or so.
    """
    head, *body = ([*_cells(row, n_labels, row is header)] for row in [header, *rows])
    widths = [max(c.width for c in column) + _PADDING for column in zip(head, *body, strict=True)]
    groups = _column_groups(widths, n_labels)
    room = _LINES_PER_FLOAT / len(groups) - _height(head) - _LINES_OF_RULES
    per_float = max(int(room / max(map(_height, body), default=1)), 1)
    kind = "table" if sum(widths) <= _COLUMN else "table*"
    is_wide = sum(widths) > _NARROW_PAGE
    lines = [rf"% Needs \usepackage{{booktabs{',graphicx' * is_wide}}}."]
    for first in range(0, max(len(rows), 1), per_float):
        part = without_repeats(rows[first : first + per_float], n_labels)
        body = [[*_cells(row, n_labels, False)] for row in part]
        caption = rf"\caption{{{escape(title)}}}\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', label)}}}"
        if first:
            caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escape(title)} (continued)}}"
        lines += [
            rf"\begin{{{kind}}}[tp]",
            caption,
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        ]
        lines += [r"\providecommand{\resizebox}[3]{#3}"] * is_wide
        for group in groups:
            tabular = _tabular([[row[i] for i in group] for row in [head, *body]], n_labels)
            lines += [r"\par\smallskip", *([_FIT, *tabular, "}"] if is_wide else tabular)]
        if note and first + per_float >= len(rows):
            lines.append(rf"\par\smallskip {escape(note)}")
        lines.append(rf"\end{{{kind}}}")
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    """Return LaTeX that prints the text as it is."""

    def spell(character: str) -> str:
        is_known = " " <= character <= "~" or character in _LATIN + _LATIN.upper()
        # pdfLaTeX stops at a character that its fonts lack.
        return _SPELLINGS.get(character, character if is_known else f"[U+{ord(character):04X}]")

    spelt = "".join(map(spell, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub("-(?=-)", "-{}", spelt)


def _cells(row: list[str], n_labels: int, is_header: bool) -> Iterator[_Cell]:
    for place, text in enumerate(row):
        if place < n_labels:
            lines = wrap(text, _LABEL_CHARACTERS)
        elif is_header:
            lines = wrap(text, _HEADING_CHARACTERS, break_long_words=False)
        else:
            lines = [re.sub(r"(?<![^ [])-(?=\d)", "−", text).replace(" ± ", "±")]
        weight = r"\textbf" if isinstance(text, Bold) else ""
        # Braces keep a leading bracket or star from being read as part of the line break above.
        source = r"\\".join(f"{weight}{{{escape(line)}}}" for line in lines)
        if len(lines) > 1:
            shape = f"[{'b' if is_header else 't'}]{{@{{}}{'l' if place < n_labels else 'r'}@{{}}}}"
            source = rf"\begin{{tabular}}{shape}{source}\end{{tabular}}"
        width = max(map(_width, lines), default=0) * (1.15 if weight else 1)
        yield _Cell(source, width, len(lines))


def _width(text: str) -> float:
    narrow, wide = (
        len(re.findall(marks, text)) for marks in (r"[ .,;:()[\]fijlrt-]", "[A-ZmwΔ±−%]")
    )
    return 4.3 * len(text) - 1.6 * narrow + 2.3 * wide


def _height(row: list[_Cell]) -> int:
    return max(1, *(cell.height for cell in row))


def _column_groups(widths: list[float], n_labels: int) -> list[list[int]]:
    """Share the figures evenly among the fewest groups that fit the page, each with the labels."""
    labels, figures = list(range(n_labels)), range(n_labels, len(widths))
    groups = [labels]
    for n_groups in range(1, len(figures) + 1):
        size = math.ceil(len(figures) / n_groups)
        groups = [[*labels, *figures[i : i + size]] for i in range(0, len(figures), size)]
        if all(sum(widths[i] for i in group) <= _PAGE for group in groups):
            break
    return groups


def _tabular(rows: list[list[_Cell]], n_labels: int) -> list[str]:
    head, *body = (" & ".join(cell.source for cell in row) + r" \\" for row in rows)
    columns = "l" * n_labels + "r" * (len(rows[0]) - n_labels)
    start = rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
    return [start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}%"]
