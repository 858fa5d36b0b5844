"""One pass over a batch of HITs: post, settle, expire and collect. Safe to repeat, and to cut short anywhere."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.actions import ledger
from annotations.actions.seats import enrol_worker, record_judgement, reopen_seats
from annotations.models import Assignment, Hit, HitBatch, LedgerEntry, Route, Seat, Study
from annotations.platforms.mturk.client import Client, NotSent, Refused, Uncertain
from annotations.platforms.mturk.hits import create_request, is_sandbox, read_answer
from simplifier.errors import UnavailableError

State = LedgerEntry.State
Remote = Mapping[str, Any]
# Each unknown HIT may need an owner's attention, so a failing service is left alone after a few.
UNCERTAIN_PER_PASS = 3


def sync_batch(batch: HitBatch) -> bool:
    """True once nothing more can happen to the batch."""
    _give_up_failed(batch)
    if not batch.hits.filter(finished=False).exists():
        return True
    client = Client()
    if client.endpoint != batch.endpoint:
        raise NotSent(f"These HITs belong to {batch.endpoint}, but the server is now set to {client.endpoint}.")
    LedgerEntry.objects.filter(hit__batch=batch, state=State.SENDING).update(state=State.UNKNOWN)
    setback = None
    try:
        _post(batch, client)
    except UnavailableError as error:
        setback = error  # What is already posted must still be collected.
    _give_up_failed(batch)
    _read_back(batch, client)
    if setback:
        raise setback
    return not batch.hits.filter(finished=False).exists()


def _post(batch: HitBatch, client: Client) -> None:
    planned = batch.hits.filter(entry__state=State.PLANNED).select_related("entry", "study_pair").order_by("pk")
    wanted = HitBatch.objects.filter(pk=batch.pk, stopped=False, study__state=Study.State.OPEN)
    uncertain = 0
    for hit in planned:
        if not wanted.exists():
            return
        try:
            ledger.send(hit.entry, partial(client.create_hit, create_request(batch.study, hit)))
        except Uncertain:
            uncertain += 1
            if uncertain == UNCERTAIN_PER_PASS:
                raise
        except Refused as error:
            if error.code != "parametervalidationerror":  # Funds or credentials: the rest would be refused too.
                rest = LedgerEntry.objects.filter(hit__batch=batch, state=State.PLANNED)
                rest.update(state=State.FAILED, error=str(error))
                return


def _give_up_failed(batch: HitBatch) -> None:
    if batch.stopped:
        unsent = LedgerEntry.objects.filter(hit__batch=batch, state=State.PLANNED)
        unsent.update(state=State.FAILED, error="Stopped before it was posted.")
    for hit in batch.hits.filter(finished=False, entry__state=State.FAILED):
        _finish(hit)


@transaction.atomic
def _finish(hit: Hit) -> None:
    unused = Seat.objects.filter(study_pair=hit.study_pair_id, state=Seat.State.RESERVED, hit=hit)
    reopen_seats(unused.select_for_update())
    hit.finished = True
    hit.save(update_fields=["finished"])


def _read_back(batch: HitBatch, client: Client) -> None:
    live = list(
        batch.hits.filter(finished=False, entry__state__in=[State.DONE, State.UNKNOWN]).select_related(
            "entry", "study_pair"
        )
    )
    listed = {remote.get("RequesterAnnotation"): remote for remote in client.hits()} if live else {}
    for hit in live:
        remote = listed.get(hit.entry.key)
        if hit.entry.state == State.UNKNOWN:
            # Absence proves nothing, since the list may lag; only an owner can call it failed.
            if remote is None:
                continue
            ledger.move(hit.entry, State.DONE, only_from=[State.UNKNOWN], remote_id=remote["HITId"], error="")
        remote = remote or client.hit(hit.entry.remote_id)
        if remote and batch.stopped:
            _expire(hit, remote, client)
        _collect(hit, remote, client)


def _expire(hit: Hit, remote: Remote, client: Client) -> None:
    entries = LedgerEntry.objects.filter(key=f"{hit.entry.key}-expire")
    if remote["Expiration"] <= timezone.now():
        entries.exclude(state=State.FAILED).update(state=State.DONE, error="")
    elif remote["HITStatus"] in ("Assignable", "Unassignable"):
        # The platform has just shown that no earlier try took effect, and expiring costs nothing.
        entries.exclude(state=State.DONE).update(state=State.PLANNED)
        entry, _ = entries.get_or_create(
            project_id=hit.project_id,
            study_id=hit.entry.study_id,
            key=f"{hit.entry.key}-expire",
            kind=LedgerEntry.Kind.EXPIRE_HIT,
            remote_id=hit.entry.remote_id,
        )
        with suppress(Refused, Uncertain):  # The ledger shows it, and answers must still be collected.
            ledger.send(entry, partial(client.expire_hit, hit.entry.remote_id))


def _collect(hit: Hit, remote: Remote | None, client: Client) -> None:
    """`remote` was read before the assignments are, so a HIT that it shows as over has no answer still to come."""
    if remote is None:
        _finish(hit)
        return
    over = remote["HITStatus"] in ("Reviewable", "Reviewing", "Disposed")
    # Submitted work is in none of the platform's counters.
    pending = remote["NumberOfAssignmentsPending"]
    submitted = remote["MaxAssignments"] - remote["NumberOfAssignmentsAvailable"] - pending
    if over or submitted > hit.ingested:
        _ingest(hit, list(client.assignments(hit.entry.remote_id)))
    # Before it expires a HIT is over only when full; fewer answers than that mean the list is lagging.
    if over and not pending and (hit.ingested >= submitted or remote["Expiration"] <= timezone.now()):
        _finish(hit)


@transaction.atomic
def _ingest(hit: Hit, submissions: list[dict[str, Any]]) -> None:
    Hit.objects.select_for_update(no_key=True).get(pk=hit.pk)
    study, route = hit.batch.study, Route.SANDBOX if is_sandbox(hit.batch.endpoint) else Route.MTURK
    stored = set(Assignment.objects.filter(study_pair=hit.study_pair_id).values_list("key", "worker__external_id"))
    for submission in submissions:
        identity = submission["AssignmentId"], submission["WorkerId"]
        if identity in stored:
            continue
        stored.add(identity)
        choice, swapped = read_answer(submission.get("Answer", "")) or (None, False)
        assignment = Assignment.objects.create(
            project_id=hit.project_id,
            study=study,
            study_pair=hit.study_pair,
            worker=enrol_worker(study=study, route=route, external_id=submission["WorkerId"]),
            original_number=hit.study_pair.original_number,
            original_at_a=hit.original_first != swapped,
            key=submission["AssignmentId"],
            created_at=submission.get("AcceptTime") or timezone.now(),
        )
        if choice:
            record_judgement(assignment=assignment, choice=choice, hit=hit, at=submission.get("SubmitTime"))
    hit.ingested = max(hit.ingested, len(submissions))
    hit.save(update_fields=["ingested"])
