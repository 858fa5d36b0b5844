"""Running the simplifier on a Dataset."""

from dataclasses import asdict
from itertools import count

from django.conf import settings
from django.db import transaction

from annotations.actions.jobs import enqueue
from annotations.actions.rows import insert
from annotations.actions.scores import request_scores
from annotations.files.datasets import COPY_BASELINE
from annotations.models import Dataset, Job, Lane, Output, System
from simplifier.config import Config
from simplifier.errors import InputError

DEFAULT_NAME = "laymaker"
SENTENCES_PER_CHUNK = 10


@transaction.atomic
def start_simplifier(*, dataset: Dataset, name: str = "", alpha: float = Config.alpha) -> Job:
    """The model is the operator's choice: a name from a web user could make the server fetch or read anything."""
    config = Config(model=settings.SIMPLIFIER_MODEL, alpha=alpha, language=dataset.language)
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)  # Two runs must not pick one name.
    system = dataset.systems.create(
        project_id=dataset.project_id,
        name=_free_name(dataset, " ".join(name.split())[:190] or DEFAULT_NAME),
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
    return enqueue(job, SENTENCES_PER_CHUNK)


def _free_name(dataset: Dataset, name: str) -> str:
    taken = {COPY_BASELINE, *(each.casefold() for each in dataset.systems.values_list("name", flat=True))}
    return next(each for n in count(1) if (each := name if n == 1 else f"{name} {n}").casefold() not in taken)


def simplify_sentences(*, system: System, start: int, stop: int) -> None:
    from simplifier.lexical import Simplifier  # The web process never needs the vocabulary or the model.

    simplifier = Simplifier(Config(**system.config))
    provenance = simplifier.provenance()
    if not system.provenance:
        system.provenance = provenance
        system.save(update_fields=["provenance"])
    elif system.provenance != provenance:
        raise InputError("The model, vocabulary or libraries have changed since this run began. Start a new run.")
    outputs = []
    for sentence in system.dataset.sentences.filter(position__gte=start, position__lt=stop):
        result = simplifier.simplify(sentence.text)
        outputs.append(
            Output(
                project_id=system.project_id,
                system=system,
                sentence=sentence,
                text=result.simplified,
                replacements=[asdict(each) for each in result.replacements],
            )
        )
    insert(Output, outputs)


def publish_system(system: System) -> None:
    system.ready = True
    system.save(update_fields=["ready"])
    request_scores(system.dataset)
