"""Turning notes into a Queue of sentences to rewrite."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from annotations.core.audit import Event, audit
from annotations.core.bulk import ROWS_PER_TRANSACTION
from annotations.core.flushing import flush_deleted_pages
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.actions.systems import start_simplifier
from annotations.files.datasets import DatasetFile
from annotations.files.text import InputFile, check_text
from annotations.models import Project
from annotations.models.review import Abbreviation, Queue
from annotations.models.review.rubrics import REFERENCE
from annotations.review.actions.queues import fill_queue, require_unreviewed
from annotations.review.note_files import read_notes
from annotations.review.queries.writing import sentences_to_write
from simplifier.config import Config
from simplifier.errors import InputError

# It leaves room for the endings of the Datasets that are named after it.
MAX_NAME_CHARACTERS = 150


def import_notes(
    *,
    project: Project,
    files: Sequence[InputFile],
    name: str = "",
    language: str = "en",
    blank_lines: bool = False,
    text_column: str = "",
    drafts: Config | None = None,
    **queue_settings: Any,
) -> Queue:
    """With `drafts`, a run of the simplifier starts, and each draft is on offer as soon as it exists."""
    if not files:
        raise InputError("Choose one or more files of notes.")
    name = name.strip() or name_from(files[0].name)[:MAX_NAME_CHARACTERS]
    check_text("The name", name, MAX_NAME_CHARACTERS)
    sentences = sentences_to_write(read_notes(files, blank_lines=blank_lines, text_column=text_column), language)
    documents = [each.origin["note"] for each in sentences]
    file = DatasetFile([each.label for each in sentences], [each.text for each in sentences], {}, {}, {}, documents)
    dataset = import_dataset(project=project, name=f"{name}, sentences to rewrite", file=file, language=language)
    queue = Queue(
        project=project, dataset=dataset, name=name, rubric_name=REFERENCE.name, size=dataset.size, **queue_settings
    )
    try:
        ids = dataset.sentences.order_by("position").values_list("pk", flat=True)
        fill_queue(
            queue,
            (
                {"sentence_id": pk, "original": each.text, "context": each.context, "origin": each.origin}
                for pk, each in zip(ids, sentences, strict=True)
            ),
        )
        with transaction.atomic():
            queue.drafts = start_simplifier(dataset=dataset, config=drafts).system if drafts else None
            queue.ready = True
            queue.save(update_fields=["drafts", "ready"])
    except BaseException:
        dataset.delete()
        raise
    return queue


@transaction.atomic
def delete_notes(queue: Queue) -> None:
    """Take back an upload on which nobody has worked, with its sentences."""
    if queue.rubric != REFERENCE or queue.dataset is None:
        raise InputError("This queue is part of a sample or a corpus. Delete that instead.")
    require_unreviewed([queue])
    if queue.dataset.studies.exists() or queue.dataset.samples.exists():
        raise InputError("A study or a sample uses these sentences, so they can’t be deleted.")
    audit(Event.ERASURE, queue, "deleted it, with its notes")
    queue.dataset.delete()
    flush_deleted_pages()


@transaction.atomic
def set_abbreviations(*, project: Project, language: str, senses: Mapping[str, list[str]]) -> None:
    """Notes that were uploaded earlier keep the expansions that they got."""
    Abbreviation.objects.bulk_create(
        (Abbreviation(project=project, language=language, short=short, senses=each) for short, each in senses.items()),
        batch_size=ROWS_PER_TRANSACTION,
        update_conflicts=True,
        update_fields=["senses"],
        unique_fields=["project", "language", "short"],
    )


def remove_abbreviation(abbreviation: Abbreviation) -> None:
    abbreviation.delete()
    flush_deleted_pages()
