"""Leaving a Worker's answers out of a Study. Their pay is another matter."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from annotations.core.access import NotFound
from annotations.core.audit import Event, audit
from annotations.core.erasure import workers_in
from annotations.core.rows import lock, save_checked
from annotations.models import Assignment, Exclusion, Judgement, Seat, Study, User, Worker
from annotations.studies.search import advance_search, recheck_search
from annotations.studies.seats import Claim, fill_seats, reopen_seats, seat_surplus
from simplifier.errors import InputError
from simplifier.metrics.quality import is_inattentive


def worker_named(study: Study, pseudonym: str) -> Worker:
    if worker := workers_in(study).filter(pseudonym=pseudonym).first():
        return worker
    raise NotFound(f"The study has no worker {pseudonym}.")


def answered_checks(*study_ids: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(study__in=study_ids, kind=Assignment.Kind.CHECK).exclude(given="")


Cause = Exclusion.Cause
REJECTED = "Their work was rejected."


@transaction.atomic
def exclude_worker(*, study: Study, worker: Worker, reason: str, by: User) -> None:
    _lock_for_change(study, worker.pk)
    if not study.exclusions.filter(worker=worker, undone_at=None).exists():
        _exclude(study, worker.pk, Cause.MANUAL, reason.strip(), by)


@transaction.atomic
def exclude_by_rule(*, study: Study, worker_id: int, cause: Exclusion.Cause, reason: str) -> None:
    """Exclude a Worker automatically, unless a researcher has undone such an exclusion or the Study is closed."""
    hold_still(study, worker_id)
    earlier = study.exclusions.filter(Q(undone_at=None) | Q(cause=cause), worker=worker_id)
    if study.state != Study.State.CLOSED and not earlier.exists():
        _exclude(study, worker_id, cause, reason, None)


def weigh_checks(study: Study, worker_ids: Iterable[int]) -> None:
    """Exclude those of these Workers who have failed too many attention checks."""
    checks = answered_checks(study.pk).filter(worker__in=worker_ids)
    for worker_id, given, failed in checks.values_list("worker").annotate(
        Count("pk"), failed=Count("pk", filter=~Q(given=F("wanted")))
    ):
        if is_inattentive(checks=given, failed=failed):
            reason = f"Failed {failed} of {given} attention checks."
            exclude_by_rule(study=study, worker_id=worker_id, cause=Cause.ATTENTION, reason=reason)


@transaction.atomic
def lift_platform_exclusion(study: Study, worker_id: int) -> None:
    """Count a Worker again whose work is no longer rejected, returned or timed out, unless another rule excludes them.

    The row is deleted, since an undone one stands for a researcher's decision and would keep the rule from applying.
    """
    hold_still(study, worker_id)
    exclusion = study.exclusions.filter(worker=worker_id, cause=Cause.PLATFORM, undone_at=None).first()
    if exclusion is None or study.state == Study.State.CLOSED:
        return
    restore_worker(study=study, worker=exclusion.worker)
    exclusion.delete()
    weigh_checks(study, [worker_id])
    if any(each.is_screened_out(study) for each in study.participations.filter(worker=worker_id)):
        screen_out(study, worker_id)


def screen_out(study: Study, worker_id: int) -> None:
    exclude_by_rule(study=study, worker_id=worker_id, cause=Cause.TRAINING, reason="Reported medical training.")


@transaction.atomic
def restore_worker(*, study: Study, worker: Worker) -> None:
    """Undo a Worker's exclusion. Their answers take the Seats that are free, and the rest wait as surplus."""
    _lock_for_change(study, worker.pk)
    for exclusion in study.exclusions.filter(worker=worker, undone_at=None):
        exclusion.undone_at = timezone.now()
        exclusion.save(update_fields=["undone_at"])
        audit(Event.EXCLUSION, study, f"restored {worker.pseudonym}")
        seat_surplus(study.assignments.filter(worker=worker).values("study_pair"))
        sides = dict(Judgement.objects.filter(worker=worker).values_list("pk", "assignment__original_at_a"))
        fill_seats([Claim(pair, pk, worker.pk, sides[pk]) for pair, pk in exclusion.borrowed if pk in sides])
        recheck_search(study)
        advance_search(study)


def hold_still(study: Study, worker_id: int) -> None:
    """Lock a Worker's part in a Study, so that no answer of theirs slips into a Seat until the transaction ends.

    The locks are taken in the order in which the Worker's own request takes them, which rules out a deadlock.
    """
    list(study.participations.filter(worker=worker_id, secret_digest__isnull=False).select_for_update(no_key=True))
    lock(study)
    answers = Judgement.objects.filter(assignment__in=study.assignments.filter(worker=worker_id))
    list(answers.select_for_update(no_key=True).values_list("pk"))


def _lock_for_change(study: Study, worker_id: int) -> None:
    hold_still(study, worker_id)
    if study.state == Study.State.CLOSED:
        raise InputError("The study is closed, so who counts in it can no longer change.")


def _exclude(study: Study, worker_id: int, cause: Exclusion.Cause, reason: str, by: User | None) -> None:
    seats = study.seats.filter(worker=worker_id)
    borrowed = seats.filter(state=Seat.State.FILLED).exclude(judgement__study_pair=F("study_pair"))
    save_checked(
        Exclusion(
            project_id=study.project_id,
            study=study,
            worker_id=worker_id,
            cause=cause,
            reason=reason,
            by=by,
            borrowed=list(borrowed.values_list("study_pair", "judgement")),
        )
    )
    audit(Event.EXCLUSION, study, f"excluded {Worker.objects.get(pk=worker_id).pseudonym} ({cause})")
    had_votes = seats.filter(state=Seat.State.FILLED).exists()
    reopen_seats(seats.select_for_update())
    if had_votes:
        recheck_search(study)
