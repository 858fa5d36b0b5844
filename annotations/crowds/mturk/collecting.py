"""Collecting the answers to HITs and the decisions on them. It is safe to repeat, and to cut short anywhere."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotations.core.rows import lock
from annotations.crowds.mturk.client import MTurk, Remote
from annotations.crowds.mturk.hits import answer_fields, real_price, route_of
from annotations.crowds.payments import record_status
from annotations.crowds.platforms import Refused
from annotations.judging.admission import enrol_workers
from annotations.judging.answers import OutsideAnswer, hit_response, store_answers
from annotations.models import Hit, LedgerEntry, Recruitment, Seat, Submission, Worker
from annotations.models.tokens import digest
from annotations.studies.seats import reopen_seats

Status = Submission.Status
HITS_PER_TRANSACTION = 30
REJECTIONS_PER_PASS = 20
REVERSIBLE_FOR = timedelta(days=30)
# An expired HIT's counters no longer show how many answers it has, so its list is given this long to catch up.
LIST_LAG = timedelta(minutes=2)


class _Fetched(NamedTuple):
    hit: Hit
    submissions: Sequence[Remote]
    is_final: bool


def collect(recruitment: Recruitment, live: Sequence[tuple[Hit, Remote | None]], client: MTurk) -> None:
    """Fetch and store the new answers to HITs. Each comes with its remote state, or None if it has been deleted."""
    for start in range(0, len(live), HITS_PER_TRANSACTION):
        readings = []
        try:
            for hit, remote in live[start : start + HITS_PER_TRANSACTION]:
                readings.append(_read(hit, remote, client))
        finally:  # On a failing service, what was read must be kept or nothing would ever be.
            _store(recruitment, [each for each in readings if each.submissions or each.is_final])


def _read(hit: Hit, remote: Remote | None, client: MTurk) -> _Fetched:
    """Fetch a HIT's assignments, if it has new ones.

    `remote` was read before they are, so a HIT that it shows as over has no answer still to come.
    """
    if remote is None:
        return _Fetched(hit, [], is_final=True)
    over = remote["HITStatus"] in ("Reviewable", "Reviewing", "Disposed")
    # Submitted work is in none of the platform's counters.
    pending = remote["NumberOfAssignmentsPending"]
    submitted = remote["MaxAssignments"] - remote["NumberOfAssignmentsAvailable"] - pending
    has_news = over or submitted > hit.ingested
    submissions = client.assignments(hit.entry.remote_id, remote["MaxAssignments"]) if has_news else []
    # Before it expires a HIT is over only when full; fewer answers than that mean the list is lagging.
    is_whole = len(submissions) >= submitted or remote["SinceExpiry"] > LIST_LAG
    return _Fetched(hit, submissions, is_final=over and not pending and is_whole)


@transaction.atomic
def _store(recruitment: Recruitment, readings: Sequence[_Fetched]) -> None:
    if not readings:
        return
    study = recruitment.study
    lock(study)
    rows = [(reading.hit, each) for reading in readings for each in reading.submissions]
    workers = enrol_workers(
        study=study, route=route_of(recruitment.endpoint), ids=(each["WorkerId"] for _, each in rows)
    )
    store_answers(study, [_answer(hit, each, workers[each["WorkerId"]]) for hit, each in rows])
    Submission.objects.bulk_create(
        (_submission(hit, each, workers[each["WorkerId"]]) for hit, each in rows), ignore_conflicts=True
    )
    _note_decisions(recruitment, [each for _, each in rows])
    for hit, submissions, _ in readings:
        hit.ingested = max(hit.ingested, len(submissions))
    Hit.objects.bulk_update([reading.hit for reading in readings], ["ingested"])
    finish(recruitment, [reading.hit for reading in readings if reading.is_final])


def _answer(hit: Hit, submission: Remote, worker: Worker) -> OutsideAnswer:
    return OutsideAnswer(
        pair=hit.study_pair,
        worker=worker,
        source_id=submission["AssignmentId"],
        original_first=hit.original_first,
        response=hit_response(answer_fields(submission.get("Answer", ""))),
        started_at=submission.get("AcceptTime"),
        answered_at=submission.get("SubmitTime"),
        hit_id=hit.pk,
    )


def _submission(hit: Hit, remote: Remote, worker: Worker) -> Submission:
    started_at, submitted_at = remote.get("AcceptTime"), remote.get("SubmitTime")
    return Submission(
        project_id=hit.project_id,
        recruitment_id=hit.recruitment_id,
        hit_id=hit.pk,
        worker_id=worker.pk,
        key=digest(remote["AssignmentId"]),
        remote_id=remote["AssignmentId"],
        status=Status.SUBMITTED,
        earned=True,
        seconds=(submitted_at - started_at).total_seconds() if started_at and submitted_at else None,
        submitted_at=submitted_at or timezone.now(),
    )


def _note_decisions(recruitment: Recruitment, remotes: Sequence[Remote]) -> None:
    """Store the decisions that were made automatically or on the requester website.

    A rejection can be reversed there.
    """

    def shown_as(status: str) -> QuerySet[Submission]:
        keys = [digest(each["AssignmentId"]) for each in remotes if each["AssignmentStatus"] == status]
        return recruitment.submissions.filter(key__in=keys)

    shown_as("Approved").filter(status=Status.SUBMITTED).update(status=Status.APPROVED)
    for submission in shown_as("Approved").filter(status=Status.REJECTED):
        record_status(submission, Status.APPROVED)
    for submission in shown_as("Rejected").filter(status=Status.SUBMITTED):
        record_status(submission, Status.REJECTED)


def read_outcomes(recruitment: Recruitment, client: MTurk, state_of: Callable[[Hit], Remote | None]) -> None:
    """Read the decisions that the HITs' counters show beyond ours, and look again at some rejections."""
    hits, work = recruitment.hits.select_related("entry"), recruitment.submissions
    waiting = hits.filter(pk__in=work.filter(status=Status.SUBMITTED).values("hit"))
    news: list[Hit] = []
    for hit in waiting.annotate(decided=Count("submissions", filter=~Q(submissions__status=Status.SUBMITTED))):
        if (remote := state_of(hit)) is None:  # Only a HIT whose work is all decided can be deleted.
            hit.submissions.filter(status=Status.SUBMITTED).update(status=Status.APPROVED)
        elif remote["NumberOfAssignmentsCompleted"] > hit.decided:
            news.append(hit)
    # No counter shows that a rejection was reversed.
    reversible = work.filter(status=Status.REJECTED, submitted_at__gt=timezone.now() - REVERSIBLE_FOR)
    for unsure in [*news, *hits.filter(pk__in=reversible.values("hit")).order_by("?")[:REJECTIONS_PER_PASS]]:
        with suppress(Refused):
            _note_decisions(recruitment, client.assignments(unsure.entry.remote_id, unsure.max_assignments))


@transaction.atomic
def finish(recruitment: Recruitment, hits: Sequence[Hit]) -> None:
    """Give back the Seats, and the money, that these HITs will never use."""
    unused = Seat.objects.filter(study_pair__in=[hit.study_pair_id for hit in hits], state=Seat.State.RESERVED)
    reopen_seats(unused.filter(hit__in=hits).select_for_update())
    finished = Hit.objects.filter(pk__in=[hit.pk for hit in hits])
    finished.update(finished=True)
    balance_hits(recruitment, finished)


@transaction.atomic
def balance_hits(recruitment: Recruitment, hits: QuerySet[Hit]) -> None:
    """Refund these HITs' assignments that were rejected or never taken, and the approved ones' overestimated fees."""
    by_refund = defaultdict(list)
    counted = hits.filter(entry__state=LedgerEntry.State.DONE).annotate(
        approved=Count("submissions", filter=Q(submissions__status=Status.APPROVED)),
        rejected=Count("submissions", filter=Q(submissions__status=Status.REJECTED)),
    )
    for hit in counted.select_related("entry"):
        quoted = hit.entry.cents // hit.max_assignments
        untaken = max(hit.max_assignments - hit.ingested, 0) if hit.finished else 0
        refund = quoted * (untaken + hit.rejected) + (quoted - real_price(recruitment, quoted)) * hit.approved
        if refund != hit.entry.refunded_cents:
            by_refund[refund].append(hit.entry_id)
    for refund, entries in by_refund.items():
        LedgerEntry.objects.filter(pk__in=entries).update(refunded_cents=refund)
