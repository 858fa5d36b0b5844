"""Reading a file that brings more Systems to a stored Dataset."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from annotations.files.column_names import names_id
from annotations.files.datasets import KEY_COLUMNS, DatasetFile, dataset_from, is_zipped_folder, read_dataset_table
from annotations.files.file_sets import Part, side_by_side
from annotations.files.grid import Row, Table
from annotations.files.roles import ColumnRole, KnownColumns, column_of_originals
from annotations.files.tables import is_table
from annotations.files.text import InputFile, Reading
from annotations.models import Dataset, System
from simplifier.errors import InputError
from simplifier.text import canonical

_STORED = "The dataset"


def read_outputs(
    dataset: Dataset, source: InputFile | Path, reading: Reading, columns: Mapping[str, str] | None = None
) -> DatasetFile:
    table, known = outputs_table(dataset, source, reading)
    return dataset_from(table, reading, columns, known)


def outputs_table(dataset: Dataset, source: InputFile | Path, reading: Reading) -> tuple[Table, KnownColumns]:
    """Return the file's table, and what the Dataset knows about its columns.

    A file need not repeat the originals: it can name them by ID or by file name, or have a line for each.
    """
    originals = dict(dataset.sentences.order_by("position").values_list("label", "text"))
    known = KnownColumns(set(map(canonical, originals.values())), _stored_roles(dataset))
    if isinstance(source, InputFile) and not is_zipped_folder(source) and not is_table(source, KEY_COLUMNS):
        return _beside_originals(source, dataset), known
    table = read_dataset_table(source, reading)
    if "ORIGINAL" in map(str.upper, table.header) or column_of_originals(table, known) is not None:
        return table, known
    return _with_originals(table, originals), known


def _stored_roles(dataset: Dataset) -> dict[str, ColumnRole]:
    roles = dict.fromkeys(map(str.casefold, dataset.sentences.get(position=0).notes), ColumnRole.NOTE)
    for name, kind in dataset.systems.values_list("name", "kind"):
        roles[name.casefold()] = ColumnRole.REFERENCE if kind == System.Kind.REFERENCE else ColumnRole.SYSTEM
    return roles


def _beside_originals(file: InputFile, dataset: Dataset) -> Table:
    texts = dataset.sentences.order_by("position").values_list("text", flat=True)
    stored = InputFile(_STORED, "\n".join(" ".join(text.split()) for text in texts).encode(), Reading("utf-8"))
    outputs = Part(PurePosixPath(file.name), file, ColumnRole.SYSTEM)
    return side_by_side(file.name, [Part(PurePosixPath(_STORED), stored, ColumnRole.ORIGINAL), outputs])


def _with_originals(table: Table, originals: dict[str, str]) -> Table:
    for column, header in enumerate(table.header):
        if names_id(header) and all(row.cells[column] in originals for row in table.rows):
            rows = [Row(row.number, [*row.cells, originals[row.cells[column]]]) for row in table.rows]
            roles = {**table.stated_roles, column: ColumnRole.ID, len(table.header): ColumnRole.ORIGINAL}
            return replace(table, header=[*table.header, _STORED], rows=rows, stated_roles=roles)
    raise InputError(f"{table.name} has no column with the dataset's originals, and none with their IDs.")
