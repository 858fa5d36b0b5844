from collections.abc import Sequence
from pathlib import PurePath

from django.core.files.base import ContentFile
from django.db import transaction

from annotations.core.bulk import insert, insert_plain
from annotations.core.rows import save_checked
from annotations.datasets.actions.scores import request_scores
from annotations.files.datasets import DatasetFile
from annotations.files.documents import refuse_unreadable
from annotations.files.text import InputFile
from annotations.models import Dataset, Output, Project, Sentence, System, Upload


def name_from(filename: str) -> str:
    return PurePath(filename).stem[:200].strip() or "Dataset"


def store_upload(*, project: Project, file: InputFile) -> Upload:
    """Keep a file until the user has confirmed how it is read. One that no choice could make readable is refused."""
    refuse_unreadable(file.name, file.data)
    return Upload.objects.create(project=project, filename=file.name, file=ContentFile(file.data, name="upload"))


def import_dataset(*, project: Project, name: str, file: DatasetFile, language: str = "en") -> Dataset:
    dataset = save_checked(Dataset(project=project, name=name, language=language, size=len(file.originals)))
    try:
        _write_rows(dataset, file)
    except BaseException:
        dataset.delete()
        raise
    with transaction.atomic():
        dataset.ready = True
        dataset.save(update_fields=["ready"])
        request_scores(dataset)
    return dataset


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
            for i, text in enumerate(file.originals)
        ),
    )
    sentence_ids = list(dataset.sentences.order_by("position").values_list("pk", flat=True))
    for kind, columns in ((System.Kind.REFERENCE, file.references), (System.Kind.UPLOADED, file.systems)):
        for name, texts in columns.items():
            system = dataset.systems.create(project_id=dataset.project_id, name=name, kind=kind, ready=True)
            write_outputs(system, sentence_ids, texts)


def write_outputs(system: System, sentence_ids: Sequence[int], texts: Sequence[str | None]) -> None:
    outputs = (row for row in zip(sentence_ids, texts, strict=True) if row[1])
    insert_plain(Output, ["sentence", "text"], outputs, project=system.project_id, system=system.pk)
