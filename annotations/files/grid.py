"""A table as rows of text cells, its limits, and how to read a cell as a name, a count or a number."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotations.files.exports import without_formula_guard
from annotations.files.text import MAX_ROWS
from simplifier.cells import as_truth
from simplifier.errors import InputError

MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
# How far down a header may stand, under titles and notes.
HEAD_ROWS = 30

SPREADSHEET_ERRORS = frozenset({"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#N/D", "#¡DIV/0!"})
NO_VALUE = SPREADSHEET_ERRORS | {"", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "\\N"}
"""What R, pandas, databases and spreadsheets write in a cell that has no value."""
# A cell that has only these characters looks blank, and would reach workers as an empty sentence.
INVISIBLE = " \u200b\u200c\u200d\u2060\ufeff"

# Digits, perhaps in groups of three with one kind of mark between them. A count has no decimals,
# so "1,730" and "1.730" are both 1730.
_COUNT = re.compile(r"[0-9]{1,12}|[1-9][0-9]{0,2}([,. '\xa0\u202f])[0-9]{3}(?:\1[0-9]{3}){0,2}")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,3})?", re.I)
_GROUPED = re.compile(r"[+−-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_NO_NUMBER = {each.lower() for each in NO_VALUE} | {"none", "-", "–", "."}
# R writes a count of 100,000 as 1e+05.
_COUNT_WITH_EXPONENT = re.compile(r"[0-9](?:\.[0-9]{1,12})?e\+?0?[0-9]", re.I)


class Row(NamedTuple):
    """A row's cells, and its number as the user sees it in the file."""

    number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A header and its rows, each with one cell for each column. `name` is what messages call the file."""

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
        """Return the words by which a message names one cell."""
        return f"{self.name}, row {row.number}, column {shortened(self.header[column]) or column + 1}"


def shortened(text: str) -> str:
    """Return a text on one line and cut to 40 characters, to quote in a message."""
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"


def plain_text(text: str) -> str:
    """Return a text without the spaces around it and with its accents composed, as macOS does not always save them."""
    return unicodedata.normalize("NFC", text.strip())


def cell_text(cell: str) -> str:
    """Return the text of a CSV or xlsx cell, without the guard against formulas that an export may have added."""
    cell = plain_text(cell)
    return without_formula_guard(cell).lstrip() if cell.startswith("'") else cell


def check_shape(name: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    """Refuse the table `name` if any of these counts is past its limit."""
    limits = ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells"))
    for count, limit, unit in limits:
        if count > limit:
            raise InputError(f"{name} has more than the limit of {limit:,} {unit}.")


def collected(name: str, rows: Iterable[Row]) -> list[Row]:
    """Return the rows as a list, and refuse them as soon as they are too many, before they fill the memory.

    The first HEAD_ROWS don't count, since they may be titles and the header.
    """
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        if len(kept) > HEAD_ROWS:
            cells += len(row.cells)
            check_shape(name, rows=len(kept) - HEAD_ROWS, cells=cells)
    return kept


def plain_name(text: str) -> str:
    """Return a name with single spaces and composed accents, so that two ways of typing it are equal."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def required_cell(table: Table, row: Row, column: int) -> str:
    """Return a cell, or refuse it if it looks blank or shows a spreadsheet's error."""
    cell = row.cells[column]
    if not cell.strip(INVISIBLE):
        raise InputError(f"{table.place(row, column)} is blank.")
    if cell in SPREADSHEET_ERRORS:
        raise InputError(f"{table.place(row, column)} shows the spreadsheet error {cell}. Retype it as text.")
    return cell


class Columns:
    """A Table's cells by the name of their column. Give names in capitals; the file's may be in any letter case.

    A cell that can't be read as asked raises an InputError that names its row and column.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.rows = table, table.rows
        self.index = {name.upper(): i for i, name in enumerate(table.header)}
        self._spellings: dict[str, str] = {}

    def require(self, *names: str, hint: str = "") -> None:
        """Refuse the table if it lacks one of these columns. `hint` is added to the message."""
        if missing := [name for name in names if name not in self.index]:
            raise InputError(f"{self.table.name}: the column {shortened(missing[0])} is missing. {hint}".strip())

    def cell(self, row: Row, name: str) -> str:
        """Return a cell as it stands, or a blank if the column is missing."""
        return row.cells[self.index[name]] if name in self.index else ""

    def optional(self, row: Row, name: str) -> str:
        """Return a cell, or a blank if it says that it has no value, as NA does."""
        cell = self.cell(row, name)
        return "" if cell in NO_VALUE else cell

    def value(self, row: Row, name: str) -> str:
        """Return a cell that must be filled. Here NA is text, since it can be someone's initials or mean sodium."""
        if name not in self.index:
            self.require(name)
        return required_cell(self.table, row, self.index[name])

    def name(self, row: Row, name: str) -> str:
        """Return a filled cell that names something, in a form that no kind of space or accent can change."""
        return plain_name(self.value(row, name))

    def system(self, row: Row, name: str = "SYSTEM") -> str:
        """Return a system's name as the file first spells it: "LLM" and "llm" are one system, as in a dataset."""
        written = self.name(row, name)
        return self._spellings.setdefault(unicodedata.normalize("NFKC", written).casefold(), written)

    def one_of(self, row: Row, name: str, allowed: Collection[str]) -> str:
        """Return a cell in capitals, which must be one of `allowed`."""
        if (cell := self.value(row, name).upper()) not in allowed:
            raise self.error(row, name, f"{shortened(cell)} is not one of {', '.join(allowed)}")
        return cell

    def is_true(self, row: Row, name: str) -> bool:
        return bool(as_truth(self.optional(row, name)))

    def count(self, row: Row, name: str, least: int = 0, most: float = math.inf) -> int:
        """Return a cell as a whole number from `least` to `most`, however a spreadsheet or R wrote it."""
        cell = re.sub(r"[.,]00?$", "", self.value(row, name))
        if _COUNT_WITH_EXPONENT.fullmatch(cell) and float(cell).is_integer():
            cell = str(int(float(cell)))
        if not _COUNT.fullmatch(cell):
            raise self.error(row, name, f"{shortened(cell)} is not a count")
        if not least <= (count := int(re.sub(r"\D", "", cell))) <= most:
            raise self.error(row, name, f"{count} is not from {least} to {most}")
        return count

    def number(self, row: Row, name: str) -> float | None:
        """Return a cell as a number with a decimal point or a decimal comma, or None if it is blank."""
        cell = self.optional(row, name).replace("−", "-")
        if cell.lower() in _NO_NUMBER:
            return None
        if not _NUMBER.fullmatch(cell) or abs(number := float(cell.replace(",", "."))) > 1e100:
            raise self.error(row, name, f"{shortened(cell)} is not a number")
        return number

    def check_decimal_marks(self, names: Collection[str]) -> None:
        """Refuse a number in these columns whose mark could be decimal or could group thousands.

        "1,200" is accepted only if the other numbers show that the comma is decimal, and "1.200" only if none does.
        """
        cells = [(row, name, self.optional(row, name)) for row in self.rows for name in names]
        shown = {mark for *_, cell in cells if not _GROUPED.fullmatch(cell) for mark in ".," if mark in cell}
        for row, name, cell in cells:
            if (grouped := _GROUPED.fullmatch(cell)) and {grouped[1]} != (shown or {"."}):
                whole = cell.replace(grouped[1], "")
                raise self.error(row, name, f"{cell} could be {whole} or a decimal. Write {whole} or {cell}0")

    def has_numbers(self, name: str) -> bool:
        """Return whether any cell of a column is a number."""
        return any(_NUMBER.fullmatch(self.optional(row, name).replace("−", "-")) for row in self.rows)

    def error(self, row: Row, name: str, cause: str) -> InputError:
        """Return an error, for the caller to raise, that names a cell and what is wrong with it."""
        return InputError(f"{self.table.place(row, self.index[name])}: {cause}.")
