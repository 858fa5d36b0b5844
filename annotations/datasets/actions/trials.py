"""Jobs that leave a result to look at and no System: trying the simplifier on a text, and tuning its α."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse

from annotations.core.downloads import attachment
from annotations.datasets.actions.systems import SENTENCES_PER_CHUNK
from annotations.datasets.queries import project_config
from annotations.files.text import check_text
from annotations.jobs.actions import enqueue
from annotations.models import Dataset, Job, Lane, Output, Project, System
from simplifier.config import Config
from simplifier.edits import Simplification
from simplifier.errors import InputError
from simplifier.reading_view import render_reading_view


def start_trial(*, project: Project, text: str, **settings: Any) -> Job:
    config = project_config(**settings)
    text = text.replace("\r\n", "\n")
    check_text("The text", text)
    params = {"text": text, "config": asdict(config), "given": settings}
    return enqueue(Job(project_id=project.pk, kind=Job.Kind.TRY, lane=Lane.COMPUTE, total=1, params=params))


def run_trial(job: Job) -> dict[str, Any]:
    from simplifier.baselines import make_rewriter  # The web process never needs the vocabulary or the model.
    from simplifier.facts import fact_changes

    config, text = Config(**job.params["config"]), job.params["text"]
    result = make_rewriter(config).simplify(text, explain=True)
    return asdict(result) | {"flags": fact_changes(text, result.without_insertions(), config.language)}


def reading_view_of(job: Job) -> str:
    """The page for a patient, from a finished trial."""
    if job.kind != Job.Kind.TRY or job.state != Job.State.DONE:
        raise InputError("Only a text that was tried, once its result is ready, has a reading view.")
    return render_reading_view(Simplification.from_json(job.result), Config(**job.params["config"]))


def start_tuning(*, dataset: Dataset, config: Config) -> Job:
    if not Output.objects.filter(system__dataset=dataset, system__kind=System.Kind.REFERENCE).exists():
        raise InputError("Tuning is by SARI, so the dataset needs a reference column.")
    params = {"config": asdict(config.for_tuning())}
    job = Job(project_id=dataset.project_id, kind=Job.Kind.TUNE, lane=Lane.COMPUTE, dataset=dataset, params=params)
    job.total = dataset.size
    return enqueue(job, SENTENCES_PER_CHUNK)


def tune_sentences(job: Job, start: int, stop: int) -> list[list[float]]:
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
    """Call once for each Chunk, in the transaction that completes it."""
    from simplifier import tuning

    summed = tuning.total([counts, *([job.result["counts"]] if job.result else [])])
    job.result = tuning.curve(summed) if job.state == Job.State.DONE else {"counts": summed}


def reading_view_response(job: Job) -> StreamingHttpResponse:
    page = iter([reading_view_of(job).encode()])
    return attachment(f"reading-view-{job.pk}.html", page, {"html": "text/html; charset=utf-8"})
