"""Rows of cells, before and after the header has been found among them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

MAX_COLUMNS = 200
# How far down a header may stand, under titles and notes.
HEAD_ROWS = 30


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    rows: list[Row]

    def place(self, row: Row, column: int) -> str:
        return f"{self.name}, row {row.number}, column {shortened(self.header[column]) or column + 1}"


def shortened(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"


def named_header(rows: Sequence[Row], known: Collection[str]) -> int | None:
    """The index of the first row that has the most of the known column names, which are in capitals."""
    hits = [len({cell.upper() for cell in row.cells}.intersection(known)) for row in rows[:HEAD_ROWS]]
    return hits.index(max(hits)) if any(hits) else None


def find_header(rows: Sequence[Row], known: Collection[str]) -> int:
    named = named_header(rows, known)
    if named is not None:
        return named
    # A title fills one cell, and a header several.
    return next((i for i, row in enumerate(rows[:HEAD_ROWS]) if sum(map(bool, row.cells)) > 1), 0)
