"""Choosing what a Worker on our own pages sees next. The caller holds the lock on their Participation."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.actions.search import advance_search
from annotations.actions.seats import reopen_seats
from annotations.models import Assignment, Judgement, Participation, Seat, Study
from annotations.models.tokens import new_token
from annotations.platforms.link.extras import schedule


def held_by(study: Study, worker_id: int) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.HELD, worker=worker_id)


def keeps_current(study: Study, participation: Participation) -> bool:
    if participation.current is None:
        return False
    if participation.current.kind != Assignment.Kind.PAIR:
        return True
    return bool(held_by(study, participation.worker_id).update(deadline=_deadline(study)))


def _deadline(study: Study) -> Any:
    return timezone.now() + timedelta(seconds=study.hold_seconds)


def claim_next(study: Study, participation: Participation) -> Assignment | None:
    if study.state != Study.State.OPEN or participation.answered >= participation.limit:
        return None
    for extra in schedule(study, participation)[participation.extras :][:1]:
        if extra.after_pairs <= participation.answered:
            participation.extras += 1
            return _assign(study, participation, kind=extra.kind, wanted=extra.wanted)
    expired = study.seats.filter(Seat.expired()).select_for_update(skip_locked=True)
    participation.cursor = min([participation.cursor, *reopen_seats(expired)])
    advance_search(study)
    seat = _next_seat(study, participation)
    if seat is None:
        return None
    participation.cursor = seat.position
    seat.state, seat.worker_id, seat.deadline = Seat.State.HELD, participation.worker_id, _deadline(study)
    seat.save(update_fields=["state", "worker", "deadline"])
    pair = seat.study_pair
    return _assign(
        study, participation, study_pair=pair, original_number=pair.original_number, original_at_a=seat.original_at_a
    )


def _assign(study: Study, participation: Participation, **what: Any) -> Assignment:
    return Assignment.objects.create(
        project_id=study.project_id, study=study, worker_id=participation.worker_id, key=new_token(), **what
    )


def _next_seat(study: Study, participation: Participation) -> Seat | None:
    """The first open Seat with an original new to the Worker; once none is left, the first with a new Pair."""
    worker = participation.worker_id
    on_pair = {"study_pair": OuterRef("study_pair"), "worker": worker}
    on_original = {"study": study, "worker": worker, "original_number": OuterRef("study_pair__original_number")}
    seats = (
        Seat.objects.filter(~Exists(Seat.objects.filter(**on_pair)), study=study, state=Seat.State.OPEN)
        .select_related("study_pair")
        .select_for_update(skip_locked=True, of=["self"])
        .order_by("position")
    )
    if not participation.repeats_originals:
        new = seats.filter(~Exists(Assignment.objects.filter(**on_original)))
        if participation.paid and study.once_per_original:
            return _from_cursor(new, participation)
        if seat := new.filter(position__gte=participation.cursor).first():
            return seat
        participation.repeats_originals, participation.cursor = True, 0
    answered = Judgement.objects.filter(**on_pair, superseded=False)
    skipped = Assignment.objects.filter(**on_original | on_pair, skipped=True)
    return _from_cursor(seats.filter(~Exists(answered), ~Exists(skipped)), participation)


def _from_cursor(seats: QuerySet[Seat], participation: Participation) -> Seat | None:
    # Seats can reopen behind the cursor.
    return seats.filter(position__gte=participation.cursor).first() or seats.first()
