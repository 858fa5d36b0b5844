"""Clinical notes: a table with one a row, or plain text."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from annotations.files.columns import Columns
from annotations.files.grid import shortened
from annotations.files.tables import read_table
from annotations.files.text import MAX_LINE_CHARACTERS, check_text, decode
from simplifier.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json")
TEXT_COLUMN = "TEXT"
ID_COLUMN = "ID"
MAX_TOTAL_CHARACTERS = 10_000_000


class Note(NamedTuple):
    label: str
    text: str
    place: str
    """Where it stands, for messages."""


def read_notes(files: Iterable[tuple[str, bytes]], *, blank_lines: bool = False, text_column: str = "") -> list[Note]:
    """A text file is one note or, with `blank_lines`, one for each paragraph. Rows that share an ID are one note."""
    notes: list[Note] = []
    sources: dict[str, int] = {}
    for number, (name, data) in enumerate(files):
        is_table = PurePath(name).suffix.lower() in TABLE_SUFFIXES
        column = text_column.strip().upper() or TEXT_COLUMN
        for note in _from_table(name, data, column) if is_table else _from_text(name, data, blank_lines):
            if sources.setdefault(note.label, number) != number:
                raise InputError(f"{note.place}: an earlier file also has a note called {shortened(note.label)}.")
            notes.append(note)
        if sum(len(note.text) for note in notes) > MAX_TOTAL_CHARACTERS:
            raise InputError(f"{name} takes the notes past the limit of {MAX_TOTAL_CHARACTERS:,} characters in all.")
    return notes


def _from_text(name: str, data: bytes, blank_lines: bool) -> list[Note]:
    text, stem = decode(name, data).strip(), PurePath(name).stem
    if not text:
        raise InputError(f"{name} is empty.")
    notes = [Note(stem, text, name)]
    if blank_lines:
        notes = [Note(f"{stem}-{n}", each, f"{name}, note {n}") for n, each in enumerate(re.split(r"\n\s*\n", text), 1)]
    for note in notes:
        check_text(note.place, note.text, MAX_LINE_CHARACTERS)
    return notes


def _from_table(name: str, data: bytes, text_column: str) -> list[Note]:
    columns = Columns(table := read_table(name, data, text_column))
    columns.require(text_column, hint=f"Its columns are: {', '.join(map(shortened, table.header[:10]))}.")
    return [
        Note(
            columns.value(row, ID_COLUMN) if ID_COLUMN in columns.index else f"{PurePath(name).stem}-{number}",
            columns.value(row, text_column),
            table.place(row, columns.index[text_column]),
        )
        for number, row in enumerate(table.rows, 1)
    ]
