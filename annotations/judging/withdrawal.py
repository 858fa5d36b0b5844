"""The deletions: a Worker's withdrawal, and setting the day on which platform IDs are erased."""

from collections.abc import Collection
from datetime import date

from django.db import transaction
from django.db.models import Q

from annotations.core.audit import Event, audit
from annotations.core.erasure import erase_due_ids, forget_invitations, workers_in
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import lock
from annotations.core.signals import results_final
from annotations.judging.exclusions import hold_still
from annotations.models import (
    Assignment,
    Exclusion,
    Participation,
    Seat,
    Study,
    Submission,
    Worker,
)
from annotations.models.tokens import digest
from annotations.studies.reuse import linked_studies
from annotations.studies.search import recheck_search
from annotations.studies.seats import reopen_seats


@transaction.atomic
def withdraw(*, study: Study, worker: Worker, secrets: Collection[str] | None = None) -> bool:
    """Erase a Worker's part in this Study, and in every Study that reuse has joined to it. Their pay is kept.

    Anyone can type a self-declared ID, so a Worker who withdraws on their own page gives the `secrets` that their
    browser holds, and another Study is erased only if one of those is theirs there. Returns whether all were erased.
    """
    linked = Study.objects.filter(pk__in=linked_studies([study.pk])).order_by("pk")
    joined = [each for each in linked if each == study or workers_in(each).filter(pk=worker.pk).exists()]
    for each in joined:
        hold_still(each, worker.pk)
    proven = [each for each in joined if each == study or _is_theirs(each, worker, secrets)]
    proven += [each for each in joined if each not in proven and _only_borrows(each, worker, proven)]
    answers = Assignment.objects.filter(study__in=proven, worker=worker)
    seats = Seat.objects.filter(Q(study__in=proven) | Q(judgement__assignment__in=answers), worker=worker)
    seat_ids = list(seats.values_list("pk", flat=True))
    with_votes = set(seats.filter(state=Seat.State.FILLED).values_list("study", flat=True))
    had_them = Q(pk__in=seats.values("study")) | Q(pk__in=answers.values("study"))
    affected = list(Study.objects.filter(had_them).order_by("pk"))
    for each in affected:
        lock(each)
    freed = Seat.objects.filter(pk__in=seat_ids)
    freed.update(state=Seat.State.CLOSED, worker=None, judgement=None, deadline=None)
    for each in proven:
        _erase_part(each, worker)
    for each in affected:
        if each.state != Study.State.CLOSED:
            reopen_seats(freed.filter(study=each))
        if each.pk in with_votes:
            recheck_search(each)
        if each.state == Study.State.CLOSED:
            results_final.send(Study, study=each)
    flush_deleted_pages()
    # A self-declared ID may be someone else's in another Study, and is not this person's to erase.
    if not (Assignment.objects.filter(worker=worker).exists() or Participation.objects.filter(worker=worker).exists()):
        Worker.objects.filter(pk=worker.pk).update(external_id="")
    for each in joined:
        if each not in proven:
            kept = f"kept the answers of {worker.pseudonym}, who withdrew from study {study.pk} under an unproven ID"
            audit(Event.ERASURE, each, kept)
    return len(proven) == len(joined)


def _is_theirs(study: Study, worker: Worker, secrets: Collection[str] | None) -> bool:
    if secrets is None or worker.verified:
        return True
    digests = [digest(str(study.pk), secret) for secret in secrets]
    return study.participations.filter(worker=worker, secret_digest__in=digests).exists()


def _only_borrows(study: Study, worker: Worker, lenders: list[Study]) -> bool:
    """Return whether all that the Study has of the Worker is answers that it reuses from these Studies."""
    from_others = study.seats.filter(worker=worker).exclude(judgement__assignment__study__in=lenders)
    return not (from_others.exists() or study.participations.filter(worker=worker).exists())


def _erase_part(study: Study, worker: Worker) -> None:
    kept = {}
    if joined := study.participations.filter(worker=worker).first():
        has_earned = joined.finished_at and not joined.held and not joined.is_screened_out(study)
        kept = {
            "secret_digest": joined.secret_digest or "",
            "completion_code": joined.completion_code if has_earned else "",
        }
    if study.exclusions.filter(worker=worker, cause=Exclusion.Cause.ATTENTION, undone_at=None).exists():
        # Their work waits for an owner because of this exclusion, and must go on waiting without it.
        undecided = worker.submissions.filter(recruitment__study=study, hit=None)
        undecided.exclude(status=Submission.Status.APPROVED).update(earned=False)
    for rows in (study.participations, study.exclusions, study.assignments):
        rows.filter(worker=worker).delete()
    if not study.withdrawals.get_or_create(project_id=study.project_id, worker=worker, defaults=kept)[1]:
        return
    forget_invitations(study, [worker])
    audit(Event.ERASURE, study, f"erased the answers that {worker.pseudonym} gave in it, after their withdrawal")


def schedule_erasure(study: Study, on: date | None) -> None:
    study.erase_ids_on = on
    study.save(update_fields=["erase_ids_on"])
    audit(Event.ERASURE, study, f"set IDs to be erased on {on}" if on else "cancelled the erasure of IDs")
    erase_due_ids()
