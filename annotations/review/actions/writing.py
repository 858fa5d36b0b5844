"""What comes of written references: development and test Datasets, and lay terms."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from annotations.core.deletion import delete_dataset
from annotations.core.rows import check
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.actions.terms import add_terms
from annotations.files.datasets import DatasetFile
from annotations.models import Dataset
from annotations.models.review import Queue, Split
from annotations.queries.review.references import Written, require_writing, suggested_terms, written_sentences
from annotations.review.actions.queues import lock
from simplifier.errors import InputError
from simplifier.sampling import split_groups


def split_references(
    queue: Queue, *, seed: int = 0, development_percent: int = 20, without_drafts: bool = False
) -> Split:
    """Sides are drawn for all the notes, written or not, so that a later split with the same settings moves none."""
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
        lock(split.queue)
        if not Split.objects.filter(pk=split.pk).delete()[0]:
            return  # The same request, sent twice.
        for dataset in (split.development, split.test):
            try:
                delete_dataset(dataset)
            except InputError as refusal:
                raise InputError(f"The split can’t be deleted because of “{dataset.name}”. {refusal}") from refusal


def accept_term(queue: Queue, *, term: str, replacement: str) -> None:
    if not replacement or not any(
        (each["term"], each["replacement"]) == (term, replacement) for each in suggested_terms(queue)
    ):
        raise InputError(f"Nobody has suggested “{replacement}” for “{term}” in this queue.")
    add_terms(project=queue.project, language=queue.texts.language, terms=[(term, replacement)])
