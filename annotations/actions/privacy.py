"""The deletions: a Worker's withdrawal, and erasing platform IDs."""

from datetime import date

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django_scopes import scope

from annotations.actions.audit import Event, audit
from annotations.actions.deletion import flush_deleted_pages
from annotations.actions.exclusions import hold_still
from annotations.actions.rows import lock
from annotations.actions.seats import reopen_seats
from annotations.actions.snapshots import take_snapshot
from annotations.models import (
    Assignment,
    Job,
    LedgerEntry,
    Participation,
    Route,
    Seat,
    Study,
    Submission,
    Withdrawal,
    Worker,
)
from annotations.models.tokens import digest
from annotations.queries.workers import workers_in


@transaction.atomic
def withdraw(*, study: Study, worker: Worker) -> None:
    """Erase their answers here, wherever those count. What the platform needs to pay them is kept."""
    hold_still(study, worker.pk)
    theirs = study.assignments.filter(worker=worker)
    seats = Seat.objects.filter(Q(study=study) | Q(judgement__assignment__in=theirs), worker=worker)
    seat_ids = list(seats.values_list("pk", flat=True))
    affected = list(Study.objects.filter(pk__in=seats.values("study")).order_by("pk"))
    for each in affected:
        lock(each)
    freed = Seat.objects.filter(pk__in=seat_ids)
    freed.update(state=Seat.State.CLOSED, worker=None, judgement=None, deadline=None)
    study.participations.filter(worker=worker).delete()
    study.exclusions.filter(worker=worker).delete()
    theirs.delete()
    study.withdrawals.get_or_create(project_id=study.project_id, worker=worker)
    for each in affected:
        if each.state == Study.State.CLOSED:
            take_snapshot(each)
        else:
            reopen_seats(freed.filter(study=each))
    _forget_invitations(study, [worker])
    audit(Event.ERASURE, study, f"erased the answers of {worker.pseudonym}, who withdrew")
    transaction.on_commit(flush_deleted_pages)
    # A self-declared ID may be someone else's in another Study, and is not this person's to erase.
    if not (Assignment.objects.filter(worker=worker).exists() or Participation.objects.filter(worker=worker).exists()):
        Worker.objects.filter(pk=worker.pk).update(external_id="")


def _forget_invitations(study: Study, workers: list[Worker] | None = None) -> None:
    keys = {worker.key for worker in workers or () if worker.route == Route.INVITATION}
    for entrance in study.entrances.filter(route=Route.INVITATION).exclude(name=""):
        if workers is None or digest(study.project.salt, entrance.name) in keys:
            # One that has been used still lets its holder withdraw.
            entrance.name, entrance.revoked = "", entrance.revoked or not entrance.participations.exists()
            entrance.save(update_fields=["name", "revoked"])


def schedule_erasure(study: Study, on: date | None) -> None:
    study.erase_ids_on = on
    study.save(update_fields=["erase_ids_on"])
    audit(Event.ERASURE, study, f"set IDs to be erased on {on}" if on else "cancelled the erasure of IDs")
    erase_due_ids()


def erase_due_ids() -> None:
    today = timezone.localdate()
    for study in Study.objects.filter(erase_ids_on__lte=today):
        with scope(project=study.project_id), transaction.atomic():
            workers = workers_in(study).exclude(external_id="")
            for live in Study.objects.exclude(state=Study.State.CLOSED).exclude(erase_ids_on__lte=today):
                workers = workers.exclude(pk__in=workers_in(live))  # That Study has yet to pay them.
            workers.update(external_id="")
            _forget_invitations(study)
            _forget_submissions(Q(recruitment__study=study))


def erase_withdrawn_submissions() -> None:
    gone = Withdrawal.objects.filter(study=OuterRef("recruitment__study"), worker=OuterRef("worker"))
    _forget_submissions(Q(Exists(gone)))


def _forget_submissions(which: Q) -> None:
    """A submission's ID leads to its worker on the platform, but is needed until they have been paid."""
    waiting = LedgerEntry.objects.exclude(state__in=["done", "failed"]).exclude(worker=None).values("worker")
    rewarded = LedgerEntry.objects.filter(state="done", params__has_key="reward").values("submission")
    over = Q(status__in=["approved", "rejected", "returned"]) | Q(status="timed-out", earned=False) | Q(pk__in=rewarded)
    settled = Submission.objects.filter(which, over | Q(recruitment__job__state=Job.State.DONE))
    settled = settled.exclude(worker__in=waiting).exclude(remote_id="")
    LedgerEntry.objects.filter(submission__in=settled).update(remote_id="")
    settled.update(remote_id="")
