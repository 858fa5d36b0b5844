"""A Study's gains split by who judged, and its simplicity ratings."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

import numpy as np

from annotations.models import Participation, Route, Study
from annotations.studies.evaluation import Numbered, counted_seats, evaluate
from simplifier.errors import InputError
from simplifier.metrics.analysis import both_sides

GROUPINGS = {"training": "Medical training", "language": "First language", "route": "Route"}
NOT_GIVEN, OTHER = "Not given", "Other"
# A first language that fewer have would point to the person.
SMALLEST_GROUP = 3


def group_results(study: Study, by: str) -> list[dict[str, Any]]:
    """Each group's gains are estimates from the Pairs that it judged."""
    if by not in GROUPINGS:
        raise InputError(f"Results can be split by {', '.join(GROUPINGS)}.")
    found = evaluate(study)
    labels, votes = np.array(worker_groups(found, by), dtype=object), found.evaluation.votes
    theirs = {name: votes[(labels == name)[votes.worker]] for name in sorted(set(labels))}
    return [
        {
            "group": name,
            "workers": int((labels == name).sum()),
            "judgements": len(each),
            "systems": both_sides(found.evaluation.with_votes(each)),
        }
        for name, each in theirs.items()
    ]


def worker_groups(found: Numbered, by: str) -> list[str]:
    """The group of each Worker who is counted."""
    if by == "route":
        labels = dict(Route.choices)
        return [str(labels[each.route]) for each in found.workers]
    groups = _backgrounds(found, by)
    return [groups.get(pk, NOT_GIVEN) for pk in found.worker_ids.tolist()]


def _backgrounds(found: Numbered, by: str) -> dict[int, str]:
    # A reused answer's Worker gave their background in an earlier Study.
    given = Participation.objects.filter(worker__id__range=found.worker_span).order_by("pk")
    if by == "training":
        answers = given.exclude(medical_training=None).values_list("worker", "medical_training")
        return {worker: "With medical training" if trained else "Without" for worker, trained in answers}
    languages = dict(given.exclude(first_language="").values_list("worker", "first_language"))
    sizes = Counter(map(languages.get, found.worker_ids.tolist()))
    return {worker: name if sizes[name] >= SMALLEST_GROUP else OTHER for worker, name in languages.items()}


def mean_ratings(study: Study) -> dict[str, dict[str, Any]]:
    """By System, over the Sentences that it changed and that have been rated. Each Sentence weighs the same."""
    ratings = defaultdict(list)
    rated = counted_seats(study).exclude(judgement__original_rating=None)
    for pair, *both in rated.values_list("study_pair", "judgement__original_rating", "judgement__candidate_rating"):
        ratings[pair].append(both)
    if not ratings:
        return {}
    means = defaultdict(list)
    for name, pair in study.changes.order_by("system").values_list("system__name", "study_pair"):
        if pair in ratings:
            means[name].append([fmean(side) for side in zip(*ratings[pair], strict=True)])
    return {
        name: {"sentences": len(rows), "original": fmean(a for a, _ in rows), "rewrite": fmean(b for _, b in rows)}
        for name, rows in means.items()
    }
