from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from annotations.models import Dataset, Output, Sentence, System
from simplifier.errors import InputError


def systems_named(dataset: Dataset, names: Sequence[str] | None) -> list[System]:
    """Finished Systems, at least one. None names them all."""
    ready = {system.name.casefold(): system for system in dataset.systems.filter(ready=True)}
    for name in names or ():
        if name.casefold() not in ready:
            raise InputError(f"The dataset has no finished system named {name}.")
    chosen = list(ready.values()) if names is None else [ready[name.casefold()] for name in names]
    if not chosen:
        raise InputError("A study needs at least one system. Upload outputs or run the simplifier first.")
    return chosen


def document_count(dataset: Dataset) -> int:
    return dataset.sentences.exclude(document="").values("document").distinct().count()


def sentences_of(dataset: Dataset, flagged_in: str | None = None) -> QuerySet[Sentence]:
    """All of them, or those whose Output from the named System is flagged."""
    sentences = dataset.sentences.order_by("position")
    if not flagged_in:
        return sentences
    return sentences.filter(outputs__system__in=systems_named(dataset, [flagged_in]), outputs__flags__isnull=False)


def with_outputs(dataset: Dataset, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
    """Each Sentence with every finished System's Output, or None where that is missing."""
    systems = list(dataset.systems.filter(ready=True))
    outputs = {
        (output.sentence_id, output.system_id): {
            "text": output.text,
            "replacements": output.replacements,
            "flags": output.flags or [],
        }
        for output in Output.objects.filter(sentence__in=sentences, system__in=systems)
    }
    return [
        {
            "id": sentence.label,
            "document": sentence.document or None,
            "original": sentence.text,
            "notes": sentence.notes,
            "outputs": {system.name: outputs.get((sentence.pk, system.pk)) for system in systems},
        }
        for sentence in sentences
    ]
