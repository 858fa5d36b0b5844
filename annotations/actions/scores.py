"""SARI, BLEU and flags for changed facts, computed once for each System since its Outputs never change."""

from annotations.actions.jobs import enqueue
from annotations.models import Dataset, Job, Lane, Output, System
from simplifier.facts import fact_changes


def request_scores(dataset: Dataset) -> Job:
    return enqueue(Job(project_id=dataset.project_id, kind=Job.Kind.SCORE, lane=Lane.COMPUTE, dataset=dataset, total=1))


def score_dataset(dataset: Dataset) -> None:
    unscored = list(dataset.systems.filter(ready=True, scores__isnull=True))
    if dataset.copy_scores and not unscored:
        return
    from simplifier.metrics.automatic import score_system  # The web process never needs sacreBLEU.

    sentences = dict(dataset.sentences.order_by("position").values_list("pk", "text"))

    def texts_of(system: System) -> list[str | None]:
        outputs = dict(system.outputs.values_list("sentence", "text"))
        return [outputs.get(pk) for pk in sentences]

    originals = list(sentences.values())
    columns = [texts_of(system) for system in dataset.systems.filter(kind=System.Kind.REFERENCE)]
    references = [[text for column in columns if (text := column[i])] for i in range(len(originals))]
    for system in unscored:
        flagged = _flag_outputs(system, sentences, dataset.language)
        system.scores = {**score_system(originals, texts_of(system), references), "flagged": flagged}
        system.save(update_fields=["scores"])
    if not dataset.copy_scores:
        dataset.copy_scores = {**score_system(originals, originals, references), "flagged": 0}
        dataset.save(update_fields=["copy_scores"])


def _flag_outputs(system: System, originals: dict[int, str], language: str) -> int:
    flagged = [
        Output(pk=pk, flags=flags)
        for pk, sentence_id, text in system.outputs.values_list("pk", "sentence", "text")
        if (flags := fact_changes(originals[sentence_id], text, language))
    ]
    for start in range(0, len(flagged), 200):
        Output.objects.bulk_update(flagged[start : start + 200], ["flags"])
    return len(flagged)
