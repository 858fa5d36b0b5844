"""Choosing what a Worker on our own pages sees next. The caller holds the lock on their Participation."""

from datetime import datetime, timedelta
from typing import Any, cast

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.judging.extras import schedule
from annotations.models import Assignment, Judgement, Participation, Seat, Study, StudyPair
from annotations.models.prepared import Given, Prepared, by_key
from annotations.models.tokens import new_token
from annotations.studies.designs import design_of
from annotations.studies.search import advance_search
from annotations.studies.seats import reopen_seats
from simplifier.metrics.pace import hold_seconds


def held_by(study: Study, worker_id: int) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.HELD, worker=worker_id)


def keeps_current(study: Study, participation: Participation) -> bool:
    """Return whether the Worker still has their current Assignment, and if so renew the hold on its Seat."""
    if participation.current is None:
        return False
    if participation.current.kind != Assignment.Kind.PAIR:
        return True
    deadline = _deadline(study, cast(StudyPair, participation.current.study_pair))
    if held_by(study, participation.worker_id).update(deadline=deadline):
        return True
    return design_of(study).one_reading and _regains(study, participation.current, deadline)


def _regains(study: Study, assignment: Assignment, deadline: datetime) -> bool:
    """Return whether a reader whose hold has lapsed goes on with their text, of which they can get no other version.

    They do if it has an open Seat, which they then hold. One who has put a closed book away gets its Questions anyway.
    """
    free = study.seats.filter(study_pair=assignment.study_pair_id, state=Seat.State.OPEN)
    if seat := free.select_for_update(skip_locked=True).order_by("position").first():
        _hold(seat, assignment.worker_id, deadline)
    return bool(seat or assignment.read_at)


def _hold(seat: Seat, worker_id: int, deadline: datetime) -> None:
    seat.state, seat.worker_id, seat.deadline = Seat.State.HELD, worker_id, deadline
    seat.save(update_fields=["state", "worker", "deadline"])


def _deadline(study: Study, pair: StudyPair) -> datetime:
    return timezone.now() + timedelta(seconds=hold_seconds(study.hold_seconds, pair.words))


def claim_next(study: Study, participation: Participation) -> Assignment | None:
    """Give the Worker a practice pair or a check that is due, or else a Seat. Return None if there is neither."""
    if study.state != Study.State.OPEN:
        return None
    if participation.paid and participation.skipped >= participation.limit:
        return None
    to_come = schedule(study, participation)[participation.extras :]
    if to_come and to_come[0].after_pairs <= participation.answered + participation.skipped:
        participation.extras += 1
        return _assign(study, participation, kind=to_come[0].kind, wanted=to_come[0].wanted)
    if participation.answered >= participation.limit:
        return None
    if _any_expired(study=study.pk, now=timezone.now()):
        expired = study.seats.filter(Seat.expired()).select_for_update(skip_locked=True)
        participation.cursor = min([participation.cursor, *reopen_seats(expired)])
    advance_search(study)
    seat = _next_seat(study, participation)
    if seat is None:
        return None
    participation.cursor = seat.position
    pair = cast(StudyPair, _study_pair(pk=seat.study_pair_id))
    _hold(seat, participation.worker_id, _deadline(study, pair))
    return _assign(
        study, participation, study_pair=pair, original_number=pair.original_number, original_at_a=seat.original_at_a
    )


def _assign(study: Study, participation: Participation, **what: Any) -> Assignment:
    owned = {"project_id": study.project_id, "study": study, "worker_id": participation.worker_id}
    return Assignment.objects.create(**owned, key=new_token(), **what)


def _open_seats() -> QuerySet[Seat]:
    """Return the open Seats in serving order from a position on, without the Pairs on which the Worker has one."""
    theirs = Seat.objects.filter(study_pair=OuterRef("study_pair"), worker=Given("worker"))
    seats = Seat.objects.filter(
        ~Exists(theirs), study=Given("study"), state=Seat.State.OPEN, position__gte=Given("start")
    )
    return seats.select_for_update(skip_locked=True, of=["self"]).order_by("position")


def _met() -> QuerySet[Assignment]:
    """Return a subquery for the Worker's Assignments with the same original as the outer Seat."""
    number = OuterRef("study_pair__original_number")
    return Assignment.objects.filter(study=Given("study"), worker=Given("worker"), original_number=number)


def _with_a_new_pair() -> QuerySet[Seat]:
    on_pair = {"study_pair": OuterRef("study_pair"), "worker": Given("worker")}
    answered = Judgement.objects.filter(**on_pair, superseded=False)
    return _open_seats().filter(~Exists(answered), ~Exists(_met().filter(**on_pair, skipped=True)))


_new_original = Prepared(lambda: _open_seats().filter(~Exists(_met())))
_new_pair = Prepared(_with_a_new_pair)
_any_expired = Prepared(lambda: Seat.objects.filter(Seat.expired(Given("now")), study=Given("study")).only("pk"))
_study_pair = by_key(StudyPair)


def _next_seat(study: Study, participation: Participation) -> Seat | None:
    """Return the first open Seat whose original is new to the Worker or, once none is left, whose Pair is."""
    given = {"study": study.pk, "worker": participation.worker_id}
    if design_of(study).one_reading:
        return _new_original(**given, start=0)  # A Seat that has reopened comes first, which keeps the arms level.
    never_repeats = participation.paid and study.once_per_original
    if not never_repeats and not participation.repeats_originals:
        if seat := _new_original(**given, start=participation.cursor):
            return seat
        participation.repeats_originals, participation.cursor = True, 0
    first = _new_original if never_repeats else _new_pair
    # Seats can reopen behind the cursor.
    return first(**given, start=participation.cursor) or first(**given, start=0)
