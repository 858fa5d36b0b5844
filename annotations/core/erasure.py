"""Erasing data for good without keeping workers waiting, when an owner asks for it or when its time has come.

The job runner and every command carry out what is due, so this module imports nothing slow, such as numpy.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from graphlib import TopologicalSorter
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from django_scopes import scope, scopes_disabled

from annotations.core import spool
from annotations.core.audit import Event, audit
from annotations.core.bulk import in_turns
from annotations.core.flushing import flush_deleted_pages
from annotations.core.progress import tracked
from annotations.core.rows import Row, lock
from annotations.core.signals import project_deleted
from annotations.models import (
    Assignment,
    ChatPlan,
    ChatRequest,
    ChatRun,
    Chunk,
    Dataset,
    Job,
    LedgerEntry,
    Project,
    ProjectRow,
    Recruitment,
    Route,
    Seat,
    Sentence,
    StoredCheck,
    Study,
    Submission,
    Upload,
    Withdrawal,
    Worker,
)
from annotations.models.corpora import Corpus, Document
from annotations.models.review import Queue, Sample, Split
from annotations.models.tokens import digest
from simplifier.errors import InputError

BATCH_SECONDS = 0.1
ABANDONED_AFTER = timedelta(days=1)
_DOCUMENTS_PER_DELETION = 20
LONGEST_VISIT = timedelta(hours=6)


@transaction.atomic
def delete_project(project: Project, *, confirmation: str) -> None:
    """Shut everyone out of the Project, whose rows `purge` then erases. Safe to repeat."""

    lock(project)
    if " ".join(confirmation.split()) != " ".join(project.name.split()):
        raise InputError("To delete the project, type its name exactly.")
    if Recruitment.objects.filter(job__state=Job.State.RUNNING).exists():
        raise InputError("Workers may still be owed money. Stop the project's recruitments and let them finish first.")
    project.memberships.all().delete()
    project_deleted.send(Project)
    project.deleted = True
    project.save(update_fields=["deleted"])
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.CANCELLED)


def delete_dataset(dataset: Dataset) -> None:
    """Erase a Dataset with its drafts. One that people have judged, reviewed or written for is refused."""
    with transaction.atomic():
        lock(dataset)
        studies = list(dataset.studies.select_for_update())
        if any(study.frozen_at or study.state != Study.State.DRAFT for study in studies):
            raise InputError("A study of this dataset has been opened, so it goes only with its whole project.")
        if part := dataset.parts.first():
            raise InputError(f"The dataset “{part.name}” holds copies of its texts. Delete that one first.")
        if Split.objects.filter(Q(development=dataset) | Q(test=dataset)).exists():
            raise InputError("This dataset is one side of a split. Delete the split, on the page of its writing queue.")
        if dataset.samples.exists() or dataset.queues.exists():
            raise InputError("An expert review uses or made this dataset, so it stays for as long as that review.")
        leased = Chunk.objects.filter(job__dataset=dataset, due_at__gt=timezone.now()).exclude(lease="")
        if leased.exclude(job__kind=Job.Kind.CHECK).exists():  # The check stores nothing once its Job is gone.
            raise InputError("A job is working on this dataset. Cancel it or let it finish, then try again.")
        dataset.jobs.all().delete()
        dataset.studies.all().delete()
        abandon(dataset)
        audit(Event.ERASURE, dataset, "deleted it")
    erase_dataset(dataset)
    flush_deleted_pages()


def abandon(row: Dataset | Corpus) -> None:
    """Hide a row that is being deleted, and date it back so that `erase_expired` finishes an interrupted deletion."""
    row.ready, row.created_at = False, timezone.now() - ABANDONED_AFTER
    row.save(update_fields=["ready", "created_at"])


def erase_dataset(dataset: Dataset) -> None:
    """Delete a hidden Dataset's rows in short transactions."""
    for run in ChatRun.objects.filter(plan__dataset=dataset):
        erase_chat_run(run)
    for system in dataset.systems.all():
        system.delete()
    sentence_ids = list(dataset.sentences.values_list("pk", flat=True))
    for ids in in_turns(tracked(sentence_ids, "Erasing the texts", len(sentence_ids))):
        Sentence.objects.filter(pk__in=ids).delete()
    erase_unused_checks(dataset.project_id)  # `wiring.py` would do it too, but in one long transaction.
    dataset.delete()


def erase_unused_checks(project_id: int) -> None:
    """Delete a Project's StoredChecks that no Output has any more, since they quote its text."""
    unused = StoredCheck._base_manager.filter(project=project_id, outputs=None)
    for ids in in_turns(list(unused.values_list("pk", flat=True))):
        unused.filter(pk__in=ids).only("pk").delete()


def erase_chat_run(run: ChatRun) -> None:
    """Delete a ChatRun with its requests and replies, in short transactions."""
    for ids in in_turns(list(run.requests.values_list("pk", flat=True))):
        ChatRequest.objects.filter(pk__in=ids).delete()
    run.delete()


def erase_corpus(corpus: Corpus) -> None:
    """Delete a hidden Corpus’s rows in short transactions."""
    while some := list(corpus.documents.values_list("pk", flat=True)[:_DOCUMENTS_PER_DELETION]):
        Document.objects.filter(pk__in=some).only("pk").delete()
    corpus.delete()


def purge_deleted_projects() -> None:
    """Erase the rows of every Project that has been deleted."""
    with scopes_disabled():
        for project in Project.objects.filter(deleted=True):
            purge(project)


def purge(project: Project) -> None:
    """Erase a deleted Project’s rows and files. A purge that was cut short can simply be run again."""
    for upload in Upload.objects.filter(project=project):
        discard_upload(upload)
    spool.remove_project(project.pk)
    Submission.objects.filter(project=project).update(hit=None)
    Dataset.objects.filter(project=project).update(parent=None)
    for model in _dependants_first():
        _delete_rows(model, project)
    with transaction.atomic():
        project.delete()
        flush_deleted_pages()


def _dependants_first() -> list[type[Model]]:
    """Return the models that a Project owns, each before the models that it points to."""
    owned = [model for model in apps.get_models(include_auto_created=True) if _project_path(model)]
    order: TopologicalSorter[type[Model]] = TopologicalSorter({model: [] for model in owned})
    loops = Submission._meta.get_field("hit"), Dataset._meta.get_field("parent")  # `purge` empties them first.
    for model in owned:
        for field in model._meta.concrete_fields:
            if field.related_model in owned and field not in loops:
                order.add(field.related_model, model)
    return list(order.static_order())


def _project_path(model: type[Model]) -> str:
    """Return the lookup from a model to its Project, or "" if no Project owns its rows."""
    if issubclass(model, ProjectRow):
        return "project"
    owner = model._meta.auto_created
    if not (isinstance(owner, type) and issubclass(owner, ProjectRow)):
        return ""
    return next(f"{field.name}__project" for field in model._meta.concrete_fields if field.related_model is owner)


def _delete_rows(model: type[Model], project: Project) -> None:
    """Delete a Project’s rows of one model, in batches that are sized to hold the write lock only briefly."""
    rows, size = model._base_manager.filter(**{_project_path(model): project}), 50
    while ids := list(rows.order_by("-pk").values_list("pk", flat=True)[:size]):
        start = time.monotonic()
        # Nothing points to them any more, so Django's own search for that would only be slow.
        model._base_manager.filter(pk__in=ids)._raw_delete(connection.alias)
        took = time.monotonic() - start
        size = min(2 * size, 5000) if took < BATCH_SECONDS else max(size // 2, 1)
        time.sleep(took / 2)


def discard_upload(upload: Upload) -> bool:
    """Remove an uploaded file and its row. Of several callers at once, only the one who removed it gets True."""
    upload.file.delete(save=False)
    return bool(Upload.objects.filter(pk=upload.pk).delete()[0])


def erase_expired() -> None:
    """Erase tried texts, waiting uploads and replies, what a crash left unfinished, and IDs whose day has come.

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
        unused_plans = ChatPlan.objects.filter(Q(ready=False) | Q(runs=None), created_at__lt=cutoff)
        _erase_each(unused_plans.distinct(), ChatPlan.delete)
        erase_due_ids()
        erase_withdrawn_submissions()
        _remove_stray_uploads(cutoff)
        for job in Job.objects.filter(kind=Job.Kind.REQUEST, created_at__lt=cutoff):
            if job.state != Job.State.RUNNING:  # One that a stopped server left half done must still be finished.
                spool.remove(job)
                job.delete()
        spool.remove_strays(cutoff)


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
    """Erase the names on a Study’s personal invitations: all of them, or those of `workers`."""
    keys = {worker.key for worker in workers or () if worker.route == Route.INVITATION}
    for entrance in study.entrances.filter(route=Route.INVITATION).exclude(name=""):
        if workers is None or digest(study.project.salt, entrance.name) in keys:
            # One that has been used still lets its holder withdraw.
            entrance.name, entrance.revoked = "", entrance.revoked or not entrance.participations.exists()
            entrance.save(update_fields=["name", "revoked"])


def erase_due_ids() -> None:
    """Erase the platform IDs of the Workers of each Study whose day for that has come."""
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
    """Erase the platform’s IDs of the submissions of Workers who have withdrawn."""
    gone = Withdrawal.objects.filter(study=OuterRef("recruitment__study"), worker=OuterRef("worker"))
    _forget_submissions(Q(Exists(gone)))


def _forget_submissions(which: Q) -> None:
    """Erase the IDs of those submissions that are settled.

    A submission’s ID leads to its worker on the platform, but is needed until they have been paid.
    """
    waiting = LedgerEntry.objects.exclude(state__in=["done", "failed"]).exclude(worker=None).values("worker")
    over = Q(status__in=["approved", "rejected", "returned"]) | Q(status="timed-out", earned=False)
    settled = Submission.objects.filter(which, over | Q(recruitment__job__state=Job.State.DONE))
    settled = settled.exclude(worker__in=waiting).exclude(remote_id="")
    if settled.exists():
        with transaction.atomic():
            LedgerEntry.objects.filter(submission__in=settled).update(remote_id="")
            settled.update(remote_id="")
            flush_deleted_pages()


def workers_in(study: Study, *, with_seats: bool = True) -> QuerySet[Worker]:
    """Return every Worker who has left any trace in the Study.

    Reading the Seats is slow, and finds only those whose answers are all reused. `with_seats` can turn that off.
    """
    sources = (
        study.participations.all(),
        Assignment._base_manager.filter(study=study),  # Without the Project's condition, an index alone answers this.
        study.seats.filter(state=Seat.State.FILLED) if with_seats else study.seats.none(),
        study.exclusions.all(),
        study.withdrawals.exclude(completion_code=""),
        Submission.objects.filter(recruitment__study=study),
    )
    return Worker.objects.filter(Q(*(Q(pk__in=rows.values("worker")) for rows in sources), _connector=Q.OR))
