"""Rows of cells, before and after the header has been found among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotations.files.exports import without_formula_guard
from annotations.files.text import MAX_ROWS
from simplifier.errors import InputError

MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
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
    titles: int = 0
    """Rows above the header, which are left out."""

    def place(self, row: Row, column: int) -> str:
        return f"{self.name}, row {row.number}, column {shortened(self.header[column]) or column + 1}"


def shortened(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"


def cell_text(cell: str) -> str:
    """A cell of a file that a spreadsheet can open, as it was before any export."""
    cell = cell.strip()
    return without_formula_guard(cell).lstrip() if cell.startswith("'") else cell


def check_shape(name: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    limits = ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells"))
    for count, limit, unit in limits:
        if count > limit:
            raise InputError(f"{name} has more than the limit of {limit:,} {unit}.")


def collected(name: str, rows: Iterable[Row]) -> list[Row]:
    """Refused as soon as they are too many, and before they fill the memory. Titles and a header get some room."""
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        if len(kept) > HEAD_ROWS:
            cells += len(row.cells)
            check_shape(name, rows=len(kept) - HEAD_ROWS, cells=cells)
    return kept


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def named_header(rows: Sequence[Row], key_column: str) -> int | None:
    """The index of the first row that names `key_column` and has nothing but titles above it."""
    for index, row in enumerate(rows[:HEAD_ROWS]):
        if key_column in map(str.upper, row.cells):
            # Under a row as full as this one, the word is a value in the table and not a column's name.
            # A title with a comma in it is as full as a header of two, so there the place and the capitals decide.
            least = 3 if key_column in (*row.cells, row.cells[0].upper()) else 2
            is_value = any(_filled(above) >= max(_filled(row), least) for above in rows[:index])
            return None if is_value else index
    return None


def find_header(rows: Sequence[Row], key_column: str) -> int:
    named = named_header(rows, key_column)
    if named is not None:
        return named
    # A title fills one cell, and a header several.
    return next((i for i, row in enumerate(rows[:HEAD_ROWS]) if _filled(row) > 1), 0)
