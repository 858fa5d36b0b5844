"""A Table as sentences, references and systems' outputs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from annotations.files.columns import plain_name
from annotations.files.grid import Table, shortened
from annotations.files.tables import read_table
from simplifier.errors import InputError

COPY_BASELINE = "copy"
SAMPLE_ROWS = 3
_REFERENCE = re.compile(r"(?:references?|refs?)[ _.-]?\d*", re.I)
DOCUMENT_HEADER = re.compile(r"documento?|(?:documento?|doc)[ _.-]?(?:id|name|no|number)|note[ _.-]?id", re.I)
_STATED_ROLE = re.compile(r"(.+) \((reference|system|note|document)\)", re.I)
# A cell of these looks blank, and would reach workers as an empty sentence.
_INVISIBLE = " \u200b\u200c\u200d\u2060\ufeff"


class ColumnRole(StrEnum):
    ID = "id"
    DOCUMENT = "document"
    ORIGINAL = "original"
    REFERENCE = "reference"
    SYSTEM = "system"
    NOTE = "note"
    IGNORE = "ignore"


@dataclass(frozen=True)
class DatasetFile:
    """Columns of equal length. None is a missing output."""

    labels: list[str]
    originals: list[str]
    references: dict[str, list[str | None]]
    systems: dict[str, list[str | None]]
    notes: dict[str, list[str | None]]
    documents: list[str] = field(default_factory=list)
    """The name of each row's Document, which may be blank. Empty if the file names none."""

    def references_by_sentence(self) -> list[list[str]]:
        columns = self.references.values()
        return [[text for column in columns if (text := column[i])] for i in range(len(self.originals))]


def read_dataset_table(name: str, data: bytes) -> Table:
    return read_table(name, data, "ORIGINAL")


def column_roles(table: Table, chosen: Mapping[str, str] | None = None) -> list[ColumnRole]:
    """Each column's role by its name, unless `chosen` gives that name another."""
    by_name = {}
    for name, role in (chosen or {}).items():
        if name.casefold() not in map(str.casefold, table.header):
            raise InputError(f"{table.name} has no column {shortened(name)}.")
        by_name[name.casefold()] = parse_role(name, role)
    roles = [
        by_name.get(name.casefold()) or _usual_role(name, (row.cells[i] for row in table.rows))
        for i, name in enumerate(table.header)
    ]
    # A table may have both a document's ID and its name. One that the user chose comes first; the rest are notes.
    guessed = [
        i for i, name in enumerate(table.header) if DOCUMENT_HEADER.fullmatch(name) and name.casefold() not in by_name
    ]
    for i in reversed(guessed):
        if roles.count(ColumnRole.DOCUMENT) > 1:
            roles[i] = ColumnRole.NOTE
    return roles


def parse_role(column: str, role: str) -> ColumnRole:
    if role.lower() not in list(ColumnRole):
        raise InputError(f"The role of {shortened(column)} must be one of {', '.join(ColumnRole)}.")
    return ColumnRole(role.lower())


def header_for(name: str, role: ColumnRole, cells: Iterable[str] = ()) -> str:
    """The header under which a column is read again with this name and role."""
    is_plain = not _STATED_ROLE.fullmatch(name) and _usual_role(name, cells) == role
    return name if is_plain else f"{name} ({role})"


def _name_in(header: str) -> str:
    return stated[1] if (stated := _STATED_ROLE.fullmatch(header)) else header


def _usual_role(name: str, cells: Iterable[str]) -> ColumnRole:
    if stated := _STATED_ROLE.fullmatch(name):
        return ColumnRole(stated[2].lower())
    if name.lower() in (ColumnRole.ID, ColumnRole.ORIGINAL):
        return ColumnRole(name.lower())
    if DOCUMENT_HEADER.fullmatch(name):
        return ColumnRole.DOCUMENT
    if _REFERENCE.fullmatch(name):
        return ColumnRole.REFERENCE
    # A column of row numbers or scores is no System: workers would be paid to compare a sentence with "17".
    has_numbers = False
    for cell in filter(None, cells):
        if not re.fullmatch(r"[\d.,/:+-]+", cell):
            return ColumnRole.SYSTEM
        has_numbers = True
    return ColumnRole.IGNORE if not name else ColumnRole.NOTE if has_numbers else ColumnRole.SYSTEM


def table_preview(table: Table) -> dict[str, Any]:
    """Each column with the role that it would get and its first cells."""
    return {
        "rows": len(table.rows),
        "title_rows": table.titles,
        "columns": [
            {
                "name": table.header[i],
                "role": role.value,
                "blank": sum(not row.cells[i] for row in table.rows),
                "samples": [row.cells[i] for row in table.rows[:SAMPLE_ROWS]],
            }
            for i, role in enumerate(column_roles(table))
        ],
    }


def to_dataset(table: Table, roles: Sequence[ColumnRole]) -> DatasetFile:
    _check_roles(table, roles)

    def columns(wanted: ColumnRole) -> dict[str, list[str | None]]:
        return {
            _name_in(table.header[i]): [row.cells[i] if row.cells[i].strip(_INVISIBLE) else None for row in table.rows]
            for i, role in enumerate(roles)
            if role == wanted
        }

    originals = _filled(table, roles.index(ColumnRole.ORIGINAL))
    labels = [str(number) for number in range(1, len(originals) + 1)]
    if ColumnRole.ID in roles:
        labels = _unique(table, roles.index(ColumnRole.ID))
    documents = [plain_name(name or "") for column in columns(ColumnRole.DOCUMENT).values() for name in column]
    references, systems, notes = map(columns, (ColumnRole.REFERENCE, ColumnRole.SYSTEM, ColumnRole.NOTE))
    return DatasetFile(labels, originals, references, systems, notes, documents)


def read_dataset(name: str, data: bytes, chosen: Mapping[str, str] | None = None) -> DatasetFile:
    table = read_dataset_table(name, data)
    return to_dataset(table, column_roles(table, chosen))


def _check_roles(table: Table, roles: Sequence[ColumnRole]) -> None:
    if ColumnRole.ORIGINAL not in roles:
        found = ", ".join(map(shortened, table.header[:10]))
        raise InputError(f"{table.name}: the column ORIGINAL is missing. Its columns are: {found}.")
    for role in (ColumnRole.ID, ColumnRole.DOCUMENT, ColumnRole.ORIGINAL):
        if roles.count(role) > 1:
            raise InputError(f"{table.name}: only one column can be the {role.name}.")
    named = set()
    for number, (name, role) in enumerate(zip(map(_name_in, table.header), roles, strict=True), 1):
        # Systems and references share one set of names, and notes have their own.
        kind = ColumnRole.SYSTEM if role == ColumnRole.REFERENCE else role
        if (kind, name.casefold()) in named and role != ColumnRole.IGNORE:
            raise InputError(f"{table.name}: the column {shortened(name)} is repeated.")
        named.add((kind, name.casefold()))
        if not name and role in (ColumnRole.REFERENCE, ColumnRole.SYSTEM, ColumnRole.NOTE):
            raise InputError(f"{table.name}: column {number} has text but no name in the header.")
        if name.casefold() == COPY_BASELINE and role in (ColumnRole.REFERENCE, ColumnRole.SYSTEM):
            raise InputError(f"{table.name}: the name {name} is kept for the copy baseline. Rename that column.")


def _filled(table: Table, column: int) -> list[str]:
    for row in table.rows:
        if not row.cells[column].strip(_INVISIBLE):
            raise InputError(f"{table.place(row, column)} is blank.")
    return [row.cells[column] for row in table.rows]


def _unique(table: Table, column: int) -> list[str]:
    first_rows: dict[str, int] = {}
    for row, label in zip(table.rows, _filled(table, column), strict=True):
        if first_rows.setdefault(label, row.number) != row.number:
            raise InputError(
                f"{table.place(row, column)}: duplicate ID {shortened(label)}, first used in row {first_rows[label]}."
            )
    return list(first_rows)
