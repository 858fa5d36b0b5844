"""Judgements into Seats, on every route. Callers hold a transaction."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.models import Assignment, Choice, Hit, Judgement, Route, Seat, Study, Worker
from simplifier.errors import InputError


def enrol_worker(*, study: Study, route: Route, external_id: str) -> Worker:
    if study.simulated != (route == Route.SIMULATED):
        raise InputError("Simulated and real judgements can't mix in one study.")
    return Worker.objects.get_or_create(
        project_id=study.project_id, route=route, external_id=external_id, defaults={"verified": route == Route.MTURK}
    )[0]


def record_judgement(
    *, assignment: Assignment, choice: Choice, hit: Hit | None = None, at: datetime | None = None
) -> bool:
    """Store an answer, in a Seat if there is one for it. True unless the Worker had answered this Pair already."""
    answers = Judgement.objects.filter(study_pair=assignment.study_pair_id, worker=assignment.worker_id)
    previous = next(iter(answers.filter(superseded=False)), None)
    if previous is None:
        _seat(_store(assignment, choice, at), hit)
    elif previous.assignment_id == assignment.pk and previous.choice != choice:
        _supersede(previous, assignment, choice)
    return previous is None


def _store(assignment: Assignment, choice: Choice, at: datetime | None = None) -> Judgement:
    return Judgement.objects.create(
        project_id=assignment.project_id,
        assignment=assignment,
        study_pair_id=assignment.study_pair_id,
        worker_id=assignment.worker_id,
        choice=choice,
        created_at=at or timezone.now(),
    )


def _supersede(previous: Judgement, assignment: Assignment, choice: Choice) -> None:
    # The lock keeps the Study from taking its closing snapshot between this check and the change.
    if Study.objects.select_for_update(no_key=True).get(pk=assignment.study_id).state != Study.State.CLOSED:
        previous.superseded = True
        previous.save(update_fields=["superseded"])
        previous.seats.update(judgement=_store(assignment, choice))


def _seat(judgement: Judgement, hit: Hit | None = None) -> None:
    """Its own held Seat, else one of its HIT's, else a free one. With none, it stays as surplus."""
    filled = {"state": Seat.State.FILLED, "judgement": judgement, "worker": judgement.worker_id, "deadline": None}
    seats = Seat.objects.filter(study_pair=judgement.study_pair_id)
    own = seats.filter(worker=judgement.worker_id)
    if own.filter(state=Seat.State.HELD).update(**filled) or own.exists():
        return
    free = seats.filter(Q(state=Seat.State.OPEN) | Q(state=Seat.State.RESERVED, hit=hit))
    side = judgement.assignment.original_at_a
    for seat in sorted(free, key=lambda seat: (seat.hit_id is None, seat.original_at_a != side, seat.position)):
        if free.filter(pk=seat.pk).select_for_update(skip_locked=True).exists():
            seats.filter(pk=seat.pk).update(**filled)
            return


def reopen_seats(seats: QuerySet[Seat]) -> list[int]:
    """Free held or reserved Seats, and return their positions. Surplus answers are first in line for them."""
    rows = list(seats.values_list("pk", "study_pair", "position"))
    for start in range(0, len(rows), 500):
        ids, study_pair_ids, _ = zip(*rows[start : start + 500], strict=True)
        Seat.objects.filter(pk__in=ids).update(state=Seat.State.OPEN, worker=None, deadline=None, hit=None)
        seat_surplus(study_pair_ids)
    return [position for _, _, position in rows]


def seat_surplus(study_pairs: Iterable[Any]) -> None:
    counted = Seat.objects.filter(study_pair=OuterRef("study_pair"), worker=OuterRef("worker"))
    surplus = Judgement.objects.filter(~Exists(counted), study_pair__in=study_pairs, superseded=False)
    for judgement in surplus.order_by("pk").select_for_update(skip_locked=True, no_key=True):
        _seat(judgement)
