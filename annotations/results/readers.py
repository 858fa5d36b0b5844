"""Who gave a Study's counted answers: how many answers count, and the groups that their Workers fall into."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from annotations.core.arrays import columns_of
from annotations.files.grid import shortened
from annotations.models import Participation, Study, Worker
from annotations.results.operations import GROUPINGS
from annotations.studies.evaluation import all_counted_seats, standing_judgements
from annotations.studies.questions import Kind, Question
from annotations.studies.remembered import judgement_columns
from annotations.studies.reuse import linked_studies, with_earlier_studies
from annotations.studies.routes import worker_routes
from simplifier.errors import InputError
from simplifier.metrics.evaluation import Array

NOT_GIVEN, OTHER = "Not given", "Other"
SMALLEST_GROUP = 3
"""A background that fewer Workers share would point to a person."""


class JudgementCounts(TypedDict):
    needed: int
    counted: int
    reused: int
    surplus: int
    excluded: int
    self_declared: int


def judgement_counts(
    study: Study, counted_ids: Array, *, needed: int, sources: Mapping[int, int], unverified: int
) -> JudgementCounts:
    """Return how many judgements count and how many don't. `sources` has the counted ones by the id of their Study."""
    ids, workers = judgement_columns(study, standing_judgements(study), "pk", "worker")
    is_unseated = ~np.isin(ids, counted_ids)
    if is_unseated.any():
        for other in Study.objects.filter(pk__in=linked_studies([study.pk])).exclude(pk=study.pk):
            is_unseated &= ~np.isin(ids, columns_of(all_counted_seats(other), "judgement")[0])
    excluded = list(study.exclusions.filter(undone_at=None).values_list("worker", flat=True))
    is_excluded = np.isin(workers[is_unseated], excluded)
    counted = sum(sources.values())
    return {
        "needed": needed,
        "counted": counted,
        "reused": counted - sources.get(study.pk, 0),
        "surplus": int((~is_excluded).sum()),
        "excluded": int(is_excluded.sum()),
        "self_declared": 0 if study.simulated else unverified,
    }


def groupings(study: Study) -> dict[str, str]:
    """Return the label of each way to group a Study's Workers, by the name that chooses it."""
    return GROUPINGS | {name: name for name in _questionnaire(study)}


def _questionnaire(study: Study) -> dict[str, Question]:
    """Return the questionnaire's Questions, each by a name that none of our own groupings has."""
    ours = {name.casefold() for name in (*GROUPINGS, *GROUPINGS.values())}
    return {
        f"{each['name']} (questionnaire)" if each["name"].casefold() in ours else each["name"]: each
        for each in study.questionnaire
    }


def default_grouping(study: Study) -> str:
    """Return how a Study's Workers are grouped by default: by the first thing that it asked about them, or by route."""
    return "training" if study.background else next(iter(_questionnaire(study)), "route")


def worker_groups(study: Study, workers: Sequence[int], by: str) -> list[str]:
    """Return the group of each of these Workers, who are given by their ids."""
    if by not in groupings(study):
        raise InputError(f"Results can be split by {', '.join(groupings(study))}, and not by {shortened(by)}.")
    # A list of ids can be too long for SQL.
    span = min(workers, default=0), max(workers, default=0)
    if by == "route":
        labels = {route.name: route.label for route in worker_routes().values()}
        routes = dict(Worker.objects.filter(pk__range=span).values_list("pk", "route"))
        return [str(labels[routes[pk]]) for pk in workers]
    # A reused answer's Worker gave their background in an earlier Study.
    given = Participation.objects.filter(worker__id__range=span).order_by("pk")
    if by == "training":
        trained = dict(given.exclude(medical_training=None).values_list("worker", "medical_training"))
        return [{True: "With medical training", False: "Without", None: NOT_GIVEN}[trained.get(pk)] for pk in workers]
    if by == "language":
        said = dict(given.exclude(first_language="").values_list("worker", "first_language"))
    else:
        question = _questionnaire(study)[by]
        # Another Study's Question of the same name may have other options, which its numbers then stand for.
        linked = Study.objects.filter(pk__in=with_earlier_studies(study)).values_list("pk", "questionnaire")
        profiles = given.filter(study__in=[pk for pk, asked in linked if question in asked])
        said = {
            worker: option_label(question, profile[question["name"]])
            for worker, profile in profiles.values_list("worker", "profile")
            if question["name"] in profile
        }
    sizes = Counter(map(said.get, workers))
    return [NOT_GIVEN if pk not in said else said[pk] if sizes[said[pk]] >= SMALLEST_GROUP else OTHER for pk in workers]


def publishable_groups(study: Study, workers: Sequence[int]) -> dict[str, list[str]]:
    """Return every Worker's group in each grouping, except one with a group so small that it points to a person."""
    found = {label: (by, worker_groups(study, workers, by)) for by, label in groupings(study).items()}
    return {
        label: groups
        for label, (by, groups) in found.items()
        if by == "route"
        or all(size >= SMALLEST_GROUP for name, size in Counter(groups).items() if name not in (NOT_GIVEN, OTHER))
    }


def option_label(question: Question, stored: int) -> str:
    """Return the option of a choice or the point of a scale that a stored number stands for, as readers saw it."""
    if question["kind"] == Kind.SCALE:
        return f"{stored} {question['options'][stored - question['start']]}".strip()
    return question["options"][stored]
