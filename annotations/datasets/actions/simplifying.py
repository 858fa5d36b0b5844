"""Using the simplifier in a Project: its runs, trials and tunings, their removal, and the terms that it is given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any, cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.bulk import in_turns, insert
from annotations.core.erasure import erase_unused_checks
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import check, lock
from annotations.datasets.actions.checking import request_checks
from annotations.datasets.actions.scores import forget_scores, request_scores
from annotations.datasets.operations import LANGUAGE, MAX_RUN_NAME_CHARACTERS
from annotations.datasets.queries import project_config
from annotations.files.datasets import COPY_BASELINE
from annotations.files.text import check_text
from annotations.jobs.actions import enqueue
from annotations.models import Chunk, Dataset, Job, Lane, Output, Project, Study, System, Term
from annotations.models.datasets import TrialResult, TuningProgress
from simplifier.config import Config
from simplifier.definitions import defined_abbreviations
from simplifier.errors import InputError
from simplifier.languages import Tool, base_language, require
from simplifier.tokens import term_key
from simplifier.vocabulary.own import cautions

DEFAULT_NAME = "laymaker"
SENTENCES_PER_CHUNK = 25
# A model that writes takes a hundred times as long for a sentence, and a cancel waits for the Chunk.
GENERATED_PER_CHUNK = 2
_NAMES = {
    "lexical": DEFAULT_NAME,
    "phrase-table": "PhraseTable",
    "nts": "NTS-style",
    "clinical-nts": "ClinicalNTS-style",
}


@transaction.atomic
def start_simplifier(*, dataset: Dataset, name: str = "", config: Config | None = None) -> Job:
    """Add a hidden System to the Dataset, and return the Job that makes its Outputs."""
    config = config or project_config(language=dataset.language)
    if config.language != base_language(dataset.language):
        raise InputError("Those settings are for another language than the dataset's.")
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)  # Two runs must not pick one name.
    name = " ".join(name.split()) or _NAMES.get(config.method) or PurePath(config.model).name
    system = dataset.systems.create(
        project_id=dataset.project_id,
        name=free_name(dataset, name[:MAX_RUN_NAME_CHARACTERS]),
        kind=System.Kind.SIMPLIFIER,
        config=asdict(config),
    )
    job = Job(
        project_id=dataset.project_id,
        kind=Job.Kind.SIMPLIFY,
        lane=Lane.COMPUTE,
        dataset=dataset,
        system=system,
        total=dataset.size,
    )
    return enqueue(job, GENERATED_PER_CHUNK if config.generates else SENTENCES_PER_CHUNK)


def free_name(dataset: Dataset, name: str) -> str:
    """Return `name`, with a number after it if one of the Dataset's Systems or the copy baseline has it."""
    taken = {COPY_BASELINE, *(each.casefold() for each in dataset.systems.values_list("name", flat=True))}
    free, number = name, 1
    while free.casefold() in taken:
        number += 1
        free = f"{name} {number}"
    return free


def simplify_sentences(*, system: System, start: int, stop: int) -> None:
    """Store the System's Outputs for the Sentences from position `start` up to `stop`."""
    from simplifier.baselines import make_rewriter  # The web process never needs the grammar or the model.
    from simplifier.lexical import Simplifier

    config = Config(**system.config)
    rewriter = make_rewriter(config)
    provenance = rewriter.provenance()
    if not system.provenance:
        system.provenance = provenance
        system.save(update_fields=["provenance"])
    elif system.provenance != provenance:
        raise InputError("The model, vocabulary or libraries have changed since this run began. Start a new run.")
    sentences = list(system.dataset.sentences.filter(position__gte=start, position__lt=stop))
    defined = _defined_by_document(system.dataset, {each.document for each in sentences if each.document})
    outputs = []
    for sentence in sentences:
        if isinstance(rewriter, Simplifier):
            result = rewriter.simplify(sentence.text, defined=defined.get(sentence.document))
        else:
            result = rewriter.simplify(sentence.text)
        outputs.append(
            Output(
                project_id=system.project_id,
                system=system,
                sentence=sentence,
                text=result.simplified,
                replacements=None if config.generates else [asdict(each) for each in result.replacements],
            )
        )
    insert(Output, outputs)


def _defined_by_document(dataset: Dataset, documents: set[str]) -> dict[str, dict[str, str]]:
    """Return, for each of these Documents, the abbreviations that any of its Sentences defines."""
    defined: dict[str, dict[str, str]] = {name: {} for name in documents}
    with_brackets = dataset.sentences.filter(Q(text__contains="(") | Q(text__contains="["), document__in=documents)
    for name, text in with_brackets.order_by("-position").values_list("document", "text"):
        defined[name].update(defined_abbreviations(text))  # Read backwards, so that the first definition wins.
    return defined


def publish_system(system: System) -> None:
    """Show a System whose run has finished, and ask for its scores and the check of its facts."""
    system.ready = True
    system.save(update_fields=["ready"])
    request_scores(system.dataset)
    request_checks(system.dataset)


def start_trial(*, project: Project, text: str, language: str = LANGUAGE.default, **settings: Any) -> Job:
    """Return a new Job that simplifies one text. It keeps `settings`, so that its page can offer them again."""
    config = project_config(language=language, **settings)
    text = text.replace("\r\n", "\n")
    check_text("The text", text)
    params = {"text": text, "config": asdict(config), "given": settings | {"language": language}}
    return enqueue(Job(project_id=project.pk, kind=Job.Kind.TRY, lane=Lane.COMPUTE, total=1, params=params))


def run_trial(job: Job) -> TrialResult:
    """Simplify a trial's text, and return the Job's result."""
    from simplifier.baselines import make_rewriter  # The web process never needs the vocabulary or the model.
    from simplifier.facts import fact_changes

    config, text = Config(**job.params["config"]), job.params["text"]
    result = make_rewriter(config).simplify(text, explain=True)
    flags = fact_changes(text, result.without_insertions(), config.language)
    return cast(TrialResult, asdict(result) | {"flags": flags})


def start_tuning(*, dataset: Dataset, config: Config) -> Job:
    """Return a new Job that finds the α with the best SARI against the Dataset's references."""
    if not Output.objects.filter(system__dataset=dataset, system__kind=System.Kind.REFERENCE).exists():
        raise InputError("Tuning is by SARI, so the dataset needs a reference column.")
    params = {"config": asdict(config.for_tuning())}
    job = Job(project_id=dataset.project_id, kind=Job.Kind.TUNE, lane=Lane.COMPUTE, dataset=dataset, params=params)
    job.total = dataset.size
    return enqueue(job, SENTENCES_PER_CHUNK)


def tune_sentences(job: Job, start: int, stop: int) -> list[list[float]]:
    """Return for each α the counts behind SARI, summed over the Sentences from position `start` up to `stop`."""
    from simplifier import tuning
    from simplifier.lexical import Simplifier

    references = defaultdict(list)
    for position, original, reference in Output.objects.filter(
        system__kind=System.Kind.REFERENCE,
        sentence__dataset=job.dataset_id,
        sentence__position__gte=start,
        sentence__position__lt=stop,
    ).values_list("sentence__position", "sentence__text", "text"):
        references[position, original].append(reference)
    simplifier = Simplifier(Config(**job.params["config"]))
    return tuning.total(tuning.grid_counts(simplifier, original, texts) for (_, original), texts in references.items())


def add_to_tuning(job: Job, counts: list[list[float]]) -> None:
    """Add a Chunk's counts to the Job's result, which becomes a TuningResult with the last Chunk.

    Call it once for each Chunk, in the transaction that completes that Chunk.
    """
    from simplifier import tuning

    earlier = [job.result["counts"]] if job.result else []
    summed = tuning.total([counts, *earlier])
    job.result = tuning.curve(summed) if job.state == Job.State.DONE else TuningProgress(counts=summed)


def delete_system(system: System) -> None:
    """Delete a System of any kind with its Outputs and scores, unless a Study or an expert review rests on it."""
    dataset = system.dataset
    with transaction.atomic():
        lock(dataset)
        _require_unused(system)
        system.jobs.all().delete()
        # From here on nothing shows or uses it. Should the rest be cut short, deleting it again finishes that.
        system.ready = False
        system.save(update_fields=["ready"])
        if system.kind == System.Kind.REFERENCE:
            forget_scores(dataset)
        audit(Event.ERASURE, dataset, f"deleted system {system.pk}")
    for ids in in_turns(list(system.outputs.values_list("pk", flat=True))):
        Output.objects.filter(pk__in=ids).delete()
    erase_unused_checks(system.project_id)
    system.delete()
    flush_deleted_pages()


def _require_unused(system: System) -> None:
    """Refuse a System that a Study, an expert review or a running Job needs."""
    dataset, name = system.dataset, system.name
    if study := system.studies.exclude(frozen_at=None).first():
        raise InputError(f"The study “{study.name}” has been opened with {name}, so the system stays.")
    if draft := system.studies.first():
        raise InputError(f"The draft “{draft.name}” has {name}. Take it out of that draft, or delete the draft, first.")
    if system.kind == System.Kind.REFERENCE and dataset.studies.exclude(state=Study.State.DRAFT).exists():
        raise InputError(f"The SARI and BLEU of an opened study rest on the reference {name}, so it stays.")
    for sample in dataset.samples.all():
        if any(each["system"] == name for each in sample.strata):
            raise InputError(f"The expert review “{sample.name}” has outputs of {name}, so the system stays.")
    leased = Chunk.objects.filter(job__dataset=dataset, due_at__gt=timezone.now()).exclude(lease="")
    if system.jobs.filter(state=Job.State.RUNNING).exists() or leased.filter(job__system=system).exists():
        raise InputError(f"{name} is still being made. Cancel its run, wait a moment, then try again.")
    if system.ready and leased.filter(job__kind=Job.Kind.SCORE).exists():
        raise InputError("The dataset's scores are being computed. Try again when they are done.")


def delete_run(job: Job) -> None:
    """Delete a failed or cancelled run of the simplifier or of its tuning, with what it had made."""
    is_stopped = job.state in (Job.State.FAILED, Job.State.CANCELLED)
    if not is_stopped or job.kind not in (Job.Kind.SIMPLIFY, Job.Kind.TUNE):
        raise InputError("Only a failed or cancelled run of the simplifier can be removed.")
    if job.system:
        delete_system(job.system)
    else:
        job.delete()


def add_terms(*, project: Project, terms: Sequence[tuple[str, str]], language: str = LANGUAGE.default) -> list[str]:
    """Add the terms, and return a sentence for each way in which one won't be used wherever it stands.

    An empty replacement blocks its term. Systems that have already run keep the terms that they ran with.
    """
    require(Tool.SIMPLIFIER, language)
    language = base_language(language)
    rows = [
        Term(project_id=project.pk, language=language, term=" ".join(term.split()), replacement=" ".join(label.split()))
        for term, label in terms
    ]
    for row in rows:
        check(row, exclude=["project"])
    insert(Term, rows)
    stored = list(Term.objects.filter(language=language).values_list("term", "replacement"))
    added = {term_key(row.term) for row in rows}
    replaced = [(term, label) for term, label in stored if label and term_key(term) in added]
    return cautions(replaced, [term for term, label in stored if not label], language) if replaced else []


def remove_term(term: Term) -> None:
    """Delete a Term, and clear its text from the database's files."""
    term.delete()
    flush_deleted_pages()
