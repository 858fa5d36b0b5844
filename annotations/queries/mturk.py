"""What posting a Study's open Seats would cost, and how its posted HITs stand."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, Sum

from annotations.models import LedgerEntry, Route, Seat, Study, StudyPair
from annotations.platforms.mturk.hits import fee_cents
from simplifier.errors import InputError

DEFAULT_REWARD_CENTS = 5
MAX_REWARD_CENTS = 2000


@dataclass(frozen=True)
class PlannedHit:
    pair: StudyPair
    assignments: int
    cents: int


def plan_hits(study: Study, reward_cents: int) -> list[PlannedHit]:
    """One HIT for each Pair with open Seats, in the Study's random order."""
    if not 1 <= reward_cents <= MAX_REWARD_CENTS:
        raise InputError(f"The reward must be from $0.01 to ${MAX_REWARD_CENTS // 100}.")
    open_seats: dict[int, int] = {}
    for pk in (
        study.seats.filter(Q(state=Seat.State.OPEN) | Seat.expired())
        .order_by("position")
        .values_list("study_pair", flat=True)
    ):
        open_seats[pk] = open_seats.get(pk, 0) + 1
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    return [
        PlannedHit(
            pairs[pk],
            count,
            count * (reward_cents + fee_cents(reward_cents=reward_cents, assignments=count, masters=study.masters)),
        )
        for pk, count in open_seats.items()
    ]


def quote(study: Study, reward_cents: int) -> dict[str, Any]:
    hits = plan_hits(study, reward_cents)
    assignments, total = sum(hit.assignments for hit in hits), sum(hit.cents for hit in hits)
    return {
        "hits": len(hits),
        "assignments": assignments,
        "masters": study.masters,
        "reward_cents": reward_cents,
        "rewards_cents": assignments * reward_cents,
        "fees_cents": total - assignments * reward_cents,
        "total_cents": total,
    }


def mturk_status(study: Study) -> dict[str, Any]:
    posts = study.ledger.filter(kind=LedgerEntry.Kind.CREATE_HIT)
    batches = study.batches.select_related("job").annotate(
        hit_count=Count("hits"),
        finished_count=Count("hits", filter=Q(hits__finished=True)),
        ingested_count=Sum("hits__ingested"),
    )
    problems = study.ledger.exclude(error="").values("kind", "state", "error").annotate(entries=Count("pk"))
    return {
        "hits": dict.fromkeys(LedgerEntry.State.values, 0) | dict(posts.values_list("state").annotate(Count("pk"))),
        "committed_cents": posts.exclude(state=LedgerEntry.State.FAILED).aggregate(sum=Sum("cents", default=0))["sum"],
        # Paid, but unreadable or from a Worker who had answered that Pair in another HIT.
        "unusable_answers": study.assignments.filter(worker__route__startswith=Route.MTURK, judgements=None).count(),
        "batches": [
            {
                "id": batch.pk,
                "reward_cents": batch.reward_cents,
                "confirmed_cents": batch.confirmed_cents,
                "hits": batch.hit_count,
                "finished": batch.finished_count,
                "answers": batch.ingested_count,
                "stopped": batch.stopped,
                "state": batch.job.state,
                "error": batch.job.error,
            }
            for batch in batches.order_by("pk")
        ],
        "problems": list(problems.order_by("-entries")[:10]),
    }
