"""Any supported file as one checked Table."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePath

from annotations.files.delimited import read_delimited, starts_with_header
from annotations.files.grid import Row, Table, check_shape, find_header, shortened
from annotations.files.jsonlines import read_json_lines
from annotations.files.spreadsheet import read_workbook
from annotations.files.text import MAX_TEXT_CHARACTERS, NOT_TEXT, check_size, check_text, decode
from simplifier.errors import InputError

MAX_HEADER_CHARACTERS = 200
_ZIP = b"PK\x03\x04"


def read_table(name: str, data: bytes, *key_columns: str, may_lack: Collection[str] = ()) -> Table:
    """The header is the row that has one of `key_columns`, given in capitals.

    Plain text becomes a column named ORIGINAL. A row may end before the last columns only if they are in `may_lack`.
    """
    for key_column in key_columns[:-1]:
        with suppress(InputError):
            table = read_table(name, data, key_column, may_lack=may_lack)
            if key_column in map(str.upper, table.header):
                return table
    check_size(name, data)
    key_column, suffix = key_columns[-1], PurePath(name).suffix.lower()
    if data.startswith(_ZIP):
        return _table(name, read_workbook(name, data, key_column), key_column)
    text = decode(name, data)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
        return _table(name, read_json_lines(name, text), None)
    if suffix in (".csv", ".tsv") or starts_with_header(text, key_column):
        return _table(name, read_delimited(name, text, key_column), key_column, may_lack)
    lines = [Row(number, [line.strip()]) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return _table(name, [Row(0, ["ORIGINAL"]), *lines], None)


def read_rows(name: str, data: bytes, key_column: str) -> list[Row]:
    """The rows of a CSV, TSV or xlsx file that need not have a header."""
    check_size(name, data)
    if data.startswith(_ZIP):
        return read_workbook(name, data, key_column)
    return read_delimited(name, decode(name, data), key_column)


def _table(name: str, rows: list[Row], key_column: str | None, may_lack: Collection[str] = ()) -> Table:
    if not rows:
        raise InputError(f"{name} is empty.")
    titles = find_header(rows, key_column) if key_column else 0
    header, *body = rows[titles:]
    check_shape(name, rows=len(body), columns=len(header.cells), cells=len(body) * len(header.cells))
    table = Table(name, [" ".join(cell.split()) for cell in header.cells], body)
    _check_header(table)
    if not body:
        raise InputError(f"{name} is empty: it has a header but no rows.")
    return Table(name, table.header, [_checked(table, row, may_lack) for row in body], titles)


def _check_header(table: Table) -> None:
    seen = set()
    for number, column in enumerate(table.header, 1):
        check_text(f"{table.name}: the name of column {number}", column)
        if len(column) > MAX_HEADER_CHARACTERS:
            raise InputError(f"{table.name}: the name of column {number} is too long. Is the header row missing?")
        if column and column.casefold() in seen:
            raise InputError(f"{table.name}: the column {shortened(column)} is repeated.")
        seen.add(column.casefold())


def _checked(table: Table, row: Row, may_lack: Collection[str]) -> Row:
    width = len(table.header)
    # Only empty cells past the header, or cells under its unnamed end, can be there or not without doubt.
    if any(row.cells[width:]) or any(name and name.upper() not in may_lack for name in table.header[len(row.cells) :]):
        raise InputError(
            f"{table.name}, row {row.number} has {len(row.cells)} cells, but the header has {width} columns. "
            "Text with a separator or a line break in it needs quotation marks, and a blank cell needs its separator."
        )
    if len(row.cells) != width:
        row = Row(row.number, row.cells[:width] + [""] * (width - len(row.cells)))
    for column, cell in enumerate(row.cells):
        if len(cell) > MAX_TEXT_CHARACTERS or NOT_TEXT.search(cell):
            check_text(f"{table.place(row, column)}: the cell", cell)
    return row
