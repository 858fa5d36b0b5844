"""Which HITs to post next.

Mechanical Turk can't keep a worker from one HIT because they did another. So HITs go up in waves: a wave has one Pair
of each original, and before the next one all who have answered get a qualification that the HITs forbid. That also
keeps a Pair's replacements from its earlier workers.
"""

import random
import re
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Max, OuterRef, Q, Subquery, Sum

from annotations.core.erasure import workers_in
from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import cents_left
from annotations.crowds.ledger import FOUND, USED_UP, Kind, State
from annotations.crowds.mturk.client import Remote
from annotations.crowds.mturk.hits import PlannedHit, hit_cents, plan_hits, route_of
from annotations.crowds.queries import is_recruiting
from annotations.crowds.quotes import open_work
from annotations.models import Hit, Recruitment, Seat, Study
from annotations.models.tokens import new_token
from annotations.operations import in_cents
from annotations.studies.seats import reopen_seats


def is_between_waves(recruitment: Recruitment) -> bool:
    """Return whether Seats are open and no HIT is out. An unknown HIT holds back only its own original."""
    live = recruitment.hits.filter(finished=False).exclude(entry__state=State.UNKNOWN)
    return not live.exists() and recruitment.study.seats.filter(Seat.wanted()).exists()


def plan_bars(recruitment: Recruitment, *, everyone: bool) -> None:
    """Bar those who are excluded, have withdrawn or have reached the cap or, before a wave, everyone so far."""
    study = recruitment.study
    workers = workers_in(study).filter(route=route_of(recruitment.endpoint))
    if not everyone:
        capped = recruitment.submissions.values("worker").annotate(done=Count("pk"))
        workers = workers.filter(
            Q(pk__in=study.exclusions.filter(undone_at=None).values("worker"))
            | Q(pk__in=study.withdrawals.values("worker"))
            | Q(pk__in=capped.filter(done__gte=study.pairs_per_worker or study.pair_count + 1).values("worker"))
        )
    new = workers.exclude(pk__in=recruitment.ledger.filter(kind=Kind.QUALIFY).values("worker"))
    ledger.plan(recruitment, [ledger.new_entry(recruitment, Kind.QUALIFY, worker=worker) for worker in new])


@transaction.atomic
def plan_wave(recruitment: Recruitment) -> None:
    """Plan the next wave's HITs, as far as the budget reaches, and reserve their Seats."""
    study = recruitment.study
    lock(study)
    lock(recruitment)
    barring = ledger.standing(recruitment, Kind.QUALIFY).exclude(state=State.DONE)
    if barring.exists() or not is_recruiting(recruitment) or not is_between_waves(recruitment):
        return
    last = recruitment.hits.aggregate(wave=Max("wave", default=0))["wave"]
    if _went_unanswered(recruitment, last):
        return
    reopen_seats(study.seats.filter(Seat.expired()).select_for_update(skip_locked=True))
    # Lock the open Seats, so that nobody on another route takes one before it is reserved.
    list(study.seats.filter(state=Seat.State.OPEN).select_for_update().values_list("pk"))
    wave = _next_wave(recruitment, plan_hits(study, recruitment.reward_cents, open_work(study)))
    affordable = _within_budget(recruitment, wave)
    ledger.notify(recruitment, USED_UP if len(affordable) < len(wave) else "")
    _reserve(recruitment, affordable, last + 1)


def _went_unanswered(recruitment: Recruitment, wave: int) -> bool:
    """Return whether nobody took any HIT of the wave, and if so pause. That asks an owner, once, before a repeat."""
    posted = recruitment.hits.filter(wave=wave, entry__state=State.DONE)
    if posted.aggregate(answers=Sum("ingested"))["answers"] != 0 or recruitment.remote_status == f"wave {wave} lapsed":
        return False
    recruitment.remote_status = f"wave {wave} lapsed"
    recruitment.save(update_fields=["remote_status"])
    ledger.halt(recruitment, "Nobody answered the last HITs before they expired. Resume to post them again.")
    return True


def _next_wave(recruitment: Recruitment, hits: Iterable[PlannedHit]) -> list[PlannedHit]:
    """Return the first of these HITs for each original, or each Pair, that has no HIT out."""

    def group(pair_id: int, original_number: int) -> int:
        return original_number if recruitment.study.once_per_original else pair_id

    live = recruitment.hits.filter(finished=False).values_list("study_pair", "study_pair__original_number")
    taken, wave = {group(*row) for row in live}, []
    for hit in hits:
        if (key := group(hit.pair.pk, hit.pair.original_number)) not in taken:
            taken.add(key)
            wave.append(hit)
    return wave


def _within_budget(recruitment: Recruitment, wave: list[PlannedHit]) -> list[PlannedHit]:
    left, affordable = cents_left(recruitment), []
    for hit in wave:
        if hit.cents <= left:
            left -= hit.cents
            affordable.append(hit)
    return affordable


def _hit_key(recruitment: Recruitment, study_pair_id: int, original_first: bool) -> str:
    """Return a ledger key that names the HIT's Pair and the order of its texts.

    The platform keeps it out of workers' sight, so a HIT can be read even by a ledger that has lost it.
    """
    return f"{recruitment.token[:16]}-{study_pair_id}-{original_first:d}-{new_token()[:16]}"


def _read_hit_key(recruitment: Recruitment, key: str) -> tuple[int, bool] | None:
    """Return the StudyPair's id and whether the original is first, or None if the key is not this Recruitment's."""
    found = re.fullmatch(rf"{recruitment.token[:16]}-([0-9]+)-([01])-\w+", key)
    return (int(found[1]), found[2] == "1") if found else None


def _reserve(recruitment: Recruitment, planned: list[PlannedHit], wave: int) -> None:
    study = recruitment.study
    sides = [study.sides == Study.Sides.ORIGINAL_AT_A or random.random() < 0.5 for _ in planned]
    entries = ledger.plan(
        recruitment,
        [
            ledger.new_entry(
                recruitment, Kind.CREATE_HIT, cents=hit.cents, key=_hit_key(recruitment, hit.pair.pk, first)
            )
            for hit, first in zip(planned, sides, strict=True)
        ],
    )
    Hit.objects.bulk_create(
        Hit(
            project_id=study.project_id,
            recruitment=recruitment,
            wave=wave,
            study_pair=hit.pair,
            entry=entry,
            original_first=first,
            max_assignments=hit.assignments,
        )
        for hit, entry, first in zip(planned, entries, sides, strict=True)
    )
    hits = recruitment.hits.filter(wave=wave)
    study.seats.filter(state=Seat.State.OPEN, study_pair__in=hits.values("study_pair")).update(
        state=Seat.State.RESERVED, hit=Subquery(hits.filter(study_pair=OuterRef("study_pair")).values("pk"))
    )


def adopt_hits(recruitment: Recruitment, listed: dict[str, Remote]) -> None:
    """Enter the HITs that the platform lists and a restored ledger lacks, as a wave of their own."""
    known = set(recruitment.ledger.filter(kind=Kind.CREATE_HIT).values_list("key", flat=True))
    wave = recruitment.hits.aggregate(last=Max("wave", default=0))["last"] + 1
    for key, remote in listed.items():
        if key not in known and (posted := _read_hit_key(recruitment, key)):
            _adopt_hit(recruitment, key, remote, wave, *posted)


@transaction.atomic
def _adopt_hit(recruitment: Recruitment, key: str, remote: Remote, wave: int, pair_id: int, first: bool) -> None:
    count = remote["MaxAssignments"]
    cents = hit_cents(reward_cents=in_cents(remote["Reward"]), assignments=count, masters=recruitment.study.masters)
    fields = {"key": key, "state": State.DONE, "cents": cents, "remote_id": remote["HITId"], "error": FOUND}
    entry = ledger.new_entry(recruitment, Kind.CREATE_HIT, **fields)
    entry.save()
    hit = Hit.objects.create(
        project_id=recruitment.project_id,
        recruitment=recruitment,
        wave=wave,
        study_pair_id=pair_id,
        entry=entry,
        original_first=first,
        max_assignments=count,
    )
    free = Seat.objects.filter(study_pair=pair_id, state=Seat.State.OPEN)
    free.filter(pk__in=list(free.values_list("pk", flat=True)[:count])).update(state=Seat.State.RESERVED, hit=hit)
