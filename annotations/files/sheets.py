"""A table of results, and how it is written as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotations.files.exports import csv_rows
from annotations.files.latex import LatexColumn, latex_table
from simplifier.metrics.display import UNKNOWN, format_interval

SIMULATED = "Simulated judgements"
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&$~#!^@]|:(?=/)|(?<=www)\.")


class Column(NamedTuple):
    name: str
    show: Callable[[Any], str] | None = None
    """How a number is printed. None for a column of text."""
    is_interval: bool = False

    @property
    def is_words(self) -> bool:
        return self.show is None

    def shown(self, value: Any) -> str:
        if value is None:
            return UNKNOWN
        if self.show is None:
            return " ".join(str(value).split())
        return format_interval(value, self.show) if self.is_interval else self.show(value)


@dataclass(frozen=True)
class Sheet:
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
        return [[column.shown(value) for column, value in zip(self.columns, row, strict=True)] for row in self.rows]


def as_csv(sheet: Sheet) -> bytes:
    """Numbers are unrounded, and an interval is two columns."""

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
    def escaped(text: str) -> str:
        return _MARKDOWN_MARKS.sub(r"\\\g<0>", text)

    rows = [[escaped(column.name) for column in sheet.columns], *([*map(escaped, row)] for row in sheet.shown_rows())]
    rows.insert(1, ["---:" if column.show else ":---" for column in sheet.columns])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return ("\n\n".join(filter(None, [f"**{escaped(sheet.caption)}**", table, escaped(sheet.note)])) + "\n").encode()


def as_latex(sheet: Sheet) -> bytes:
    rows = sheet.shown_rows()
    columns = [
        LatexColumn(column.name, [row[place] for row in rows], column.is_words)
        for place, column in enumerate(sheet.columns)
    ]
    return latex_table(sheet.key, f"{sheet.caption}. {sheet.note}".strip(), columns).encode()


TABLE_FORMATS: Mapping[str, Callable[[Sheet], bytes]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}
