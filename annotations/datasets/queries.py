"""What a Project can run: the models and vocabularies that the operator provides, with its own terms.

A Dataset as a table that imports again.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.transfers import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.files.rewrites import ROWS_READ
from annotations.files.roles import ColumnRole, header_for
from annotations.models import Dataset, Output, Selection, Sentence, Study, System, Term
from simplifier.config import BUILTIN, DEFAULT_MODEL, Config
from simplifier.errors import InputError
from simplifier.home import trained_models
from simplifier.vocabulary.stored import StoredLayer, stored_references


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


def was_run_on(system: System, positions: Sequence[int] | None) -> bool:
    """Return whether the System was run on these Sentences, or on all. Those that it never saw aren't "unchanged"."""
    return system.run_on is None or (positions is not None and set(positions) <= set(system.run_on))


def allowed_models() -> list[str]:
    return list(dict.fromkeys([settings.SIMPLIFIER_MODEL or DEFAULT_MODEL, *settings.MORE_MODELS, *trained_models()]))


def vocabulary_names() -> list[str]:
    return [*stored_references(), BUILTIN]


def project_config(*, language: str, any_model: bool = False, **given: Any) -> Config:
    """Settings that are None or empty take their defaults.

    Only the operator's own commands may pass `any_model`: a name from a web user could make the server read any path
    or fetch anything.
    """
    chosen = {name: value for name, value in given.items() if value not in (None, "", [], ())}
    if "model" in chosen and not any_model and chosen["model"] not in allowed_models():
        raise InputError(
            f"The model {chosen['model']} is not one that this server offers: {', '.join(allowed_models())}."
        )
    if language == "en" and chosen.get("method", "lexical") == "lexical":
        chosen.setdefault("model", settings.SIMPLIFIER_MODEL)
    names = chosen.pop("vocabularies", [BUILTIN])
    terms = list(Term.objects.filter(language=language).values_list("term", "replacement"))
    return Config(
        language=language,
        # Pinned to today's versions, so that a rerun or a resumed run uses the same.
        vocabularies=[name if name == BUILTIN else StoredLayer(name).reference for name in names],
        terms=[[term, label] for term, label in terms if label],
        blocked=[term for term, label in terms if not label],
        **chosen,
    )


POSITIONS_PER_READ = 500


def selected_positions(study: Study) -> list[int] | None:
    """Return the positions of the Study's Sentences, or None if it takes them all."""
    return Selection.objects.values_list("positions", flat=True).get(study=study) if study.is_selective else None


def sentences_at(dataset: Dataset, positions: Sequence[int] | None, *fields: str) -> list[Any]:
    """Return these fields of the Sentences at the ascending `positions`, or of all if that is None."""
    rows = dataset.sentences.order_by("position").values_list(*fields)
    if positions is None:
        return list(rows)
    parts = (positions[start : start + POSITIONS_PER_READ] for start in range(0, len(positions), POSITIONS_PER_READ))
    return [row for part in parts for row in rows.filter(position__in=part)]


SENTENCES_PER_READ = 500


def export_dataset(dataset: Dataset, format: str) -> Iterator[bytes]:
    """A stream in the format jsonl or csv. It can be read after the caller's scope has ended."""
    systems = {_header(system): system.name for system in dataset.systems.filter(ready=True)}
    notes = {header_for(name, ColumnRole.NOTE): name for name in sorted(dataset.sentences.get(position=0).notes)}
    own = {"ID": "id", **({"DOCUMENT": "document"} if document_count(dataset) else {}), "ORIGINAL": "original"}
    records = (
        {header: each[key] or "" for header, key in own.items()}
        | {header: (each["outputs"].get(name) or {}).get("text", "") for header, name in systems.items()}
        | {header: each["notes"][name] or "" for header, name in notes.items()}
        for each in _sentences(dataset)
    )
    return json_lines(records) if format == "jsonl" else csv_lines([*own, *systems, *notes], records)


def _header(system: System) -> str:
    role = ColumnRole.REFERENCE if system.kind == System.Kind.REFERENCE else ColumnRole.SYSTEM
    first = system.outputs.order_by("sentence__position").values_list("sentence__text", "text")[:ROWS_READ]
    return header_for(system.name, role, list(first))


def _sentences(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for start in range(0, dataset.size, SENTENCES_PER_READ):
        with scope(project=dataset.project_id):
            batch = dataset.sentences.filter(position__gte=start).order_by("position")[:SENTENCES_PER_READ]
            sentences = with_outputs(dataset, list(batch))
        yield from sentences


def dataset_response(dataset: Dataset, format: str) -> StreamingHttpResponse:
    return attachment(f"dataset-{dataset.pk}.{format}", export_dataset(dataset, format))
