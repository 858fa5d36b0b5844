"""Plans of a Study's size, from what is stored: a Dataset, a draft or a pilot."""

from dataclasses import replace
from typing import TypeVar

from django.db.models import QuerySet

from annotations.core.access import NotFound
from annotations.datasets.queries import sentences_at
from annotations.models import Dataset, Study
from annotations.results.plan_sheet import SizePlan
from annotations.studies.designs.base import Plan
from annotations.studies.evaluation import evaluate
from annotations.studies.plan import plan_pairs, plan_study
from annotations.studies.selection import drawn_positions, study_size
from simplifier.errors import InputError
from simplifier.metrics.evaluation import document_numbers
from simplifier.metrics.pace import mean_words, seconds_a_pair
from simplifier.metrics.planner import plan_from, sentences_per_document
from simplifier.metrics.planner_settings import Known

SENTENCES_READ = 2000
"""A random sample of this many shows the planner how long a Dataset's pairs are, and how many it gives."""
_Row = TypeVar("_Row", Study, Dataset)


def pilots() -> QuerySet[Study]:
    """Return the Studies that can serve as a pilot, the latest first."""
    return Study.objects.exclude(state=Study.State.DRAFT).order_by("-pk")


def drafts() -> QuerySet[Study]:
    return Study.objects.filter(state=Study.State.DRAFT).order_by("-pk")


def datasets() -> QuerySet[Dataset]:
    return Dataset.objects.filter(ready=True).order_by("-pk")


def plan_size(
    *, pilot: int | None = None, draft: int | None = None, dataset: int | None = None, **settings: float | None
) -> SizePlan:
    """Plan with the rates of the Study `pilot`, or else the paper's, for the texts of `draft`, `dataset` or `pilot`."""
    if draft is not None and dataset is not None:
        raise InputError("Give either a draft or a dataset to plan for.")
    known, evaluation, simulated = Known(), None, False
    if pilot is not None:
        study = _found(pilots(), pilot, f"opened study {pilot} to use as a pilot")
        known, evaluation, simulated = _of_pilot(study), evaluate(study).evaluation, study.simulated
    if draft is not None:
        known = _of_draft(_found(drafts(), draft, f"draft {draft}"))
    elif dataset is not None:
        known = _of_dataset(_found(datasets(), dataset, f"dataset {dataset}"))
    return {**plan_from(evaluation, known, **settings), "simulated": simulated}


def _found(rows: QuerySet[_Row], pk: int, what: str) -> _Row:
    if row := rows.filter(pk=pk).first():
        return row
    raise NotFound(f"The project has no {what}.")


def _of_pilot(study: Study) -> Known:
    """Return what a pilot tells the planner about its texts."""
    words = mean_words(study.pairs.values_list("original", "candidate"))
    known = _available(study)
    return replace(known, sentences=known.available, seconds=words and seconds_a_pair(words, ratings=study.ratings))


def _of_draft(study: Study) -> Known:
    known = replace(_available(study), sentences=study_size(study), judges=study.judges)
    return _with_pairs(known, plan_study(study), study)


def _of_dataset(dataset: Dataset) -> Known:
    known = Known(available=dataset.size, sentences=dataset.size, per_document=_per_document(dataset))
    positions = drawn_positions(dataset, SENTENCES_READ) if dataset.size > SENTENCES_READ else None
    sentences, usual = sentences_at(dataset, positions, "pk", "text", "document"), Study()
    # Until there are rewrites, they are taken to be as long as their originals.
    known = replace(known, seconds=seconds_a_pair(mean_words((text, text) for _, text, _ in sentences) or 0))
    return _with_pairs(known, plan_pairs(usual, list(dataset.systems.filter(ready=True)), sentences), usual)


def _available(study: Study) -> Known:
    """Return how many Sentences a Study like this one could have, and how many share a Document."""
    dataset = study.dataset
    kept = study_size(study) / (study.sample or dataset.size)  # It is below 1 with `only_differing`.
    return Known(available=round(kept * dataset.size), per_document=max(kept * _per_document(dataset), 1))


def _per_document(dataset: Dataset) -> float:
    names = list(dataset.sentences.values_list("document", flat=True))
    return sentences_per_document(document_numbers(range(len(names)), names))


def _with_pairs(known: Known, plan: Plan, study: Study) -> Known:
    """Return what is known, with the length and the number of the planned Pairs if there are any."""
    if not (words := mean_words((pair.original, pair.candidate) for pair in plan.pairs)):
        return known
    systems = 1 if study.design == Study.Design.HEAD_TO_HEAD else len(plan.systems)
    return replace(
        known,
        seconds=seconds_a_pair(words, ratings=study.ratings),
        systems=systems,
        changed=sum(len(pair.uses) for pair in plan.pairs) / (systems * plan.size),
        pairs_per_sentence=len(plan.pairs) / plan.size,
    )
