"""Choosing which of its Dataset's Sentences a Study takes."""

from collections.abc import Sequence
from typing import Any

from annotations.datasets.queries import selected_positions, sentences_at
from annotations.models import Dataset, Study, System
from simplifier.errors import InputError
from simplifier.sampling import draw_across_groups
from simplifier.text import canonical


def drawn_positions(dataset: Dataset, sample: int | None) -> list[int]:
    """Return the positions of a random sample, or of all Sentences. A larger sample holds every smaller one.

    The sample is spread over the Documents, because a few whole ones would give far wider intervals for the same money.
    """
    if sample is None:
        return list(range(dataset.size))
    if not 1 <= sample <= dataset.size:
        raise InputError(f"A sample must have from 1 to the dataset's {dataset.size:,} texts, not {sample:,}.")
    documents = list(dataset.sentences.order_by("position").values_list("document", flat=True))
    return draw_across_groups(documents, sample, seed=dataset.pk)


def choose_positions(study: Study, systems: Sequence[System]) -> list[int]:
    """Return the positions that a draft's `sample` and `only_differing` select."""
    positions = drawn_positions(study.dataset, study.sample)
    if not study.only_differing:
        return positions
    for system in systems:
        positions = positions if system.run_on is None else sorted(set(positions) & set(system.run_on))
    outputs = [dict(system.outputs.values_list("sentence", "text")) for system in systems]
    differing = [
        position
        for position, pk, original in sentences_at(study.dataset, positions, "position", "pk", "text")
        if len({canonical(texts.get(pk, original)) for texts in outputs}) > 1
    ]
    if not differing:
        raise InputError("The chosen systems differ on no sentence. Choose at least two that do.")
    return differing


def study_size(study: Study) -> int:
    return study.dataset.size if (positions := selected_positions(study)) is None else len(positions)


def study_sentences(study: Study, *fields: str) -> list[Any]:
    """Return these fields of each of the Study's Sentences, in the Dataset's order."""
    return sentences_at(study.dataset, selected_positions(study), *fields)
