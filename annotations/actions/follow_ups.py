"""Adding a System to a finished evaluation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from django.db import transaction

from annotations.actions.datasets import write_outputs
from annotations.actions.scores import request_scores
from annotations.actions.studies import SETTINGS, create_study
from annotations.files.datasets import DatasetFile, read_dataset
from annotations.files.grid import shortened
from annotations.models import Dataset, Study, System
from annotations.queries.datasets import systems_named
from annotations.queries.selection import drawn_positions
from simplifier.errors import InputError
from simplifier.text import canonical

Texts = list[str | None]


def add_systems(study: Study, *, systems: Sequence[str] = (), file: tuple[str, bytes] | None = None) -> Study:
    """A draft with the Study's Protocol and Systems and more, whose old Pairs are already judged.

    The new ones are the Dataset's named `systems`, and the new columns of `file`: its name and its contents.
    """
    if study.state != Study.State.CLOSED:
        raise InputError("Close the study first, so that its judgements can be reused.")
    if study.simulated or study.imported_digest or study.design == Study.Design.HEAD_TO_HEAD:
        raise InputError("A system can't be added to a simulated, imported or head-to-head study.")
    old = [each.name for each in study.systems.all()]
    named = [each.name for each in systems_named(study.dataset, systems)] if systems else []
    new = [name for name in dict.fromkeys([*named, *(_import(study, *file) if file else ())]) if name not in old]
    if not new:
        raise InputError("Choose a system that is not in the study yet, or give a table with a new column of outputs.")
    settings: dict[str, Any] = {key: getattr(study, key) for key in SETTINGS} | study.protocol()
    settings |= {"name": f"{study.name[:150]}, with {', '.join(new)}"[:200], "reuse": [study.pk]}
    return create_study(dataset=study.dataset, systems=[*old, *new], **settings)


def _import(study: Study, name: str, data: bytes) -> list[str]:
    """The names of the file's Systems. One that the Dataset has already must have the same Outputs."""
    file, dataset = read_dataset(name, data), study.dataset
    sentences = list(dataset.sentences.order_by("position").values_list("pk", "label", "text"))
    rows = _matching_rows(name, file, sentences, needed=set(drawn_positions(dataset, study.sample)))
    known = {each.name.casefold(): each for each in dataset.systems.all()}
    names, new = [], {}
    for column, cells in file.systems.items():
        texts = [None if row is None else cells[row] for row in rows]
        if system := known.get(column.casefold()):
            stored = dict(system.outputs.values_list("sentence", "text"))
            given = {pk: cells[row] for (pk, _, _), row in zip(sentences, rows, strict=True) if row is not None}
            if not system.ready or any(text != stored.get(pk) for pk, text in given.items()):
                raise InputError(
                    f"{name}: the dataset has other outputs under the name {shortened(column)}. Rename that column."
                )
        else:
            new[column] = texts
        names.append(system.name if system else column)
    for column, texts in new.items():
        _add_system(dataset, column, texts, [pk for pk, _, _ in sentences])
    return names


def _matching_rows(
    name: str, file: DatasetFile, sentences: Sequence[tuple[int, str, str]], needed: set[int]
) -> list[int | None]:
    """Return for each Sentence a row with its text: the one with its ID if there is such, else the next unused one.

    A Sentence whose position is not `needed` may have no row, as when a System was run only on a Study's sample.
    """
    by_text = defaultdict(list)
    for row, original in enumerate(file.originals):
        by_text[canonical(original)].append(row)
    rows: list[int | None] = []
    for position, (_, label, text) in enumerate(sentences):
        same = by_text[canonical(text)]
        if not same and position in needed:
            raise InputError(f"{name}: no row has the ORIGINAL of sentence {shortened(label)}, “{shortened(text)}”.")
        rows.append(next((row for row in same if file.labels[row] == label), same[0]) if same else None)
        if len(same) > 1:
            same.remove(cast(int, rows[-1]))
    return rows


def _add_system(dataset: Dataset, name: str, texts: Texts, sentence_ids: list[int]) -> None:
    system = dataset.systems.create(project_id=dataset.project_id, name=name, kind=System.Kind.UPLOADED)
    try:
        write_outputs(system, sentence_ids, texts)
    except BaseException:
        system.delete()
        raise
    with transaction.atomic():
        dataset.systems.filter(pk=system.pk).update(ready=True)
        request_scores(dataset)
