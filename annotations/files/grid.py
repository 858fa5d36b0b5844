"""Rows of cells, before and after the header has been found among them."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotations.files.exports import without_formula_guard
from annotations.files.text import MAX_ROWS
from simplifier.errors import InputError

MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
# How far down a header may stand, under titles and notes.
HEAD_ROWS = 30

SPREADSHEET_ERRORS = frozenset({"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#N/D", "#¡DIV/0!"})
NO_VALUE = SPREADSHEET_ERRORS | {"", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "\\N"}
"""What R, pandas, databases and spreadsheets write in a cell that has no value."""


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
    has_header: bool = True
    """False if the file has none, and the columns are named after their positions."""
    stated_roles: Mapping[int, str] = field(default_factory=dict)
    """By column, a role that follows from how the files were given, as with `--refs`."""

    def place(self, row: Row, column: int) -> str:
        return f"{self.name}, row {row.number}, column {shortened(self.header[column]) or column + 1}"


def shortened(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"


def plain_text(text: str) -> str:
    """Return a text without the spaces around it and with its accents composed, as macOS does not always save them."""
    return unicodedata.normalize("NFC", text.strip())


def cell_text(cell: str) -> str:
    """A cell of a file that a spreadsheet can open, as it was before any export."""
    cell = plain_text(cell)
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
