"""The erasures that come due with time. The job runner and every command carry them out.

Every command imports this module, so it must import nothing slow, such as numpy.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django_scopes import scope, scopes_disabled

from annotations.core.audit import Event, audit
from annotations.core.deletion import ABANDONED_AFTER, discard_upload, erase_corpus, erase_dataset
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import Row
from annotations.models import Dataset, Job, LedgerEntry, Route, Seat, Study, Submission, Upload, Withdrawal, Worker
from annotations.models.corpora import Corpus
from annotations.models.review import Queue, Sample
from annotations.models.tokens import digest

LONGEST_VISIT = timedelta(hours=6)


def erase_expired() -> None:
    """Erase tried texts, unconfirmed uploads, what a crash left half made or half deleted, and IDs whose day has come.

    It writes only if something is due, so that a command which only reads needs no write lock and no free disk.
    """
    cutoff = timezone.now() - ABANDONED_AFTER
    with scopes_disabled():
        _erase_each(Upload.objects.filter(created_at__lt=cutoff), discard_upload, in_upgrade_copies=False)
        _erase_each(Job.objects.filter(kind=Job.Kind.TRY, created_at__lt=cutoff), Job.delete, in_upgrade_copies=False)
        _erase_each(Dataset.objects.filter(ready=False, created_at__lt=cutoff), erase_dataset)
        _erase_each(Corpus.objects.filter(ready=False, created_at__lt=cutoff), erase_corpus)
        _erase_each(Sample.objects.filter(ready=False, created_at__lt=cutoff), Sample.delete)
        _erase_each(Queue.objects.filter(ready=False, sample=None, dataset__created_at__lt=cutoff), Queue.delete)
        erase_due_ids()
        erase_withdrawn_submissions()
        _remove_stray_uploads(cutoff)


def _erase_each(rows: Iterable[Row], erase: Callable[[Row], object], *, in_upgrade_copies: bool = True) -> None:
    if due := list(rows):
        for row in due:
            erase(row)
        flush_deleted_pages(in_upgrade_copies=in_upgrade_copies)


def _remove_stray_uploads(cutoff: datetime) -> None:
    """Remove old uploaded files that have no row, as after a crash between writing the one and the other."""
    for path in Path(settings.MEDIA_ROOT).glob("*"):
        with suppress(FileNotFoundError):
            is_old = path.is_file() and path.stat().st_mtime < cutoff.timestamp()
            if is_old and not Upload.objects.filter(file=path.name).exists():
                path.unlink()


def forget_invitations(study: Study, workers: list[Worker] | None = None) -> None:
    keys = {worker.key for worker in workers or () if worker.route == Route.INVITATION}
    for entrance in study.entrances.filter(route=Route.INVITATION).exclude(name=""):
        if workers is None or digest(study.project.salt, entrance.name) in keys:
            # One that has been used still lets its holder withdraw.
            entrance.name, entrance.revoked = "", entrance.revoked or not entrance.participations.exists()
            entrance.save(update_fields=["name", "revoked"])


def erase_due_ids() -> None:
    today = timezone.localdate()
    for study in Study.objects.filter(erase_ids_on__lte=today):
        with scope(project=study.project_id):
            # A panel may want a Worker's ID back when they finish.
            at_work = study.participations.filter(entrance__route=Route.PANEL, paid=True, finished_at=None)
            at_work = at_work.filter(consented_at__gt=timezone.now() - LONGEST_VISIT)
            workers = workers_in(study).exclude(external_id="").exclude(pk__in=at_work.values("worker"))
            for live in Study.objects.exclude(state=Study.State.CLOSED).exclude(erase_ids_on__lte=today):
                workers = workers.exclude(pk__in=workers_in(live))  # That Study has yet to pay them.
            if workers.exists() or study.entrances.filter(route=Route.INVITATION).exclude(name="").exists():
                with transaction.atomic():
                    erased = workers.update(external_id="")
                    forget_invitations(study)
                    audit(Event.ERASURE, study, f"erased the IDs of {erased:,} of its workers")
                    flush_deleted_pages()
            _forget_submissions(Q(recruitment__study=study))


def erase_withdrawn_submissions() -> None:
    gone = Withdrawal.objects.filter(study=OuterRef("recruitment__study"), worker=OuterRef("worker"))
    _forget_submissions(Q(Exists(gone)))


def _forget_submissions(which: Q) -> None:
    """A submission's ID leads to its worker on the platform, but is needed until they have been paid."""
    waiting = LedgerEntry.objects.exclude(state__in=["done", "failed"]).exclude(worker=None).values("worker")
    over = Q(status__in=["approved", "rejected", "returned"]) | Q(status="timed-out", earned=False)
    settled = Submission.objects.filter(which, over | Q(recruitment__job__state=Job.State.DONE))
    settled = settled.exclude(worker__in=waiting).exclude(remote_id="")
    if settled.exists():
        with transaction.atomic():
            LedgerEntry.objects.filter(submission__in=settled).update(remote_id="")
            settled.update(remote_id="")
            flush_deleted_pages()


def workers_in(study: Study) -> QuerySet[Worker]:
    sources = (
        study.participations.all(),
        study.assignments.all(),
        study.seats.filter(state=Seat.State.FILLED),
        study.exclusions.all(),
        study.withdrawals.exclude(completion_code=""),
        Submission.objects.filter(recruitment__study=study),
    )
    return Worker.objects.filter(Q(*(Q(pk__in=rows.values("worker")) for rows in sources), _connector=Q.OR))
