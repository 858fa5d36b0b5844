"""Running the simplifier or a baseline on a Dataset."""

from dataclasses import asdict
from itertools import count
from pathlib import PurePath

from django.db import transaction
from django.db.models import Q

from annotations.core.bulk import insert
from annotations.datasets.actions.scores import request_scores
from annotations.files.datasets import COPY_BASELINE
from annotations.jobs.actions import enqueue
from annotations.models import Dataset, Job, Lane, Output, System
from annotations.queries.catalogue import project_config
from simplifier.config import Config
from simplifier.definitions import defined_abbreviations
from simplifier.errors import InputError

DEFAULT_NAME = "laymaker"
SENTENCES_PER_CHUNK = 25
_NAMES = {
    "lexical": DEFAULT_NAME,
    "phrase-table": "PhraseTable",
    "nts": "NTS-style",
    "clinical-nts": "ClinicalNTS-style",
}


@transaction.atomic
def start_simplifier(*, dataset: Dataset, name: str = "", config: Config | None = None) -> Job:
    config = config or project_config(language=dataset.language)
    if config.language != dataset.language:
        raise InputError("Those settings are for another language than the dataset's.")
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)  # Two runs must not pick one name.
    name = " ".join(name.split()) or _NAMES.get(config.method) or PurePath(config.model).name
    system = dataset.systems.create(
        project_id=dataset.project_id,
        name=_free_name(dataset, name[:190]),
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
    # A model that writes takes a hundred times as long for a sentence, and a cancel waits for the Chunk.
    return enqueue(job, 2 if config.generates else SENTENCES_PER_CHUNK)


def recorded_config(system_id: int) -> Config:
    """The settings of one of the Project's Systems, to run them again."""
    system = System.objects.filter(pk=system_id, kind=System.Kind.SIMPLIFIER).first()
    if system is None:
        raise InputError(f"The project has no system {system_id} that was run here.")
    return Config(**system.config)


def _free_name(dataset: Dataset, name: str) -> str:
    taken = {COPY_BASELINE, *(each.casefold() for each in dataset.systems.values_list("name", flat=True))}
    return next(each for n in count(1) if (each := name if n == 1 else f"{name} {n}").casefold() not in taken)


def simplify_sentences(*, system: System, start: int, stop: int) -> None:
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
        defined[name].update(defined_abbreviations(text))  # The first definition is the last to be written.
    return defined


def publish_system(system: System) -> None:
    system.ready = True
    system.save(update_fields=["ready"])
    request_scores(system.dataset)
