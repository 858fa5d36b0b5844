"""Entering what the platform has and the ledger lacks: after a restore, or a payment on the platform's own site."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max

from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import Statement
from annotations.crowds.ledger import Kind, State
from annotations.crowds.mturk.hits import hit_cents
from annotations.crowds.mturk.waves import read_hit_key
from annotations.crowds.payments import bonus_entry
from annotations.models import Hit, Recruitment, Seat, Submission
from annotations.operations import in_cents

# Prolific shows a bonus only minutes after it is paid.
RECONCILE_AFTER = timedelta(minutes=10)
FOUND = "Found on the platform."


def adopt(recruitment: Recruitment, kind: Kind, remote_id: str | None) -> None:
    """For a write that a Recruitment makes once."""
    if remote_id and not ledger.standing(recruitment, kind).filter(state=State.DONE):
        ledger.standing(recruitment, kind).update(state=State.FAILED, error="Another was found on the platform.")
        ledger.new_entry(recruitment, kind, state=State.DONE, remote_id=remote_id, error=FOUND).save()


def adopt_hits(recruitment: Recruitment, listed: dict[str, dict[str, Any]]) -> None:
    known = set(recruitment.ledger.filter(kind=Kind.CREATE_HIT).values_list("key", flat=True))
    wave = recruitment.hits.aggregate(last=Max("wave", default=0))["last"] + 1
    for key, remote in listed.items():
        if key not in known and (posted := read_hit_key(recruitment, key)):
            _adopt_hit(recruitment, key, remote, wave, *posted)


@transaction.atomic
def _adopt_hit(
    recruitment: Recruitment, key: str, remote: dict[str, Any], wave: int, pair_id: int, first: bool
) -> None:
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


@transaction.atomic
def adopt_bonuses(submission: Submission, amounts: Iterable[int]) -> bool:
    """Enter those of a submission's bonuses on the platform that the ledger lacks, and return whether any was new."""
    lock(submission.recruitment)
    ours, is_new = submission.entries.filter(kind=Kind.BONUS), False
    sent = ours.filter(state__in=[State.SENDING, State.DONE])
    for cents in (Counter(amounts) - Counter(entry.params["cents"] for entry in sent)).elements():
        # An unknown one comes first, being the likelier to have arrived.
        waiting = ours.filter(state__in=[State.PLANNED, State.UNKNOWN], params__cents=cents).order_by("-state").first()
        if waiting:
            ledger.move(waiting, State.DONE, only_from=[State.PLANNED, State.UNKNOWN], error=FOUND)
            continue
        # Its purpose is not known, so it counts as the one that would otherwise be paid again.
        entry = bonus_entry(submission, cents, FOUND, found=True, top_up=True)
        if submission.recruitment.platform == Recruitment.Platform.PROLIFIC:
            entry.cents = Statement.of(submission.recruitment).with_fees(cents)
        entry.state, entry.error, is_new = State.DONE, FOUND, True
        entry.save()
    return is_new
