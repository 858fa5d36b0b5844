"""A Sample's figures for each System."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from annotations.models import Study
from annotations.models.review import Item, Queue, Sample
from annotations.models.review.rubrics import MEANING, SIMPLICITY, Rubric
from annotations.models.review.rubrics.outputs import CHANGED, ERROR_KINDS
from annotations.queries.results import study_results
from annotations.queries.review.outcomes import Outcome, outcomes
from annotations.queries.review.progress import queue_progress
from annotations.queries.review.replacements import risky_replacements
from simplifier.errors import InputError
from simplifier.metrics.proportion import weighted_mean, weighted_share


def project_samples() -> QuerySet[Sample]:
    return Sample.objects.filter(ready=True).order_by("pk")


def describe_sample(sample: Sample) -> dict[str, Any]:
    return {
        "id": sample.pk,
        "project": sample.project_id,
        "dataset": sample.dataset_id,
        "name": sample.name,
        "selection": sample.selection,
        "representative": sample.is_representative,
        "seed": sample.seed,
        "size": sample.size,
        "simulated": sample.simulated,
        "queues": dict(sample.queues.values_list("rubric_name", "pk")),
    }


def comparable_studies(sample: Sample) -> QuerySet[Study]:
    """Simulated gains never stand beside real reviews, nor real ones beside simulated, nor any beside flagged ones."""
    studies = sample.dataset.studies.filter(simulated=sample.simulated).exclude(state=Study.State.DRAFT)
    shared = studies.filter(systems__name__in=[each["system"] for each in sample.strata])
    return shared.distinct().order_by("-pk") if sample.is_representative else studies.none()


def sample_results(sample: Sample, study_id: int | None = None) -> dict[str, Any]:
    """Gains are those of the named Study, or of the latest that can be compared."""
    study = _study(sample, study_id)
    gains = study_results(study)["systems"] if study else {}
    systems = {
        each["system"]: {"outputs": each["outputs"], "items": each["items"], "gain": _gain(gains.get(each["system"]))}
        for each in sample.strata
    }
    progress, replacements = {}, []
    for queue in sample.queues.all():
        found = outcomes(queue)
        progress[queue.rubric_name] = queue_progress(queue, found)
        for name, row in systems.items():
            row[queue.rubric_name] = _rates(
                queue, name, [each for each in found if each.reviews and name in each.weights]
            )
        if queue.rubric == MEANING:
            replacements = risky_replacements(found, sample.dataset.language)
    return describe_sample(sample) | {
        "study": study and study.pk,
        "systems": systems,
        "replacements": replacements,
        "progress": progress,
    }


def _study(sample: Sample, study_id: int | None) -> Study | None:
    if study_id is None:
        return comparable_studies(sample).first()
    study = comparable_studies(sample).filter(pk=study_id).first()
    if study is None:
        raise InputError(f"Study {study_id} has no gains that can be read beside this sample.")
    return study


def _gain(result: dict[str, Any] | None) -> dict[str, Any] | None:
    return result and {"sg": result["sg"], "ci": result["ci"]}


def _rates(queue: Queue, system: str, reviewed: Sequence[Outcome]) -> dict[str, Any]:
    weights = [each.weights[system] for each in reviewed]
    rates: dict[str, Any] = {
        "n": len(reviewed),
        "disputed": sum(each.state == Item.State.DISPUTED for each in reviewed),
        "labels": {label: _share(label, reviewed, weights) for label in queue.rubric.labels},
    }
    return rates | _extras(queue.rubric, reviewed, weights)


def _share(label: str, reviewed: Sequence[Outcome], weights: Sequence[float]) -> dict[str, Any]:
    shares = [each.share(label) for each in reviewed]
    return {"items": sum(map(bool, shares)), **weighted_share(shares, weights)}


def _extras(rubric: Rubric, reviewed: Sequence[Outcome], weights: Sequence[float]) -> dict[str, Any]:
    if rubric == SIMPLICITY:
        ratings = [fmean(int(each.label) for each in outcome.deciding) for outcome in reviewed]
        return {"mean": weighted_mean(ratings, weights, (1, len(rubric.labels)))}
    if rubric == MEANING:
        changed = [each for each in reviewed if each.share(CHANGED)]
        kinds = {kind: sum(each.has_kind(kind) for each in changed) for kind in ERROR_KINDS}
        return {"kinds": kinds, "harm": sum(each.could_harm for each in changed)}
    return {}
