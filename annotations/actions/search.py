"""The rounds of a Study that looks for the best System. Its later Seats wait until their round begins."""

from django.db import transaction
from django.db.models import QuerySet

from annotations.actions.jobs import enqueue
from annotations.actions.seats import seat_surplus
from annotations.models import Job, Lane, Seat, Study
from annotations.queries.evaluation import evaluate
from simplifier.metrics.search import clearly_behind

STRAGGLERS = 0.05
"""The share of a round that may still be with workers when the next begins, so that the rest needn't wait for them."""


def start_search(study: Study) -> None:
    """A Worker's own request ends a round at once. This Job does it for answers that come by any other way."""
    if study.design == Study.Design.BEST:
        enqueue(
            Job(
                project_id=study.project_id,
                kind=Job.Kind.SEARCH,
                lane=Lane.PLATFORM,
                params={"study": study.pk},
                total=1,
            )
        )


def follow_search(job: Job) -> bool:
    """True once it is over."""
    study = Study.objects.filter(pk=job.params["study"], closed_at=None).first()
    if study:
        advance_search(study)
    return not (study and study.is_searching)


def advance_search(study: Study) -> None:
    """End each round that is in. Safe to call at any time, for any Study."""
    if not _is_round_in(study):
        return
    with transaction.atomic():
        # Waiting could deadlock with a closing, and the Job soon tries again.
        free = Study.objects.filter(pk=study.pk, closed_at=None).select_for_update(no_key=True, skip_locked=True)
        if locked := free.exclude(state=Study.State.DRAFT).first():
            while _is_round_in(locked):
                _end_round(locked)
            study.rounds_done, study.stopped = locked.rounds_done, locked.stopped


def _round(study: Study, number: int) -> QuerySet[Seat]:
    return study.seats.filter(position__gte=number * study.pair_count, position__lt=(number + 1) * study.pair_count)


def _is_round_in(study: Study) -> bool:
    if not study.is_searching or study.seats.filter(state=Seat.State.OPEN).exists():
        return False
    out = study.seats.filter(state__in=[Seat.State.HELD, Seat.State.RESERVED]).count()
    is_last = study.rounds_done + 1 == study.judges
    return not out or (not is_last and out <= STRAGGLERS * _round(study, study.rounds_done).count())


def _end_round(study: Study) -> None:
    found = evaluate(study)
    behind = clearly_behind(found.evaluation)
    study.rounds_done += 1
    study.stopped |= {str(each.pk): study.rounds_done for each in found.systems if each.name in behind}
    study.save(update_fields=["rounds_done", "stopped"])
    left = [each for each in found.systems if str(each.pk) not in study.stopped]
    wanted = study.changes.filter(system__in=left if study.is_searching else []).values("study_pair")
    study.seats.filter(state=Seat.State.WAITING).exclude(study_pair__in=wanted).delete()
    _round(study, study.rounds_done).filter(state=Seat.State.WAITING).update(state=Seat.State.OPEN)
    seat_surplus(wanted)
