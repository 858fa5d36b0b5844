"""Reading any supported file as one checked Table."""

from collections.abc import Collection, Sequence

from annotations.files.delimited import HEAD_CHARACTERS, looks_delimited, read_delimited
from annotations.files.documents import ZIP, refuse_unreadable
from annotations.files.grid import Row, Table, check_shape, collected, plain_text, shortened
from annotations.files.headers import Header, by_position, find_header, lacks_header
from annotations.files.json_parquet import JSON_SUFFIXES, PARQUET, looks_like_json, read_json, read_parquet
from annotations.files.spreadsheet import read_workbook
from annotations.files.text import MAX_TEXT_CHARACTERS, NOT_TEXT, InputFile, Layout, check_text
from simplifier.errors import InputError

MAX_HEADER_CHARACTERS = 200
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", *JSON_SUFFIXES)


def read_table(
    file: InputFile, *key_columns: str, may_lack: Collection[str] = (), header_is_optional: bool = False
) -> Table:
    """Read a table whose header is the row with one of `key_columns`, given in capitals and the likeliest first.

    A file that is no table becomes a column named ORIGINAL. A row may end before the last columns only if they are in
    `may_lack`. With `header_is_optional`, a table that starts with data gets columns named after their positions.
    """
    if not is_table(file, key_columns):
        return checked_table(file.name, ["ORIGINAL"], _texts(file))
    if not (rows := read_rows(file, *key_columns)):
        raise InputError(f"{file.name} is empty.")
    layout, has_header = file.reading.layout, True
    if rows[0].number == 0:  # The keys of a JSON or Parquet file.
        header = Header(rows[0].cells, 0, 1)
    elif layout == Layout.NO_HEADER or (
        header_is_optional and layout == Layout.AUTO and lacks_header(rows, key_columns)
    ):
        header, has_header = by_position(rows), False
    else:
        header = find_header(rows, key_columns)
    del rows[: header.body]
    table = checked_table(file.name, header.names, rows, may_lack)
    return Table(table.name, table.header, table.rows, header.titles, has_header)


def is_table(file: InputFile, key_columns: Sequence[str]) -> bool:
    """Return whether a file has columns, by the layout that the user chose or else by its name and first lines."""
    refuse_unreadable(file.name, file.data)
    if file.data.startswith((ZIP, PARQUET)) and not file.is_document:
        return True
    if file.reading.layout != Layout.AUTO:
        return file.reading.layout in (Layout.HEADER, Layout.NO_HEADER)
    if file.is_document:
        return False
    head = file.text(HEAD_CHARACTERS)
    return file.suffix in TABLE_SUFFIXES or looks_like_json(head) or looks_delimited(head, key_columns)


def read_rows(file: InputFile, *key_columns: str) -> list[Row]:
    """Return a table's rows that are not empty, titles and header included. The keys of JSON or Parquet are row 0."""
    refuse_unreadable(file.name, file.data)
    if file.data.startswith(PARQUET):
        return read_parquet(file)
    if file.data.startswith(ZIP) and not file.is_document:
        return read_workbook(file, key_columns)
    if not (head := file.text(HEAD_CHARACTERS)).strip() and len(head) < HEAD_CHARACTERS:
        return []
    if file.suffix in JSON_SUFFIXES or looks_like_json(head):
        return read_json(file)
    return read_delimited(file, key_columns)


def is_one_text(file: InputFile) -> bool:
    """Return whether a file that is no table is one text, and not one on each line."""
    return file.reading.layout == Layout.WHOLE or (file.is_document and file.reading.layout != Layout.LINES)


def whole_text(file: InputFile) -> str:
    """Return a file's text as one original or rewrite. An empty file gives a blank."""
    text = plain_text(file.text()) if file.data else ""
    check_text(file.name, text)
    return text


def _texts(file: InputFile) -> list[Row]:
    """Return a row for each text of a file that is no table."""
    texts = [whole_text(file)] if is_one_text(file) else map(plain_text, file.lines())
    if not (rows := collected(file.name, (Row(number, [text]) for number, text in enumerate(texts, 1) if text))):
        raise InputError(f"{file.name} is empty.")
    return rows


def checked_table(name: str, header: Sequence[str], rows: list[Row], may_lack: Collection[str] = ()) -> Table:
    """Return a Table whose names are distinct, whose rows are as wide as its header, and whose cells are text."""
    check_shape(name, rows=len(rows), columns=len(header), cells=len(rows) * len(header))
    table = Table(name, [" ".join(cell.split()) for cell in header], rows)
    _check_header(table)
    if not rows:
        raise InputError(f"{name} is empty: it has a header but no rows.")
    for row in rows:
        _check_row(table, row, may_lack)
    return table


def _check_header(table: Table) -> None:
    seen = set()
    for number, column in enumerate(table.header, 1):
        check_text(f"{table.name}: the name of column {number}", column)
        if len(column) > MAX_HEADER_CHARACTERS:
            raise InputError(f"{table.name}: the name of column {number} is too long. Is the header row missing?")
        if column and column.casefold() in seen:
            raise InputError(f"{table.name}: the column {shortened(column)} is repeated.")
        seen.add(column.casefold())


def _check_row(table: Table, row: Row, may_lack: Collection[str]) -> None:
    """Check a row, and cut or pad it to the header's width."""
    width, cells = len(table.header), row.cells
    if len(cells) != width:
        # Only empty cells past the header, or cells under its unnamed end, can be there or not without doubt.
        if any(cells[width:]) or any(name and name.upper() not in may_lack for name in table.header[len(cells) :]):
            raise InputError(
                f"{table.name}, row {row.number} has {len(cells)} cells, but the table has {width} columns. Text with "
                "a separator or a line break in it needs quotation marks, and a blank cell needs its separator."
            )
        cells[:] = cells[:width] + [""] * (width - len(cells))
    for column, cell in enumerate(cells):
        if len(cell) > MAX_TEXT_CHARACTERS or NOT_TEXT.search(cell):
            check_text(f"{table.place(row, column)}: the cell", cell)
