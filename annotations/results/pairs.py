"""A Study's Pairs with their votes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from django.db.models import Case, Q, QuerySet, Sum, When

from annotations.core.rows import MAX_SEARCH_CHARACTERS, in_any_case
from annotations.models import Change, Choice, Seat, Study, StudyPair
from annotations.studies.plan import PlannedPair, plan_study
from simplifier.errors import InputError
from simplifier.metrics.evaluation import POINTS, VERDICTS

PAIRS_PER_READ = 500
ORDERS = {"dataset": "As in the dataset", "best": "Most helpful first", "worst": "Most harmful first"}


def study_pairs(
    study: Study, system: str = "", search: str = "", order: str = ""
) -> QuerySet[StudyPair] | list[PlannedPair]:
    """A Study's Pairs or one System's, with every word of `search`, to be paged and given to `describe_pairs`."""
    if order and order not in ORDERS:
        raise InputError(f"The order must be one of {', '.join(ORDERS)}.")
    patterns = [in_any_case(word) for word in search[:MAX_SEARCH_CHARACTERS].replace("\0", " ").split()]
    systems = list(study.systems.all())
    if study.design == Study.Design.HEAD_TO_HEAD and system == systems[0].name:
        system = ""
    if study.state == Study.State.DRAFT:
        planned = [pair for pair in plan_study(study).pairs if not system or system in pair.systems]
        return [each for each in planned if all(re.search(p, f"{each.original} {each.candidate}") for p in patterns)]
    pairs = study.pairs.filter(*(Q(original__regex=each) | Q(candidate__regex=each) for each in patterns))
    if system:
        chosen = [each for each in systems if each.name == system]
        pairs = pairs.filter(pk__in=study.changes.filter(system__in=chosen).values("study_pair"))
    return _by_votes(pairs, order) if order in ("best", "worst") else pairs.order_by("pk")


def _by_votes(pairs: QuerySet[StudyPair], order: str) -> QuerySet[StudyPair]:
    points = (
        When(seats__judgement__choice=choice, seats__judgement__assignment__original_at_a=at_a, then=points)
        for choice, at_a in product(Choice.values, (True, False))
        for points in [POINTS[VERDICTS.index(Choice.verdict(choice, at_a))]]
    )
    net = Sum(Case(*points), default=0)
    return pairs.alias(net=net).order_by("-net" if order == "best" else "net", "pk")


def each_pair(study: Study, **chosen: str) -> Iterator[dict[str, Any]]:
    pairs = list(study_pairs(study, **chosen))
    for start in range(0, len(pairs), PAIRS_PER_READ):
        yield from describe_pairs(study, pairs[start : start + PAIRS_PER_READ])


def describe_pairs(study: Study, pairs: Sequence[Any]) -> list[dict[str, Any]]:
    if study.state == Study.State.DRAFT:
        return [{"original": pair.original, "candidate": pair.candidate, "systems": pair.systems} for pair in pairs]
    ids = [pair.pk for pair in pairs]
    sentences: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    changes = Change.objects.filter(study_pair__in=ids).order_by("pk")
    for pk, system, label in changes.values_list("study_pair", "system__name", "sentence__label"):
        sentences[pk][system].append(label)
    votes = _votes(study, ids)
    return [
        {
            "pair": pair.pair_id,
            "original": pair.original,
            "candidate": pair.candidate,
            "systems": list(sentences[pair.pk]),
            "sentences": dict(sentences[pair.pk]),
            "counts": dict.fromkeys(VERDICTS, 0) | Counter(vote["verdict"] for vote in votes[pair.pk]),
            "votes": votes[pair.pk],
        }
        for pair in pairs
    ]


def _votes(study: Study, study_pair_ids: list[int]) -> dict[int, list[dict[str, Any]]]:
    votes = defaultdict(list)
    seats = Seat.objects.filter(study_pair__in=study_pair_ids, state=Seat.State.FILLED).order_by("judgement")
    for pk, pseudonym, route, verified, choice, original_at_a, side_known, judged_at, *ratings in seats.values_list(
        "study_pair",
        "worker__pseudonym",
        "worker__route",
        "worker__verified",
        "judgement__choice",
        "judgement__assignment__original_at_a",
        "judgement__assignment__side_known",
        "judgement__created_at",
        "judgement__original_rating",
        "judgement__candidate_rating",
    ):
        votes[pk].append(
            {
                "worker": pseudonym,
                "verdict": Choice.verdict(choice, original_at_a),
                "side": ("a" if original_at_a else "b") if side_known else None,
                "choice": Choice.as_given(choice, side_known),
                "route": route,
                "verified": verified,
                "simulated": study.simulated,
                "judged_at": judged_at.isoformat(timespec="seconds"),
                "original_rating": ratings[0],
                "candidate_rating": ratings[1],
            }
        )
    return votes
