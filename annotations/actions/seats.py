"""Judgements into Seats, on every route. Callers hold a transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.actions.rows import lock
from annotations.models import Exclusion, Judgement, Seat, Study

ROWS_PER_QUERY = 500


class Claim(NamedTuple):
    """A Judgement that wants a Seat of this StudyPair."""

    study_pair_id: int
    judgement_id: int
    worker_id: int
    original_at_a: bool
    hit_id: int | None = None


def fill_own_seat(judgement: Judgement) -> bool:
    held = Seat.objects.filter(study_pair=judgement.study_pair_id, worker=judgement.worker_id, state=Seat.State.HELD)
    return bool(held.update(state=Seat.State.FILLED, judgement=judgement, deadline=None))


def fill_seats(claims: Sequence[Claim]) -> int:
    """Each takes a Seat of its HIT, else a free one; with none it stays as surplus. Returns how many were seated."""
    seats = Seat.objects.filter(study_pair__in={claim.study_pair_id for claim in claims})
    taken = set(seats.exclude(worker=None).values_list("study_pair", "worker"))
    reserved = Q(state=Seat.State.RESERVED, hit__in={claim.hit_id for claim in claims if claim.hit_id})
    free = defaultdict(list)
    for seat in seats.filter(Q(state=Seat.State.OPEN) | reserved).select_for_update(skip_locked=True):
        free[seat.study_pair_id].append(seat)
    filled = []
    for claim in claims:
        fitting = [seat for seat in free[claim.study_pair_id] if seat.hit_id in (None, claim.hit_id)]
        if not fitting or (claim.study_pair_id, claim.worker_id) in taken:
            continue
        seat = min(
            fitting, key=lambda each: (not each.hit_id, each.original_at_a != claim.original_at_a, each.position)
        )
        free[claim.study_pair_id].remove(seat)
        taken.add((claim.study_pair_id, claim.worker_id))
        seat.state, seat.judgement_id, seat.worker_id = Seat.State.FILLED, claim.judgement_id, claim.worker_id
        filled.append(seat)
    # An upsert of existing rows is many times faster than bulk_update.
    fields = ["state", "judgement", "worker"]
    Seat.objects.bulk_create(filled, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    return len(filled)


def reopen_seats(seats: QuerySet[Seat]) -> list[int]:
    """Free Seats, and return their positions. Surplus answers are first in line for them."""
    rows = list(seats.values_list("pk", "study_pair", "position"))
    for start in range(0, len(rows), ROWS_PER_QUERY):
        ids, study_pair_ids, _ = zip(*rows[start : start + ROWS_PER_QUERY], strict=True)
        Seat.objects.filter(pk__in=ids).update(
            state=Seat.State.OPEN, worker=None, deadline=None, hit=None, judgement=None
        )
        seat_surplus(study_pair_ids)
    return [position for _, _, position in rows]


def seat_surplus(study_pairs: Iterable[Any]) -> None:
    counted = Seat.objects.filter(study_pair=OuterRef("study_pair"), worker=OuterRef("worker"))
    excluded = Exclusion.objects.filter(study=OuterRef("assignment__study"), worker=OuterRef("worker"), undone_at=None)
    surplus = (
        Judgement.objects.filter(~Exists(counted), ~Exists(excluded), study_pair__in=study_pairs, superseded=False)
        .order_by("pk")
        .select_for_update(skip_locked=True, no_key=True, of=["self"])
        .values_list("study_pair", "pk", "worker", "assignment__original_at_a")
    )
    claims = [Claim(*row) for row in surplus]
    for start in range(0, len(claims), ROWS_PER_QUERY):
        fill_seats(claims[start : start + ROWS_PER_QUERY])


def supersede(previous: Judgement, judgement: Judgement) -> None:
    # The lock keeps the Study from taking its closing snapshot between this check and the change.
    lock(study := Study(pk=judgement.assignment.study_id))
    if study.state != Study.State.CLOSED:
        previous.superseded = True
        previous.save(update_fields=["superseded"])
        judgement.seconds = previous.seconds
        judgement.save()
        previous.seats.update(judgement=judgement)
