"""A new Dataset of some of another's Sentences, for a pilot or an ablation."""

import random
from collections.abc import Sequence

from annotations.actions.datasets import import_dataset
from annotations.files.datasets import DatasetFile
from annotations.models import Dataset, System
from simplifier.errors import InputError
from simplifier.text import canonical


def part_of(dataset: Dataset, systems: Sequence[System], *, sample: int | None, only_differing: bool) -> Dataset:
    """With the Outputs of `systems` and the references. A larger random `sample` holds every smaller one."""
    if sample is not None and not 1 <= sample <= dataset.size:
        raise InputError(f"A sample must have from 1 to the dataset's {dataset.size:,} sentences, not {sample:,}.")
    kept = list(dict.fromkeys([*dataset.systems.filter(kind=System.Kind.REFERENCE), *systems]))
    texts = {system: dict(system.outputs.values_list("sentence", "text")) for system in kept}
    drawn = set(random.Random(dataset.pk).sample(range(dataset.size), dataset.size)[:sample])
    sentences = [each for each in dataset.sentences.order_by("position") if each.position in drawn]
    name = dataset.name[:130] + f", {len(drawn):,} at random" * bool(sample)
    if only_differing:
        name += ", where the systems differ"
        sentences = [
            sentence
            for sentence in sentences
            if len({canonical(texts[system].get(sentence.pk, sentence.text)) for system in systems}) > 1
        ]
    if not sentences:
        raise InputError("The chosen systems differ on no sentence. Choose at least two that do.")
    columns = {system: [texts[system].get(sentence.pk) for sentence in sentences] for system in kept}
    file = DatasetFile(
        labels=[sentence.label for sentence in sentences],
        originals=[sentence.text for sentence in sentences],
        references={each.name: columns[each] for each in kept if each.kind == System.Kind.REFERENCE},
        systems={each.name: columns[each] for each in kept if each.kind != System.Kind.REFERENCE},
        notes={name: [sentence.notes[name] for sentence in sentences] for name in sentences[0].notes},
    )
    part = import_dataset(project=dataset.project, name=name, file=file, language=dataset.language)
    # A part of a part is as selected as both steps made it.
    whole = dataset.selected_from or dataset.sampled_from or dataset.size
    part.selected_from = whole if only_differing or dataset.selected_from else None
    part.sampled_from = whole if len(drawn) < dataset.size or dataset.sampled_from else None
    part.parent = dataset
    part.save(update_fields=["selected_from", "sampled_from", "parent"])
    for each in systems:
        part.systems.filter(name=each.name).update(kind=each.kind, config=each.config, provenance=each.provenance)
    return part
