"""Reading a Dataset's Sentences and Outputs, and what the simplifier needs to run in a Project."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypedDict

from django.conf import settings
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.access import acting_user, role_of
from annotations.core.transfers import attachment
from annotations.datasets.fact_checks import all_described, findings_of, flagged_outputs, outputs_to_list
from annotations.datasets.findings import Findings, export_findings
from annotations.datasets.operations import READ_KEYS
from annotations.files.exports import Record, csv_lines, json_lines
from annotations.files.question_columns import columns_of_whole_questions
from annotations.files.rewrites import ROWS_READ
from annotations.files.roles import ColumnRole, header_for
from annotations.models import Dataset, Job, MissingOutput, Output, Selection, Sentence, Study, System, Term
from annotations.models.datasets import StoredReplacement
from simplifier.config import BUILTIN, DEFAULT_MODEL, Config
from simplifier.edits import Simplification
from simplifier.errors import InputError
from simplifier.home import trained_models
from simplifier.languages import Tool, base_language, require
from simplifier.reading_view import render_reading_view
from simplifier.vocabulary.stored import StoredLayer, stored_references

POSITIONS_PER_READ = 500
SENTENCES_PER_READ = 500
MAX_VOCABULARIES = 20


class ShownOutput(Findings):
    """A system's text for one sentence. `replacements` is null unless the simplifier made it by editing spans."""

    text: str
    replacements: list[StoredReplacement] | None


class SentenceWithOutputs(TypedDict):
    """An original, with each finished system's output under that system's name. A missing output is null."""

    id: str
    document: str | None
    original: str
    notes: dict[str, str | None]
    outputs: dict[str, ShownOutput | None]
    missing: dict[str, str]
    """The reason for each missing output that has one, by the system's name."""


def systems_named(dataset: Dataset, names: Sequence[str] | None) -> list[System]:
    """Return the finished Systems with these names in any letter case, or all for None. There must be at least one."""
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
    """Return the Dataset's Sentences in order: all, or those whose Output from the named System is flagged."""
    sentences = dataset.sentences.order_by("position")
    if not flagged_in:
        return sentences
    require(Tool.FACTS, dataset.language)
    (system,) = systems_named(dataset, [flagged_in])
    return sentences.filter(pk__in=flagged_outputs(system).values("sentence"))


def may_read_keys(dataset: Dataset) -> bool:
    """Return whether the member who is acting may read the comprehension questions among the Dataset's notes."""
    user = acting_user.get()
    role = role_of(user, dataset.project_id) if user else None
    return role is not None and role.includes(READ_KEYS.role)


def note_names(notes: Iterable[str], *, with_keys: bool) -> list[str]:
    """Return the names of a Sentence's notes. Without `with_keys`, the columns of its questions are left out.

    The options go with the key, since wrong ones that are listed as such give the right one away.
    """
    names = list(notes)
    hidden = () if with_keys else columns_of_whole_questions(names)
    return [name for column, name in enumerate(names) if column not in hidden]


def with_outputs(
    dataset: Dataset, sentences: Sequence[Sentence], *, with_keys: bool = False
) -> list[SentenceWithOutputs]:
    """Return each Sentence with every finished System's Output, and with the notes that `note_names` allows."""
    notes = note_names(sentences[0].notes, with_keys=with_keys) if sentences else []
    systems = list(dataset.systems.filter(ready=True))
    outputs = {
        (output.sentence_id, output.system_id): ShownOutput(
            text=output.text, replacements=output.replacements, **findings_of(output)
        )
        for output in Output.objects.filter(sentence__in=sentences, system__in=systems).select_related("fact_check")
    }
    reasons: dict[int, dict[str, str]] = {sentence.pk: {} for sentence in sentences}
    if asked := [system for system in systems if system.kind == System.Kind.CHAT]:
        missing = MissingOutput.objects.filter(sentence__in=sentences, system__in=asked)
        for sentence_id, name, reason in missing.values_list("sentence", "system__name", "reason"):
            reasons[sentence_id][name] = reason
    return [
        {
            "id": sentence.label,
            "document": sentence.document or None,
            "original": sentence.text,
            "notes": {name: sentence.notes[name] for name in notes},
            "outputs": {system.name: outputs.get((sentence.pk, system.pk)) for system in systems},
            "missing": reasons[sentence.pk],
        }
        for sentence in sentences
    ]


def all_with_outputs(dataset: Dataset, *, with_keys: bool = False) -> Iterator[SentenceWithOutputs]:
    """Yield every Sentence with its Outputs. It opens its own scope for each batch, so a download can stream it."""
    for start in range(0, dataset.size, SENTENCES_PER_READ):
        with scope(project=dataset.project_id):
            batch = dataset.sentences.filter(position__gte=start).order_by("position")[:SENTENCES_PER_READ]
            sentences = with_outputs(dataset, list(batch), with_keys=with_keys)
        yield from sentences


def was_run_on(system: System, positions: Sequence[int] | None) -> bool:
    """Return whether the System was run on the Sentences at `positions`, or on all of them if that is None.

    A Sentence that a System never saw must not be counted as one that it left unchanged.
    """
    return system.run_on is None or (positions is not None and set(positions) <= set(system.run_on))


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


def export_dataset(dataset: Dataset, format: str) -> Iterator[bytes]:
    """Return the Dataset as a table that imports again, in the format jsonl or csv.

    The stream can be read after the caller's scope has ended.
    """
    systems = {_header(system): system.name for system in dataset.systems.filter(ready=True)}
    with_keys = may_read_keys(dataset)
    names = note_names(dataset.sentences.get(position=0).notes, with_keys=with_keys)
    notes = {header_for(name, ColumnRole.NOTE): name for name in sorted(names)}
    has_documents = document_count(dataset) > 0
    own = ["ID", "DOCUMENT", "ORIGINAL"] if has_documents else ["ID", "ORIGINAL"]

    def as_record(sentence: SentenceWithOutputs) -> Record:
        record = {"ID": sentence["id"]}
        if has_documents:
            record["DOCUMENT"] = sentence["document"] or ""
        record["ORIGINAL"] = sentence["original"]
        for header, name in systems.items():
            output = sentence["outputs"].get(name)
            record[header] = output["text"] if output else ""
        return record | {header: sentence["notes"][name] or "" for header, name in notes.items()}

    records = map(as_record, all_with_outputs(dataset, with_keys=with_keys))
    return json_lines(records) if format == "jsonl" else csv_lines([*own, *systems, *notes], records)


def _header(system: System) -> str:
    """Return the header under which a System's column is imported again with the same name and role."""
    role = ColumnRole.REFERENCE if system.kind == System.Kind.REFERENCE else ColumnRole.SYSTEM
    first = system.outputs.order_by("sentence__position").values_list("sentence__text", "text")[:ROWS_READ]
    return header_for(system.name, role, list(first))


def dataset_response(dataset: Dataset, format: str) -> StreamingHttpResponse:
    """Return the Dataset's export as a download."""
    return attachment(f"dataset-{dataset.pk}.{format}", export_dataset(dataset, format))


def listed_outputs(dataset: Dataset, *, system: str = "", all: bool = False) -> QuerySet[Output]:
    """Return the flagged Outputs, or `all`, of the named System or of every one, the most suspect first."""
    systems = systems_named(dataset, [system]) if system else list(dataset.systems.filter(ready=True))
    return outputs_to_list(dataset, systems, everything=all)


def flags_response(dataset: Dataset, format: str) -> StreamingHttpResponse:
    """Return the flags of all the Dataset's Systems as a download."""
    flagged = all_described(dataset, listed_outputs(dataset))
    return attachment(f"flags-{dataset.pk}.{format}", export_findings(flagged, format))


def allowed_models() -> list[str]:
    """Return the models that the operator offers to web users, the default first."""
    return list(dict.fromkeys([settings.SIMPLIFIER_MODEL or DEFAULT_MODEL, *settings.MORE_MODELS, *trained_models()]))


def vocabulary_names() -> list[str]:
    """Return every version of each vocabulary that the operator has built, and then the built-in one."""
    return [*stored_references(), BUILTIN]


def project_config(*, language: str, any_model: bool = False, **given: Any) -> Config:
    """Return the simplifier's Config for these settings, with the Project's own terms.

    A setting that is None or empty takes its default. Only the operator's own commands may pass `any_model`: a name
    from a web user could make the server read any path or fetch anything.
    """
    require(Tool.SIMPLIFIER, language)
    language = base_language(language)
    chosen = {name: value for name, value in given.items() if value not in (None, "", [], ())}
    if "model" in chosen and not any_model and chosen["model"] not in allowed_models():
        raise InputError(
            f"The model {chosen['model']} is not one that this server offers: {', '.join(allowed_models())}."
        )
    if language == "en" and chosen.get("method", "lexical") == "lexical":
        chosen.setdefault("model", settings.SIMPLIFIER_MODEL)
    names = chosen.pop("vocabularies", [BUILTIN])
    if len(names) > MAX_VOCABULARIES:
        raise InputError(f"A run can use at most {MAX_VOCABULARIES} vocabularies.")
    terms = list(Term.objects.filter(language=language).values_list("term", "replacement"))
    return Config(
        language=language,
        # Pinned to today's versions, so that a rerun or a resumed run uses the same.
        vocabularies=[name if name == BUILTIN else StoredLayer(name).reference for name in names],
        terms=[[term, label] for term, label in terms if label],
        blocked=[term for term, label in terms if not label],
        **chosen,
    )


def run_config(dataset: Dataset, *, like: int | None = None, any_model: bool = False, **settings: Any) -> Config:
    """Return the Config for a run on the Dataset: the one that the System `like` recorded, or one from `settings`."""
    require(Tool.SIMPLIFIER, dataset.language)
    if like is None:
        return project_config(language=dataset.language, any_model=any_model, **settings)
    if settings:
        raise InputError("`like` repeats a system's settings, so it takes no others.")
    system = System.objects.filter(pk=like, kind=System.Kind.SIMPLIFIER).first()
    if system is None:
        raise InputError(f"The project has no system {like} that the simplifier or a baseline made.")
    return Config(**system.config)


def reading_view_of(job: Job) -> str:
    """Return the HTML page that shows a finished trial's text to a patient."""
    if job.kind != Job.Kind.TRY or job.state != Job.State.DONE:
        raise InputError("Only a text that was tried, once its result is ready, has a reading view.")
    return render_reading_view(Simplification.from_json(job.result), Config(**job.params["config"]))


def reading_view_response(job: Job) -> StreamingHttpResponse:
    """Return a finished trial's reading view as a download."""
    page = iter([reading_view_of(job).encode()])
    return attachment(f"reading-view-{job.pk}.html", page, {"html": "text/html; charset=utf-8"})
