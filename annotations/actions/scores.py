"""Automatic scores and flags for changed facts, computed once for each System since its Outputs never change."""

from typing import Any

from django.db import transaction

from annotations.actions.bulk import insert
from annotations.actions.jobs import enqueue
from annotations.files.scores import read_scores
from annotations.models import Dataset, Job, Lane, Measured, Output, System, UploadedScore
from simplifier.errors import InputError
from simplifier.facts import fact_changes


def request_scores(dataset: Dataset) -> Job:
    return enqueue(Job(project_id=dataset.project_id, kind=Job.Kind.SCORE, lane=Lane.COMPUTE, dataset=dataset, total=1))


def score_dataset(dataset: Dataset) -> None:
    unscored = list(dataset.systems.filter(ready=True, measured=None))
    has_copy = dataset.measured.filter(system=None).exists()
    if has_copy and not unscored:
        return
    from simplifier.metrics.automatic import Scorer  # The web process never needs sacreBLEU.

    sentences = dict(dataset.sentences.order_by("position").values_list("pk", "text"))

    def texts_of(system: System) -> list[str | None]:
        outputs = dict(system.outputs.values_list("sentence", "text"))
        return [outputs.get(pk) for pk in sentences]

    originals = list(sentences.values())
    columns = [texts_of(system) for system in dataset.systems.filter(kind=System.Kind.REFERENCE)]
    references = [[text for column in columns if (text := column[i])] for i in range(len(originals))]
    scorer = Scorer(originals, references, dataset.language)
    for system in [*unscored, *([] if has_copy else [None])]:
        texts = texts_of(system) if system else originals
        measured = scorer.measure(texts)
        flagged = _flag_outputs(system, sentences, dataset.language) if system else 0
        _store(dataset, system, scorer.summary(texts, measured) | {"flagged": flagged}, measured)


@transaction.atomic
def _store(dataset: Dataset, system: System | None, scores: dict[str, Any], measured: Any) -> None:
    if system:
        system.scores = scores
        system.save(update_fields=["scores"])
    else:
        dataset.copy_scores = scores
        dataset.save(update_fields=["copy_scores"])
    insert(Measured, [Measured(project_id=dataset.project_id, dataset=dataset, system=system, measurements=measured)])


def _flag_outputs(system: System, originals: dict[int, str], language: str) -> int:
    flagged = [
        Output(pk=pk, flags=flags)
        for pk, sentence_id, text in system.outputs.values_list("pk", "sentence", "text")
        if (flags := fact_changes(originals[sentence_id], text, language))
    ]
    for start in range(0, len(flagged), 200):
        Output.objects.bulk_update(flagged[start : start + 200], ["flags"])
    return len(flagged)


def upload_scores(dataset: Dataset, name: str, data: bytes) -> None:
    """A score that a System has already under the same name is replaced."""
    systems = {each.name: each for each in dataset.systems.filter(ready=True)}
    labels = list(dataset.sentences.order_by("position").values_list("label", flat=True))
    rows = [
        UploadedScore(project_id=dataset.project_id, system=systems[system], name=score, values=values)
        for score, by_system in read_scores(name, data, systems, labels).items()
        for system, values in by_system.items()
        if any(each is not None for each in values)
    ]
    UploadedScore.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["system", "name"], update_fields=["values"]
    )


def remove_score(dataset: Dataset, name: str) -> None:
    if "\0" in name or not UploadedScore.objects.filter(system__dataset=dataset, name=name).delete()[0]:
        raise InputError(f"The dataset has no uploaded score named {name}.")
