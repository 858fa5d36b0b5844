"""A Worker's steps on the judging link. Each is one short transaction."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.access import NotFound
from annotations.actions.seats import enrol_worker, record_judgement, reopen_seats
from annotations.models import Assignment, Choice, Judgement, Participation, Route, Seat, Study
from annotations.models.tokens import digest, new_token
from simplifier.errors import InputError


class WorkerIdTaken(InputError):
    pass


@transaction.atomic
def give_consent(*, study: Study, worker_id: str, secret: str, route: Route = Route.LINK) -> Participation:
    """Safe to repeat with the same secret; with another, the ID is someone else's."""
    worker = enrol_worker(study=study, route=route, external_id=worker_id)
    participation, _ = Participation.objects.get_or_create(
        project_id=study.project_id,
        study=study,
        worker=worker,
        defaults={"secret_digest": digest(str(study.pk), secret)},
    )
    if participation.secret_digest != digest(str(study.pk), secret):
        raise WorkerIdTaken(
            "This worker ID has already joined the study. To go on, open the link in the browser where you started, "
            "or open the last study page in that browser's history."
        )
    return participation


def participations_with(study: Study, secret: str) -> QuerySet[Participation]:
    return Participation.objects.filter(secret_digest=digest(str(study.pk), secret))


@transaction.atomic
def advance(
    *, study: Study, secret: str, answer: tuple[str, Choice] | None = None, stop: bool = False
) -> Participation:
    """Store `answer`, an Assignment's key and the choice; then leave in `current` what the Worker sees next."""
    # Locking this row puts one Worker's simultaneous requests in a line.
    participation = next(iter(participations_with(study, secret).select_for_update(no_key=True)), None)
    if participation is None:
        raise NotFound("This judging link is not valid.")
    if answer:
        _submit(study, participation, *answer)
    if stop:
        reopen_seats(_held_by(study, participation).select_for_update())
        participation.current = None
    elif not _keeps_seat(study, participation):
        participation.current = _claim(study, participation)
    participation.save(update_fields=["answered", "current", "cursor", "repeats_originals"])
    return participation


def _submit(study: Study, participation: Participation, key: str, choice: Choice) -> None:
    try:
        assignment = Assignment.objects.get(key=key, worker=participation.worker_id, study=study)
    except Assignment.DoesNotExist:
        raise InputError("That answer belongs to no pair that you were given.") from None
    if participation.current_id not in (None, assignment.pk):
        # Closing locks the Study and then its Seats. An answer from an old page touches two Seats, so it does too.
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    participation.answered += record_judgement(assignment=assignment, choice=choice)
    if participation.current_id == assignment.pk:
        participation.current = None


def _held_by(study: Study, participation: Participation) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.HELD, worker=participation.worker_id)


def _keeps_seat(study: Study, participation: Participation) -> bool:
    if participation.current_id is None:
        return False
    return bool(_held_by(study, participation).update(deadline=timezone.now() + timedelta(seconds=study.hold_seconds)))


def _claim(study: Study, participation: Participation) -> Assignment | None:
    capped = study.pairs_per_worker is not None and participation.answered >= study.pairs_per_worker
    if study.state != Study.State.OPEN or capped:
        return None
    now = timezone.now()
    expired = study.seats.filter(Seat.expired()).select_for_update(skip_locked=True)
    participation.cursor = min([participation.cursor, *reopen_seats(expired)])
    seat = _next_seat(study, participation)
    if seat is None:
        return None
    participation.cursor = seat.position
    seat.state, seat.worker_id = Seat.State.HELD, participation.worker_id
    seat.deadline = now + timedelta(seconds=study.hold_seconds)
    seat.save(update_fields=["state", "worker", "deadline"])
    return Assignment.objects.create(
        project_id=study.project_id,
        study=study,
        study_pair=seat.study_pair,
        worker_id=participation.worker_id,
        original_number=seat.study_pair.original_number,
        original_at_a=seat.original_at_a,
        key=new_token(),
    )


def _next_seat(study: Study, participation: Participation) -> Seat | None:
    """The first open Seat with an original new to the Worker; once none is left, the first with a new Pair."""
    worker = participation.worker_id
    on_pair = {"study_pair": OuterRef("study_pair"), "worker": worker}
    seats = (
        Seat.objects.filter(~Exists(Seat.objects.filter(**on_pair)), study=study, state=Seat.State.OPEN)
        .select_related("study_pair")
        .select_for_update(skip_locked=True, of=["self"])
        .order_by("position")
    )
    if not participation.repeats_originals:
        seen = study.assignments.filter(worker=worker, original_number=OuterRef("study_pair__original_number"))
        if seat := seats.filter(~Exists(seen), position__gte=participation.cursor).first():
            return seat
        participation.repeats_originals, participation.cursor = True, 0
    unanswered = seats.filter(~Exists(Judgement.objects.filter(**on_pair, superseded=False)))
    # Seats can reopen behind the cursor.
    return unanswered.filter(position__gte=participation.cursor).first() or unanswered.first()
