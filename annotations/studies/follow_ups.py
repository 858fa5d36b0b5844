"""Adding Systems to a closed Study, by drafting a follow-up that reuses its judgements."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from django.db import transaction

from annotations.core.reruns import note, noted_earlier
from annotations.datasets.actions.checking import request_checks
from annotations.datasets.actions.importing import write_outputs
from annotations.datasets.actions.scores import forget_scores, request_scores
from annotations.datasets.queries import selected_positions, systems_named
from annotations.files.datasets import DatasetFile
from annotations.files.grid import NO_VALUE, shortened
from annotations.models import Study, System
from annotations.studies.actions import create_study
from annotations.studies.designs import design_of
from annotations.studies.operations import STORED_SETTINGS
from simplifier.errors import InputError
from simplifier.text import canonical


def is_extendable(study: Study) -> bool:
    """Return whether a System can be added to the Study now."""
    is_ours = not (study.simulated or study.imported_digest)
    return study.state == Study.State.CLOSED and is_ours and design_of(study).can_be_extended


def require_extendable(study: Study) -> None:
    """Refuse a Study to which no System can be added."""
    if study.state != Study.State.CLOSED:
        raise InputError("Close the study first, so that its judgements can be reused.")
    if not is_extendable(study):
        raise InputError("A system can't be added to a simulated, imported, head-to-head or comprehension study.")


def add_systems(study: Study, *, systems: Sequence[str] = (), file: DatasetFile | None = None) -> Study:
    """Return a draft with the Study's Protocol and Systems and more, whose old Pairs are already judged.

    The new ones are the Dataset's named `systems`, and the new columns of `file`.
    """
    if earlier := noted_earlier(Study):
        return earlier
    if (half_written := noted_earlier(System)) and not half_written.ready:
        half_written.delete()
    require_extendable(study)
    old = [each.name for each in study.systems.all()]
    named = [each.name for each in systems_named(study.dataset, systems)] if systems else []
    new = [name for name in dict.fromkeys([*named, *(_import(study, file) if file else ())]) if name not in old]
    if not new:
        raise InputError("Choose a system that is not in the study yet, or give a table with a new column of outputs.")
    settings: dict[str, Any] = {key: getattr(study, key) for key in STORED_SETTINGS} | study.protocol()
    settings["questionnaire"] = study.questionnaire
    settings |= {"name": f"{study.name[:150]}, with {', '.join(new)}"[:200], "reuse": [study.pk]}
    with transaction.atomic():
        draft = create_study(dataset=study.dataset, systems=[*old, *new], **settings)
        note(draft)
    return draft


def _import(study: Study, file: DatasetFile) -> list[str]:
    """Return the names of the file's Systems. One that the Dataset has must agree wherever it was run before."""
    name, dataset = file.name, study.dataset
    sentences = list(dataset.sentences.order_by("position").values_list("pk", "label", "text"))
    rows = _matching_rows(name, file, sentences, needed=selected_positions(study) or range(dataset.size))
    known = {each.name.casefold(): each for each in dataset.systems.all()}
    additions = []
    for column, cells in file.systems.items():
        texts = {position: cells[row] for position, row in rows.items()}
        if system := known.get(column.casefold()):
            stored = dict(system.outputs.values_list("sentence__position", "text"))
            repeated = texts.keys() & (system.run_on or texts)
            if not system.ready or not all(_is_same(texts[position], stored.get(position)) for position in repeated):
                raise InputError(
                    f"{name}: the dataset has other outputs under the name {shortened(column)}. Rename that column."
                )
            texts = {position: text for position, text in texts.items() if position not in repeated}
        additions.append((system or System(project_id=dataset.project_id, dataset=dataset, name=column), texts))
    for system, texts in additions:
        if texts:
            _add_outputs(system, texts, [pk for pk, _, _ in sentences])
    return [system.name for system, _ in additions]


def _is_same(text: str | None, stored: str | None) -> bool:
    """Return whether a file's output equals a stored one. Stored texts can have NA for none, and decomposed accents."""
    if text is None or stored is None:
        return text is None and (stored or "") in NO_VALUE
    return canonical(text) == canonical(stored)


def _matching_rows(
    name: str, file: DatasetFile, sentences: Sequence[tuple[int, str, str]], needed: Sequence[int]
) -> dict[int, int]:
    """Return by position a row with each Sentence's text: the one with its ID, or else the next that is unused.

    A Sentence that is not `needed` may have no row, as when a System was run only on a Study's sample.
    """
    by_text = defaultdict(list)
    for row, original in enumerate(file.originals):
        by_text[canonical(original)].append(row)
    by_id = {(label, canonical(file.originals[row])): row for row, label in enumerate(file.labels)}
    keys = [(label, canonical(text)) for _, label, text in sentences]
    # Rows without IDs are numbered, which says nothing about the Sentences unless the file has them all.
    has_ids = len(file.labels) == len(sentences) or file.labels != [str(n + 1) for n in range(len(file.labels))]
    rows = {position: by_id[key] for position, key in enumerate(keys) if has_ids and key in by_id}
    taken = set(rows.values())
    unused = {text: deque(row for row in same if row not in taken) for text, same in by_text.items()}
    wanted = set(needed)
    for position in (*needed, *(each for each in range(len(sentences)) if each not in wanted)):
        if position in rows:
            continue
        if left := unused.get(keys[position][1]):
            rows[position] = left.popleft()
        elif position in wanted and (same := by_text[keys[position][1]]):
            rows[position] = same[-1]  # A file may give a repeated original only once.
        elif position in wanted:
            _, label, text = sentences[position]
            raise InputError(f"{name}: no row has the ORIGINAL of sentence {shortened(label)}, “{shortened(text)}”.")
    return rows


def _add_outputs(system: System, texts: dict[int, str | None], sentence_ids: list[int]) -> None:
    """Store outputs by position, for a new System or for Sentences that it was not run on before."""
    is_new, dataset = system.pk is None, system.dataset
    if is_new:
        system.kind = System.Kind.UPLOADED
        with transaction.atomic():
            system.save()
            note(system)
    try:
        with nullcontext() if is_new else transaction.atomic():  # A new System is hidden until it is ready.
            write_outputs(system, [sentence_ids[position] for position in texts], list(texts.values()))
            positions = sorted({*texts, *(system.run_on or ())})
            with transaction.atomic():
                system.run_on, system.ready = positions if len(positions) < dataset.size else None, True
                system.save(update_fields=["run_on", "ready"])
                (request_scores if is_new else forget_scores)(dataset)
                request_checks(dataset)
    except BaseException:
        if is_new:
            system.delete()
        raise
