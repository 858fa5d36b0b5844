"""The cells that an importer requires of a Table."""

from annotations.files.grid import Row, Table, shortened
from simplifier.errors import InputError


def column_named(table: Table, name: str) -> int:
    """`name` is given in capitals, and found in any letter case."""
    names = [each.upper() for each in table.header]
    if name not in names:
        found = ", ".join(map(shortened, table.header[:10]))
        raise InputError(f"{table.name}: the column {name} is missing. Its columns are: {found}.")
    return names.index(name)


def filled_cell(table: Table, row: Row, column: int) -> str:
    if not row.cells[column]:
        raise InputError(f"{table.place(row, column)} is blank.")
    return row.cells[column]
