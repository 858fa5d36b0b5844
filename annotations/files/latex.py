"""A table as LaTeX that fits the page of an `article`, with no packages but booktabs and longtable.

LaTeX can't narrow a table without further packages, so its width is worked out here. Headings are stacked and words
wrap, and a table that is still too wide is cut into parts that each repeat its first columns. Lengths are in points.
"""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

_PAGE_WIDTH, _LINES_ON_A_PAGE = 340, 44
_GAP = 6
_NARROWEST_WORDS = 48
_STYLE = rf"\fontsize{{8}}{{10}}\selectfont\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"
# The most that these characters take in Computer Modern at 8 points. Any other is taken to be as wide as a W.
_WIDTHS = {
    character: width
    for characters, width in {
        ".,:;'’|il[]!": 2.4,
        " -fj": 2.9,
        "()rstI": 3.4,
        "0123456789": 4.25,
        "acegovxyzkq/–$*?áéíóú": 4.5,
        "bdhnpuñSJ": 4.8,
        "−+=<>_wαβκρμABCDEFGHKLNOPQRTUVXYZ": 6.7,
        "m%": 7.1,
    }.items()
    for character in characters
}
_WIDEST = 8.8
_PIECE = re.compile(r"[^\s|_/]{0,4}[|_/]|[^\s|_/]{1,5}")
_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # After a line break, LaTeX would read a bracket or a star as an argument of that break.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "–": "--", "’": "'", "α": r"$\alpha$", "κ": r"$\kappa$", "ρ": r"$\rho$", "β": r"$\beta$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "μ": r"$\mu$", "→": r"$\rightarrow$"}
)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, _WIDEST) for character in text)


@dataclass(frozen=True)
class LatexColumn:
    heading: str
    cells: Sequence[str]
    is_words: bool
    wraps_at: float | None = None

    @property
    def heading_lines(self) -> list[str]:
        """The heading of a column of numbers is stacked, so that it is little wider than they are."""
        if self.is_words:
            return [self.heading]
        return textwrap.wrap(self.heading, max([6, *map(len, self.cells)]), break_long_words=False)

    @cached_property
    def width(self) -> float:
        return max(map(_width, (*self.heading_lines, *self.cells)), default=0)

    @property
    def least_width(self) -> float:
        return min(self.width, max(_NARROWEST_WORDS, _width(self.heading))) if self.is_words else self.width


def latex_table(key: str, caption: str, columns: Sequence[LatexColumn]) -> str:
    parts = [_fitted(part) for part in _parts(columns)]
    label = rf"\caption{{{caption.translate(_ESCAPES)}}}\label{{tab:{key}}}"
    if sum(map(_height, parts)) + _width(caption) * 1.25 / _PAGE_WIDTH > _LINES_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begingroup{_STYLE}",
            *_long_tables(parts, label),
            r"\endgroup",
        ]
    else:
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering", label, _STYLE]
        for part in parts:
            lines += [
                rf"\begin{{tabular}}{{{_alignment(part)}}}",
                *_head(part),
                *_body(part),
                r"\end{tabular}\par\medskip",
            ]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _long_tables(parts: Sequence[Sequence[LatexColumn]], label: str) -> Iterator[str]:
    for number, part in enumerate(parts):
        if number:
            yield r"\addtocounter{table}{-1}"  # Every longtable counts as a table, with or without a caption.
        yield rf"\begin{{longtable}}{{{_alignment(part)}}}"
        if not number:
            yield label + r" \\"
        yield from (*_head(part), r"\endfirsthead", *_head(part), r"\endhead", *_body(part), r"\end{longtable}")


def _room(columns: Sequence[LatexColumn]) -> float:
    return _PAGE_WIDTH - _GAP * (len(columns) - 1)


def _parts(columns: Sequence[LatexColumn]) -> list[list[LatexColumn]]:
    """Cut the columns into as few parts as fit the page. Each starts with the columns of words that name the rows."""
    names = list(takewhile(lambda column: column.is_words, columns))
    parts = [list(names)]
    for column in columns[len(names) :]:
        longer = [*parts[-1], column]
        if sum(each.least_width for each in longer) > _room(longer) and len(parts[-1]) > len(names):
            parts.append(list(names))
        parts[-1].append(column)
    return parts


def _fitted(part: Sequence[LatexColumn]) -> list[LatexColumn]:
    """Share the room that the numbers leave among the columns of words, and wrap those that need more."""
    room = _room(part) - sum(column.width for column in part if not column.is_words)
    fitted = list(part)
    words = sorted((place for place, column in enumerate(part) if column.is_words), key=lambda place: part[place].width)
    for done, place in enumerate(words):
        share = math.floor(room / (len(words) - done))
        if part[place].width > share:
            fitted[place] = replace(part[place], wraps_at=share)
        room -= min(part[place].width, share)
    return fitted


def _height(part: Sequence[LatexColumn]) -> int:
    """Return about the most lines that a part takes. A wrapped line is taken to be only two thirds full."""
    lines = (
        [math.ceil(1.5 * _width(cell) / column.wraps_at) if column.wraps_at else 1 for cell in column.cells]
        for column in part
    )
    return 5 + sum(max(1, *row) for row in zip(*lines, strict=True))


def _alignment(part: Sequence[LatexColumn]) -> str:
    kinds = (f"p{{{each.wraps_at:g}pt}}" if each.wraps_at else "l" if each.is_words else "r" for each in part)
    return f"@{{}}{''.join(kinds)}@{{}}"


def _head(part: Sequence[LatexColumn]) -> list[str]:
    headings = []
    for column in part:
        lines = [line.translate(_ESCAPES) for line in column.heading_lines]
        stacked = r"\shortstack[r]{" + r"\\".join(lines) + "}"
        headings.append(_cell(column, column.heading) if len(lines) < 2 else stacked)
    return [r"\toprule", _row(part, headings), r"\midrule"]


def _body(part: Sequence[LatexColumn]) -> list[str]:
    rows = zip(*([_cell(column, cell) for cell in column.cells] for column in part), strict=True)
    return [*(_row(part, row) for row in rows), r"\bottomrule"]


def _row(part: Sequence[LatexColumn], cells: Sequence[str]) -> str:
    # In a cell that is set ragged, \\ would end a line of the cell and not the row.
    return " & ".join(cells) + (r" \tabularnewline" if part[-1].wraps_at else r" \\")


def _cell(column: LatexColumn, text: str) -> str:
    if not column.wraps_at:
        return text.translate(_ESCAPES)
    # A word that is wider than its column, such as a signature or a model's name, may break between any two pieces.
    words = (_PIECE.findall(word) if _width(word) > column.wraps_at else [word] for word in text.split())
    return r"\raggedright " + " ".join(
        r"\allowbreak{}".join(each.translate(_ESCAPES) for each in word) for word in words
    )
