"""Clinical notes: a table with one a row, or a document for each.

A user's table of abbreviations and what they stand for.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from annotations.files.column_names import DOCUMENT_HEADER
from annotations.files.datasets import is_zipped_folder
from annotations.files.delimited import DELIMITERS
from annotations.files.file_sets import read_folder
from annotations.files.folders import zip_files
from annotations.files.grid import NO_VALUE, Columns, Table, plain_text, shortened
from annotations.files.rewrites import ROWS_READ, is_prose
from annotations.files.tables import TABLE_SUFFIXES, read_table
from annotations.files.text import (
    MAX_ABBREVIATION_CHARACTERS,
    MAX_LINE_CHARACTERS,
    MAX_TERM_CHARACTERS,
    InputFile,
    check_text,
)
from simplifier.abbreviations import MAX_SENSES
from simplifier.errors import InputError

TEXT_COLUMN = "TEXT"
ID_COLUMN = "ID"
MAX_TOTAL_CHARACTERS = 10_000_000


class Note(NamedTuple):
    label: str
    text: str
    place: str
    """Where it stands, for messages."""


def read_notes(files: Iterable[InputFile], *, blank_lines: bool = False, text_column: str = "") -> list[Note]:
    """A text file is one note or, with `blank_lines`, one for each paragraph. Rows that share an ID are one note."""
    notes: list[Note] = []
    sources: dict[str, int] = {}
    characters = 0
    for number, file in enumerate(_unpacked(files)):
        column = text_column.strip().upper() or TEXT_COLUMN
        for note in _from_table(file, column) if _is_table(file, column) else _from_text(file, blank_lines):
            if sources.setdefault(note.label, number) != number:
                raise InputError(f"{note.place}: an earlier file also has a note called {shortened(note.label)}.")
            notes.append(note)
            characters += len(note.text)
        if characters > MAX_TOTAL_CHARACTERS:
            raise InputError(
                f"{file.name} takes the notes past the limit of {MAX_TOTAL_CHARACTERS:,} characters in all."
            )
    return notes


def _unpacked(files: Iterable[InputFile]) -> Iterator[InputFile]:
    for file in files:
        yield from read_folder(file.name, zip_files(file)).values() if is_zipped_folder(file) else [file]


def _is_table(file: InputFile, text_column: str) -> bool:
    """A note can have tabs in it, so a text file is a table only if its first line names the column of notes."""
    if file.is_document:
        return False
    if file.suffix in TABLE_SUFFIXES:
        return True
    names = re.split(f"[{DELIMITERS}]", file.text(1000).lstrip().partition("\n")[0].upper())
    return len(names) > 1 and text_column in (name.strip(' "') for name in names)


def _from_text(file: InputFile, blank_lines: bool) -> list[Note]:
    name, text, stem = file.name, plain_text(file.text(MAX_TOTAL_CHARACTERS + 1)), PurePath(file.name).stem
    check_text(name, text, MAX_TOTAL_CHARACTERS)
    if not text:
        raise InputError(f"{name} is empty.")
    notes = [Note(stem, text, name)]
    if blank_lines:
        notes = [Note(f"{stem}-{n}", each, f"{name}, note {n}") for n, each in enumerate(re.split(r"\n\s*\n", text), 1)]
    for note in notes:
        check_text(note.place, note.text, MAX_LINE_CHARACTERS)
    return notes


def _from_table(file: InputFile, text_column: str) -> list[Note]:
    columns = Columns(table := read_table(file, text_column, header_is_optional=True))
    if text_column == TEXT_COLUMN and TEXT_COLUMN not in columns.index:
        text_column = _only_column_of_prose(file, table) or text_column
    columns.require(text_column, hint=f"Its columns are: {', '.join(map(shortened, table.header[:10]))}.")
    id_column = next((name for name in (ID_COLUMN, *columns.index) if _names_notes(name, columns)), None)
    return [
        Note(
            columns.value(row, id_column) if id_column else f"{PurePath(file.name).stem}-{number}",
            columns.value(row, text_column),
            table.place(row, columns.index[text_column]),
        )
        for number, row in enumerate(table.rows, 1)
        if columns.cell(row, text_column) not in NO_VALUE - {""}
    ]


def _names_notes(name: str, columns: Columns) -> bool:
    """Return whether a column says which note a row belongs to. A column DOCUMENT can also hold the note itself."""
    if name not in columns.index or name == ID_COLUMN:
        return name in columns.index
    cells = [columns.optional(row, name) for row in columns.rows]
    return bool(DOCUMENT_HEADER.fullmatch(name)) and all(cells) and not is_prose(cells[:ROWS_READ])


def _only_column_of_prose(file: InputFile, table: Table) -> str | None:
    head = table.rows[:ROWS_READ]
    found = [name for i, name in enumerate(table.header) if name and is_prose([row.cells[i] for row in head])]
    if len(found) != 1:
        return None
    file.reading.remarks[f"notes of {file.name}"] = f"The notes of {file.name} were read from its column {found[0]}."
    return found[0].upper()


MAX_ABBREVIATION_ROWS = 20_000


def _add_senses(listed: dict[str, list[str]], place: str, short: str, expansions: str) -> None:
    """`expansions` has "|" between several. Blank, it lists the abbreviation as one to leave alone."""
    short = " ".join(unicodedata.normalize("NFC", short).split())
    if not short:
        raise InputError(f"{place}: the abbreviation is blank.")
    check_text(f"{place}: the abbreviation", short, MAX_ABBREVIATION_CHARACTERS)
    senses = [" ".join(each.split()) for each in expansions.split("|") if each.strip()]
    for sense in senses:
        check_text(f"{place}: the expansion", sense, MAX_TERM_CHARACTERS)
    listed[short] = list(dict.fromkeys([*listed.get(short, []), *senses]))
    if len(listed[short]) > MAX_SENSES:
        raise InputError(f"{place}: {short} has more than the limit of {MAX_SENSES} expansions.")


def one_abbreviation(short: str, expansions: str) -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {}
    _add_senses(listed, "The entry", short, expansions)
    return listed


def read_abbreviations(file: InputFile) -> dict[str, list[str]]:
    name, table = file.name, read_table(file, "ABBREVIATION")
    if len(table.rows) > MAX_ABBREVIATION_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ABBREVIATION_ROWS:,} rows of abbreviations.")
    columns = Columns(table)
    columns.require("ABBREVIATION", "EXPANSION")
    listed: dict[str, list[str]] = {}
    for row in table.rows:
        _add_senses(
            listed, f"{name}, row {row.number}", columns.value(row, "ABBREVIATION"), columns.optional(row, "EXPANSION")
        )
    return listed
