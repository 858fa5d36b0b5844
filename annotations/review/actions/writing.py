"""The steps from uploaded notes to development and test Datasets of written references, and to lay terms."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction

from annotations.core.audit import Event, audit
from annotations.core.bulk import ROWS_PER_TRANSACTION
from annotations.core.erasure import delete_dataset
from annotations.core.flushing import flush_deleted_pages
from annotations.core.reruns import note, noted_earlier
from annotations.core.rows import check
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.actions.simplifying import add_terms, start_simplifier
from annotations.datasets.operations import LANGUAGE, SIMPLIFIER_SETTINGS
from annotations.datasets.queries import project_config
from annotations.files.datasets import DatasetFile
from annotations.files.text import InputFile, check_text
from annotations.models import Dataset, Project
from annotations.models.review import Abbreviation, Queue, Split
from annotations.review.actions.queues import fill_queue, lock_queue, require_unreviewed
from annotations.review.notes import read_notes, sentences_to_write
from annotations.review.operations import (
    DEVELOPMENT_PERCENT,
    SPLIT_SEED,
)
from annotations.review.queries.outcomes import Outcome, StandingReview, outcomes
from annotations.review.rubrics import rubric_of
from annotations.review.rubrics.reference import EXCLUDED, REFERENCE, require_writing, sentence_pairs, suggested_terms
from simplifier.config import Config
from simplifier.errors import InputError
from simplifier.sampling import split_groups
from simplifier.text import canonical

# It leaves room for the endings of the Datasets that are named after it.
MAX_NAME_CHARACTERS = 150


class Reference(NamedTuple):
    text: str
    from_draft: bool


class Written(NamedTuple):
    """A settled sentence with the references that were written for it."""

    label: str
    note: str
    note_number: int
    original: str
    references: list[Reference]


def written_sentences(queue: Queue, *, without_drafts: bool) -> list[Written]:
    """Return the settled sentences that were not excluded, as their writers corrected and split them.

    A correction can make a sentence the same as an earlier one. The earlier one then has the references of both, so
    that the sentence can't land on both sides of a split.
    """
    labels = dict(queue.items.values_list("number", "sentence__label"))
    written: dict[str, Written] = {}
    for outcome in outcomes(queue, only_reviewed=True):
        kept = [
            each for each in outcome.deciding if each.label != EXCLUDED and not (without_drafts and each.from_draft)
        ]
        if not (kept and outcome.is_settled):
            continue
        for sentence in _sentences_of(outcome, labels[outcome.number], kept):
            earlier = written.setdefault(canonical(sentence.original), sentence)
            known = {each.text for each in earlier.references}
            earlier.references.extend([each for each in sentence.references if each.text not in known])
    return list(written.values())


def _sentences_of(outcome: Outcome, label: str, answers: Sequence[StandingReview]) -> Iterator[Written]:
    """Yield a settled Item's sentences. Its answers have the same originals, or it would not be settled."""
    versions = [sentence_pairs(each.details) for each in answers]
    for number, (original, _) in enumerate(versions[0]):
        yield Written(
            label=f"{label}.{number + 1}" if len(versions[0]) > 1 else label,
            note=outcome.origin["note"],
            note_number=outcome.origin["note_number"],
            original=original,
            references=[
                Reference(pairs[number][1], answer.from_draft) for pairs, answer in zip(versions, answers, strict=True)
            ],
        )


def with_drafts_config(settings: Mapping[str, Any], *, any_model: bool = False) -> dict[str, Any]:
    """Return the Settings of IMPORT_NOTES as `import_notes` takes them: `drafts` becomes the simplifier's Config.

    `any_model` is as for `project_config`.
    """
    rest = dict(settings)
    for_drafts = {each.name: rest.pop(each.name) for each in SIMPLIFIER_SETTINGS if each.name in rest}
    if rest.pop("drafts", False):
        language = rest.get("language", LANGUAGE.default)
        return rest | {"drafts": project_config(language=language, any_model=any_model, **for_drafts)}
    if for_drafts:
        raise InputError("The simplifier's settings need drafts (--drafts in a command).")
    return rest


def import_notes(
    *,
    project: Project,
    files: Sequence[InputFile],
    name: str = "",
    language: str = LANGUAGE.default,
    blank_lines: bool = False,
    text_column: str = "",
    drafts: Config | None = None,
    **queue_settings: Any,
) -> Queue:
    """Make a Dataset of the sentences of notes, and return a Queue in which people write their lay versions.

    With `drafts`, a run of the simplifier starts, and each draft is on offer as soon as it exists.
    """
    if earlier := noted_earlier(Queue):
        return earlier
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
            note(queue)
    except BaseException:
        dataset.delete()
        raise
    return queue


@transaction.atomic
def delete_notes(queue: Queue) -> None:
    """Take back an upload on which nobody has worked, with its sentences."""
    if rubric_of(queue) != REFERENCE or queue.dataset is None:
        raise InputError("This queue is part of a sample or a corpus. Delete that instead.")
    require_unreviewed([queue])
    if queue.dataset.studies.exists() or queue.dataset.samples.exists():
        raise InputError("A study or a sample uses these sentences, so they can’t be deleted.")
    audit(Event.ERASURE, queue, "deleted it, with its notes")
    queue.dataset.delete()
    flush_deleted_pages()


@transaction.atomic
def set_abbreviations(*, project: Project, language: str, senses: Mapping[str, list[str]]) -> None:
    """Add or replace the Project's own abbreviations. Notes that were uploaded earlier keep their expansions."""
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


def split_references(
    queue: Queue,
    *,
    seed: int = SPLIT_SEED.default,
    development_percent: int = DEVELOPMENT_PERCENT.default,
    without_drafts: bool = False,
) -> Split:
    """Make a development and a test Dataset of a Queue's written references, keeping each note whole.

    Sides are drawn for all the notes, written or not, so that a later split with the same settings moves none.
    """
    require_writing(queue)
    if not 0 < development_percent < 100:
        raise InputError("The share for development must be from 1 to 99 percent.")
    split = Split(project_id=queue.project_id, queue=queue, seed=seed, development_percent=development_percent)
    check(split, exclude=["development", "test"])
    sizes = Counter(origin["note"] for origin in queue.items.values_list("origin", flat=True))
    if len(sizes) < 2:
        raise InputError("A split keeps each note whole, so it needs at least two notes.")
    for_development = split_groups(sizes, development_percent / 100, seed)
    sides: dict[str, list[Written]] = {"development": [], "test": []}
    for sentence in written_sentences(queue, without_drafts=without_drafts):
        sides["development" if sentence.note in for_development else "test"].append(sentence)
    for side, sentences in sides.items():
        if not sentences:
            raise InputError(
                f"No sentence of the notes that fall to the {side} set has been written yet. "
                "Wait until more are settled, or try another share or seed."
            )
    made: list[Dataset] = []
    try:
        for side, sentences in sides.items():
            made.append(_dataset(queue, side, sentences))
        split.development, split.test = made
        split.save()
    except BaseException:
        for dataset in made:
            dataset.delete()
        raise
    return split


def _dataset(queue: Queue, side: str, sentences: Sequence[Written]) -> Dataset:
    count = max(len(each.references) for each in sentences)
    columns = {
        f"REFERENCE {n + 1}" if n else "REFERENCE": [
            each.references[n] if n < len(each.references) else None for each in sentences
        ]
        for n in range(count)
    }
    file = DatasetFile(
        labels=[each.label for each in sentences],
        originals=[each.original for each in sentences],
        references={name: [each.text if each else None for each in column] for name, column in columns.items()},
        systems={},
        # Numbers, which an import of the exported Dataset takes for notes and not for a System.
        notes={
            "NOTE": [str(each.note_number) for each in sentences],
            "FROM_DRAFT": [str(sum(reference.from_draft for reference in each.references)) for each in sentences],
        },
        documents=[each.note for each in sentences],
    )
    dataset = import_dataset(
        project=queue.project, name=_free_name(queue, side), file=file, language=queue.texts.language
    )
    for name, column in columns.items():
        from_draft = sum(each.from_draft for each in column if each)
        dataset.systems.filter(name=name).update(provenance={"queue": queue.pk, "from_draft": from_draft})
    return dataset


def _free_name(queue: Queue, side: str) -> str:
    taken = set(queue.splits.values_list(f"{side}__name", flat=True))
    names = [f"{queue.name}, {side}", *(f"{queue.name}, {side} {number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def delete_split(split: Split) -> None:
    """Delete a Split with both its Datasets or, if either must stay, nothing. The writers' Reviews are not touched."""
    with transaction.atomic():
        lock_queue(split.queue)
        if not Split.objects.filter(pk=split.pk).delete()[0]:
            return  # The same request, sent twice.
        for dataset in (split.development, split.test):
            try:
                delete_dataset(dataset)
            except InputError as refusal:
                raise InputError(f"The split can’t be deleted because of “{dataset.name}”. {refusal}") from refusal


def accept_term(queue: Queue, *, term: str, replacement: str) -> None:
    """Add a lay term that a writer suggested in this Queue to the Project's terms."""
    if not replacement or not any(
        (each["term"], each["replacement"]) == (term, replacement) for each in suggested_terms(queue)
    ):
        raise InputError(f"Nobody has suggested “{replacement}” for “{term}” in this queue.")
    add_terms(project=queue.project, language=queue.texts.language, terms=[(term, replacement)])
