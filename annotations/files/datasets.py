"""Reading a file or a folder as a dataset: its originals, references, systems' outputs and notes."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

from annotations.files.column_names import names_reference
from annotations.files.documents import refuse_unreadable, zip_members
from annotations.files.file_sets import folder_table, read_folder
from annotations.files.folders import folder_files, folder_name, zip_files, zipped
from annotations.files.grid import NO_VALUE, Table, check_shape, plain_name, plain_text, required_cell, shortened
from annotations.files.rewrites import ROWS_READ, are_lists, are_numbers
from annotations.files.roles import ColumnRole, Guess, KnownColumns, guess_roles, name_in, output_text
from annotations.files.spreadsheet import is_workbook
from annotations.files.tables import TABLE_SUFFIXES, checked_table, read_table
from annotations.files.text import InputFile, Reading
from simplifier.errors import InputError

COPY_BASELINE = "copy"
SAMPLE_ROWS = 3
_SUMMARY_ROWS = ("total", "sum", "mean", "average", "avg", "media", "promedio")
_QUOTED_TEXT = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
# The names that mark a row as the header, the likeliest first.
KEY_COLUMNS = (
    *("ORIGINAL", "SOURCE", "INPUT", "COMPLEX", "ORIG", "SRC", "REFERENCE"),
    *(f"{first}{gap}{second}" for first in ("ORIGINAL", "SOURCE") for gap in " _" for second in ("TEXT", "SENTENCE")),
    *("TEXT", "SENTENCE"),
)


@dataclass(frozen=True)
class DatasetFile:
    """A dataset as it was read, in columns of equal length. `labels` are the rows' IDs, and None is a missing text."""

    labels: list[str]
    originals: list[str]
    references: dict[str, list[str | None]]
    systems: dict[str, list[str | None]]
    notes: dict[str, list[str | None]]
    documents: list[str] = field(default_factory=list)
    """The name of each row's Document, which may be blank. Empty if the file names none."""
    name: str = field(default="", compare=False)
    """What messages call the file."""

    def references_by_sentence(self) -> list[list[str]]:
        """Return for each original the references that it has, which may be none."""
        columns = self.references.values()
        return [[text for column in columns if (text := column[i])] for i in range(len(self.originals))]


class ColumnPreview(TypedDict):
    """A column with its role, its number of blank cells and its first cells. Without a role, `doubt` says why."""

    name: str
    role: str | None
    doubt: str
    blank: int
    samples: list[str]


class TablePreview(TypedDict):
    """How a table would be read. `title_rows` counts the rows above its header, which are left out."""

    rows: int
    title_rows: int
    has_header: bool
    columns: list[ColumnPreview]


def read_dataset(source: InputFile | Path | str, columns: Mapping[str, str] | None = None) -> DatasetFile:
    """Read a file or a folder in any layout. `columns` gives roles to names or positions, and the rest are guessed."""
    return dataset_from(read_dataset_table(source), Reading(), columns)


def read_dataset_table(source: InputFile | Path | str, reading: Reading | None = None) -> Table:
    """Return the one table that a file, a zip or a folder makes. `reading` applies where the source is a path."""
    reading = reading or Reading()
    if not isinstance(source, InputFile) and Path(source).is_dir():
        name, files = folder_name(Path(source)), folder_files(Path(source), reading)
    else:
        file = source if isinstance(source, InputFile) else InputFile.at(source, reading)
        if not is_zipped_folder(file):
            return _one_table(file)
        name, files = file.name, zip_files(file)
    folder = read_folder(name, files)
    first = next(iter(folder.values()))
    if len(folder) == 1 and first.suffix in TABLE_SUFFIXES:
        return _one_table(first)
    return folder_table(name, folder)


def _one_table(file: InputFile) -> Table:
    """Return a file's table without a last row of totals, and with a column for each reference in a list."""
    table = read_table(file, *KEY_COLUMNS, header_is_optional=True)
    if len(table.rows) > 1 and _is_summary(table.rows[-1].cells):
        summary = table.rows.pop()
        file.reading.remarks["summary"] = f"{file.name}, row {summary.number} sums up the rest, and is left out."
    for column in reversed(range(len(table.header))):
        if names_reference(table.header[column]) and are_lists([row.cells[column] for row in table.rows[:ROWS_READ]]):
            table = _with_list_spread(table, column)
    return table


def _is_summary(cells: Sequence[str]) -> bool:
    """Return whether a row has only numbers and a word such as "Average", as a spreadsheet's last row may."""
    words = [cell.rstrip(":").casefold() for cell in cells if cell and not are_numbers([cell])]
    return len(words) == 1 and words[0] in _SUMMARY_ROWS and sum(map(bool, cells)) > 1


def _with_list_spread(table: Table, column: int) -> Table:
    """Give each reference a column, where pandas has saved a list of them in one cell, as ['One.', 'Two.']."""
    lists = []
    for row in table.rows:
        try:
            # The texts are taken one by one, because numpy writes no commas between them.
            texts = [plain_text(ast.literal_eval(each)) for each in _QUOTED_TEXT.findall(row.cells[column])]
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{table.place(row, column)} is not a list of texts.") from error
        lists.append(texts if row.cells[column].startswith("[") else [row.cells[column]])
    width, name = max(1, *map(len, lists)), table.header[column]
    check_shape(table.name, columns=len(table.header) + width, cells=len(table.rows) * (len(table.header) + width))
    for row, texts in zip(table.rows, lists, strict=True):
        row.cells[column : column + 1] = texts + [""] * (width - len(texts))
    names = [name, *(f"{name} {number}" for number in range(2, width + 1))]
    header = [*table.header[:column], *names, *table.header[column + 1 :]]
    return replace(table, header=checked_table(table.name, header, table.rows).header)


def is_zipped_folder(file: InputFile) -> bool:
    """Return whether a file is a zip other than those that Word, Excel and their like save."""
    refuse_unreadable(file.name, file.data)
    return bool(zip_members(file.data)) and not (file.is_document or is_workbook(file))


def as_one_file(files: Sequence[InputFile]) -> InputFile:
    """Return the one file that was given, or a zip of several that were chosen together."""
    return files[0] if len(files) == 1 else InputFile(f"{len(files)} files", zipped(files), files[0].reading)


def certain_roles(table: Table, guesses: Sequence[Guess]) -> list[ColumnRole]:
    """Return the roles, or raise an error that names the first column whose role only the user can give."""
    unsure = [(shortened(table.header[i]) or str(i + 1), each.doubt) for i, each in enumerate(guesses) if not each.role]
    if unsure and ColumnRole.ORIGINAL not in (guess.role for guess in guesses):
        names = ", ".join(name for name, _ in unsure[:10])
        raise InputError(
            f"{table.name}: the column ORIGINAL is missing, and these could each be the original: {names}. "
            f"Give one of them that role, as in “{unsure[0][0]}=original”."
        )
    if unsure:
        (name, doubt), others = unsure[0], ", ".join(name for name, _ in unsure[1:10])
        raise InputError(
            f"{table.name}: the column {name} {doubt}. Give it a role, as in “{name}=system” or “{name}=note”."
            + (f" These need one too: {others}." if others else "")
        )
    return [guess.role for guess in guesses if guess.role]


def describe_roles(table: Table, roles: Sequence[ColumnRole]) -> str:
    """Return a sentence that says how each column was read."""
    by_role = defaultdict(list)
    for number, (header, role) in enumerate(zip(table.header, roles, strict=True), 1):
        by_role[role].append(shortened(name_in(header)) or f"column {number}")
    listed = "; ".join(f"{role}: {', '.join(by_role[role])}" for role in ColumnRole if role in by_role)
    unit = "row" if len(table.rows) == 1 else "rows"
    return f"{table.name} has {len(table.rows):,} {unit}, read as {listed}."


def table_preview(table: Table, guesses: Sequence[Guess]) -> TablePreview:
    """Return each column with the role that it would get, or None and the reason, and its first cells."""
    columns: list[ColumnPreview] = [
        {
            "name": table.header[i],
            "role": guess.role.value if guess.role else None,
            "doubt": guess.doubt,
            "blank": sum(row.cells[i] in NO_VALUE for row in table.rows),
            "samples": [row.cells[i] for row in table.rows[:SAMPLE_ROWS]],
        }
        for i, guess in enumerate(guesses)
    ]
    return {"rows": len(table.rows), "title_rows": table.titles, "has_header": table.has_header, "columns": columns}


def dataset_from(
    table: Table, reading: Reading, columns: Mapping[str, str] | None = None, known: KnownColumns | None = None
) -> DatasetFile:
    """Return a table's contents under the chosen and guessed roles, and add those roles to the reading's remarks."""
    roles = certain_roles(table, guess_roles(table, columns, known))
    dataset = to_dataset(table, roles)
    reading.remarks["roles"] = describe_roles(table, roles)
    return dataset


def to_dataset(table: Table, roles: Sequence[ColumnRole]) -> DatasetFile:
    """Return a table's contents, given one role for each of its columns."""
    _check_roles(table, roles)
    original_column = roles.index(ColumnRole.ORIGINAL)
    originals = [required_cell(table, row, original_column) for row in table.rows]

    def columns(wanted: ColumnRole) -> dict[str, int]:
        return {name_in(table.header[i]): i for i, role in enumerate(roles) if role == wanted}

    def outputs(wanted: ColumnRole) -> dict[str, list[str | None]]:
        return {
            name: [output_text(row.cells[i], original) for row, original in zip(table.rows, originals, strict=True)]
            for name, i in columns(wanted).items()
        }

    if ColumnRole.ID in roles:
        labels = _unique_ids(table, roles.index(ColumnRole.ID))
    else:
        labels = [str(number) for number in range(1, len(originals) + 1)]
    documents = [
        "" if row.cells[i] in NO_VALUE else plain_name(row.cells[i])
        for i in columns(ColumnRole.DOCUMENT).values()
        for row in table.rows
    ]
    notes = {name: [row.cells[i] or None for row in table.rows] for name, i in columns(ColumnRole.NOTE).items()}
    references, systems = outputs(ColumnRole.REFERENCE), outputs(ColumnRole.SYSTEM)
    return DatasetFile(labels, originals, references, systems, notes, documents, table.name)


def _check_roles(table: Table, roles: Sequence[ColumnRole]) -> None:
    """Refuse roles that lack the original, repeat a role that only one column can have, or give an unusable name."""
    if ColumnRole.ORIGINAL not in roles:
        found = ", ".join(map(shortened, table.header[:10]))
        raise InputError(f"{table.name}: the column ORIGINAL is missing. Its columns are: {found}.")
    for role in (ColumnRole.ID, ColumnRole.DOCUMENT, ColumnRole.ORIGINAL):
        if roles.count(role) > 1:
            raise InputError(f"{table.name}: only one column can be the {role.name}.")
    named = set()
    for number, (name, role) in enumerate(zip(map(name_in, table.header), roles, strict=True), 1):
        # Systems and references share one set of names, and notes have their own.
        kind = ColumnRole.SYSTEM if role == ColumnRole.REFERENCE else role
        if (kind, name.casefold()) in named and role != ColumnRole.IGNORE:
            raise InputError(f"{table.name}: the column {shortened(name)} is repeated.")
        named.add((kind, name.casefold()))
        if not name and role in (ColumnRole.REFERENCE, ColumnRole.SYSTEM, ColumnRole.NOTE):
            raise InputError(f"{table.name}: column {number} has text but no name in the header.")
        if name.casefold() == COPY_BASELINE and role in (ColumnRole.REFERENCE, ColumnRole.SYSTEM):
            raise InputError(f"{table.name}: the name {name} is kept for the copy baseline. Rename that column.")


def _unique_ids(table: Table, column: int) -> list[str]:
    """Return the cells of the column of IDs, and refuse a blank or repeated one."""
    first_rows: dict[str, int] = {}
    for row in table.rows:
        label = required_cell(table, row, column)
        if first_rows.setdefault(label, row.number) != row.number:
            raise InputError(
                f"{table.place(row, column)}: duplicate ID {shortened(label)}, first used in row {first_rows[label]}."
            )
    return list(first_rows)
