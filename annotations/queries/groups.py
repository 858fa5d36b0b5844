"""A Study's gains split by who judged, and its simplicity ratings."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from annotations.models import Choice, Participation, Route, Study
from annotations.queries.results import by_system, counted_seats, require_opened
from simplifier.errors import InputError
from simplifier.metrics.gain import Vote

GROUPINGS = {"training": "Medical training", "language": "First language", "route": "Route"}
NOT_GIVEN, OTHER = "Not given", "Other"
# A first language that fewer have would point to the person.
SMALLEST_GROUP = 3


def group_results(study: Study, by: str) -> list[dict[str, Any]]:
    """Each group's gains are estimates from the Pairs that it judged."""
    require_opened(study)
    if by not in GROUPINGS:
        raise InputError(f"Results can be split by {', '.join(GROUPINGS)}.")
    rows = list(
        counted_seats(study).values_list(
            "study_pair", "worker", "worker__route", "judgement__choice", "judgement__assignment__original_at_a"
        )
    )
    groups = (
        {worker: Route(route).label for _, worker, route, _, _ in rows} if by == "route" else _backgrounds(study, by)
    )
    votes: dict[str, dict[int, list[Vote]]] = defaultdict(lambda: defaultdict(list))
    for pair, worker, _, choice, side in rows:
        votes[groups.get(worker, NOT_GIVEN)][pair].append((worker, Choice.verdict(choice, side)))
    return [
        {
            "group": name,
            "workers": len({worker for each in theirs.values() for worker, _ in each}),
            "judgements": sum(map(len, theirs.values())),
            "systems": by_system(study, theirs),
        }
        for name, theirs in sorted(votes.items())
    ]


def _backgrounds(study: Study, by: str) -> dict[int, str]:
    # A reused answer's Worker gave their background in an earlier Study.
    given = Participation.objects.filter(worker__in=counted_seats(study).values("worker")).order_by("pk")
    if by == "training":
        answers = given.exclude(medical_training=None).values_list("worker", "medical_training")
        return {worker: "With medical training" if trained else "Without" for worker, trained in answers}
    languages = dict(given.exclude(first_language="").values_list("worker", "first_language"))
    sizes = Counter(languages.values())
    return {worker: name if sizes[name] >= SMALLEST_GROUP else OTHER for worker, name in languages.items()}


def mean_ratings(study: Study) -> dict[str, dict[str, Any]]:
    """By System, over the Sentences that it changed and that have been rated. Each Sentence weighs the same."""
    ratings = defaultdict(list)
    rated = counted_seats(study).exclude(judgement__original_rating=None)
    for pair, *both in rated.values_list("study_pair", "judgement__original_rating", "judgement__candidate_rating"):
        ratings[pair].append(both)
    means = defaultdict(list)
    for name, pair in study.changes.order_by("system").values_list("system__name", "study_pair"):
        if pair in ratings:
            means[name].append([fmean(side) for side in zip(*ratings[pair], strict=True)])
    return {
        name: {"sentences": len(rows), "original": fmean(a for a, _ in rows), "rewrite": fmean(b for _, b in rows)}
        for name, rows in means.items()
    }
