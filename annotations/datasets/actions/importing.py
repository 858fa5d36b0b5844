"""Importing a Dataset, and reading a file that brings more outputs for a stored one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath

from django.core.files.base import ContentFile
from django.db import transaction

from annotations.core.bulk import insert, insert_plain
from annotations.core.erasure import discard_upload, erase_dataset
from annotations.core.progress import begin_step, tracked
from annotations.core.reruns import note, noted_earlier
from annotations.core.rows import save_checked
from annotations.datasets.actions.checking import request_checks
from annotations.datasets.actions.scores import request_scores
from annotations.datasets.operations import DATASET_NAME, LANGUAGE
from annotations.files.column_names import names_id
from annotations.files.datasets import KEY_COLUMNS, DatasetFile, dataset_from, is_zipped_folder, read_dataset_table
from annotations.files.documents import refuse_unreadable
from annotations.files.file_sets import Part, side_by_side
from annotations.files.grid import Row, Table
from annotations.files.roles import ColumnRole, KnownColumns, column_of_originals
from annotations.files.tables import is_table
from annotations.files.text import InputFile, Reading
from annotations.models import Dataset, Output, Project, Sentence, System, Upload
from simplifier.errors import InputError
from simplifier.languages import language_code
from simplifier.text import canonical

_STORED = "The dataset"
"""What messages call the stored originals, when they are set beside a file of outputs."""


def name_from(filename: str) -> str:
    """Return the name that a Dataset gets from its file, if the user gives none."""
    return PurePath(filename).stem[: DATASET_NAME.max_length].strip() or "Dataset"


def store_upload(*, project: Project, file: InputFile) -> Upload:
    """Keep a file until the user has confirmed how it is read. One that no choice could make readable is refused."""
    refuse_unreadable(file.name, file.data)
    return Upload.objects.create(project=project, filename=file.name, file=ContentFile(file.data, name="upload"))


def import_dataset(*, project: Project, name: str, file: DatasetFile, language: str = LANGUAGE.default) -> Dataset:
    """Store a file's texts as a new Dataset, and ask for its scores and the check of its facts.

    The rows are written in short transactions while the Dataset is hidden, so that a large import holds up no judging.
    """
    if earlier := noted_earlier(Dataset):
        return earlier
    dataset = _hidden_dataset(project, name, file, language)
    _publish(dataset)
    return dataset


def import_upload(upload: Upload, *, name: str, file: DatasetFile, language: str = LANGUAGE.default) -> Dataset | None:
    """Import an Upload's contents as `import_dataset` does, or return None if another request did so meanwhile.

    The Upload goes in the transaction that publishes the Dataset, so after a kill there is exactly one of the two.
    """
    dataset = _hidden_dataset(upload.project, name, file, language)
    with transaction.atomic():
        if Upload.objects.filter(pk=upload.pk).delete()[0]:
            _publish(dataset)
    discard_upload(upload)
    if not dataset.ready:
        erase_dataset(dataset)
        return None
    return dataset


def _hidden_dataset(project: Project, name: str, file: DatasetFile, language: str) -> Dataset:
    language = language_code(language)
    dataset = save_checked(Dataset(project=project, name=name, language=language, size=len(file.originals)))
    try:
        _write_rows(dataset, file)
    except BaseException:
        dataset.delete()
        raise
    return dataset


@transaction.atomic
def _publish(dataset: Dataset) -> None:
    dataset.ready = True
    dataset.save(update_fields=["ready"])
    note(dataset)
    request_scores(dataset)
    request_checks(dataset)


def _write_rows(dataset: Dataset, file: DatasetFile) -> None:
    insert(
        Sentence,
        (
            Sentence(
                project_id=dataset.project_id,
                dataset_id=dataset.pk,
                position=i,
                label=file.labels[i],
                text=text,
                document=file.documents[i] if file.documents else "",
                notes={name: column[i] for name, column in file.notes.items()},
            )
            for i, text in enumerate(tracked(file.originals, "Storing the originals", dataset.size))
        ),
    )
    sentence_ids = list(dataset.sentences.order_by("position").values_list("pk", flat=True))
    begin_step("Storing the rewrites")
    for kind, columns in ((System.Kind.REFERENCE, file.references), (System.Kind.UPLOADED, file.systems)):
        for name, texts in columns.items():
            system = dataset.systems.create(project_id=dataset.project_id, name=name, kind=kind, ready=True)
            write_outputs(system, sentence_ids, texts)


def write_outputs(system: System, sentence_ids: Sequence[int], texts: Sequence[str | None]) -> None:
    """Store each text as the System's Output for the Sentence in the same place. A blank text gets no row."""
    outputs = (row for row in zip(sentence_ids, texts, strict=True) if row[1])
    insert_plain(Output, ["sentence", "text"], outputs, project=system.project_id, system=system.pk)


def read_outputs(
    dataset: Dataset, source: InputFile | Path, reading: Reading, columns: Mapping[str, str] | None = None
) -> DatasetFile:
    """Return the contents of a file with more outputs for the Dataset. `columns` has the roles that the user chose."""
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
    """Return the role of each of the Dataset's notes, references and systems, by its casefolded name."""
    roles = dict.fromkeys(map(str.casefold, dataset.sentences.get(position=0).notes), ColumnRole.NOTE)
    for name, kind in dataset.systems.values_list("name", "kind"):
        roles[name.casefold()] = ColumnRole.REFERENCE if kind == System.Kind.REFERENCE else ColumnRole.SYSTEM
    return roles


def _beside_originals(file: InputFile, dataset: Dataset) -> Table:
    """Return a table of the Dataset's originals and the file's lines, matched in their order."""
    texts = dataset.sentences.order_by("position").values_list("text", flat=True)
    stored = InputFile(_STORED, "\n".join(" ".join(text.split()) for text in texts).encode(), Reading("utf-8"))
    outputs = Part(PurePosixPath(file.name), file, ColumnRole.SYSTEM)
    return side_by_side(file.name, [Part(PurePosixPath(_STORED), stored, ColumnRole.ORIGINAL), outputs])


def _with_originals(table: Table, originals: dict[str, str]) -> Table:
    """Return the table with a column of originals added, found by the IDs in another of its columns."""
    for column, header in enumerate(table.header):
        if names_id(header) and all(row.cells[column] in originals for row in table.rows):
            rows = [Row(row.number, [*row.cells, originals[row.cells[column]]]) for row in table.rows]
            roles = {**table.stated_roles, column: ColumnRole.ID, len(table.header): ColumnRole.ORIGINAL}
            return replace(table, header=[*table.header, _STORED], rows=rows, stated_roles=roles)
    raise InputError(f"{table.name} has no column with the dataset's originals, and none with their IDs.")
