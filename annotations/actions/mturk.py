"""What an owner decides about Mechanical Turk. The batch's Job carries it out."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotations.actions import ledger
from annotations.actions.jobs import enqueue, resume_job
from annotations.actions.seats import reopen_seats
from annotations.models import Hit, HitBatch, Job, Lane, LedgerEntry, Seat, Study, StudyPair, User
from annotations.platforms.mturk.client import TIMEOUT_SECONDS, Client
from annotations.platforms.mturk.hits import MAX_QUESTION_BYTES, question_xml
from annotations.queries.mturk import PlannedHit, plan_hits
from simplifier.errors import InputError

# Until then the request may still be on its way.
SETTLE_AFTER = timedelta(seconds=6 * TIMEOUT_SECONDS)


def post_hits(*, study: Study, owner: User, reward_cents: int, confirmed_cents: int) -> HitBatch:
    """Reserve the open Seats and plan a HIT for each Pair, if that costs exactly what the owner confirmed."""
    if not owner.is_operator:
        raise InputError("Only an operator's account may spend this server's Mechanical Turk balance.")
    with transaction.atomic():
        reopen_seats(study.seats.filter(Seat.expired()).select_for_update(skip_locked=True))
    planned = _confirmed_plan(study, reward_cents, confirmed_cents)
    client = Client()
    _check_sizes(study, planned, client.endpoint)
    if (balance := client.balance_cents()) < confirmed_cents:
        raise InputError(
            f"The account holds ${balance / 100:,.2f}, less than the ${confirmed_cents / 100:,.2f} needed."
        )
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        list(study.seats.filter(state=Seat.State.OPEN).select_for_update().values_list("pk"))
        planned = _confirmed_plan(study, reward_cents, confirmed_cents)
        if study.batches.filter(endpoint=client.endpoint, stopped=True, job__state=Job.State.RUNNING).exists():
            raise InputError("Answers to the stopped HITs are still being collected. Post again once that is done.")
        batch = study.batches.create(
            project_id=study.project_id,
            endpoint=client.endpoint,
            reward_cents=reward_cents,
            confirmed_cents=confirmed_cents,
            confirmed_by=owner,
        )
        _reserve(study, batch, planned)
        enqueue(Job(project_id=study.project_id, kind=Job.Kind.MTURK, lane=Lane.PLATFORM, batch=batch, total=1))
    return batch


def _confirmed_plan(study: Study, reward_cents: int, confirmed_cents: int) -> list[PlannedHit]:
    if study.state != Study.State.OPEN or study.simulated:
        raise InputError("HITs can be posted only for an open study with real workers.")
    planned = plan_hits(study, reward_cents)
    if not planned:
        raise InputError("There is nothing to post: every seat is filled, held or already in a HIT.")
    if (cents := sum(hit.cents for hit in planned)) != confirmed_cents:
        raise InputError(f"The cost is now ${cents / 100:,.2f}, not the ${confirmed_cents / 100:,.2f} confirmed.")
    return planned


def _check_sizes(study: Study, planned: list[PlannedHit], endpoint: str) -> None:
    def size(pair: StudyPair) -> int:
        return len(question_xml(study, pair, original_first=True, endpoint=endpoint).encode())

    # No character takes more than ten bytes once it is escaped, so most Pairs need no rendering.
    room = MAX_QUESTION_BYTES - size(StudyPair())
    for pair in (hit.pair for hit in planned):
        if 10 * (len(pair.original) + len(pair.candidate)) > room and size(pair) > MAX_QUESTION_BYTES:
            raise InputError(f"Pair {pair.pair_id} is too long for a HIT ({MAX_QUESTION_BYTES:,} bytes).")


def _reserve(study: Study, batch: HitBatch, planned: list[PlannedHit]) -> None:
    entries = LedgerEntry.objects.bulk_create(
        LedgerEntry(project_id=study.project_id, study=study, kind=LedgerEntry.Kind.CREATE_HIT, cents=hit.cents)
        for hit in planned
    )
    Hit.objects.bulk_create(
        Hit(
            project_id=study.project_id,
            batch=batch,
            study_pair=hit.pair,
            entry=entry,
            original_first=study.sides == Study.Sides.ORIGINAL_AT_A or random.random() < 0.5,
            max_assignments=hit.assignments,
        )
        for hit, entry in zip(planned, entries, strict=True)
    )
    hit_of_pair = Hit.objects.filter(batch=batch, study_pair=OuterRef("study_pair")).values("pk")
    reserved = study.seats.filter(state=Seat.State.OPEN).update(state=Seat.State.RESERVED, hit=Subquery(hit_of_pair))
    if reserved != sum(hit.assignments for hit in planned):
        raise InputError("A seat came free while the HITs were being planned. Confirm the new cost.")


@transaction.atomic
def stop_batches(study: Study) -> None:
    """Post no more, expire what is posted, and give the Seats back. Answers under way are still collected."""
    study.batches.filter(job__state=Job.State.RUNNING).update(stopped=True)
    reopen_seats(study.seats.filter(state=Seat.State.RESERVED).select_for_update())
    collect_now(study)


def collect_now(study: Study) -> None:
    for job in Job.objects.filter(batch__study=study).exclude(state=Job.State.DONE):
        resume_job(job)


def declare_not_sent(entry: LedgerEntry, *, owner: User) -> None:
    """An owner has looked on the platform and found that an unknown write never arrived."""
    if entry.state != LedgerEntry.State.UNKNOWN or entry.sent_at is None:
        raise InputError("Only an unknown ledger entry can be settled.")
    if timezone.now() < entry.sent_at + SETTLE_AFTER:
        raise InputError(f"That request may still arrive. Wait {SETTLE_AFTER.seconds // 60} minutes after it was sent.")
    if any(hit.get("RequesterAnnotation") == entry.key for hit in Client().hits()):
        collect_now(entry.study)
        raise InputError("That HIT is on Mechanical Turk after all, and its answers will be collected.")
    note = f"{owner.username} declared that it never arrived."
    ledger.move(entry, LedgerEntry.State.FAILED, only_from=[LedgerEntry.State.UNKNOWN], error=note)
    collect_now(entry.study)
