"""A table of results, and how it is written as CSV, Markdown and LaTeX."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from annotations.files.exports import csv_rows
from simplifier.metrics.display import UNKNOWN, format_interval

SIMULATED = "Simulated judgements"
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&$~#!^@]|:(?=/)|(?<=www)\.")

# LaTeX's lengths are in points.
_PAGE_WIDTH, _LINES_ON_A_PAGE = 340, 44
_GAP = 6
_NARROWEST_WORDS = 48
_LATEX_STYLE = rf"\fontsize{{8}}{{10}}\selectfont\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"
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
_LATEX_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # After a line break, LaTeX would read a bracket or a star as an argument of that break.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "–": "--", "’": "'", "α": r"$\alpha$", "κ": r"$\kappa$", "ρ": r"$\rho$", "β": r"$\beta$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "μ": r"$\mu$", "→": r"$\rightarrow$"}
)


class Column(NamedTuple):
    """A column of a Sheet. In one that `is_interval`, each value is a low and a high end."""

    name: str
    show: Callable[[Any], str] | None = None
    """How a number is printed. None for a column of text."""
    is_interval: bool = False

    @property
    def is_words(self) -> bool:
        return self.show is None

    def shown(self, value: Any) -> str:
        """Return one of the column's values as it is printed."""
        if value is None:
            return UNKNOWN
        if self.show is None:
            return " ".join(str(value).split())
        return format_interval(value, self.show) if self.is_interval else self.show(value)


@dataclass(frozen=True)
class Sheet:
    """A table of results with unrounded values. `key` names its files and its LaTeX label."""

    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    simulated: bool = False

    @property
    def caption(self) -> str:
        return f"{self.title} ({SIMULATED.lower()})" if self.simulated else self.title

    def shown_rows(self) -> list[list[str]]:
        """Return the rows as they are printed."""
        return [[column.shown(value) for column, value in zip(self.columns, row, strict=True)] for row in self.rows]


def as_csv(sheet: Sheet) -> bytes:
    """Return the Sheet as CSV, with unrounded numbers and two columns for each interval."""

    def cells(row: Sequence[Any]) -> Iterator[tuple[str, Any]]:
        for column, value in zip(sheet.columns, row, strict=True):
            if column.is_interval:
                yield from zip((f"{column.name}, low", f"{column.name}, high"), value or (None, None), strict=True)
            else:
                yield column.name, value
        if sheet.simulated:
            yield "Simulated", True

    header = [name for name, _ in cells([None] * len(sheet.columns))]
    return b"".join(csv_rows(header, ([value for _, value in cells(row)] for row in sheet.rows)))


def as_markdown(sheet: Sheet) -> bytes:
    """Return the Sheet as a Markdown table, between its caption and its note."""

    def escaped(text: str) -> str:
        return _MARKDOWN_MARKS.sub(r"\\\g<0>", text)

    header = [escaped(column.name) for column in sheet.columns]
    alignment = [":---" if column.is_words else "---:" for column in sheet.columns]
    body = [[escaped(cell) for cell in row] for row in sheet.shown_rows()]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, alignment, *body))
    return ("\n\n".join(filter(None, [f"**{escaped(sheet.caption)}**", table, escaped(sheet.note)])) + "\n").encode()


def as_latex(sheet: Sheet) -> bytes:
    """Return the Sheet as LaTeX that fits the page of an `article`, with no packages but booktabs and longtable.

    LaTeX can't narrow a table without further packages, so its width is worked out here. Headings are stacked and words
    wrap, and a table that is still too wide is cut into parts that each repeat its first columns.
    """
    rows = sheet.shown_rows()
    columns = [
        _LatexColumn(column.name, [row[place] for row in rows], column.is_words)
        for place, column in enumerate(sheet.columns)
    ]
    return _latex_table(sheet.key, f"{sheet.caption}. {sheet.note}".strip(), columns).encode()


TABLE_FORMATS: Mapping[str, Callable[[Sheet], bytes]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def _width(text: str) -> float:
    """Return the most points that a text takes."""
    return sum(_WIDTHS.get(character, _WIDEST) for character in text)


@dataclass(frozen=True)
class _LatexColumn:
    """A column as it is printed. `wraps_at` is its width in points, if its words must wrap."""

    heading: str
    cells: Sequence[str]
    is_words: bool
    wraps_at: float | None = None

    @property
    def heading_lines(self) -> list[str]:
        """The lines of the heading. Over numbers it is stacked, so that it is little wider than they are."""
        if self.is_words:
            return [self.heading]
        return textwrap.wrap(self.heading, max([6, *map(len, self.cells)]), break_long_words=False)

    @cached_property
    def width(self) -> float:
        return max(map(_width, (*self.heading_lines, *self.cells)), default=0)

    @property
    def least_width(self) -> float:
        """The width below which the column is not narrowed. Only words can wrap."""
        return min(self.width, max(_NARROWEST_WORDS, _width(self.heading))) if self.is_words else self.width


def _latex_table(key: str, caption: str, columns: Sequence[_LatexColumn]) -> str:
    parts = [_fitted(part) for part in _parts(columns)]
    label = rf"\caption{{{caption.translate(_LATEX_ESCAPES)}}}\label{{tab:{key}}}"
    if sum(map(_height, parts)) + _width(caption) * 1.25 / _PAGE_WIDTH > _LINES_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begingroup{_LATEX_STYLE}",
            *_long_tables(parts, label),
            r"\endgroup",
        ]
    else:
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering", label, _LATEX_STYLE]
        for part in parts:
            lines += [
                rf"\begin{{tabular}}{{{_alignment(part)}}}",
                *_head(part),
                *_body(part),
                r"\end{tabular}\par\medskip",
            ]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _long_tables(parts: Sequence[Sequence[_LatexColumn]], label: str) -> Iterator[str]:
    """Yield the lines of a table that is too tall for one page, with a longtable for each part."""
    for number, part in enumerate(parts):
        if number:
            yield r"\addtocounter{table}{-1}"  # Every longtable counts as a table, with or without a caption.
        yield rf"\begin{{longtable}}{{{_alignment(part)}}}"
        if not number:
            yield label + r" \\"
        yield from (*_head(part), r"\endfirsthead", *_head(part), r"\endhead", *_body(part), r"\end{longtable}")


def _room(columns: Sequence[_LatexColumn]) -> float:
    """Return the width that the page leaves for these columns, after the gaps between them."""
    return _PAGE_WIDTH - _GAP * (len(columns) - 1)


def _parts(columns: Sequence[_LatexColumn]) -> list[list[_LatexColumn]]:
    """Cut the columns into as few parts as fit the page. Each starts with the columns of words that name the rows."""
    names = list(takewhile(lambda column: column.is_words, columns))
    parts = [list(names)]
    for column in columns[len(names) :]:
        longer = [*parts[-1], column]
        if sum(each.least_width for each in longer) > _room(longer) and len(parts[-1]) > len(names):
            parts.append(list(names))
        parts[-1].append(column)
    return parts


def _fitted(part: Sequence[_LatexColumn]) -> list[_LatexColumn]:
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


def _height(part: Sequence[_LatexColumn]) -> int:
    """Return about the most lines that a part takes. A wrapped line is taken to be only two thirds full."""
    lines = (
        [math.ceil(1.5 * _width(cell) / column.wraps_at) if column.wraps_at else 1 for cell in column.cells]
        for column in part
    )
    return 5 + sum(max(1, *row) for row in zip(*lines, strict=True))


def _alignment(part: Sequence[_LatexColumn]) -> str:
    """Return the argument of `tabular` that aligns a part's columns."""
    kinds = []
    for column in part:
        if column.wraps_at:
            kinds.append(f"p{{{column.wraps_at:g}pt}}")
        else:
            kinds.append("l" if column.is_words else "r")
    return f"@{{}}{''.join(kinds)}@{{}}"


def _head(part: Sequence[_LatexColumn]) -> list[str]:
    headings = []
    for column in part:
        lines = [line.translate(_LATEX_ESCAPES) for line in column.heading_lines]
        stacked = r"\shortstack[r]{" + r"\\".join(lines) + "}"
        headings.append(_cell(column, column.heading) if len(lines) < 2 else stacked)
    return [r"\toprule", _row(part, headings), r"\midrule"]


def _body(part: Sequence[_LatexColumn]) -> list[str]:
    rows = zip(*([_cell(column, cell) for cell in column.cells] for column in part), strict=True)
    return [*(_row(part, row) for row in rows), r"\bottomrule"]


def _row(part: Sequence[_LatexColumn], cells: Sequence[str]) -> str:
    # In a cell that is set ragged, \\ would end a line of the cell and not the row.
    return " & ".join(cells) + (r" \tabularnewline" if part[-1].wraps_at else r" \\")


def _cell(column: _LatexColumn, text: str) -> str:
    if not column.wraps_at:
        return text.translate(_LATEX_ESCAPES)
    # A word that is wider than its column, such as a signature or a model's name, may break between any two pieces.
    words = (_PIECE.findall(word) if _width(word) > column.wraps_at else [word] for word in text.split())
    return r"\raggedright " + " ".join(
        r"\allowbreak{}".join(each.translate(_LATEX_ESCAPES) for each in word) for word in words
    )
