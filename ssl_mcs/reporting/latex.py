"""Tables as LaTeX floats that fit a one- or two-column article."""

import math
import re
import unicodedata
from textwrap import wrap
from typing import NamedTuple

from ssl_mcs.reporting.notation import Bold, Prose, spans, without_repeats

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
    "–": "--",
    "✓": r"$\surd$",
    "✗": r"$\times$",
}
_LATIN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœćčěłńňřśšźżžğışőű"
# In points at \footnotesize: one of two columns, a one-column page, and a two-column page.
_COLUMN, _NARROW_PAGE, _PAGE, _PADDING = 205, 300, 470, 6
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LINES_OF_RULES = 2
_MOST_SHRINKING = 0.75
_LABEL_CHARACTERS, _PROSE_CHARACTERS = 24, 44
_LINE = 9  # points, in the compact style


class Style(NamedTuple):
    """How tightly a table is set."""

    font: str
    lines_per_float: int
    heading_characters: int
    has_upright_headings: bool


USUAL = Style(r"\footnotesize", 44, 13, has_upright_headings=False)
# Its size does not grow with the document's, so that 40 rows fit any page.
COMPACT = Style(rf"\fontsize{{8}}{{{_LINE}}}\selectfont", 52, 18, has_upright_headings=True)


class _Cell(NamedTuple):
    source: str
    width: float
    height: int


class Grid:
    """A table's cells, measured.

    Columns that the page has no room for go below the others, and rows to a further float. On
    a narrow page, a wide table shrinks by a quarter or so.
    """

    def __init__(
        self,
        over: list[list[str]],
        header: list[str],
        rows: list[list[str]],
        n_labels: int,
        style: Style,
    ) -> None:
        self._over = over
        self._rows = rows
        self._n_labels = n_labels
        self._style = style
        self._head = [self._heading(text, place) for place, text in enumerate(header)]
        body = list(map(self._cells, rows))
        columns = zip(self._head, *body, strict=True)
        widths = [max(cell.width for cell in column) + _PADDING for column in columns]
        self._width = sum(widths)
        # Columns that share a heading would rather shrink than part.
        self._groups = _column_groups(widths, n_labels, _PAGE / _MOST_SHRINKING if over else _PAGE)
        lines_of_head = len(over) + _height(self._head) + _LINES_OF_RULES
        room = style.lines_per_float / len(self._groups) - lines_of_head
        self._parts = _row_groups(list(map(_height, body)), room)

    def fits_one_page(self) -> bool:
        """Tell whether the table is in one piece."""
        return len(self._groups) == 1 and len(self._parts) == 1

    def floats(self, title: str, note: str, label: str) -> str:
        """Return the table with its caption, label and note."""
        kind = "table" if self._width <= _COLUMN else "table*"
        is_wide = self._width > _NARROW_PAGE
        packages = "booktabs,graphicx" if is_wide or self._style is COMPACT else "booktabs"
        lines = [rf"% Needs \usepackage{{{packages}}}."]
        caption = rf"\caption{{{escape(title)}}}\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', label)}}}"
        for part in self._parts:
            lines += [rf"\begin{{{kind}}}[tp]", caption]
            lines.append(rf"\centering{self._style.font}\setlength{{\tabcolsep}}{{3pt}}")
            if is_wide:
                lines.append(r"\providecommand{\resizebox}[3]{#3}")
            for columns in self._groups:
                tabular = self._tabular(self._rows[part], columns)
                lines += [r"\par\smallskip", *([_FIT, *tabular, "}"] if is_wide else tabular)]
            if note and part == self._parts[-1]:
                lines.append(rf"\par\smallskip {escape(note)}")
            lines.append(rf"\end{{{kind}}}")
            caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escape(title)} (continued)}}"
        return "\n".join(lines) + "\n"

    def _tabular(self, rows: list[list[str]], columns: list[int]) -> list[str]:
        def line(cells: list[_Cell]) -> str:
            return " & ".join(cells[place].source for place in columns) + r" \\"

        is_left = [self._is_left(place) for place in columns]
        alignment = "".join("l" if left else "r" for left in is_left)
        body = map(self._cells, without_repeats(rows, self._n_labels))
        return [
            rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
            r"\toprule",
            *_spanning([[level[place] for place in columns] for level in self._over]),
            line(self._head),
            r"\midrule",
            *map(line, body),
            r"\bottomrule",
            r"\end{tabular}%",
        ]

    def _is_left(self, place: int) -> bool:
        return place < self._n_labels or any(
            isinstance(row[place], Prose) for row in self._rows[:1]
        )

    def _heading(self, text: str, place: int) -> _Cell:
        if self._is_left(place):
            return _stacked(_wrapped(text, _LABEL_CHARACTERS), "b", "l")
        whole_words = wrap(_printable(text), self._style.heading_characters, break_long_words=False)
        lines = [part for line in whole_words for part in wrap(line, _LABEL_CHARACTERS)]
        if not self._style.has_upright_headings:
            return _stacked(lines, "b", "r")
        flat = _stacked(lines, "b", "l")
        source = rf"\rotatebox{{90}}{{{flat.source}}}"
        return _Cell(source, flat.height * _LINE, math.ceil(flat.width / _LINE))

    def _cells(self, row: list[str]) -> list[_Cell]:
        cells = []
        for place, text in enumerate(row):
            if isinstance(text, Prose):
                lines = _wrapped(text, _PROSE_CHARACTERS)
            elif place < self._n_labels:
                lines = _wrapped(text, _LABEL_CHARACTERS)
            else:
                lines = [re.sub(r"(?<![^ [])-(?=\d)", "−", text).replace(" ± ", "±")]
            cells.append(_stacked(lines, "t", "l", is_bold=isinstance(text, Bold)))
        return cells


def escape(text: str) -> str:
    """Return LaTeX that prints the text as it is."""
    spelt = "".join(_SPELLINGS.get(character, character) for character in _printable(text))
    return re.sub("-(?=-)", "-{}", spelt)


def _printable(text: str) -> str:
    """Return a text with a code for each character at which pdfLaTeX would stop."""
    known = {*_SPELLINGS, *_LATIN, *_LATIN.upper()}
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(c if " " <= c <= "~" or c in known else f"[U+{ord(c):04X}]" for c in characters)


def _wrapped(text: str, width: int) -> list[str]:
    return wrap(_printable(text), width)


def _stacked(lines: list[str], anchor: str, side: str, *, is_bold: bool = False) -> _Cell:
    weight = r"\textbf" if is_bold else ""
    # Braces keep a leading bracket or star from being read as part of the line break above.
    source = r"\\".join(f"{weight}{{{escape(line)}}}" for line in lines)
    if len(lines) > 1:
        source = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{source}\end{{tabular}}"
    width = max(map(_width, lines), default=0) * (1.15 if is_bold else 1)
    return _Cell(source, width, len(lines))


def _spanning(over: list[list[str]]) -> list[str]:
    lines = []
    for level in spans(over):
        headings = (rf"\multicolumn{{{s.stop - s.start}}}{{c}}{{{escape(s.text)}}}" for s in level)
        rules = (rf"\cmidrule(lr){{{s.start + 1}-{s.stop}}}" for s in level if s.text)
        lines.append(" & ".join(headings) + r" \\" + "".join(rules))
    return lines


def _width(text: str) -> float:
    narrow, wide = (
        len(re.findall(marks, text)) for marks in (r"[ .,;:()[\]fijlrt-]", "[A-ZmwΔ±−%✓✗]")
    )
    return 4.3 * len(text) - 1.6 * narrow + 2.3 * wide


def _height(row: list[_Cell]) -> int:
    return max(1, *(cell.height for cell in row))


def _column_groups(widths: list[float], n_labels: int, room: float) -> list[list[int]]:
    """Share the figures evenly among the fewest groups that fit the page, each with the labels."""
    labels, figures = list(range(n_labels)), range(n_labels, len(widths))
    groups = [labels]
    for n_groups in range(1, len(figures) + 1):
        size = math.ceil(len(figures) / n_groups)
        groups = [[*labels, *figures[i : i + size]] for i in range(0, len(figures), size)]
        if all(sum(widths[i] for i in group) <= room for group in groups):
            break
    return groups


def _row_groups(heights: list[int], room: float) -> list[slice]:
    """Return the rows of each float, which has room for so many lines."""
    starts = [0]
    for place in range(1, len(heights)):
        if sum(heights[starts[-1] : place + 1]) > room:
            starts.append(place)
    return list(map(slice, starts, [*starts[1:], len(heights)], strict=True))
